"""What a clerk does to a record, and the form that results."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any, Literal

from pydantic import BaseModel
from pydantic import Field as Constraint

from zhailu.forms.checks import CROSS_CHECKS, cross_check
from zhailu.forms.definition import Form
from zhailu.forms.filling import speaks_of_vietnam, value_key
from zhailu.results import Line, Note
from zhailu.values import read_value
from zhailu.values.reading import as_written, compact
from zhailu.workbench.errors import Refusal
from zhailu.workbench.store import records
from zhailu.workbench.store.batches import form_of
from zhailu.workbench.store.records import Corrections, Stored

LONGEST_VALUE = 2000


class Edit(BaseModel):
    """`index` is the value to remove or retype; retyping without one adds a value."""

    version: int
    action: Literal["fill", "retype", "remove", "confirm", "undo"]
    field: str = ""
    start: int = Constraint(0, ge=0)
    end: int = Constraint(0, ge=0)
    index: int | None = Constraint(None, ge=0)
    value: str = Constraint("", max_length=LONGEST_VALUE)


def apply_edit(db: Connection, number: int, edit: Edit, clerk: str) -> None:
    """A change to a confirmed record opens it again."""
    stored = records.get_record(db, number)
    if stored.version != edit.version:
        last = next(iter(records.history(db, number)), {"clerk": "", "summary": ""})
        raise Refusal(
            409, "changed-meanwhile", f"这条记录刚被改过（{last['clerk']} {last['summary']}），您这一步没有保存"
        )
    if stored.status == "failed":
        raise Refusal(409, "record-failed", "这条记录没有读出来，不能修改")
    if edit.action == "undo":
        if not (undone := records.take_back_change(db, number, clerk)):
            raise Refusal(422, "nothing-to-undo", "没有可撤销的修改（只能撤销自己的最后一步）", "action")
        records.save_state(db, stored, *undone[1:])
        records.add_change(db, stored, clerk, f"撤销：{undone[0]}", undoable=False)
    elif edit.action == "confirm":
        records.save_state(db, stored, "confirmed", stored.corrections)
        records.add_change(db, stored, clerk, "确认")
    else:
        corrections, summary = _corrected(stored, form_of(db, stored.batch), edit)
        records.save_state(db, stored, "open", corrections)
        records.add_change(db, stored, clerk, summary)


def _corrected(stored: Stored, form: Form, edit: Edit) -> tuple[Corrections, str]:
    if edit.field not in form.fields:
        raise Refusal(422, "unknown-field", "表单里没有这一栏", "field")
    field, fields = form.fields[edit.field], current_fields(stored)
    values = list(fields.get(edit.field, ()))
    if edit.action == "remove" or edit.index is not None:
        if edit.index is None or edit.index >= len(values):
            raise Refusal(422, "no-such-value", "这一栏没有这个值", "index")
        del values[edit.index]
    changed: Corrections = {}
    if edit.action != "remove":
        new = _new_value(stored, form, edit)
        values = [old for old in values if field.many and not _is_replaced(old, new)]
        values.insert(len(values) if edit.index is None else edit.index, new)
        # The same words cannot fill two fields that exclude each other, so they move.
        for name, other in form.fields.items():
            if name in field.distinct_from or edit.field in other.distinct_from:
                rest = [old for old in fields.get(name, ()) if compact(old["value"]) != compact(new["value"])]
                changed |= {name: rest} if rest != fields.get(name, []) else {}
    changed[edit.field] = values
    summary = "；".join(
        f"{form.fields[name].column}：{_listed(fields.get(name, []))} → {_listed(now)}" for name, now in changed.items()
    )
    return stored.corrections | changed, summary


def _new_value(stored: Stored, form: Form, edit: Edit) -> dict[str, Any]:
    """A typed value has no place in the text. It is put in normal form if it has one, and else kept as typed."""
    field, record = form.fields[edit.field], stored.record
    words = record.text[edit.start : edit.end] if edit.action == "fill" else edit.value
    if not as_written(words) or len(words) > LONGEST_VALUE or edit.end > len(record.text):
        raise Refusal(422, "no-words", "请先选中或输入文字，且不要太长", "end" if edit.action == "fill" else "value")
    stated = (value["value"] for values in current_fields(stored).values() for value in values)
    reading = read_value(field.kind, words.strip(), record.reported_at, speaks_of_vietnam(stated))
    if reading is None and edit.action == "fill":
        raise Refusal(422, "unreadable-value", f"选中的文字不是规范的{field.column}；请重选，或直接输入", "end")
    value: dict[str, Any] = {"value": reading.value if reading else as_written(words), "score": 1.0}
    start = edit.start + len(words) - len(words.lstrip())
    place = (words.strip(), start, start + len(words.strip())) if edit.action == "fill" else (None, None, None)
    value |= dict(zip(("text", "start", "end"), place, strict=True))
    if reading and reading.parts:
        value["parts"] = reading.parts
    if reading and reading.warning:
        value["warning"] = reading.warning
    return value


def _is_replaced(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Selecting over a value mends its edges."""
    overlaps = old["text"] and new["text"] and old["start"] < new["end"] and new["start"] < old["end"]
    return bool(overlaps) or len({value_key(value["value"], value.get("parts", {})) for value in (old, new)}) == 1


def _listed(values: list[dict[str, Any]]) -> str:
    return "、".join(value["value"] for value in values) or "（空）"


def current_fields(stored: Stored) -> Corrections:
    return {name: values for name, values in (stored.line["fields"] | stored.corrections).items() if values}


def current_line(stored: Stored, form: Form) -> Line:
    """The result with its corrections, and with notes on the values that stand now."""
    fields = current_fields(stored)
    notes = [note for note in stored.line["notes"] if _still_holds(note, stored.corrections)]
    line = stored.line | {
        "fields": fields,
        "notes": notes + [new for note in _fresh_notes(fields, form) if (new := note.to_dict()) not in notes],
    }
    return line | {"confirmed": True, "needs_review": False} if stored.status == "confirmed" else line


def _still_holds(note: dict[str, Any], corrections: Corrections) -> bool:
    if note["code"] in CROSS_CHECKS:
        return False
    values = corrections.get(note["field"])
    return values is None or any(note["message"].startswith(f"{value['value']}：") for value in values)


def _fresh_notes(fields: Corrections, form: Form) -> Iterator[Note]:
    for name, values in fields.items():
        for value in values:
            if warning := value.get("warning"):
                yield Note(warning[0], name, f"{value['value']}：{warning[1]}")
    yield from cross_check(form, {name: [value["value"] for value in values] for name, values in fields.items()})

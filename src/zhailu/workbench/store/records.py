"""Stored records and their history."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection, Row
from typing import Any, Literal

from pydantic_core import from_json, to_json

from zhailu.results import Line, Note, Record, Result
from zhailu.workbench.errors import not_found
from zhailu.workbench.store.database import insert

Status = Literal["open", "confirmed", "failed"]
Corrections = dict[str, list[dict[str, Any]]]

_WHOLE = "SELECT * FROM records JOIN contents ON record = id"


@dataclass(frozen=True, slots=True)
class Stored:
    id: int
    batch: int
    status: Status
    version: int
    model: str
    corrections: Corrections
    record: Record
    line: Line

    @classmethod
    def of(cls, row: Row) -> Stored:
        line, context = from_json(row["line"]), from_json(row["context"])
        record = Record(
            line["text"],
            line["id"],
            line["source"],
            context["reported_at"] and datetime.fromisoformat(context["reported_at"]),
            line.get("columns", {}),
            tuple(Note(**note) for note in context["notes"]),
            context["fill_until"],
        )
        corrections = from_json(row["corrections"])
        return cls(row["id"], row["batch"], row["status"], row["version"], row["model"], corrections, record, line)


def _json(value: object) -> str:
    return to_json(value).decode()


def _urgency(result: Result) -> float:
    return result.needs_review + min(result.doubt, 0.999)


def add_record(db: Connection, batch: int, record: Record, result: Result, model: str) -> int:
    row = (batch, "failed" if result.error else "open", _urgency(result))
    number = insert(db, "INSERT INTO records (batch, status, urgency) VALUES (?, ?, ?)", row)
    context = {"reported_at": record.reported_at, "notes": record.notes, "fill_until": record.fill_until}
    contents = (number, model, _json(context), _json(result.to_dict()))
    db.execute("INSERT INTO contents (record, model, context, line) VALUES (?, ?, ?, ?)", contents)
    return number


def refill_record(db: Connection, stored: Stored, result: Result, model: str) -> None:
    """Corrections stay, and a record that was confirmed meanwhile is left alone."""
    update = "UPDATE records SET urgency = ?, version = version + 1 WHERE id = ? AND status = 'open'"
    if db.execute(update, (_urgency(result), stored.id)).rowcount:
        contents = (model, _json(result.to_dict()), stored.id)
        db.execute("UPDATE contents SET model = ?, line = ? WHERE record = ?", contents)
        # No undoing may lead back to a confirmation, which was of other values.
        db.execute("UPDATE changes SET earlier = json_set(earlier, '$[0]', 'open') WHERE record = ?", (stored.id,))
        add_change(db, stored, "", f"改用模型 {model} 重新摘录", undoable=False)


def get_record(db: Connection, number: int) -> Stored:
    if not (row := db.execute(f"{_WHOLE} WHERE id = ?", (number,)).fetchone()):
        raise not_found("这条记录")
    return Stored.of(row)


def by_urgency(db: Connection, batch: int, status: Status, offset: int, limit: int) -> list[Stored]:
    page = "SELECT id FROM records WHERE batch = ? AND status = ? ORDER BY urgency DESC, id LIMIT ? OFFSET ?"
    rows = db.execute(f"{_WHOLE} WHERE id IN ({page}) ORDER BY urgency DESC, id", (batch, status, limit, offset))
    return list(map(Stored.of, rows))


def in_order(db: Connection, batch: int, status: Status | None = None, after: int = 0) -> Iterator[Stored]:
    """No cursor stays open, since one that is dropped half read would hold its lock."""
    query = "SELECT id FROM records WHERE id > ? AND batch = ? AND status = coalesce(?, status) ORDER BY id"
    return (get_record(db, number) for (number,) in db.execute(query, (after, batch, status)).fetchall())


def save_state(db: Connection, stored: Stored, status: Status, corrections: Corrections) -> None:
    db.execute("UPDATE records SET status = ?, version = version + 1 WHERE id = ?", (status, stored.id))
    db.execute("UPDATE contents SET corrections = ? WHERE record = ?", (_json(corrections), stored.id))


def add_change(db: Connection, before: Stored, clerk: str, summary: str, *, undoable: bool = True) -> None:
    row = (before.id, clerk, summary, _json([before.status, before.corrections]) if undoable else None)
    db.execute("INSERT INTO changes (record, clerk, summary, earlier) VALUES (?, ?, ?, ?)", row)


def take_back_change(db: Connection, number: int, clerk: str) -> tuple[str, Status, Corrections] | None:
    """The last change that stands, if it is this clerk's: its summary, and the status and corrections before it."""
    query = "SELECT * FROM changes WHERE record = ? AND earlier IS NOT NULL ORDER BY id DESC LIMIT 1"
    if not (row := db.execute(query, (number,)).fetchone()) or row["clerk"] != clerk:
        return None
    db.execute("UPDATE changes SET earlier = NULL WHERE id = ?", (row["id"],))
    status, corrections = from_json(row["earlier"])
    return row["summary"], status, corrections


def history(db: Connection, number: int) -> list[dict[str, Any]]:
    query = "SELECT clerk, made, summary FROM changes WHERE record = ? ORDER BY id DESC"
    return list(map(dict, db.execute(query, (number,))))

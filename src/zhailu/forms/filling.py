"""Settling each field over the whole record."""

import re
from collections.abc import Iterable
from datetime import datetime

from zhailu.forms.definition import Field, Form
from zhailu.results import Entity, Note, Value
from zhailu.values import read_value
from zhailu.values.reading import compact

_VIETNAM = re.compile("越南|越$|vi.t ?nam", re.IGNORECASE)


def fill_form(
    form: Form, spans: list[Entity], reported_at: datetime | None = None
) -> tuple[dict[str, list[Value]], list[Note]]:
    by_label: dict[str, list[Entity]] = {field.label: [] for field in form.fields.values()}
    for span in spans:
        if span.label in by_label:
            by_label[span.label].append(span)
    vietnamese = speaks_of_vietnam(span.text for own in by_label.values() for span in own)
    notes: list[Note] = []
    warnings: dict[tuple[str, int], tuple[str, str]] = {}
    found: dict[str, dict[str, Value]] = {name: {} for name in form.fields}
    for name, field in form.fields.items():
        for span in by_label[field.label]:
            if _is_excluded(span, form):
                continue
            if (reading := read_value(field.kind, span.text, reported_at, vietnamese)) is None:
                notes.append(Note("unreadable-value", name, f"“{span.text}”不是规范的{field.column}，未填入"))
                continue
            value = Value(reading.value, span.text, span.start, span.end, span.score, reading.parts)
            key = value_key(value.value, value.parts)
            if key not in found[name] or value.score > found[name][key].score:
                found[name][key] = value
                if reading.warning:
                    warnings[name, value.start] = reading.warning

    for name, field in form.fields.items():
        for other in field.distinct_from:
            for key in found[name].keys() & found[other].keys():
                del found[name if found[other][key].score >= found[name][key].score else other][key]

    fields = {}
    for name, field in form.fields.items():
        if not found[name]:
            continue
        values = sorted(found[name].values(), key=lambda value: value.start)
        if len(values) > 1 and not field.many:
            values = [_settle(values, name, field, notes)]
        fields[name] = values
        for value in values:
            if warning := warnings.get((name, value.start)):
                notes.append(Note(warning[0], name, f"{value.value}：{warning[1]}"))
    return fields, list(dict.fromkeys(notes))


def value_key(value: str, parts: dict[str, str]) -> str:
    """Values with one key are the same value."""
    return compact(value) + parts.get("currency", "")


def speaks_of_vietnam(values: Iterable[str]) -> bool:
    """School grades are then counted as they are there."""
    return any(map(_VIETNAM.match, values))


def _is_excluded(span: Entity, form: Form) -> bool:
    return bool(form.excluded) and compact(span.text) in form.excluded


def _settle(values: list[Value], name: str, field: Field, notes: list[Note]) -> Value:
    """The surest answer, in its fullest wording: 1995 does not contradict 1995-03-07."""
    surest = max(values, key=lambda value: round(value.score, 1))  # Of equals the first, where the subject usually is.
    chosen = max(_wordings_of(surest, values), key=lambda value: len(value.value))
    if others := [value.value for value in values if value.value not in chosen.value]:
        message = f"{field.column}有不同的说法：填入了“{chosen.value}”，另有“{'”“'.join(others[:5])}”"
        notes.append(Note("conflicting-values", name, message))
    return chosen


def _wordings_of(short: Value, values: Iterable[Value]) -> Iterable[Value]:
    return (value for value in values if short.value in value.value)

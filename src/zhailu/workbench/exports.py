"""What leaves the workbench: the corrected workbook, and confirmed records as labelled data."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory
from typing import Any

from zhailu.corpus.examples import Example
from zhailu.files.journal import Journal
from zhailu.files.workbook import write_workbook
from zhailu.forms.definition import Field, Form
from zhailu.results import Entity
from zhailu.values import read_value
from zhailu.workbench.corrections import current_fields, current_line
from zhailu.workbench.store.batches import form_of
from zhailu.workbench.store.records import Stored, in_order

# A second 男 may be about someone else; a name or a number said twice is the same one.
_SHARED_BY_PEOPLE = ("gender", "country", "ethnicity", "education")


def workbook(db: Connection, batch: int, scratch: Path) -> bytes:
    form = form_of(db, batch)
    with TemporaryDirectory(dir=scratch) as folder:
        journal = Journal(Path(folder))
        deque(journal.extend(current_line(stored, form) for stored in in_order(db, batch)), maxlen=0)
        write_workbook(journal, form, journal.folder / "export.xlsx")
        return (journal.folder / "export.xlsx").read_bytes()


def confirmed_examples(db: Connection, batch: int) -> Iterator[Example]:
    form = form_of(db, batch)
    return (_example(stored, form) for stored in in_order(db, batch, "confirmed") if stored.record.text.strip())


def _example(stored: Stored, form: Form) -> Example:
    """It settles its own form's labels, except where a value was typed or it is unclear which mentions are meant."""
    text, fields = stored.record.text[: stored.record.fill_until], current_fields(stored)
    mentions = [Entity(**entity) for entity in stored.line["entities"] if entity["end"] <= len(text)]
    placed = [(name, v) for name, values in fields.items() for v in values if v["text"] and v["end"] <= len(text)]
    unsettled = {form.fields[name].label for name, values in fields.items() for v in values if (name, v) not in placed}
    taken = [Entity(form.fields[name].label, v["text"], v["start"], v["end"]) for name, v in placed]
    for name, value in sorted(placed, key=lambda pair: -len(pair[1]["text"])):
        for again in _repeats(text, mentions, form.fields[name], value):
            if not any(map(again.overlaps, taken)):
                taken.append(again)
                unsettled |= {again.label} if form.fields[name].kind in _SHARED_BY_PEOPLE else set()
    return Example(
        text,
        tuple(sorted((entity for entity in taken if entity.label not in unsettled), key=lambda entity: entity.start)),
        labels=frozenset(field.label for field in form.fields.values()) - unsettled,
        values={name: tuple(value["value"] for value in values) for name, values in fields.items()},
        place=f"record {stored.id}",
    )


def _repeats(text: str, mentions: list[Entity], field: Field, value: dict[str, Any]) -> Iterator[Entity]:
    """Mentions that read as the same value; and a name's very words, unless inside another's, as 张伟 is in 张伟明."""
    for mention in (mention for mention in mentions if mention.label == (field.mention or field.label)):
        if (reading := read_value(field.kind, mention.text)) and reading.value == value["value"]:
            yield replace(mention, label=field.label, score=1.0)
    for match in re.finditer(re.escape(value["text"]), text) if field.kind in ("text", "place") else ():
        if not any(m.start <= match.start() and match.end() <= m.end and m.text != match[0] for m in mentions):
            yield Entity(field.label, match[0], *match.span())

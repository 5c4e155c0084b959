"""What leaves the workbench: the corrected workbook, and confirmed records as labelled data."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory

from zhailu.corpus.examples import Example
from zhailu.files.journal import Journal
from zhailu.files.workbook import write_workbook
from zhailu.forms.definition import Form
from zhailu.results import Entity
from zhailu.workbench.corrections import current_fields, current_line
from zhailu.workbench.store.batches import form_of
from zhailu.workbench.store.records import Stored, in_order

# 男 or 2019年 said twice may be about two people; a name or a number said twice is the same one.
_SAME_WHEN_REPEATED = ("text", "place", "phone", "id_number", "plate")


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
    """It settles its own form's labels, except those of a field with a typed value, whose place is unknown."""
    text, fields = stored.record.text[: stored.record.fill_until], current_fields(stored)
    placed = [(name, v) for name, values in fields.items() for v in values if v["text"] and v["end"] <= len(text)]
    unplaced = {form.fields[name].label for name, values in fields.items() for v in values if (name, v) not in placed}
    taken = [Entity(form.fields[name].label, v["text"], v["start"], v["end"]) for name, v in placed]
    mentions = {(entity["start"], entity["end"]) for entity in stored.line["entities"]}
    for name, value in sorted(placed, key=lambda pair: -len(pair[1]["text"])):
        if form.fields[name].kind in _SAME_WHEN_REPEATED:
            for match in re.finditer(re.escape(value["text"]), text):
                again = Entity(form.fields[name].label, match[0], *match.span())
                if not any(map(again.overlaps, taken)) and not _is_part_of_another(again, mentions):
                    taken.append(again)
    return Example(
        text,
        tuple(sorted((entity for entity in taken if entity.label not in unplaced), key=lambda entity: entity.start)),
        labels=frozenset(field.label for field in form.fields.values()) - unplaced,
        values={name: tuple(value["value"] for value in values) for name, values in fields.items()},
        place=f"record {stored.id}",
    )


def _is_part_of_another(entity: Entity, mentions: set[tuple[int, int]]) -> bool:
    """As 张伟 is of 张伟明."""
    span = entity.start, entity.end
    return span not in mentions and any(start <= entity.start and entity.end <= end for start, end in mentions)

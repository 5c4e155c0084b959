"""Batches, and the uploads that wait in them."""

import json
from dataclasses import dataclass
from pathlib import PurePosixPath
from sqlite3 import Connection
from typing import Any

from zhailu.files.columns import Columns
from zhailu.files.inputs import Source
from zhailu.forms.definition import Form
from zhailu.workbench.errors import not_found
from zhailu.workbench.store.database import insert


@dataclass(frozen=True)
class Upload:
    id: int
    batch: int
    source: Source
    columns: Columns
    records_read: int


def create_batch(db: Connection, name: str, form: Form, clerk: str, *, pasted: bool = False) -> int:
    row = (name, form.model_dump_json(), pasted, clerk)
    return insert(db, "INSERT INTO batches (name, form, pasted, clerk) VALUES (?, ?, ?, ?)", row)


def batch_for_pasting(db: Connection, form: Form, clerk: str) -> int:
    found = db.execute("SELECT id FROM batches WHERE pasted AND form = ?", (form.model_dump_json(),)).fetchone()
    return found["id"] if found else create_batch(db, f"粘贴的{form.title}", form, clerk, pasted=True)


def form_of(db: Connection, batch: int) -> Form:
    if not (row := db.execute("SELECT form FROM batches WHERE id = ?", (batch,)).fetchone()):
        raise not_found("这个批次")
    return Form.model_validate_json(row["form"])


def list_batches(db: Connection) -> list[dict[str, Any]]:
    return [describe_batch(db, batch) for (batch,) in db.execute("SELECT id FROM batches ORDER BY id DESC")]


def describe_batch(db: Connection, batch: int) -> dict[str, Any]:
    row = db.execute(
        """SELECT id, name, json_extract(form, '$.title') AS form, clerk, created,
             refill_after IS NOT NULL AS refilling,
             (SELECT count(*) FROM files WHERE batch = b.id) AS files_waiting,
             (SELECT count(*) FROM records WHERE batch = b.id AND status = 'open') AS open,
             (SELECT count(*) FROM records WHERE batch = b.id AND status = 'open' AND urgency >= 1) AS doubtful,
             (SELECT count(*) FROM records WHERE batch = b.id AND status = 'confirmed') AS confirmed,
             (SELECT count(*) FROM records WHERE batch = b.id AND status = 'failed') AS failed
           FROM batches AS b WHERE id = ?""",
        (batch,),
    ).fetchone()
    if not row:
        raise not_found("这个批次")
    return dict(row)


def delete_batch(db: Connection, batch: int) -> None:
    if not db.execute("DELETE FROM batches WHERE id = ?", (batch,)).rowcount:
        raise not_found("这个批次")


def uploaded_source(name: str, content: bytes) -> Source:
    return Source(name, PurePosixPath(name).suffix.lower(), content)


def add_upload(db: Connection, batch: int, name: str, content: bytes, columns: Columns) -> None:
    form_of(db, batch)
    row = (batch, name, json.dumps([columns.text, columns.report_time]), content)
    db.execute("INSERT INTO files (batch, name, columns, content) VALUES (?, ?, ?, ?)", row)


def next_upload(db: Connection) -> Upload | None:
    if not (row := db.execute("SELECT * FROM files LEFT JOIN files_begun ON file = id ORDER BY id LIMIT 1").fetchone()):
        return None
    text, report_time = json.loads(row["columns"])
    source = uploaded_source(row["name"], row["content"])
    return Upload(row["id"], row["batch"], source, Columns(tuple(text), report_time), row["records_read"] or 0)


def note_records_read(db: Connection, upload: Upload, count: int) -> None:
    form_of(db, upload.batch)
    db.execute("REPLACE INTO files_begun VALUES (?, ?)", (upload.id, count))


def finish_upload(db: Connection, upload: Upload) -> None:
    db.execute("DELETE FROM files WHERE id = ?", (upload.id,))


def set_refill(db: Connection, batch: int, after: int | None) -> None:
    if not db.execute("UPDATE batches SET refill_after = ? WHERE id = ?", (after, batch)).rowcount:
        raise not_found("这个批次")


def next_refill(db: Connection) -> tuple[int, int] | None:
    """A batch that is being extracted again, and the last record done."""
    row = db.execute("SELECT id, refill_after FROM batches WHERE refill_after IS NOT NULL").fetchone()
    return row and (row["id"], row["refill_after"])

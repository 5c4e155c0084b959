"""The page's requests about records: listing, showing and correcting."""

import time
from sqlite3 import Connection
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from zhailu.files.sheet import doubtful_fields, way_out
from zhailu.results import MAX_RECORD_CHARACTERS, Record
from zhailu.workbench.corrections import Edit, apply_edit, current_line
from zhailu.workbench.errors import Refusal
from zhailu.workbench.store import batches, records
from zhailu.workbench.store.records import Status, Stored
from zhailu.workbench.web.api import named_form
from zhailu.workbench.web.parameters import Clerk, Name, Number, Text, TheBench
from zhailu.workbench.web.schemas import FormOutline

routes = APIRouter()

PAGE_SIZE = 50
_LOOKING_SECONDS = 180


class Pasted(BaseModel):
    form: Name
    text: Text


@routes.post("/records")
def keep_pasted(bench: TheBench, clerk: Clerk, pasted: Pasted) -> dict[str, int]:
    if len(pasted.text) > MAX_RECORD_CHARACTERS:
        raise Refusal(413, "too-large", "这条记录太长，请拆分", "text")
    model, extractor = bench.models.in_use
    form, record = named_form(extractor, pasted.form), Record(pasted.text, source="粘贴")
    result = extractor.extract(record, form=form)
    with bench.database.writing() as db:
        batch = batches.batch_for_pasting(db, form, clerk)
        return {"batch": batch, "id": records.add_record(db, batch, record, result, model)}


@routes.get("/batches/{batch}/records")
def list_records(
    request: Request,
    bench: TheBench,
    batch: Number,
    status: Status = "open",
    offset: Annotated[int, Query(ge=0, lt=2**53)] = 0,
) -> dict[str, Any]:
    """Doubtful ones first. `clerk` is whoever has a record open, so that two need not check the same one."""
    since = time.monotonic() - _LOOKING_SECONDS
    looking = {number: clerk for clerk, (number, at) in request.app.state.looking.copy().items() if at > since}
    with bench.database.reading() as db:
        page = records.by_urgency(db, batch, status, offset, PAGE_SIZE)
        rows = [_row(stored) | {"clerk": looking.get(stored.id)} for stored in page]
        return {"batch": batches.describe_batch(db, batch), "page_size": PAGE_SIZE, "records": rows}


def _row(stored: Stored) -> dict[str, Any]:
    line = stored.line
    row = {"id": stored.id, "opening": line["text"][:60]} | {k: line[k] for k in ("source", "doubt", "needs_review")}
    return row | {"way_out": way_out(line), "cause": line["error"]["message"]} if "error" in line else row


@routes.get("/records/{number}")
def show_record(request: Request, bench: TheBench, clerk: Clerk, number: Number) -> dict[str, Any]:
    request.app.state.looking[clerk] = number, time.monotonic()
    with bench.database.reading() as db:
        return _shown(db, number)


@routes.post("/records/{number}/edits")
def edit_record(bench: TheBench, clerk: Clerk, number: Number, edit: Edit) -> dict[str, Any]:
    """Answered only once the edit is on disk."""
    with bench.database.writing() as db:
        apply_edit(db, number, edit, clerk)
        return _shown(db, number)


def _shown(db: Connection, number: int) -> dict[str, Any]:
    stored = records.get_record(db, number)
    form = batches.form_of(db, stored.batch)
    line = current_line(stored, form)
    return {
        "id": number,
        "status": stored.status,
        "version": stored.version,
        "model": stored.model,
        "form": FormOutline.of(form),
        "result": line,
        "doubtful": sorted(doubtful_fields(line)),
        "corrected": list(stored.corrections),
        "history": records.history(db, number),
    }

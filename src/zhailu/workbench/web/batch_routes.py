"""The page's requests about batches: uploading, exporting and deleting."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from zhailu.corpus.formats.json_spans import as_json_line
from zhailu.files.columns import Columns
from zhailu.workbench import exports
from zhailu.workbench.errors import Refusal
from zhailu.workbench.intake import columns_of
from zhailu.workbench.store import batches
from zhailu.workbench.web.api import named_form
from zhailu.workbench.web.parameters import Clerk, Name, Number, RawBody, TheBench

routes = APIRouter()

_TABLES = (".xlsx", ".xlsm", ".xls", ".csv", ".tsv")
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class NewBatch(BaseModel):
    name: Name
    form: Name


@routes.get("/batches")
def list_batches(bench: TheBench) -> list[dict[str, Any]]:
    with bench.database.reading() as db:
        return batches.list_batches(db)


@routes.post("/batches")
def create_batch(bench: TheBench, clerk: Clerk, new: NewBatch) -> dict[str, int]:
    form = named_form(bench.models.in_use.extractor, new.form)
    with bench.database.writing() as db:
        return {"id": batches.create_batch(db, new.name, form, clerk)}


@routes.post("/columns")
def find_columns(name: Name, content: RawBody) -> dict[str, Any]:
    source = batches.uploaded_source(name, content)
    titles, text = columns_of(source) if source.suffix in _TABLES else ([], None)
    return {"titles": titles, "text": text}


@routes.post("/batches/{batch}/files", status_code=204)
def upload(
    bench: TheBench,
    batch: Number,
    name: Name,
    content: RawBody,
    column: Annotated[list[Name] | None, Query()] = None,
    report_time: Name | None = None,
) -> None:
    with bench.database.writing() as db:
        batches.add_upload(db, batch, name, content, Columns(tuple(column or ()), report_time))
    bench.intake.wake()


@routes.post("/batches/{batch}/refill", status_code=204)
def extract_again(bench: TheBench, batch: Number) -> None:
    with bench.database.writing() as db:
        if batches.form_of(db, batch).labels_outside(bench.models.in_use.extractor.tagger.manifest.layer_of):
            raise Refusal(409, "bad-form", "现在的模型不能填写这个批次的表单")
        batches.set_refill(db, batch, 0)
    bench.intake.wake()


@routes.get("/batches/{batch}/workbook")
def export_workbook(bench: TheBench, batch: Number) -> Response:
    with bench.database.reading() as db:
        return Response(exports.workbook(db, batch, bench.scratch), media_type=_XLSX)


@routes.get("/batches/{batch}/examples")
def export_examples(bench: TheBench, batch: Number) -> Response:
    with bench.database.reading() as db:
        lines = b"".join(map(as_json_line, exports.confirmed_examples(db, batch)))
    return Response(lines, media_type="application/jsonl")


@routes.delete("/batches/{batch}", status_code=204)
def delete_batch(bench: TheBench, batch: Number) -> None:
    with bench.database.writing() as db:
        batches.delete_batch(db, batch)
        bench.database.owe_scrub()
    if not bench.database.scrub():
        raise Refusal(409, "not-scrubbed", "批次已删除，但磁盘已满或正在备份；残留的痕迹将在工作台重启时清除")

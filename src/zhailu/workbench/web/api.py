"""The API for other programs. It stores nothing."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic_core import to_json

from zhailu.extractor import Extractor
from zhailu.forms.definition import Form
from zhailu.results import MAX_RECORD_CHARACTERS
from zhailu.text import without_surrogates
from zhailu.workbench.errors import Refusal
from zhailu.workbench.models import Models
from zhailu.workbench.web.queue import ExtractionQueue
from zhailu.workbench.web.schemas import (
    MAX_CHARACTERS,
    MAX_TEXTS,
    ErrorAnswer,
    ExtractAnswer,
    ExtractRequest,
    FormOutline,
    FormsAnswer,
)

_REFUSALS = {401: "No token, or a wrong one", 413: "Too large", 422: "A field is wrong", 503: "Overloaded"}


def named_form(extractor: Extractor, name: str | None) -> Form:
    """Never a path, as it may be elsewhere: a caller reads no file of this machine."""
    if name is None and len(extractor.forms) == 1:
        return extractor.find_form(None)
    if name not in extractor.forms:
        raise Refusal(422, "unknown-form", f"form: give {' or '.join(extractor.forms)}", "form")
    return extractor.forms[name]


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": ErrorAnswer, "description": _REFUSALS[status]} for status in statuses}


def api_routes(models: Models) -> APIRouter:
    routes, queue = APIRouter(), ExtractionQueue()
    needs_token: dict[str, Any] = {"security": [{"token": []}]}

    @routes.post(
        "/v1/extract", response_model=ExtractAnswer, responses=_refusals(*_REFUSALS), openapi_extra=needs_token
    )
    async def extract(request: ExtractRequest) -> Response:
        """Fill a form from each text. The results come in the same order."""
        extractor, lengths = models.in_use.extractor, list(map(len, request.texts))
        if len(lengths) > MAX_TEXTS or sum(lengths) > MAX_CHARACTERS or max(lengths, default=0) > MAX_RECORD_CHARACTERS:
            raise Refusal(413, "too-large", f"texts: {ExtractRequest.model_fields['texts'].description}", "texts")
        form = named_form(extractor, request.form)
        lines = await queue.extract(extractor, form, list(map(without_surrogates, request.texts)))
        return Response(to_json({"results": lines}), media_type="application/json")

    @routes.get("/v1/forms", responses=_refusals(401), openapi_extra=needs_token)
    async def forms() -> FormsAnswer:
        """The forms that the model in use can fill."""
        return FormsAnswer(forms=list(map(FormOutline.of, models.in_use.extractor.forms.values())))

    @routes.get("/healthz")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded. It needs no token."""
        return {"status": "ok"}

    return routes

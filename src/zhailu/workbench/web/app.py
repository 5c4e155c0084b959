"""The application: its routes, its two pages and its answers to what goes wrong."""

import mimetypes
import sqlite3
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from zhailu.errors import ZhailuError
from zhailu.text import without_surrogates
from zhailu.workbench.bench import Bench
from zhailu.workbench.errors import Refusal, log_failure
from zhailu.workbench.web import batch_routes, model_routes, record_routes
from zhailu.workbench.web.access import Access
from zhailu.workbench.web.api import api_routes
from zhailu.workbench.web.guard import Guard, bearer_of, refusal_response

PAGE = Path(__file__).parent.parent / "page"
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False)
_CODES = {404: "not-found", 405: "wrong-method", 413: "too-large", 503: "overloaded"}

# Some Windows registries call a script plain text, which browsers then refuse.
mimetypes.add_type("text/javascript", ".js")


def make_app(bench: Bench, access: Access) -> Guard:
    app = FastAPI(
        title="zhailu",
        version=version("zhailu"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry=_NO_TELEMETRY,
    )
    app.state.bench, app.state.looking = bench, {}
    app.include_router(api_routes(bench.models))
    app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for module in (batch_routes, record_routes, model_routes):
        app.include_router(module.routes, prefix="/app", include_in_schema=False)

    async def page(request: Request) -> Response:
        """A 401 has the same empty page, whose script finds the token in the browser or asks for it."""
        known = access.has_token(request.query_params.get("token") or bearer_of(request.headers))
        content = (PAGE / ("index.html" if request.url.path == "/" else "docs.html")).read_bytes()
        return Response(content, 200 if known else 401, None if known else {"WWW-Authenticate": "Bearer"}, "text/html")

    app.add_route("/", page)
    app.add_route("/docs", page)
    app.mount("/assets/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/assets", StaticFiles(directory=PAGE / "assets"))
    for kind in (
        ZhailuError,
        RequestValidationError,
        HTTPException,
        ClientDisconnect,
        sqlite3.OperationalError,
        OSError,
    ):
        app.add_exception_handler(kind, _answer)
    return Guard(app, access)


async def _answer(_: Request, error: Exception) -> Response:
    response = refusal_response(_as_refusal(error))
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case ZhailuError():
            return Refusal(409, error.code, error.message)
        case RequestValidationError():  # FastAPI's own answer would repeat the input.
            problem = error.errors()[0]
            path = problem["loc"][1:] if problem["type"] != "json_invalid" else ()
            field = without_surrogates(".".join(map(str, path)))[:100] or "body"
            return Refusal(422, "bad-request", f"{field}: {problem['msg']}", field)
        case HTTPException(status_code=400) | ClientDisconnect():
            return Refusal(422, "bad-request", "body: not valid JSON in UTF-8", "body")
        case HTTPException():
            return Refusal(error.status_code, _CODES.get(error.status_code, "refused"), error.detail)
    log_failure(error)
    return Refusal(507, "not-saved", "没有保存：磁盘已满或无法写入，请联系技术人员")

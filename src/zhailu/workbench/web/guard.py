"""What every request passes before the application sees it, and what every answer carries."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zhailu.text import MAX_FILE_BYTES
from zhailu.workbench.errors import Refusal, log_failure
from zhailu.workbench.web.access import Access

MAX_BODY_BYTES = 8_000_000
MAX_BYTES_IN_FLIGHT = 3 * MAX_FILE_BYTES

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
# The two pages check the token themselves. They and their assets hold no record.
_WITHOUT_BEARER = ("/", "/docs", "/healthz")
_UPLOADS = ("/files", "/columns")


def refusal_response(refusal: Refusal) -> Response:
    error = {"code": refusal.code, "message": refusal.message} | ({"field": refusal.field} if refusal.field else {})
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(refusal.status)
    return JSONResponse({"error": error}, refusal.status, headers)


def bearer_of(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def overloaded() -> Refusal:
    return Refusal(503, "overloaded", "too much is waiting; try again in a moment")


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._bytes_in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_FILE_BYTES if scope["path"].endswith(_UPLOADS) else MAX_BODY_BYTES
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += (size := len(message.get("body", b"")))
            self._bytes_in_flight += size
            # FastAPI lets only this kind through while it reads a body.
            if received > limit:
                raise HTTPException(413, _too_large(limit).message)
            if self._bytes_in_flight > MAX_BYTES_IN_FLIGHT:
                raise HTTPException(503, overloaded().message)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            refusal = self._refusal(scope["path"], Headers(scope=scope), limit)
            await (refusal_response(refusal) if refusal else self._app)(scope, receive_within_limit, send_with_headers)
        except Exception as error:  # It was answered already. The server's own log would quote its message.
            log_failure(error)
        finally:
            self._bytes_in_flight -= received

    def _refusal(self, path: str, headers: Headers, limit: int) -> Refusal | None:
        host = headers.get("host", "")
        if not self._access.is_our_host(host):
            return Refusal(400, "wrong-host", "this server does not answer to that Host; see serve --name")
        if "origin" in headers and not self._access.is_our_origin(headers["origin"], host):
            return Refusal(403, "wrong-origin", "requests from other sites are refused")
        if not (path in _WITHOUT_BEARER or path.startswith("/assets/") or self._access.has_token(bearer_of(headers))):
            return Refusal(401, "token-needed", "send the token as Authorization: Bearer")
        return _too_large(limit) if int(headers.get("content-length", 0)) > limit else None


def _too_large(limit: int) -> Refusal:
    return Refusal(413, "too-large", f"the request is past the limit of {limit // 1_000_000} MB")

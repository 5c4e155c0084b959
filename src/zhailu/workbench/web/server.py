"""Listening."""

import socket
import ssl
from collections.abc import Callable
from pathlib import Path

import uvicorn

from zhailu import values
from zhailu.batching import tune_interpreter
from zhailu.errors import UsageError
from zhailu.workbench.bench import Bench
from zhailu.workbench.web.access import Access
from zhailu.workbench.web.app import make_app


def serve(
    bench: Bench, access: Access, port: int, cert: Path | None, key: Path | None, announce: Callable[[str], None]
) -> None:
    """`announce` is given the page's address once callers can connect."""
    config = uvicorn.Config(
        make_app(bench, access),
        ssl_certfile=cert,
        ssl_keyfile=key,
        access_log=False,  # The page's address holds the token.
        log_level="error",
        lifespan="off",
        ws="none",
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=10,
    )
    try:
        config.load()
    except ssl.SSLError, FileNotFoundError:
        raise UsageError("bad-certificate", f"{cert}, {key}: not a certificate and its key in PEM format") from None
    try:
        family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
        listener = socket.create_server((access.host, port), family=family, backlog=config.backlog)
    except OSError as error:
        raise UsageError("cannot-listen", f"{access.host} port {port}: {error.strerror}; see --port") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        values.preload()
        tune_interpreter()
        announce(access.page_address(listener.getsockname()[1]))
        uvicorn.Server(config).run([listener])

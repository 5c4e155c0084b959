"""`zhailu serve`, `backup` and `restore`."""

import os
import signal
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from zhailu.errors import UsageError

DataFolder = Annotated[
    Path | None, typer.Option(help="The workbench's folder. By default, in this user's data folder.")
]


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8760,
    data: DataFolder = None,
    model: Annotated[str, typer.Option(help="fast, accurate or a model folder.")] = "fast",
    form: Annotated[list[Path] | None, typer.Option(help="A further .toml form. May be repeated.")] = None,
    host: Annotated[str, typer.Option(help="Any other address needs --cert and --key, or --proxy.")] = "127.0.0.1",
    cert: Annotated[Path | None, typer.Option(help="A TLS certificate, in PEM format.")] = None,
    key: Annotated[Path | None, typer.Option(help="Its private key.")] = None,
    proxy: Annotated[str | None, typer.Option(help="The https address of a proxy in front of this server.")] = None,
    name: Annotated[list[str] | None, typer.Option(help="A host name that callers use. May be repeated.")] = None,
) -> None:
    """Start the workbench and the HTTP API. The token is ZHAILU_TOKEN, or is made and printed."""
    folder = _folder(data)
    # SQLite reads this as it loads. Its copy of the records, while it rewrites them, then stays in their folder.
    os.environ["SQLITE_TMPDIR"] = str(folder.resolve())
    from zhailu.workbench.bench import open_bench
    from zhailu.workbench.web import server
    from zhailu.workbench.web.access import Access, kept_token

    if bool(cert) != bool(key):
        raise UsageError("bad-certificate", "--cert and --key go together")
    stated = os.environ.get("ZHAILU_TOKEN", "").strip()
    access = Access(token=stated or "-", host=host, tls=bool(cert), proxy=proxy, names=tuple(name or ()))
    os.umask(0o077)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), open_bench(folder, model, form or ()) as bench:
        access = replace(access, token=stated or kept_token(folder))

        def announce(address: str) -> None:
            print(f"data: {folder}\nmodel: {bench.models.in_use.name}")
            print(
                f"{address}  (with the token in ZHAILU_TOKEN)" if stated else f"{address}?token={access.token}",
                flush=True,
            )

        server.serve(bench, access, port, cert, key, announce)


def backup(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .zip file.")], data: DataFolder = None
) -> None:
    """Copy the workbench's records and models, also while it runs."""
    from zhailu.workbench.store.backup import back_up

    back_up(_folder(data), output)
    print(f"wrote {output}")


def restore(backup: Annotated[Path, typer.Argument(help="What `backup` wrote.")], data: DataFolder = None) -> None:
    """Unpack a backup into a new or empty folder."""
    from zhailu.workbench.store.backup import restore

    restore(backup, _folder(data))
    print(f"wrote {_folder(data)}")


def _folder(given: Path | None) -> Path:
    from zhailu.models import home

    return given or home() / "workbench"

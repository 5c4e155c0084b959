"""The HTTP API under load, and the workbench with many records: `python -m benchmarks.workbench`. For Linux.

The callers run on the same cores as the server, over loopback.
"""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import typer

from recipes.markup import read_records, text_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
serving, browsing = import_module("serving"), import_module("browsing")

CONNECTIONS = 64


async def load(port: int, texts: list[str], count: int, rate: float) -> list[float]:
    """Each request is timed from when it was due, so a stall counts against all that it holds up."""
    head = f"POST /v1/extract HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {serving.TOKEN}\r\n"
    bodies = (json.dumps({"form": "incident", "texts": [text]}) for text in texts)
    requests = [f"{head}Content-Type: application/json\r\nContent-Length: {len(b)}\r\n\r\n{b}".encode() for b in bodies]
    waiting, seconds = enumerate(islice(cycle(requests), count)), []
    start = time.perf_counter() + 0.2

    async def caller() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for n, request in waiting:
            await asyncio.sleep((due := start + n / rate) - time.perf_counter())
            writer.write(request)
            answer = await reader.readuntil(b"\r\n\r\n")
            if not answer.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(answer.decode())
            await reader.readexactly(int(answer.partition(b"content-length: ")[2].split()[0]))
            seconds.append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*(caller() for _ in range(CONNECTIONS)))
    return seconds


def show(title: str, work: Callable[[], Any], times: int = 1) -> Any:
    seconds = []
    for _ in range(times):
        start, outcome = time.perf_counter(), work()
        seconds.append(time.perf_counter() - start)
    print(f"{title}: {1000 * np.median(seconds):,.0f} ms", flush=True)
    return outcome


def time_api(server: Any, incidents: list[str], long: str, requests: int) -> None:
    def megabytes() -> int:
        return psutil.Process(server.process.pid).memory_info().rss >> 20

    seconds = asyncio.run(load(server.port, incidents, min(requests, 10_000), 500))
    middle, slow = 1000 * np.percentile(seconds, (50, 99))
    print(f"500 requests/s: median {middle:.1f} ms, p99 {slow:.1f} ms; {megabytes()} MB after {len(seconds):,}")
    if rest := requests - len(seconds):
        rate = rest / max(asyncio.run(load(server.port, incidents, rest, 1e9)))
        print(f"as fast as it answers: {rate:,.0f} requests/s; {megabytes()} MB after {requests:,}")
    for title, form, text in (("20 characters", "incident", incidents[0][:20]), ("100,000", "transcript", long)):
        show(f"HTTP, {title}", partial(server.http.post, "/v1/extract", json={"form": form, "texts": [text]}), 3)


def time_store(server: Any, incidents: list[str], records: int) -> None:
    lines = (json.dumps({"text": text[:20]}) + "\n" for text in islice(cycle(incidents), records))
    batch = server.ask("POST", "/batches", json={"name": "many", "form": "incident"}).json()["id"]
    server.ask("POST", f"/batches/{batch}/files", params={"name": "a.jsonl"}, content="".join(lines))
    show(f"reading {records:,} lines of 20 characters", lambda: server.wait_for_intake(3600))
    show("the review list", lambda: server.listed(batch), 9)
    show("its last page", lambda: server.ask("GET", f"/batches/{batch}/records", params={"offset": records - 50}), 9)
    show("opening and confirming a record", lambda: server.edit(server.record(1), "confirm"), 9)
    show("exporting them", lambda: server.ask("GET", f"/batches/{batch}/workbook", timeout=600))
    show("deleting them", lambda: server.ask("DELETE", f"/batches/{batch}"))


def time_page(server: Any, texts: dict[str, str]) -> None:
    with browsing.browser_page() as page:
        browsing.sign_in(page, server)
        for form, text in texts.items():
            batch, record = server.paste(text, form)
            title, address = f"page, {len(text):,} characters", f"{server.address}#review/{batch}/{record['id']}"
            shown = "n => [...document.querySelector('.source')?.textContent ?? ''].length === n"
            start = time.perf_counter()
            page.goto(address)
            page.wait_for_function(shown, arg=len(text))
            print(f"{title}: {1000 * (time.perf_counter() - start):,.0f} ms to open")


def main(requests: int = 100_000, records: int = 100_000) -> None:
    incidents = [text_of(pieces) for pieces in read_records("incident", "blind")]
    long = "\n".join(text_of(pieces) for pieces in read_records("transcript", "blind") * 9)[:100_000]
    with tempfile.TemporaryDirectory() as scratch, serving.Server(Path(scratch, "data")) as server:
        if requests:
            time_api(server, incidents, long, requests)
        if records:
            time_store(server, incidents, records)
            time_page(server, {"incident": incidents[0][:20], "transcript": long})


if __name__ == "__main__":
    typer.run(main)

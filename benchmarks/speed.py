"""The command line from file to file, and one warm call: `python -m benchmarks.speed`. For Linux."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import typer
from xlsxwriter import Workbook

import zhailu
from recipes.markup import read_records, text_of
from zhailu.files.columns import Columns
from zhailu.files.inputs import find_sources, read_sources
from zhailu.jobs import run_job


def timed(*arguments: object) -> tuple[float, int]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "zhailu", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss // 1024


def write_input(path: Path, texts: list[str]) -> None:
    """Every text differs, so that a workbook cannot share its strings."""
    texts = [f"{text}（{n}）" for n, text in enumerate(texts)]
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts), "utf-8")
        return
    with Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["序号", "接警时间", "接警单位", "简要案情"])
        for row, text in enumerate(texts, 1):
            sheet.write_row(row, 0, [row, "2024-03-05 21:40:00", "河湾派出所"])
            sheet.write_string(row, 3, text)


def main(model: str = "fast", rows: int = 100_000) -> None:
    incidents, transcripts = ([text_of(r) for r in read_records(form, "blind")] for form in ("incident", "transcript"))
    tenth = list(islice(cycle(incidents), rows // 10))
    jobs = [
        ("incidents", "incident", tenth, ".jsonl", ".jsonl"),
        ("incidents", "incident", tenth, ".xlsx", ".xlsx"),
        ("incidents", "incident", tenth * 10, ".xlsx", ".xlsx"),
        ("incidents", "incident", tenth, ".xlsx", ".html"),
        ("20-character lines", "incident", [text[:14] for text in tenth], ".jsonl", ".jsonl"),
        ("transcripts", "transcript", list(islice(cycle(transcripts), rows // 30)), ".jsonl", ".jsonl"),
        (
            "100,000-character transcripts",
            "transcript",
            ["\n".join(transcripts * 9)[:100_000]] * (rows // 10_000),
            ".jsonl",
            ".jsonl",
        ),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for title, form, texts, given, wanted in filter(lambda job: job[2], jobs):
            source, output = Path(scratch, f"in{given}"), Path(scratch, f"out{wanted}")
            write_input(source, texts)
            seconds, megabytes = timed("extract", source, "--form", form, "--model", model, "-o", output)
            rate = sum(map(len, texts)) / seconds
            print(f"{len(texts):,} {title}, {given} to {wanted}: {seconds:.1f} s, {rate:,.0f} chars/s, {megabytes} MB")
        print(f"reading and writing, .xlsx to .xlsx: {file_share(model, tenth, Path(scratch)):.0%} of the time")
    print(f"--help: {median(timed('--help')[0] for _ in range(5)):.2f} s")
    first = (timed("extract", "--text", incidents[0], "--form", "incident", "--model", model)[0] for _ in range(5))
    print(f"first answer: {median(first):.2f} s")
    print(f"one warm 100-character record from Python: {warm_call(model, incidents) * 1000:.1f} ms")


def file_share(model: str, texts: list[str], scratch: Path) -> float:
    """What a job takes beyond extracting the same records from memory."""
    write_input(scratch / "in.xlsx", texts)
    extractor, sources = zhailu.load(model), find_sources([scratch / "in.xlsx"])
    records = list(read_sources(sources, Columns()))
    start = time.perf_counter()
    run_job(extractor, extractor.forms["incident"], sources, Columns(), scratch / "out.xlsx")
    middle = time.perf_counter()
    deque(extractor.extract_many(records, form="incident"), maxlen=0)
    return 1 - (time.perf_counter() - middle) / (middle - start)


def warm_call(model: str, incidents: list[str]) -> float:
    extractor, seconds = zhailu.load(model), []
    for text in (text[:100] for text in incidents if len(text) >= 100):
        start = time.perf_counter()
        extractor.extract(text, form="incident")
        seconds.append(time.perf_counter() - start)
    return median(seconds)


if __name__ == "__main__":
    typer.run(main)

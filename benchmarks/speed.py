"""The command line from file to file, and one warm call: `python -m benchmarks.speed`. For Linux."""

import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from timeit import repeat

import typer
from xlsxwriter import Workbook

import zhailu
from benchmarks.processes import ZHAILU, timed, write_texts
from recipes.markup import read_records, text_of


def write_input(path: Path, texts: list[str]) -> None:
    if path.suffix == ".jsonl":
        write_texts(path, texts)
        return
    with Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["序号", "接警时间", "接警单位", "简要案情"])
        for row, text in enumerate(texts, 1):
            sheet.write_row(row, 0, [row, "2024-03-05 21:40:00", "河湾派出所"])
            sheet.write_string(row, 3, text)


def main(model: str = "fast", rows: int = 100_000, million: bool = False) -> None:
    incidents, transcripts = ([text_of(r) for r in read_records(form, "blind")] for form in ("incident", "transcript"))
    tenth, long = list(islice(cycle(incidents), rows // 10)), "\n".join(transcripts * 9)[:100_000]
    lines = [text[:13] for text in tenth]
    jobs = [
        ("incidents", "incident", tenth, ".xlsx", ".xlsx"),
        ("incidents", "incident", tenth, ".xlsx", ".html"),
        ("transcripts", "transcript", list(islice(cycle(transcripts), rows // 30)), ".jsonl", ".jsonl"),
        ("100,000-character transcripts", "transcript", [long] * (rows // 10_000), ".jsonl", ".jsonl"),
        ("20-character lines", "incident", lines, ".jsonl", ".jsonl"),
        ("20-character lines", "incident", lines * (100 if million else 0), ".jsonl", ".jsonl"),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for title, form, texts, given, wanted in filter(lambda job: job[2], jobs):
            source, output = Path(scratch, f"in{given}"), Path(scratch, f"out{wanted}")
            texts = [f"{text}（{n:05}）" for n, text in enumerate(texts)]  # Or a workbook would share its strings.
            write_input(source, texts)
            seconds, megabytes = timed([*ZHAILU, "extract", source, "--form", form, "--model", model, "-o", output])
            rate = sum(map(len, texts)) / seconds
            print(f"{len(texts):,} {title}, {given} to {wanted}: {seconds:.1f} s, {rate:,.0f} chars/s, {megabytes} MB")
    print(f"--help: {median(timed([*ZHAILU, '--help']).seconds for _ in range(5)):.2f} s")
    extractor = zhailu.load(model)
    for form, text, times in (("incident", incidents[0][:20], 51), ("transcript", long, 3)):
        seconds = median(repeat(partial(extractor.extract, text, form=form), number=1, repeat=times))
        print(f"one warm call from Python, {len(text):,} characters: {1000 * seconds:.1f} ms")


if __name__ == "__main__":
    typer.run(main)

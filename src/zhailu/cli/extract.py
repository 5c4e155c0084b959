"""`zhailu extract`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhailu.cli.terminal import print_error
from zhailu.errors import UsageError
from zhailu.extras import require_extra

if TYPE_CHECKING:
    from zhailu.files.inputs import Source
    from zhailu.files.journal import Tally
    from zhailu.forms.definition import Form
    from zhailu.results import Line


def extract(
    inputs: Annotated[list[str] | None, typer.Argument(help="Files, folders or globs; - is standard input.")] = None,
    form: Annotated[str | None, typer.Option(help="incident, transcript or a .toml file.")] = None,
    text: Annotated[str | None, typer.Option(help="One record's text, in place of files.")] = None,
    model: Annotated[str, typer.Option(help="fast, accurate or a model folder.")] = "fast",
    column: Annotated[list[str] | None, typer.Option(help="A table's text column. May be repeated.")] = None,
    report_time: Annotated[str | None, typer.Option(help="The column that dates words like 昨晚.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .xlsx, .csv, .jsonl or .html file; - prints JSON lines.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Discard an unfinished job for this output.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, help="By default, one for each core.")] = None,
    device: Annotated[str, typer.Option(help="cpu or cuda.")] = "cpu",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster to run on, file by file; -o is then a folder.")
    ] = None,
) -> None:
    """Fill a form from each record."""
    from zhailu.batching import tune_interpreter
    from zhailu.devices import load_on
    from zhailu.files.columns import Columns
    from zhailu.files.sheet import EXCEL_ROWS
    from zhailu.jobs import result_lines, run_job

    extractor = load_on("cpu" if ray and device == "cuda" else device, model, workers)
    tune_interpreter()
    chosen = extractor.find_form(form)
    sources = _sources(inputs or [], text)
    columns = Columns(tuple(column or ()), report_time)
    if output is None or str(output) == "-":
        if ray:
            raise UsageError("unknown-output", "--ray needs -o and a folder")
        tally = _print(result_lines(extractor, chosen, sources, columns), chosen, as_json=output is not None)
    else:
        with _counter() as report:
            if ray:
                require_extra("cluster")
                from zhailu.cluster import ClusterJob, run_on_cluster

                job = ClusterJob(model, chosen, columns, output, device)
                tally = run_on_cluster(ray, job, extractor, sources, restart=restart, report=report)
            else:
                tally = run_job(extractor, chosen, sources, columns, output, restart=restart, report=report)
        _print_failures(tally, output)
        if output.suffix.lower() == ".csv" and tally.records >= EXCEL_ROWS:
            print_error(f"{output}: has more rows than Excel shows; an .xlsx output goes on in further sheets")
    if output or tally.records > 1:
        print(_counts(tally) + (f"; {output} is left as it was" if tally.left_unwritten else ""), file=sys.stderr)
    raise typer.Exit(1 if tally.failed else 0)


@contextmanager
def _counter() -> Iterator[Callable[[Tally], None]]:
    """Shows the latest tally that it was given, on a terminal."""
    latest: dict[str, Tally] = {}
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.live import Live

    def line() -> str:
        return _counts(latest["tally"]) if latest else "reading"

    with Live(console=Console(stderr=True), transient=True, get_renderable=line):
        yield lambda tally: latest.update(tally=tally)


def _print_failures(tally: Tally, output: Path) -> None:
    for message in tally.first_failures:
        print_error(message)
    if unlisted := tally.failed - len(tally.first_failures):
        print_error(f"{unlisted:,} more failed" + (f"; {output} lists them all" if not tally.left_unwritten else ""))


def _counts(tally: Tally) -> str:
    return f"{tally.read:,} read, {tally.failed:,} failed, {tally.to_review:,} to review"


def _sources(inputs: list[str], text: str | None) -> list[Source]:
    from zhailu.files.inputs import Source, find_sources

    if text is not None:
        if inputs:
            raise UsageError("text-and-files", "give --text or files, not both")
        return [Source.of_text(text)]
    if not inputs and sys.stdin.isatty():
        raise UsageError("no-input", "give files, a folder, --text or standard input")
    if inputs in ([], ["-"]):
        return [Source.of_pipe(sys.stdin.buffer)]
    if "-" in inputs:
        raise UsageError("pipe-and-files", "give standard input or files, not both")
    return find_sources(inputs)


def _print(lines: Iterable[Line], form: Form, *, as_json: bool) -> Tally:
    from pydantic_core import to_json
    from rich.console import Console

    from zhailu.cli.result_table import print_result
    from zhailu.files.journal import Tally

    tally, console = Tally(), Console()
    for line in lines:
        tally.count(line)
        if "error" in line:
            print_error(line["error"]["message"])
        if as_json:
            sys.stdout.buffer.write(to_json(line) + b"\n")
        elif "error" not in line:
            print_result(line, form, console)
    return tally

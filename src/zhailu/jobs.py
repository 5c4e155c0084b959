"""Files in, one file out: streamed, resumable, and whole or not at all."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from zhailu.errors import UsageError, ZhailuError
from zhailu.extractor import Extractor
from zhailu.files.columns import Columns
from zhailu.files.inputs import Source, read_sources
from zhailu.files.journal import Journal, Tally, open_journal
from zhailu.forms.definition import Form
from zhailu.results import Line

OUTPUT_SUFFIXES = (".xlsx", ".csv", ".jsonl", ".html")


def check_output(output: Path, sources: Sequence[Source]) -> None:
    if output.suffix.lower() not in OUTPUT_SUFFIXES or output.is_dir():
        raise UsageError(
            "unknown-output", f"{output}: the output must be a file that ends in {' '.join(OUTPUT_SUFFIXES)}"
        )
    files = (source.content for source in sources if isinstance(source.content, Path))
    if output.exists() and any(path.exists() and path.samefile(output) for path in files):
        raise UsageError("output-is-input", f"{output}: is also an input; write somewhere else")


def run_job(
    extractor: Extractor,
    form: Form,
    sources: Sequence[Source],
    columns: Columns,
    output: Path,
    *,
    restart: bool = False,
    report: Callable[[Tally], None] = lambda _: None,
) -> Tally:
    """A job that reads nothing at all leaves an earlier output as it was."""
    check_output(output, sources)
    job = {"input": _digest([(source.name, source.digest()) for source in sources])}
    job |= describe_settings(extractor, form, columns)
    try:
        with open_journal(output, job, restart=restart) as journal:
            for _ in journal.extend(result_lines(extractor, form, sources, columns, skip=journal.tally.records)):
                report(journal.tally)
            journal.tally.left_unwritten = not journal.tally.read and output.exists()
            if not journal.tally.left_unwritten:
                _write(journal, form, output)
    except OSError as error:
        cause = f"{error.strerror}; close it if it is open, or make room, then run the same command to go on"
        raise ZhailuError("output-failed", f"{output}: cannot be written ({cause})") from None
    return journal.tally


def describe_settings(extractor: Extractor, form: Form, columns: Columns) -> dict[str, str]:
    """A digest of each thing but the input that results depend on."""
    return {
        "model": _digest(extractor.tagger.manifest.model_dump_json()),
        "form": _digest(form.model_dump_json()),
        "choice of columns": _digest(columns),
        "version of zhailu": version("zhailu"),
    }


def result_lines(
    extractor: Extractor, form: Form, sources: Sequence[Source], columns: Columns, skip: int = 0
) -> Iterator[Line]:
    records = islice(read_sources(sources, columns), skip, None)
    return (result.to_dict() for result in extractor.extract_many(records, form=form))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _write(journal: Journal, form: Form, output: Path) -> None:
    """Each writer is imported only when it is wanted."""
    draft = journal.folder / f"draft{output.suffix}"
    match output.suffix.lower():
        case ".xlsx":
            from zhailu.files.workbook import write_workbook

            write_workbook(journal, form, draft)
        case ".csv":
            from zhailu.files.excel_csv import write_csv

            write_csv(journal, form, draft)
        case ".html":
            from zhailu.files.report import write_report

            write_report(journal, form, draft)
        case _:
            draft = journal.path
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(output)

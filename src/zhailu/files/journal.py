"""A job's results so far, kept beside its output so that a killed job can go on."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic_core import from_json, to_json

from zhailu.errors import UsageError
from zhailu.results import Line

_FAILURES_KEPT = 20


@dataclass
class Tally:
    read: int = 0
    failed: int = 0
    to_review: int = 0
    first_failures: list[str] = field(default_factory=list)
    titles: dict[str, None] = field(default_factory=dict)
    """Every original column, in the order met."""
    text_outside_columns: bool = False
    left_unwritten: bool = False

    @property
    def records(self) -> int:
        return self.read + self.failed

    def add(self, other: Tally) -> None:
        self.read += other.read
        self.failed += other.failed
        self.to_review += other.to_review
        self.first_failures = [*self.first_failures, *other.first_failures][:_FAILURES_KEPT]

    def count(self, line: Line) -> None:
        columns = line.get("columns", {})
        self.titles.update(dict.fromkeys(columns))
        if "error" in line:
            self.failed += 1
            if self.failed <= _FAILURES_KEPT:
                self.first_failures.append(line["error"]["message"])
        else:
            self.read += 1
            self.to_review += line["needs_review"]
            if line["text"] and line["text"] not in columns.values():
                self.text_outside_columns = True


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "results.jsonl"
        self.tally = Tally()

    def recover(self) -> None:
        """Counts the whole lines, and cuts off one that a kill left unfinished."""
        with self.path.open("a+b") as file:
            file.seek(0)
            whole = 0
            for line in file:
                try:
                    self.tally.count(from_json(line if line.endswith(b"\n") else b""))
                except ValueError:
                    break
                whole += len(line)
            file.truncate(whole)

    def extend(self, lines: Iterator[Line]) -> Iterator[Line]:
        with self.path.open("ab", buffering=8192) as file:  # What a kill can lose.
            for line in lines:
                file.write(to_json(line) + b"\n")
                self.tally.count(line)
                yield line

    def __iter__(self) -> Iterator[Line]:
        with self.path.open("rb") as file:
            yield from map(from_json, file)


@contextmanager
def open_journal(output: Path, job: dict[str, str], *, restart: bool) -> Iterator[Journal]:
    """`job` holds a digest of everything that the results depend on. The journal goes once the block ends well."""
    folder = output.with_name(f".{output.name}.partial")
    output.parent.mkdir(parents=True, exist_ok=True)
    # On Windows a private folder's rights would pass to the output, and lock colleagues out of it.
    folder.mkdir(mode=0o700 if os.name == "posix" else 0o777, exist_ok=True)
    journal, description = Journal(folder), folder / "job.json"
    try:
        with FileLock(folder / "lock", timeout=0):
            if restart:
                journal.path.unlink(missing_ok=True)
            journal.recover()
            if not journal.tally.records:
                description.write_bytes(to_json(job))
            elif changed := [
                key for key, digest in from_json(description.read_bytes()).items() if job.get(key) != digest
            ]:
                message = (
                    f"{output}: an unfinished job used another {' and '.join(changed)}; add --restart to begin again"
                )
                raise UsageError("job-changed", message)
            yield journal
            journal.path.unlink(missing_ok=True)
    except Timeout:
        raise UsageError("job-running", f"{output}: another job is writing this file") from None
    shutil.rmtree(folder)

"""From the paths that a user gives to records. A file that cannot be read becomes one failed record."""

import glob
import hashlib
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns
from zhailu.files.office import damaged, old_format
from zhailu.results import Record
from zhailu.text import MAX_FILE_BYTES, decoded, not_text, too_large, unreadable, without_surrogates

Reader = Callable[[BinaryIO, str, Columns], Iterator[Record]]

MAX_STREAMED_FILE_BYTES = 20_000_000_000

# By name, so that a job imports only the libraries that its files need.
_READERS = {
    ".xlsx": "excel.read_excel",
    ".xlsm": "excel.read_excel",
    ".xls": "excel.read_excel",
    ".csv": "delimited.read_delimited",
    ".tsv": "delimited.read_delimited",
    ".docx": "word.read_word",
    ".pdf": "pdf.read_pdf",
    ".txt": "documents.read_txt",
    ".json": "json_records.read_json",
    ".jsonl": "json_records.read_json_lines",
    ".parquet": "parquet.read_parquet",
}
_STREAMED = (".csv", ".tsv", ".jsonl", ".parquet")
_OLD = (".doc", ".wps", ".et", ".rtf")
_PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp")
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or bytes that were piped in."""

    name: str
    suffix: str
    content: Path | bytes

    @classmethod
    def of_file(cls, path: Path) -> Source:
        return cls(without_surrogates(path.as_posix()), path.suffix.lower(), path)

    @classmethod
    def of_pipe(cls, stream: BinaryIO) -> Source:
        """JSON lines if it opens with a brace, and otherwise one record's text."""
        content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise too_large("standard input", "its size is", MAX_FILE_BYTES)
        is_json = decoded(io.BytesIO(content)).read(1000).lstrip().startswith("{")
        return cls("stdin", ".jsonl" if is_json else ".txt", content)

    @classmethod
    def of_text(cls, text: str) -> Source:
        return cls("text", ".jsonl", json.dumps(text).encode())

    def open(self) -> BinaryIO:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        limit = MAX_STREAMED_FILE_BYTES if self.suffix in _STREAMED else MAX_FILE_BYTES
        if self.content.stat().st_size > limit:
            raise too_large(self.name, "its size is", limit)
        return self.content.open("rb")

    def digest(self) -> str:
        try:
            with self.open() as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        except OSError, ZhailuError:
            return "unreadable"


def find_sources(inputs: Iterable[str | os.PathLike[str]]) -> list[Source]:
    """Files, folders with all below them, and globs (which Windows leaves to the program). Each file once."""
    found: dict[Path, Path] = {}
    for given in map(Path, inputs):
        matches = [] if given.exists() else sorted(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207
        for match in matches or [given]:
            for path in _files_below(match) if match.is_dir() else [match]:
                if not path.name.startswith("~$"):
                    found.setdefault(path.resolve(), path)
    return [Source.of_file(path) for path in found.values()]


def _files_below(folder: Path) -> list[Path]:
    """A folder that is empty or cannot be listed stands for itself, and so is reported."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=lambda error: files.append(Path(error.filename))):
        folders[:] = filter(_is_wanted, folders)
        files.extend(Path(parent, name) for name in names if _is_wanted(name))
    return sorted(files) or [folder]


def _is_wanted(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _LITTER


def read_sources(sources: Iterable[Source], columns: Columns) -> Iterator[Record]:
    for source in sources:
        try:
            yield from _records(source, columns)
        except ZhailuError as error:
            yield Record("", source=source.name, error=error)


def _records(source: Source, columns: Columns) -> Iterator[Record]:
    record = None
    try:
        if isinstance(source.content, Path) and source.content.is_dir():
            os.listdir(source.content)  # noqa: PTH208 - Raises the reason, if there is one.
        else:
            with source.open() as stream:
                for record in _reader(source)(stream, source.name, columns):
                    yield record
    except OSError as error:
        raise unreadable(source.name, error) from None
    except UnicodeError:
        raise not_text(source.name) from None
    except ZhailuError, KeyboardInterrupt, SystemExit, GeneratorExit:
        raise
    # One odd file must not end a job, and a panic in Rust is no Exception. Its message might quote a record.
    except BaseException as error:
        raise damaged(source.name, f"a {source.suffix} file ({type(error).__name__})") from error
    if record is None:
        raise ZhailuError("no-records", f"{source.name}: holds no records")


def _reader(source: Source) -> Reader:
    if source.suffix in _OLD:
        raise old_format(source.name)
    if source.suffix in _PICTURES:
        raise ZhailuError("scanned", f"{source.name}: a picture; run OCR on it first")
    if source.suffix not in _READERS:
        raise ZhailuError(
            "unknown-format", f"{source.name}: not a kind of file that is read; give {' '.join(_READERS)}"
        )
    module, _, function = _READERS[source.suffix].partition(".")
    return getattr(import_module(f"zhailu.files.{module}"), function)

"""Reading labelled data: JSON lines with spans, and `character tag` columns."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel, ValidationError

from zhailu.corpus.examples import Example
from zhailu.errors import ZhailuError, first_problem
from zhailu.files.text import read_text
from zhailu.results import Entity

_COLUMNS = re.compile(r"(.\S*?)[ \t]+(O|[BI][-_].*\S)\s*")


class _Span(BaseModel):
    start: int
    end: int
    label: str
    text: str | None = None


class _Line(BaseModel):
    text: str
    entities: list[_Span]


def read_examples(path: Path) -> list[Example]:
    """A line that is wrong stops the reading, so nothing is trained on or dropped unseen."""
    lines = read_text(path).split("\n")
    first = next((line for line in lines if line.strip()), "")
    is_json = first.lstrip().startswith("{") and not _COLUMNS.fullmatch(first)
    examples = list(_read_spans(path, lines) if is_json else _read_columns(path, lines))
    if not any(example.entities for example in examples):
        raise ZhailuError("no-labels", f"{path}: holds no labelled entity")
    return examples


def _bad(path: Path, number: int, cause: str) -> ZhailuError:
    return ZhailuError("bad-labels", f"{path}, line {number}: {cause}")


def _read_spans(path: Path, lines: list[str]) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = _Line.model_validate(json.loads(line))
        except ValidationError as error:
            raise _bad(path, number, first_problem(error)) from None
        except (ValueError, RecursionError):
            raise _bad(path, number, "not valid JSON") from None
        entities = []
        for span in record.entities:
            text = record.text[span.start : span.end]
            if not 0 <= span.start < span.end <= len(record.text):
                raise _bad(path, number, f"span {span.start}:{span.end} is empty or outside the text")
            if span.text not in (None, text):
                raise _bad(path, number, f"text[{span.start}:{span.end}] is not the span's text; ends are exclusive")
            entities.append(Entity(span.label, text, span.start, span.end))
        yield Example(record.text, tuple(dict.fromkeys(entities)))


def _read_columns(path: Path, lines: list[str]) -> Iterator[Example]:
    for filled, rows in groupby(enumerate(lines, 1), key=lambda row: bool(row[1].strip())):
        if filled:
            yield _sentence(path, rows)


def _sentence(path: Path, rows: Iterator[tuple[int, str]]) -> Example:
    text = ""
    spans: list[tuple[str, int, int]] = []
    for number, line in rows:
        if not (match := _COLUMNS.fullmatch(line)):
            raise _bad(path, number, "expected a character, a space and O, B-label or I-label")
        start, text, tag = len(text), text + match[1], match[2]
        if tag[0] == "I":
            if not spans or (spans[-1][0], spans[-1][2]) != (tag[2:], start):
                raise _bad(path, number, f"{tag} follows no B-{tag[2:]}")
            start = spans.pop()[1]
        if tag != "O":
            spans.append((tag[2:], start, len(text)))
    return Example(text, tuple(Entity(label, text[start:end], start, end) for label, start, end in spans))

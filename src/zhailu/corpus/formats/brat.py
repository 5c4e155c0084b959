"""brat: a `.txt` for each record, and its spans in an `.ann` beside it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from zhailu.corpus.examples import Example
from zhailu.corpus.findings import Finding, notice
from zhailu.corpus.formats.offsets import Span, located
from zhailu.errors import ZhailuError
from zhailu.text import read_text

_SPAN = re.compile(r"T\w+\t(?P<label>\S+) (?P<places>\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(?P<text>.*)")


def read_brat(paths: Sequence[Path]) -> Iterator[Example | Finding]:
    for path in paths:
        try:
            lines = read_text(path).split("\n") if path.exists() else []
            yield from _record(path, read_text(path.with_suffix(".txt")), lines)
        except ZhailuError as error:
            yield Finding(str(path), error.message)


def _record(path: Path, text: str, lines: list[str]) -> Iterator[Example | Finding]:
    spans = []
    for number, line in enumerate(lines, 1):
        if not line.startswith("T"):  # Relations, attributes and comments.
            continue
        if not (match := _SPAN.fullmatch(line)):
            yield Finding(f"{path}, line {number}", "expected an id, a label with offsets and the text, between tabs")
            return
        edges = list(map(int, re.split("[ ;]", match["places"])))
        # brat breaks a span at each line end.
        if any(start - end > 2 for end, start in list(pairwise(edges))[1::2]):
            yield Finding(f"{path}, line {number}", "a span in several pieces cannot be learned")
            return
        spans.append(Span(edges[0], edges[-1], match["label"], match["text"]))
    if spans:
        yield from located(Example(text, (), place=str(path)), spans)
    else:
        yield notice(str(path), "left out: it has no span, and may be unfinished")

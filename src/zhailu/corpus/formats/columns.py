"""A token and its tag on each line: BIO, BMES, BIOES and BILOU."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from zhailu.corpus.examples import Example
from zhailu.corpus.findings import Finding
from zhailu.corpus.formats.offsets import Span, located

# A token that is a space may have lost its separator. Further columns may stand before the tag.
_ROW = re.compile(
    r"(?P<token>.\S*?|)[ \t]+(?:\S+[ \t]+){0,8}?(?:O|(?P<part>[BIMELSU])[-_](?P<label>\S+(?: \S+){0,3}?))[ \t]*"
)
_LONGEST_ROW = 300
_LATIN_WORDS = re.compile(r"[A-Za-zÀ-ỹ]{2} [A-Za-zÀ-ỹ]{2}")
_WITH_POSITION = re.compile(r"^(\S{1,2}?)\d+(?=[ \t])")
_NUMBERED = re.compile(r"^\d+[ \t]+(?=\S+[ \t]+\S)")
_O_THEN_MORE = re.compile(r"\S+[ \t]+O[ \t]+\S.*")


def _parsed(line: str) -> re.Match[str] | None:
    return _ROW.fullmatch(line) if len(line) <= _LONGEST_ROW else None


def fits(opening: Sequence[str]) -> bool:
    return sum(len(line.split()) <= 6 and bool(_parsed(line)) for line in opening) * 2 >= len(opening)


def read_columns(name: str, lines: Sequence[str]) -> Iterator[Example | Finding]:
    if all(_NUMBERED.match(line) for line in lines if line.strip()):
        lines = [_NUMBERED.sub("", line) for line in lines]
    rows = [row for row in map(_parsed, lines) if row]
    # The Weibo corpus follows each character with its position in its word.
    if all(_WITH_POSITION.match(row[0]) for row in rows):
        lines = [_WITH_POSITION.sub(r"\1", line) for line in lines]
    if any(map(_O_THEN_MORE.fullmatch, lines)):
        yield Finding(name, "a further column follows the tag; the tag must be the last")
        return
    closes_spans = any(row["part"] in ("E", "L") for row in rows)
    groups = groupby(enumerate(lines, 1), key=lambda row: bool(row[1].strip()) and not row[1].startswith("-DOCSTART-"))
    for filled, sentence in groups:
        if filled:
            yield from _sentence(name, list(sentence), closes_spans)


def _sentence(name: str, lines: list[tuple[int, str]], closes_spans: bool) -> Iterator[Example | Finding]:
    tokens: list[str] = []
    spans: list[Span] = []
    end, open_label = 0, None
    for number, line in lines:
        place = f"{name}, line {number}"
        if not (row := _parsed(line)):
            yield Finding(place, "expected a character, a space and a tag such as O, B-label or I-label")
            return
        token = row["token"] or " "
        if tokens and _LATIN_WORDS.search(f"{tokens[-1][-2:]} {token[:2]}"):
            tokens.append(" ")
            end += 1
        tokens.append(token)
        start, end, part, label = end, end + len(tokens[-1]), row["part"], row["label"]
        if part in ("I", "M", "E", "L"):
            if label != open_label:
                yield Finding(place, f"{part}-{label} follows no B-{label}")
                return
            start = spans.pop().start
        elif open_label and closes_spans:
            yield Finding(place, f"the {open_label} above has no E tag")
            return
        if label:
            spans.append(Span(start, end, label))
        open_label = label if part in ("B", "I", "M") else None
    if open_label and closes_spans:
        yield Finding(place, f"the last {open_label} has no E tag")
    else:
        yield from located(Example("".join(tokens), (), place=f"{name}, line {lines[0][0]}"), spans)

"""`word/tag` text: entities between stretches tagged `o`, or Peking University's parts of speech."""

import re
from collections.abc import Iterator, Sequence

from zhailu.corpus.examples import Example
from zhailu.corpus.findings import Finding, notice
from zhailu.corpus.formats.offsets import Span, located

_WORD = re.compile(r"(?P<opens>\[(?=[^/]))?(?P<word>.+)/(?P<tag>[^\W\d][\w.-]*)(?:\](?P<phrase>\w+))?")
_NAMES = ("nr", "ns", "nt", "nz")
_PART_OF_SPEECH = re.compile("[A-Za-z][a-z]?")
_SURNAME = re.compile(".|欧阳|司马|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|司徒|夏侯|令狐|宇文|端木")
_LINE_NUMBER = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}/m")


def _words(line: str) -> list[re.Match[str] | None]:
    pieces = (piece for piece in re.split("[ \t]+", line.strip()) if piece and not _LINE_NUMBER.fullmatch(piece))
    return [_WORD.fullmatch(piece) for piece in pieces]


def fits(opening: Sequence[str]) -> bool:
    return sum(all(_words(line[:2000])[:5]) for line in opening) * 2 > len(opening)


def read_slashes(name: str, lines: Sequence[str]) -> Iterator[Example | Finding]:
    tags = {word["tag"] for line in lines for word in _words(line) if word}
    grammar = set(filter(_PART_OF_SPEECH.fullmatch, tags)) - {*_NAMES, "o", "O"}
    if parts_of_speech := len(grammar) > 1 and not grammar.isdisjoint("nvw"):
        yield notice(name, f"these tags are parts of speech, and no entities: {' '.join(sorted(grammar))}")
    labels = tags - {"o", "O"} - (grammar if parts_of_speech else set())
    for number, line in enumerate(lines, 1):
        words = _words(line)
        if not all(words):
            yield Finding(f"{name}, line {number}", f"word {words.index(None) + 1} has no /tag")
        elif words:
            text, spans = _joined([word for word in words if word], labels, parts_of_speech)
            yield from located(Example(text, (), place=f"{name}, line {number}"), spans)


def _joined(words: list[re.Match[str]], labels: set[str], parts_of_speech: bool) -> tuple[str, list[Span]]:
    pieces: list[str] = []
    spans: list[Span] = []
    end = phrase_start = 0
    after_surname = False
    for word in words:
        pieces.append(word["word"] if parts_of_speech else (word["opens"] or "") + word["word"])
        start, end = end, end + len(pieces[-1])
        phrase_start = start if word["opens"] else phrase_start
        if word["tag"] == "nr" and after_surname:  # That corpus parts a surname from a given name.
            spans.append(Span(spans.pop().start, end, "nr"))
        elif word["tag"] in labels:
            spans.append(Span(start, end, word["tag"]))
        after_surname = (
            parts_of_speech and word["tag"] == "nr" and not after_surname and bool(_SURNAME.fullmatch(word["word"]))
        )
        if word["phrase"] in _NAMES:
            spans.append(Span(phrase_start, end, word["phrase"]))
    return "".join(pieces), spans

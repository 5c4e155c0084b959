"""From spans as a labelling tool counted them to code points."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product

from zhailu.corpus.examples import Example
from zhailu.corpus.findings import Finding, notice
from zhailu.results import MAX_RECORD_CHARACTERS, Entity
from zhailu.text import without_surrogates


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    label: str
    text: str | None = None
    """What the file says stands there."""


@dataclass(frozen=True, slots=True)
class Counting:
    """How many units a character counts as."""

    beyond_bmp: int = 1
    carriage_return: int = 1
    line_feed: int = 1

    def places(self, text: str, spans: Sequence[Span]) -> list[Span] | None:
        """None if a span is empty, leaves the text or splits a character."""
        offsets: Sequence[int] | dict[int, int] = range(len(text) + 1)
        if self != CODE_POINTS:
            breaks = {"\r": self.carriage_return, "\n": self.line_feed}
            widths = (self.beyond_bmp if character > "\uffff" else breaks.get(character, 1) for character in text)
            offsets = {unit: offset for offset, unit in enumerate(accumulate(widths, initial=0))}
        if all(span.start < span.end and span.start in offsets and span.end in offsets for span in spans):
            return [replace(span, start=offsets[span.start], end=offsets[span.end]) for span in spans]
        return None


CODE_POINTS = Counting()
UTF_16 = Counting(beyond_bmp=2)
_BROWSER = Counting(beyond_bmp=2, carriage_return=0)
_ALL = [Counting(wide, *line_end) for line_end, wide in product(((1, 1), (0, 1), (1, 2)), (1, 2))]


def located(example: Example, spans: Sequence[Span], counting: Counting = CODE_POINTS) -> Iterator[Example | Finding]:
    """The example with its entities. Offsets are counted another way only where the spans themselves prove it."""
    text, place = without_surrogates(example.text), example.place
    if len(text) > MAX_RECORD_CHARACTERS:
        yield Finding(place, f"past the limit of {MAX_RECORD_CHARACTERS:,} characters a record; split it")
        return
    if any(not span.label.strip() or span.label != without_surrogates(span.label) for span in spans):
        yield Finding(place, "a span has no readable label")
        return
    stated = counting.places(text, spans)
    found = stated if stated is not None and _confirmed(text, stated) else None
    if any(span.text is not None for span in spans):
        others = (other.places(text, spans) for other in _ALL)
        found = found or next((placed for placed in others if placed and _confirmed(text, placed)), None)
    elif counting == UTF_16 and (joined := _BROWSER.places(text, spans)) not in (None, stated):
        sound = [placed for placed in (stated, joined) if placed and all(_is_tidy(text, span) for span in placed)]
        if len(sound) != 1:
            yield Finding(place, "cannot tell whether its offsets count CRLF as one character or two")
            return
        found = sound[0]
    if found is None:
        yield Finding(place, _cause(text, spans, counting))
        return
    if found != stated:
        yield notice(place, "offsets repaired: they counted line ends or rare characters another way")
    elif counting == UTF_16 and stated != CODE_POINTS.places(text, spans) and spans[0].text is None:
        yield notice(place, "its rare characters were counted as two, as doccano counts them")
    entities = [_trimmed(text, span) for span in found]
    if all(entity.text for entity in entities):
        yield replace(example, text=text, entities=tuple(dict.fromkeys(entities)))
    else:
        yield Finding(place, "a span holds only blanks")


def _confirmed(text: str, spans: Sequence[Span]) -> bool:
    """Tools write a line break inside a span as a space, or as a backslash and n."""
    return all(span.text is None or _words(span.text) == _words(text[span.start : span.end]) for span in spans)


def _words(text: str) -> list[str]:
    return text.replace("\\n", " ").split()


def _is_tidy(text: str, span: Span) -> bool:
    words = text[span.start : span.end].rstrip("\r")
    return bool(words) and not any(
        edge.isspace() or unicodedata.category(edge) == "Po" for edge in words[0] + words[-1]
    )


def _cause(text: str, spans: Sequence[Span], counting: Counting) -> str:
    for span in spans:
        if (placed := counting.places(text, [span])) is None:
            return f"span {span.start}:{span.end} is empty, outside the text or inside a character"
        if not _confirmed(text, placed):
            hint = "; ends are exclusive" if span.text == text[span.start : span.end + 1] else ""
            return f"text[{span.start}:{span.end}] is not the span's text{hint}"
    raise AssertionError("the spans are sound")


def _trimmed(text: str, span: Span) -> Entity:
    words = text[span.start : span.end]
    start = span.start + len(words) - len(words.lstrip())
    return Entity(span.label.strip(), words.strip(), start, start + len(words.strip()))

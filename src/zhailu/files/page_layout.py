"""Characters at their places on a page, to lines in reading order."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

_NEW_PARAGRAPH = re.compile(r"[^，。：:\d]{1,7}[：:]|【")
_PAGE_NUMBER = re.compile(r"[-— ]*\d{1,3}( ?/ ?\d+)?[-— ]*|([第共] *\d+ *页[ ，,/]*){1,2}")
_UNBROKEN = re.compile(r"^[A-Za-zÀ-ỹ\d]*")
_TWO_LETTERS = re.compile("[A-Za-zÀ-ỹ]{2}")
_HAIRLINE = 3


class Glyph(NamedTuple):
    left: float
    right: float
    middle: float
    height: float
    text: str


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Line(NamedTuple):
    text: str
    room: float
    """How many characters more would have fitted before the right margin."""

    def runs_into(self, following: Line) -> bool:
        """A number or Latin word moves down whole, and so leaves more room behind."""
        word = len(_UNBROKEN.findall(following.text)[0])
        return self.room < 1.5 + word / 2 and not _NEW_PARAGRAPH.match(following.text)


def joined(lines: list[Line]) -> str:
    """A name or number that wraps must come out whole."""
    parts = [line.text for line in lines[:1]]
    for before, line in pairwise(lines):
        between_words = _TWO_LETTERS.fullmatch(before.text[-1] + line.text[0])
        parts += ["\n" if not before.runs_into(line) else " " if between_words else "", line.text]
    return "".join(parts)


def page_lines(glyphs: list[Glyph], drawn: list[Box], page_width: float) -> list[Line]:
    """`drawn` are the bounds of the page's strokes. A ruled cell is read to its end before the one beside it."""
    upright = [box for box in drawn if box.top - box.bottom > _HAIRLINE]
    walls = sorted({(x, box.bottom, box.top) for box in upright for x in (box.left, box.right)})
    floors = sorted({(y, box.left, box.right) for box in drawn for y in (box.bottom, box.top)})
    cells: dict[Box | None, list[Glyph]] = defaultdict(list)
    cell = None
    for glyph in glyphs:
        x, y = (glyph.left + glyph.right) / 2, glyph.middle
        if not (cell and cell.left < x < cell.right and cell.bottom < y < cell.top):
            cell = _cell_at(x, y, walls, floors)
        cells[cell].append(glyph)
    loose = cells.pop(None, [])
    for box, inside in cells.items():
        assert box
        size = median(glyph.height for glyph in inside)
        text = joined(_lines(inside, margin=box.right - size / 2))
        loose.append(Glyph(box.left, box.left, box.top - size / 2, size, text + "\t"))

    left, right = min(glyph.left for glyph in glyphs), max(glyph.right for glyph in glyphs)
    return _lines(loose, margin=right if right - left > 0.6 * page_width else float("inf"), whole_page=True)


def _cell_at(
    x: float, y: float, walls: list[tuple[float, float, float]], floors: list[tuple[float, float, float]]
) -> Box | None:
    """An underline reaches neither wall, and so is no floor."""
    across = [at for at, bottom, top in walls if bottom <= y <= top]
    if not across or not across[0] < x < across[-1]:
        return None
    left, right = max(at for at in across if at <= x), min(at for at in across if at > x)
    levels = [at for at, start, end in floors if start <= left + _HAIRLINE and end >= right - _HAIRLINE]
    if not levels or not levels[0] < y < levels[-1]:
        return None
    return Box(left, max(at for at in levels if at <= y), right, min(at for at in levels if at > y))


def _lines(glyphs: list[Glyph], margin: float, whole_page: bool = False) -> list[Line]:
    size = median(glyph.height for glyph in glyphs)
    rows: list[list[Glyph]] = []
    for glyph in sorted(glyphs, key=lambda glyph: -glyph.middle):
        if not rows or rows[-1][0].middle - glyph.middle > 0.6 * size:
            rows.append([])
        rows[-1].append(glyph)
    lines = []
    for n, row in enumerate(rows):
        row.sort(key=lambda glyph: glyph.left)
        spaces = ["", *(" " * (b.left - a.right > 0.4 * size and a.text[-1] != "\t") for a, b in pairwise(row))]
        text = "".join(space + glyph.text for space, glyph in zip(spaces, row, strict=True)).strip()
        # The last digits of a wrapped number stand at the left; a page number stands apart.
        at_edge = whole_page and n in (0, len(rows) - 1) and _PAGE_NUMBER.fullmatch(text)
        if text and not (at_edge and (not text.isdecimal() or row[0].left > min(g.left for g in glyphs) + 4 * size)):
            lines.append(Line(text, (margin - row[-1].right) / size))
    return lines

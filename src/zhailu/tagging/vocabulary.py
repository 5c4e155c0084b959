"""One token a character.

A row lists every character that folds to it (a, A, Ａ, á), so a model keeps the folding that it was trained with.
"""

import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]

PADDING, OPENING, CLOSING, UNKNOWN, RARE_HAN, SPACE, TAB, NEWLINE, UNDERLINE = range(9)
SPECIAL_ROWS = 9
_IGNORED = -1
_HAN_BLOCKS = ((0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x33480))


@dataclass(frozen=True, slots=True)
class Tokens:
    text: str
    ids: Ids
    offsets: Ids

    def characters(self, first: int, stop: int) -> tuple[int, int]:
        """Where tokens `first:stop` stand in the text, without blanks at either end but with a last accent."""
        while first < stop and SPACE <= self.ids.item(first) <= UNDERLINE:
            first += 1
        while first < stop and SPACE <= self.ids.item(stop - 1) <= UNDERLINE:
            stop -= 1
        if first == stop:
            return 0, 0
        end = self.offsets.item(stop - 1) + 1
        while end < len(self.text) and unicodedata.category(self.text[end]) == "Mn":
            end += 1
        return self.offsets.item(first), end

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The tokens of characters `start:end`."""
        first, stop = np.searchsorted(self.offsets, (start, end))
        return int(first), int(stop)


class Vocabulary:
    def __init__(self, rows: list[str], ignored: str) -> None:
        self.rows = rows
        self.ignored = ignored
        self._row_of = np.full(0x110000, UNKNOWN, dtype=np.int32)
        for start, end in _HAN_BLOCKS:
            self._row_of[start:end] = RARE_HAN
        self._row_of[_code_points("".join(rows))] = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        self._row_of[_code_points(ignored)] = _IGNORED

    def encode(self, text: str) -> Tokens:
        """Invisible characters get no token, and a run of one kind of blank (CRLF too) gets one."""
        ids = self._row_of[_code_points(text)]
        offsets = np.flatnonzero(ids != _IGNORED)
        ids = ids[offsets]
        keep = (ids < SPACE) | (ids > UNDERLINE)
        keep[:1] = True
        keep[1:] |= ids[1:] != ids[:-1]
        return Tokens(text, ids[keep].astype(np.int64), offsets[keep])


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")

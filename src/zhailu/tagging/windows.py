"""Overlapping windows over a long record.

Each token's scores come from one window, in which it has context on both sides. The scores are joined
before decoding, so no span is cut at a window's edge.
"""

import re
from dataclasses import dataclass

import numpy as np

from zhailu.tagging.vocabulary import CLOSING, OPENING, Ids, Tokens

MAX_SUBJECT = 24
FRAME = MAX_SUBJECT + 3
"""The most tokens that `Window.framed` adds."""

# Best first: a question keeps its answer, and a sentence stays whole.
_PLACES_TO_START = (re.compile(r"(?=[问問Q][:：、])"), re.compile(r"(?<=[\r\n])"), re.compile(r"(?<=[。！？；])"))


@dataclass(frozen=True, slots=True)
class Window:
    """The network reads tokens `start:end`, and its scores count for `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int

    def framed(self, ids: Ids, subject: Ids) -> tuple[Ids, slice]:
        """The network's input, and where the tokens that count stand in it.

        A later window opens with the name of the record's subject, so that it can tell them from other people.
        """
        lead = [OPENING] if self.start == 0 else [OPENING, *subject[:MAX_SUBJECT], CLOSING]
        shift = len(lead) - self.start
        kept = slice(self.keep_start + shift, self.keep_end + shift)
        return np.concatenate((lead, ids[self.start : self.end], [CLOSING])), kept


def cut_windows(tokens: Tokens, size: int) -> list[Window]:
    count, margin = len(tokens.ids), size // 16
    windows = []
    start = kept = 0
    while count - start > size:
        end = start + size
        windows.append(Window(start, end, kept, end - margin))
        start, kept = _best_start(tokens, end - 5 * margin, end - 2 * margin), end - margin
    return [*windows, Window(start, count, kept, count)] if count else []


def _best_start(tokens: Tokens, earliest: int, latest: int) -> int:
    low, high = int(tokens.offsets[earliest]), int(tokens.offsets[latest])
    for pattern in _PLACES_TO_START:
        if places := [match.start() for match in pattern.finditer(tokens.text, low, high)]:
            return tokens.covering(places[-1], high)[0]
    return latest

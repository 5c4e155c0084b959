"""BIO tags as numbers: 0 is O, and label `n` has B at `2n + 1` and I at `2n + 2`."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from zhailu.tagging.vocabulary import Ids

OUTSIDE = 0


def tag_count(labels: int) -> int:
    return 2 * labels + 1


def begin_tag(label: int) -> int:
    return 2 * label + 1


def is_inside(tags: Ids) -> NDArray[np.bool_]:
    return (tags > OUTSIDE) & (tags % 2 == 0)


@cache
def legal_transitions(tags: int) -> NDArray[np.bool_]:
    """`[before, after]`: an I tag follows only its own label's B or I."""
    before, after = np.indices((tags, tags))
    return ~is_inside(after) | (before == after) | (before == after - 1)


def spans_of(tags: Ids) -> tuple[Ids, Ids, Ids]:
    """The first token, end and label of each span in a legal path."""
    firsts = np.flatnonzero(tags % 2 == 1)
    breaks = np.append(np.flatnonzero(~is_inside(tags)), len(tags))
    return firsts, breaks[np.searchsorted(breaks, firsts, side="right")], tags[firsts] // 2

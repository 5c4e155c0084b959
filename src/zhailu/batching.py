"""Working through a stream in batches, with level memory."""

import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

_BATCH_ITEMS = 256
_AHEAD = 2


def in_batches[Item](items: Iterable[Item], length: Callable[[Item], int], limit: int = 16_000) -> Iterator[list[Item]]:
    """Batches large enough to decode quickly and small enough to keep memory flat."""
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += length(item)
        if characters >= limit or len(batch) >= _BATCH_ITEMS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def tune_interpreter() -> None:
    """For a process that is zhailu's own.

    A worker needs the interpreter's lock for a moment between windows, and by default waits 5 ms for it. And results
    hold no cycles, so the collector need seldom look.
    """
    sys.setswitchinterval(0.00002)
    gc.freeze()
    gc.set_threshold(50_000)


def worked_ahead[Item, Outcome](
    work: Callable[[Item], Outcome], items: Iterator[Item], is_large: Callable[[Item], bool]
) -> Iterator[tuple[Item, Outcome]]:
    """In order. The next items are worked on while the caller uses this one.

    The first needs no thread, and a large one is worked on alone, to spare memory.
    """
    yield from ((item, work(item)) for item in islice(items, 1))
    begun: deque[tuple[Item, Future[Outcome]]] = deque()

    def finished(leaving: int) -> Iterator[tuple[Item, Outcome]]:
        while len(begun) > leaving:
            item, outcome = begun.popleft()
            yield item, outcome.result()

    with ThreadPoolExecutor(_AHEAD, thread_name_prefix="zhailu") as pool:
        for item in items:
            if is_large(item):
                yield from finished(0)
                yield item, work(item)
            else:
                begun.append((item, pool.submit(work, item)))
                yield from finished(_AHEAD)
        yield from finished(0)

"""More examples from few: an entity is exchanged for another with the same label."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from zhailu.corpus.examples import Example
from zhailu.results import Entity


class Swapper:
    """Entities that overlap move together, as a small example of their own."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._stock: dict[frozenset[str], list[Example]] = defaultdict(list)
        for example in examples:
            for _, cluster in _clusters(example):
                self._stock[_kind(cluster)].append(cluster)

    def swapped(self, example: Example, share: float, rng: Random) -> Example:
        """An entity that is named twice stays the same one."""
        chosen: dict[Example, Example] = {}
        pieces: list[str] = []
        entities: list[Entity] = []
        read = written = 0
        for start, cluster in _clusters(example):
            if cluster not in chosen:
                other = rng.choice(self._stock[_kind(cluster)]) if rng.random() < share else cluster
                chosen[cluster] = other if all(example.settles(e.label) for e in other.entities) else cluster
            new = chosen[cluster]
            written += start - read
            pieces += [example.text[read:start], new.text]
            entities += _moved(new.entities, written)
            read, written = start + len(cluster.text), written + len(new.text)
        return replace(example, text="".join(pieces) + example.text[read:], entities=tuple(entities))


def _clusters(example: Example) -> Iterator[tuple[int, Example]]:
    groups: list[list[Entity]] = []
    reach = 0
    for entity in sorted(example.entities, key=lambda entity: (entity.start, -entity.end, entity.label)):
        if entity.start >= reach:
            groups.append([])
        groups[-1].append(entity)
        reach = max(reach, entity.end)
    for group in groups:
        start, end = group[0].start, max(entity.end for entity in group)
        yield start, Example(example.text[start:end], _moved(group, -start))


def _kind(cluster: Example) -> frozenset[str]:
    longest = max(len(entity.text) for entity in cluster.entities)
    return frozenset(entity.label for entity in cluster.entities if len(entity.text) == longest)


def _moved(entities: Sequence[Entity], by: int) -> tuple[Entity, ...]:
    return tuple(replace(entity, start=entity.start + by, end=entity.end + by) for entity in entities)

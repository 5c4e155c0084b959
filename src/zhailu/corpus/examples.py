"""A labelled text, and what is done with a set of them."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from zhailu.results import Entity
from zhailu.tagging.manifest import Layer


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    entities: tuple[Entity, ...]


def split_off(examples: Sequence[Example], share: float, *, seed: int) -> tuple[list[Example], list[Example]]:
    """The rest, and about `share` of the examples. Copies of one text stay on one side."""
    texts = list(dict.fromkeys(example.text for example in examples))
    held = set(random.Random(seed).sample(texts, max(1, round(share * len(texts)))))
    return [e for e in examples if e.text not in held], [e for e in examples if e.text in held]


def assign_layers(examples: Sequence[Example]) -> tuple[Layer, ...]:
    """As few layers as a greedy choice finds, such that labels which overlap anywhere are in different ones."""
    counts = Counter(entity.label for example in examples for entity in example.entities)
    clashes: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for first, second in overlapping_pairs(example):
            clashes[first.label].add(second.label)
            clashes[second.label].add(first.label)
    groups: list[list[str]] = []
    for label, _ in counts.most_common():
        group = next((group for group in groups if clashes[label].isdisjoint(group)), None)
        if group is None:
            groups.append(group := [])
        group.append(label)
    return tuple(Layer(name=f"layer{n}", labels=tuple(group)) for n, group in enumerate(groups, 1))


def overlapping_pairs(example: Example) -> list[tuple[Entity, Entity]]:
    pairs: list[tuple[Entity, Entity]] = []
    still_open: list[Entity] = []
    for entity in sorted(example.entities, key=lambda entity: entity.start):
        still_open = [earlier for earlier in still_open if earlier.end > entity.start]
        pairs += [(earlier, entity) for earlier in still_open]
        still_open.append(entity)
    return pairs

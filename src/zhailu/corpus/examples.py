"""A labelled text, and what is done with a set of them."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from zhailu.errors import ZhailuError
from zhailu.results import Entity
from zhailu.tagging.manifest import Layer

HELD_OUT_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    entities: tuple[Entity, ...]
    labels: frozenset[str] | None = None
    """The labels that were looked for in this text, if not all were. The others are neither right nor wrong."""
    values: Mapping[str, tuple[str, ...]] | None = field(default=None, hash=False)
    """A form's right values by field, where the data states them."""
    place: str = field(default="", compare=False)
    """Its file and line."""

    def settles(self, label: str) -> bool:
        return self.labels is None or label in self.labels


def labels_of(examples: Iterable[Example]) -> set[str]:
    return {entity.label for example in examples for entity in example.entities}


def with_stated_labels(examples: Sequence[Example], labels: Iterable[str]) -> list[Example]:
    """An example that does not say which labels were looked for in it is taken to settle these."""
    stated = frozenset(labels)
    return [example if example.labels is not None else replace(example, labels=stated) for example in examples]


def settled_labels(examples: Sequence[Example]) -> frozenset[str]:
    """Those that were looked for, whether or not any was found."""
    return frozenset(labels_of(examples)).union(*{example.labels or frozenset() for example in examples})


def require_shared_label(training: Sequence[Example], held_out: Sequence[Example]) -> None:
    if labels_of(training).isdisjoint(labels_of(held_out)):
        raise ZhailuError("too-few-records", "the training and held-out records share no label; give more records")


def digest_of(examples: Iterable[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        spans = [(entity.label, entity.start, entity.end) for entity in example.entities]
        digest.update(ascii((example.text, spans, sorted(example.labels or ()))).encode())
    return digest.hexdigest()


def split_off(examples: Sequence[Example], share: float, *, seed: int) -> tuple[list[Example], list[Example]]:
    """The rest, and about `share` of the examples. Copies of one text stay on one side."""
    texts = list(dict.fromkeys(example.text for example in examples))
    held = set(random.Random(seed).sample(texts, min(max(1, round(share * len(texts))), len(texts))))
    return [e for e in examples if e.text not in held], [e for e in examples if e.text in held]


def split_three_ways(
    examples: Sequence[Example], parts: tuple[int, int, int], *, seed: int
) -> tuple[list[Example], list[Example], list[Example]]:
    """Training, dev and test examples in these proportions."""
    rest, test = split_off(examples, parts[2] / sum(parts), seed=seed)
    return *split_off(rest, parts[1] / sum(parts[:2]), seed=seed), test


def assign_layers(examples: Sequence[Example], existing: Sequence[Layer] = ()) -> tuple[Layer, ...]:
    """`existing`, then as few new layers as a greedy choice finds that keep overlapping labels apart."""
    placed = {label for layer in existing for label in layer.labels}
    counts = Counter(entity.label for example in examples for entity in example.entities if entity.label not in placed)
    counts.update(dict.fromkeys(sorted(settled_labels(examples) - placed), 0))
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
    new = (Layer(name=f"layer{n}", labels=tuple(group)) for n, group in enumerate(groups, len(existing) + 1))
    return (*existing, *new)


def overlapping_pairs(example: Example) -> list[tuple[Entity, Entity]]:
    pairs: list[tuple[Entity, Entity]] = []
    still_open: list[Entity] = []
    for entity in sorted(example.entities, key=lambda entity: entity.start):
        still_open = [earlier for earlier in still_open if earlier.end > entity.start]
        pairs += [(earlier, entity) for earlier in still_open]
        still_open.append(entity)
    return pairs

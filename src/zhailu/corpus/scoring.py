"""Strict scores: an entity's label, start and end, or a form's value, must be exactly right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from zhailu.batching import in_batches
from zhailu.corpus.comparison import Comparison
from zhailu.corpus.examples import Example, labels_of
from zhailu.errors import UsageError
from zhailu.results import Entity
from zhailu.tagging.tagger import Tagger

_RESAMPLES = 1000


@dataclass
class Counts:
    right: int = 0
    given: int = 0
    wanted: int = 0

    def add(self, wanted: Set[Any], given: Set[Any]) -> None:
        self.right += len(wanted & given)
        self.given += len(given)
        self.wanted += len(wanted)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(self.given + self.wanted, 1)

    def to_dict(self) -> dict[str, float]:
        """In percent."""
        return {
            "precision": round(100 * self.right / max(self.given, 1), 2),
            "recall": round(100 * self.right / max(self.wanted, 1), 2),
            "f1": round(self.f1, 2),
            "support": self.wanted,
        }


class Report:
    def __init__(self, comparisons: Iterable[Comparison]) -> None:
        self.comparisons = list(comparisons)
        self.total = Counts()
        self.labels: dict[str, Counts] = defaultdict(Counts)
        for comparison in self.comparisons:
            wanted, given = comparison.keys()
            self.total.add(wanted, given)
            for label in {key[0] for key in wanted | given}:
                self.labels[label].add(*({key for key in keys if key[0] == label} for keys in (wanted, given)))

    def character_accuracy(self) -> float:
        """The share of characters whose BIO tags are right, in percent."""
        wrong = sum(len({offset for offset, *_ in _tags(c.wanted) ^ _tags(c.given)}) for c in self.comparisons)
        return 100 - 100 * wrong / max(sum(len(c.example.text) for c in self.comparisons), 1)

    def f1_interval(self) -> tuple[float, float]:
        """Where 95% of the F1s lie when the records are drawn again with replacement."""
        by_record = [Counts() for _ in self.comparisons]
        for counts, comparison in zip(by_record, self.comparisons, strict=True):
            counts.add(*comparison.keys())
        kinds, frequencies = np.unique([astuple(counts) for counts in by_record], axis=0, return_counts=True)
        drawn = np.random.default_rng(0).multinomial(len(by_record), frequencies / len(by_record), _RESAMPLES)
        low, high = np.percentile([Counts(*sums).f1 for sums in drawn @ kinds], (2.5, 97.5))
        return round(float(low), 2), round(float(high), 2)

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.total.to_dict(),
            "mode": "strict",
            "f1_interval": self.f1_interval(),
            "records": len(self.comparisons),
            "fully_right": round(100 * sum(c.is_right for c in self.comparisons) / len(self.comparisons), 2),
            "labels": {label: counts.to_dict() for label, counts in sorted(self.labels.items())},
        }


def _tags(entities: Iterable[Entity]) -> set[tuple[int, str, bool]]:
    return {(offset, e.label, offset == e.start) for e in entities for offset in range(e.start, e.end)}


def evaluate(tagger: Tagger, examples: Sequence[Example]) -> Report:
    """Scores the layers that hold the data's labels. A label that the model lacks counts as missed."""
    return Report(_compared(tagger, examples))


def _compared(tagger: Tagger, examples: Sequence[Example]) -> Iterator[Comparison]:
    labels = labels_of(examples)
    layers = [layer for layer in tagger.manifest.layers if not labels.isdisjoint(layer.labels)]
    if not layers:
        known = " ".join(tagger.manifest.layer_of)
        raise UsageError(
            "unknown-labels", f"the model has none of the labels {' '.join(sorted(labels))}; it has {known}"
        )
    for batch in in_batches(examples, lambda example: len(example.text)):
        for example, tagged in zip(batch, tagger.tag([example.text for example in batch], layers), strict=True):
            yield Comparison(example, example.entities, [e for e in tagged.entities if example.settles(e.label)])

"""Strict entity scores: label, start and end must all be right."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from zhailu.corpus.examples import Example
from zhailu.errors import UsageError
from zhailu.results import Entity
from zhailu.tagging.tagger import Tagger, in_batches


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


@dataclass
class Report:
    total: Counts = field(default_factory=Counts)
    labels: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))

    def add(self, label: str, wanted: Set[Any], given: Set[Any]) -> None:
        self.total.add(wanted, given)
        self.labels[label].add(wanted, given)

    def add_entities(self, wanted: Sequence[Entity], given: Sequence[Entity]) -> None:
        for label in {entity.label for entity in (*wanted, *given)}:
            self.add(label, _places(wanted, label), _places(given, label))

    def to_dict(self) -> dict[str, Any]:
        labels = {label: counts.to_dict() for label, counts in sorted(self.labels.items())}
        return {**self.total.to_dict(), "mode": "strict", "labels": labels}


def _places(entities: Iterable[Entity], label: str) -> set[tuple[int, int]]:
    return {(entity.start, entity.end) for entity in entities if entity.label == label}


def evaluate(tagger: Tagger, examples: Sequence[Example]) -> Report:
    """Scores the layers that hold the data's labels. A label that the model lacks counts as missed."""
    labels = {entity.label for example in examples for entity in example.entities}
    layers = [layer for layer in tagger.manifest.layers if not labels.isdisjoint(layer.labels)]
    if not layers:
        known = " ".join(tagger.manifest.layer_of)
        raise UsageError(
            "unknown-labels", f"the model has none of the labels {' '.join(sorted(labels))}; it has {known}"
        )
    report = Report()
    for batch in in_batches(examples, lambda example: len(example.text)):
        for example, tagged in zip(batch, tagger.tag([example.text for example in batch], layers), strict=True):
            report.add_entities(example.entities, tagged.entities)
    return report

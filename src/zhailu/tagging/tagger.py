"""Texts in, scored spans out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from zhailu.results import Entity
from zhailu.tagging.crf import Scores
from zhailu.tagging.decoding import decode
from zhailu.tagging.folder import NETWORK, ModelFolder
from zhailu.tagging.manifest import Layer, Manifest
from zhailu.tagging.runtime import Runtime
from zhailu.tagging.scheme import tag_count
from zhailu.tagging.vocabulary import Ids, Tokens, Vocabulary
from zhailu.tagging.windows import Window, cut_windows

Item = TypeVar("Item")

_BATCH_ITEMS = 256
_NOBODY = slice(0)


@dataclass(slots=True)
class Tagged:
    """A text's spans, layer after layer, and each layer's log-probability of having every tag right."""

    entities: list[Entity] = field(default_factory=list)
    log_probability: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Tagger:
    manifest: Manifest
    vocabulary: Vocabulary
    transitions: dict[str, Scores]
    network: Callable[[list[Ids]], Iterable[Scores]]

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> "Tagger":
        tagger = cls(folder.manifest, folder.vocabulary(), folder.transitions(), Runtime(folder.read(NETWORK)))
        return tagger.averaged_with(cls.from_folder(companion)) if (companion := folder.companion()) else tagger

    def averaged_with(self, other: "Tagger") -> "Tagger":
        """Two models with one vocabulary and the same layers. Unlike networks err in different places."""

        def network(windows: list[Ids]) -> Iterator[Scores]:
            return ((a + b) / 2 for a, b in zip(self.network(windows), other.network(windows), strict=True))

        transitions: dict[str, Scores] = {
            name: (table + other.transitions[name]) / 2 for name, table in self.transitions.items()
        }
        return Tagger(self.manifest, self.vocabulary, transitions, network)

    def tag(self, texts: Sequence[str], layers: Sequence[Layer]) -> list[Tagged]:
        records = [self.vocabulary.encode(text) for text in texts]
        emissions = self._emissions(records, layers)
        tagged = [Tagged() for _ in texts]
        for layer in layers:
            decoded = decode(emissions[layer.name], self.transitions[layer.name])
            for tokens, found, result in zip(records, decoded, tagged, strict=True):
                result.log_probability[layer.name] = found.log_probability
                for first, stop, label, probability in found.spans:
                    start, end = tokens.characters(first, stop)
                    if start < end:
                        text = tokens.text[start:end]
                        result.entities.append(Entity(layer.labels[label], text, start, end, round(probability, 4)))
        return tagged

    def _emissions(self, records: list[Tokens], layers: Sequence[Layer]) -> dict[str, list[Scores]]:
        """First windows run first, because the later ones are told whom they found the record to be about."""
        windows = [cut_windows(tokens, self.manifest.window) for tokens in records]
        emissions: dict[str, list[Scores]] = {
            layer.name: [np.empty((len(tokens.ids), tag_count(len(layer.labels))), np.float32) for tokens in records]
            for layer in layers
        }

        def run(jobs: list[tuple[int, Window, slice]]) -> None:
            inputs = [window.framed(records[n].ids, records[n].ids[subject]) for n, window, subject in jobs]
            outputs = self.network([ids for ids, _ in inputs])
            for (n, window, _), (_, shift), scores in zip(jobs, inputs, outputs, strict=True):
                start, end = window.keep_start, window.keep_end
                for name, by_record in emissions.items():
                    by_record[n][start:end] = scores[start + shift : end + shift, self.manifest.columns[name]]

        run([(n, cut[0], _NOBODY) for n, cut in enumerate(windows) if cut])
        subjects = {n: _NOBODY for n, cut in enumerate(windows) if len(cut) > 1}
        if subjects and (layer := next((layer for layer in layers if layer.subject), None)):
            openings = [emissions[layer.name][n][: windows[n][0].keep_end] for n in subjects]
            for n, found in zip(subjects, decode(openings, self.transitions[layer.name]), strict=True):
                names = (slice(first, stop) for first, stop, k, _ in found.spans if layer.labels[k] == layer.subject)
                subjects[n] = next(names, _NOBODY)
        run([(n, window, subject) for n, subject in subjects.items() for window in windows[n][1:]])
        return emissions


def in_batches(items: Iterable[Item], length: Callable[[Item], int], limit: int = 32_000) -> Iterator[list[Item]]:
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

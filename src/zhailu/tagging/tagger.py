"""Texts in, scored spans out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from zhailu.batching import in_batches
from zhailu.results import Entity
from zhailu.tagging.crf import Scores
from zhailu.tagging.decoding import Decoder
from zhailu.tagging.folder import NETWORK, ModelFolder
from zhailu.tagging.manifest import Layer, Manifest
from zhailu.tagging.runtime import Runtime
from zhailu.tagging.scheme import tag_count
from zhailu.tagging.vocabulary import Ids, Tokens, Vocabulary
from zhailu.tagging.windows import Window, cut_windows

Network = Callable[[list[Ids]], Iterable[Scores]]

LOWEST_SCORE = 0.5
"""A span that is more likely wrong than right is better left out."""
SURE_ENOUGH = 0.75
"""Where a companion gives its own tags for a window this probability, the main network is not run."""

_NOBODY = slice(0)


@dataclass(slots=True)
class Tagged:
    """A text's spans, layer after layer, and each layer's log-probability of having every tag right."""

    entities: list[Entity] = field(default_factory=list)
    log_probability: dict[str, float] = field(default_factory=dict)


class Tagger:
    def __init__(
        self,
        manifest: Manifest,
        vocabulary: Vocabulary,
        transitions: dict[str, Scores],
        network: Network,
        companion: Network | None = None,
    ) -> None:
        self.manifest, self.vocabulary, self.transitions = manifest, vocabulary, transitions
        self.network, self.companion = network, companion
        self._decoders = {name: Decoder(table) for name, table in transitions.items()}

    @classmethod
    def from_folder(cls, folder: ModelFolder, workers: int | None = None) -> Tagger:
        network = Runtime(folder.read(NETWORK), workers)
        tagger = cls(folder.manifest, folder.vocabulary(), folder.transitions(), network)
        inside = folder.companion()
        return tagger.with_companion(cls.from_folder(inside, workers)) if inside else tagger

    def with_companion(self, quick: Tagger) -> Tagger:
        """`quick` has the same vocabulary and layers, and reads first. Where it is unsure, the two are averaged."""
        transitions: dict[str, Scores] = {
            name: (table + quick.transitions[name]) / 2 for name, table in self.transitions.items()
        }
        return Tagger(self.manifest, self.vocabulary, transitions, self.network, quick.network)

    def tag(self, texts: Sequence[str], layers: Sequence[Layer]) -> list[Tagged]:
        records = [self.vocabulary.encode(text) for text in texts]
        emissions = self._emissions(records, layers)
        tagged = [Tagged() for _ in texts]
        for layer in layers:
            decoded = self._decoders[layer.name].decode(emissions[layer.name])
            for tokens, found, result in zip(records, decoded, tagged, strict=True):
                result.log_probability[layer.name] = found.log_probability
                for first, stop, label, probability in found.spans:
                    start, end = tokens.characters(first, stop)
                    if start < end and probability >= LOWEST_SCORE:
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
            framed = [window.framed(records[n].ids, records[n].ids[subject]) for n, window, subject in jobs]
            for (n, window, _), scores in zip(jobs, self._scores(framed, layers), strict=True):
                for name, by_record in emissions.items():
                    by_record[n][window.keep_start : window.keep_end] = scores[:, self.manifest.columns[name]]

        run([(n, cut[0], _NOBODY) for n, cut in enumerate(windows) if cut])
        subjects = {n: _NOBODY for n, cut in enumerate(windows) if len(cut) > 1}
        if subjects and (layer := next((layer for layer in layers if layer.subject), None)):
            openings = [emissions[layer.name][n][: windows[n][0].keep_end] for n in subjects]
            for n, found in zip(subjects, self._decoders[layer.name].decode(openings), strict=True):
                names = (slice(first, stop) for first, stop, k, _ in found.spans if layer.labels[k] == layer.subject)
                subjects[n] = next(names, _NOBODY)
        later = ((n, window, subject) for n, subject in subjects.items() for window in windows[n][1:])
        for jobs in in_batches(later, lambda job: job[1].end - job[1].start):
            run(jobs)
        return emissions

    def _scores(self, framed: list[tuple[Ids, slice]], layers: Sequence[Layer]) -> list[Scores]:
        """For the part of each window that counts."""
        outputs = (self.companion or self.network)([ids for ids, _ in framed])
        scores = [output[kept] for output, (_, kept) in zip(outputs, framed, strict=True)]
        if self.companion and scores:
            unsure = self._unsure(scores, [layer for layer in layers if not layer.mentions] or layers)
            for n, output in zip(unsure, self.network([framed[n][0] for n in unsure]), strict=True):
                scores[n] = (scores[n] + output[framed[n][1]]) / 2
        return scores

    def _unsure(self, windows: list[Scores], layers: Sequence[Layer]) -> list[int]:
        log_probabilities = np.zeros(len(windows))
        for layer in layers:
            own = [scores[:, self.manifest.columns[layer.name]] for scores in windows]
            log_probabilities += [decoded.log_probability for decoded in self._decoders[layer.name].decode(own)]
        return np.flatnonzero(np.exp(log_probabilities) < SURE_ENOUGH).tolist()

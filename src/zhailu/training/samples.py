"""Labelled examples to windows that the network trains on."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from zhailu.corpus.examples import Example
from zhailu.tagging.manifest import Layer, Manifest
from zhailu.tagging.scheme import begin_tag, is_inside, tag_count
from zhailu.tagging.vocabulary import Ids, Tokens, Vocabulary
from zhailu.tagging.windows import cut_windows
from zhailu.training.loss import Target


@dataclass(frozen=True, slots=True)
class Sample:
    """A framed window. Each target covers `ids[start:end]`; a layer without one is not trained on it."""

    ids: Ids
    start: int
    end: int
    targets: dict[str, Target]


def make_samples(
    examples: Iterable[Example], taught: Sequence[Layer], manifest: Manifest, vocabulary: Vocabulary
) -> Iterator[Sample]:
    """An example teaches those of `taught` in which it settles a label."""
    subjects = {layer.subject for layer in manifest.layers}
    for example in examples:
        layers = [layer for layer in taught if any(map(example.settles, layer.labels))]
        tokens = vocabulary.encode(example.text)
        tags = [_tags(example, tokens, layer) for layer in layers]
        may_cut = np.ones(len(tokens.ids) + 1, dtype=bool)
        for path in tags:
            may_cut[:-1] &= ~is_inside(path)
        windows = cut_windows(tokens, manifest.window)
        names = [tokens.covering(e.start, e.end) for e in example.entities if e.label in subjects]
        first, stop = min((name for name in names if name[1] <= windows[0].keep_end), default=(0, 0))
        for window in windows:
            # A span that the window cuts is left out of the loss.
            cuts = window.start + np.flatnonzero(may_cut[window.start : window.end + 1])
            if len(cuts) > 1:
                start, end = int(cuts[0]), int(cuts[-1])
                ids, kept = window.framed(tokens.ids, tokens.ids[first:stop])
                shift = kept.start - window.keep_start
                targets = {
                    layer.name: _target(example, layer, path[start:end])
                    for layer, path in zip(layers, tags, strict=True)
                }
                yield Sample(ids, start + shift, end + shift, targets)


def _target(example: Example, layer: Layer, tags: Ids) -> Target:
    count = tag_count(len(layer.labels))
    unsought = [begin_tag(n) + k for n, label in enumerate(layer.labels) if not example.settles(label) for k in (0, 1)]
    return Target.partly_labelled(tags, count, unsought) if unsought else Target.labelled(tags, count)


def _tags(example: Example, tokens: Tokens, layer: Layer) -> Ids:
    """Of two overlapping spans in one layer, the longer is kept."""
    tags = np.zeros(len(tokens.ids), dtype=np.int64)
    for entity in sorted(example.entities, key=lambda entity: entity.start - entity.end):
        if entity.label in layer.labels:
            first, stop = tokens.covering(entity.start, entity.end)
            if first < stop and not tags[first:stop].any():
                tags[first:stop] = begin_tag(layer.labels.index(entity.label)) + 1
                tags[first] -= 1
    return tags


def padded_length(length: int) -> int:
    """One of eight lengths in each doubling, since every new shape of batch compiles new kernels."""
    step = max(2, 1 << max(length.bit_length() - 4, 0))
    return -(-length // step) * step


def batches_by_length(samples: Sequence[Sample], batch_tokens: int, rng: random.Random) -> list[list[Sample]]:
    """Samples of like length share a batch, so little of it is padding. The batches come in random order."""
    ordered = sorted(rng.sample(samples, len(samples)), key=lambda sample: -padded_length(len(sample.ids)))
    batches, first = [], 0
    while first < len(ordered):
        rows = max(1, batch_tokens // padded_length(len(ordered[first].ids)))
        batches.append(ordered[first : first + rows])
        first += rows
    rng.shuffle(batches)
    return batches

"""A teacher's distribution over tag paths, as targets for a student with the same vocabulary and layers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from zhailu.batching import in_batches
from zhailu.tagging.crf import Chains, Posterior
from zhailu.tagging.manifest import Layer
from zhailu.tagging.tagger import Tagger
from zhailu.training.loss import Target
from zhailu.training.samples import Sample


def taught(samples: Iterable[Sample], teacher: Tagger, layers: Sequence[Layer]) -> Iterator[Sample]:
    """Where a sample has labels of its own, they and the teacher count half each."""
    for batch in in_batches(samples, lambda sample: len(sample.ids)):
        outputs = zip(batch, teacher.network([sample.ids for sample in batch]), strict=True)
        emissions = np.concatenate([scores[sample.start : sample.end] for sample, scores in outputs])
        chains = Chains(np.array([sample.end - sample.start for sample in batch]))
        targets = [dict(sample.targets) for sample in batch]
        for layer in layers:
            scores = emissions[:, teacher.manifest.columns[layer.name]]
            posterior = Posterior.of(scores, teacher.transitions[layer.name], chains)
            by_chain = np.split(posterior.tag_probabilities(), chains.firsts[1:])
            for found, tags, transitions in zip(targets, by_chain, posterior.transition_counts(), strict=True):
                if (own := found.get(layer.name)) and own.transitions is not None:
                    tags, transitions = (tags + own.tags) / 2, (transitions + own.transitions) / 2
                found[layer.name] = Target(tags.astype(np.float16), transitions.astype(np.float32))
        yield from (replace(sample, targets=found) for sample, found in zip(batch, targets, strict=True))

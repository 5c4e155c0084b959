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
        for sample, emissions in zip(batch, teacher.network([sample.ids for sample in batch]), strict=True):
            targets = dict(sample.targets)
            chain = Chains(np.array([sample.end - sample.start]))
            for layer in layers:
                scores = emissions[sample.start : sample.end, teacher.manifest.columns[layer.name]]
                posterior = Posterior.of(scores, teacher.transitions[layer.name], chain)
                tags, transitions = posterior.tag_probabilities(), posterior.transition_counts()
                if (own := targets.get(layer.name)) and own.transitions is not None:
                    tags, transitions = (tags + own.tags) / 2, (transitions + own.transitions) / 2
                targets[layer.name] = Target(tags.astype(np.float16), transitions.astype(np.float32))
            yield replace(sample, targets=targets)

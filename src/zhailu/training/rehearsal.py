"""Keeping what a model knows while it learns something else: it is held to its own answers on bundled records."""

from collections.abc import Sequence

from zhailu.corpus.formats import read_examples
from zhailu.models import REHEARSAL
from zhailu.tagging.manifest import Layer
from zhailu.training.distillation import taught
from zhailu.training.model import Model
from zhailu.training.samples import Sample, make_samples


def rehearsal_samples(model: Model, layers: Sequence[Layer], most_tokens: int) -> list[Sample]:
    if not layers:
        return []
    samples = []
    for sample in make_samples(read_examples(REHEARSAL), (), model.manifest, model.vocabulary):
        samples.append(sample)
        if (most_tokens := most_tokens - len(sample.ids)) <= 0:
            break
    with model.on_device():
        return list(taught(samples, model.tagger(), layers))

"""A model for new labels, or with a new head, that inherits what a trained one knows."""

import copy
from collections.abc import Sequence

import torch

from zhailu.tagging.manifest import Architecture, Calibration, Layer
from zhailu.tagging.scheme import OUTSIDE, begin_tag
from zhailu.training.model import Model
from zhailu.training.network import Network


@torch.no_grad()
def continued(old: Model, layers: Sequence[Layer], head: Architecture | None = None) -> Model:
    """With `head`, a different context and output are put on the old encoder."""
    architecture = old.manifest.architecture
    if head:
        architecture = architecture.model_copy(update=head.model_dump(include={"context", "attention", "crf"}))
    same_head = architecture == old.manifest.architecture
    calibration = old.manifest.calibration if same_head and old.manifest.layers[0] in layers else Calibration()
    manifest = old.manifest.changed(architecture=architecture, layers=tuple(layers), calibration=calibration)
    new = Model(manifest, old.vocabulary, Network(old.network.encoder, manifest))
    if same_head:
        new.network.context = copy.deepcopy(old.network.context)
        new.network.more_context = copy.deepcopy(old.network.more_context)
        for layer in layers:
            _inherit_labels(new, layer, old)
    return new


def _inherit_labels(new: Model, layer: Layer, old: Model) -> None:
    """By name. Scores are taken relative to O, since the labels of one new layer may come from several old ones."""
    columns, transitions = new.manifest.columns[layer.name], new.network.transitions[new.manifest.layers.index(layer)]
    for source, old_transitions in zip(old.manifest.layers, old.network.transitions, strict=True):
        if not (shared := [label for label in layer.labels if label in source.labels]):
            continue
        to, origin = _tags(layer, shared), _tags(source, shared)
        transitions[to[:, None], to] = old_transitions[origin[:, None], origin]
        for name, weights in new.network.output.named_parameters():
            inherited = old.network.output.get_parameter(name)[old.manifest.columns[source.name]]
            weights[columns][to] = inherited[origin] - inherited[OUTSIDE]


def _tags(layer: Layer, labels: list[str]) -> torch.Tensor:
    return torch.tensor([OUTSIDE, *(begin_tag(layer.labels.index(label)) + k for label in labels for k in (0, 1))])

"""A model in training: its manifest, vocabulary and torch network."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from zhailu.batching import in_batches
from zhailu.tagging.crf import Scores
from zhailu.tagging.manifest import Architecture, Layer, Manifest
from zhailu.tagging.tagger import Tagger
from zhailu.tagging.vocabulary import PADDING, Ids, Vocabulary
from zhailu.tagging.windows import FRAME
from zhailu.training.device import DEVICE, HAS_BF16
from zhailu.training.encoders import BertEncoder, CompactEncoder
from zhailu.training.network import Network
from zhailu.training.pretrained import Pretrained
from zhailu.training.samples import padded_length


@dataclass
class Model:
    manifest: Manifest
    vocabulary: Vocabulary
    network: Network

    @classmethod
    def from_pretrained(cls, pretrained: Pretrained, architecture: Architecture, layers: Sequence[Layer]) -> Model:
        manifest = Manifest(architecture=architecture, layers=tuple(layers))
        encoder: BertEncoder | CompactEncoder
        if architecture.encoder == "bert":
            positions = pretrained.bert.config.max_position_embeddings - 2  # RoBERTa keeps two for itself.
            window = min(manifest.window, max(n for n in range(positions) if padded_length(n) <= positions) - FRAME)
            manifest = manifest.changed(base=pretrained.base, window=window)
            encoder = BertEncoder(pretrained.bert, architecture)
        else:
            encoder = CompactEncoder(len(pretrained.vocabulary.rows), architecture)
            encoder.start_from(pretrained.bert.get_input_embeddings().weight)
        return cls(manifest, pretrained.vocabulary, Network(encoder, manifest))

    def emissions(self, windows: Sequence[Ids]) -> Tensor:
        """`[window, token, tag]`, padded."""
        ids = np.full((len(windows), padded_length(max(map(len, windows)))), PADDING)
        for row, window in zip(ids, windows, strict=True):
            row[: len(window)] = window
        tokens = torch.as_tensor(ids, device=self.network.output.weight.device)
        with torch.autocast(DEVICE.type, dtype=torch.bfloat16, enabled=HAS_BF16):
            return self.network(tokens, tokens != PADDING)

    def transitions(self) -> dict[str, Scores]:
        tables = zip(self.manifest.layers, self.network.transitions, strict=True)
        return {layer.name: table.numpy(force=True).copy() for layer, table in tables}

    def trainable(self) -> dict[str, Tensor]:
        return {name: weights for name, weights in self.network.named_parameters() if weights.requires_grad}

    def fingerprint(self) -> bytes:
        digest = hashlib.sha256()
        for weights in self.trainable().values():
            digest.update(weights.numpy(force=True).tobytes())
        return digest.digest()

    @contextmanager
    def on_device(self) -> Iterator[None]:
        """Frozen weights are held in bf16 meanwhile, which spares autocast from converting them at every step."""
        self.network.to(DEVICE)
        linear = [module for module in self.network.modules() if isinstance(module, nn.Linear)]
        exact = {module: module.weight.data for module in linear if HAS_BF16 and not module.weight.requires_grad}
        for module, weights in exact.items():
            module.weight.data = weights.bfloat16()
        try:
            yield
        finally:
            for module, weights in exact.items():
                module.weight.data = weights
            self.network.cpu()

    def tagger(self) -> Tagger:
        return Tagger(self.manifest, self.vocabulary, self.transitions(), self._predict)

    @torch.no_grad()
    def _predict(self, windows: list[Ids]) -> list[Scores]:
        self.network.eval()
        return scores_in_batches(windows, self.emissions, 12_000 if DEVICE.type == "cuda" else 1500)


def scores_in_batches(windows: list[Ids], emissions: Callable[[list[Ids]], Tensor], batch_tokens: int) -> list[Scores]:
    """`emissions` is given windows of like length. Their scores come back in order, and without its padding."""
    found: dict[int, Scores] = {}
    by_length = sorted(range(len(windows)), key=lambda n: len(windows[n]))
    for batch in in_batches(by_length, lambda n: len(windows[n]), batch_tokens):
        found.update(zip(batch, emissions([windows[n] for n in batch]).numpy(force=True), strict=True))
    return [found[n][: len(window)] for n, window in enumerate(windows)]

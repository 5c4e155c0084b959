"""A model in training: its manifest, vocabulary and torch network."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from zhailu.tagging.crf import Scores
from zhailu.tagging.manifest import Architecture, Layer, Manifest
from zhailu.tagging.tagger import Tagger, in_batches
from zhailu.tagging.vocabulary import PADDING, Ids, Vocabulary
from zhailu.tagging.windows import FRAME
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
    def from_pretrained(cls, pretrained: Pretrained, architecture: Architecture, layers: Sequence[Layer]) -> "Model":
        manifest = Manifest(architecture=architecture, layers=tuple(layers))
        encoder: BertEncoder | CompactEncoder
        if architecture.encoder == "bert":
            positions = pretrained.bert.config.max_position_embeddings - 2  # RoBERTa keeps two for itself.
            window = min(manifest.window, max(n for n in range(positions) if padded_length(n) <= positions) - FRAME)
            manifest = manifest.model_copy(update={"base": pretrained.base, "window": window})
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
        with torch.autocast("cpu", dtype=torch.bfloat16, enabled=_has_bf16()):
            return self.network(torch.from_numpy(ids), torch.from_numpy(ids != PADDING))

    def transitions(self) -> dict[str, Scores]:
        tables = zip(self.manifest.layers, self.network.transitions, strict=True)
        return {layer.name: table.detach().numpy().copy() for layer, table in tables}

    def trainable(self) -> dict[str, Tensor]:
        return {name: weights for name, weights in self.network.named_parameters() if weights.requires_grad}

    @contextmanager
    def frozen_weights_in_bf16(self) -> Iterator[None]:
        """Spares autocast from converting the same unchanging weights at every step."""
        linear = [module for module in self.network.modules() if isinstance(module, nn.Linear)]
        exact = {module: module.weight.data for module in linear if _has_bf16() and not module.weight.requires_grad}
        for module, weights in exact.items():
            module.weight.data = weights.bfloat16()
        try:
            yield
        finally:
            for module, weights in exact.items():
                module.weight.data = weights

    def tagger(self) -> Tagger:
        return Tagger(self.manifest, self.vocabulary, self.transitions(), self._predict)

    @torch.no_grad()
    def _predict(self, windows: list[Ids]) -> list[Scores]:
        self.network.eval()
        found: dict[int, Scores] = {}
        by_length = sorted(range(len(windows)), key=lambda n: len(windows[n]))
        for batch in in_batches(by_length, lambda n: len(windows[n]), limit=1500):
            found.update(zip(batch, self.emissions([windows[n] for n in batch]).numpy(), strict=True))
        return [found[n][: len(window)] for n, window in enumerate(windows)]


@cache
def _has_bf16() -> bool:
    """Without these instructions bf16 is far slower than fp32."""
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))

"""Encoders: token ids to a vector a token. `mask` is None when no row is padded."""

import re
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn import functional

from zhailu.tagging.manifest import Architecture
from zhailu.tagging.vocabulary import PADDING, RARE_HAN, SPACE, SPECIAL_ROWS, UNDERLINE

_PAIR_WIDTH = 48
_PAIR_HASH = 10007


class ChannelDropout(nn.Dropout1d):
    """Drops the same channels along a whole sequence, which takes far fewer random numbers."""

    def forward(self, input: Tensor) -> Tensor:
        return (
            input * super().forward(torch.ones_like(input[:, 0, :, None])).transpose(1, 2) if self.training else input
        )


class BertEncoder(nn.Module):
    """A frozen BERT, a low-rank delta on its linear layers, and trainable vectors for blanks and rare characters."""

    def __init__(self, bert: Any, architecture: Architecture) -> None:
        super().__init__()
        self._frozen = frozen = {str(layer) for layer in range(architecture.frozen_layers)}
        linear = [
            name
            for name, module in bert.named_modules()
            if isinstance(module, nn.Linear) and frozen.isdisjoint(re.findall(r"layers?\.(\d+)", name))
        ]
        rank = architecture.lora_rank
        self.bert: Any = inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=linear), bert)
        for module in self.bert.modules():
            if isinstance(module, LoraLayer):
                module.cast_input_dtype_enabled = False  # Autocast would only convert it back.
        for name, module in list(self.bert.named_modules()):
            if name.endswith("output") and hasattr(module, "dropout"):
                module.dropout = ChannelDropout(architecture.dropout)
            elif name == "embeddings":
                module.dropout = nn.Dropout(architecture.dropout)
        self.special = nn.Embedding(SPECIAL_ROWS + 1, bert.get_input_embeddings().embedding_dim, padding_idx=-1)
        nn.init.zeros_(self.special.weight)
        self.width: int = bert.config.hidden_size

    def forward(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        special = self.special(ids.clamp(max=SPECIAL_ROWS))
        if self.training and self._frozen and not ((ids >= SPACE) & (ids <= UNDERLINE)).any():
            special = special.detach()  # The backward pass can then stop above the frozen layers.
        vectors = self.bert.get_input_embeddings()(ids) + special
        return self.bert(inputs_embeds=vectors, attention_mask=mask)[0]


class Word2vecEncoder(nn.Module):
    """A vector a character, whatever its context."""

    def __init__(self, rows: int, architecture: Architecture) -> None:
        super().__init__()
        self.width = architecture.width
        self.characters = nn.Embedding(rows, self.width)

    def forward(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        return self.characters(_partly_unknown(ids) if self.training else ids)


class CompactEncoder(nn.Module):
    """Vectors for characters and for hashed character pairs, then residual convolutions."""

    def __init__(self, rows: int, architecture: Architecture) -> None:
        super().__init__()
        self.width = width = architecture.width
        self.characters = nn.Embedding(rows, width)
        self.pairs = nn.Embedding(architecture.pair_buckets, _PAIR_WIDTH)
        nn.init.zeros_(self.pairs.weight)
        self.mix = nn.Linear(width + 2 * _PAIR_WIDTH, width)
        # Linear layers over three neighbours, since ONNX Runtime's int8 is fast for these and slow for Conv.
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(architecture.convolutions))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(architecture.convolutions))
        self.dropout = ChannelDropout(architecture.dropout)

    def start_from(self, vectors: Tensor) -> None:
        """Starts the character vectors as the principal components of a pretrained encoder's."""
        centred = vectors - vectors.mean(dim=0)
        components = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[: self.width].T
        with torch.no_grad():
            self.characters.weight[:, : components.shape[1]] = components / components.std()

    def forward(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        ids = _partly_unknown(ids) if self.training else ids
        following = functional.pad(ids[:, 1:], (0, 1), value=PADDING)
        pairs = self.pairs((ids * _PAIR_HASH + following) % self.pairs.num_embeddings)
        if self.training:
            pairs = pairs * functional.dropout(torch.ones_like(pairs[..., :1]), 0.3)
        vectors = self.mix(
            self.dropout(torch.cat((self.characters(ids), functional.pad(pairs, (0, 0, 1, 0))[:, :-1], pairs), dim=-1))
        )
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            change = convolution(with_neighbours(vectors, mask)).relu()
            vectors = norm(vectors + self.dropout(change))
        return vectors


Encoder = BertEncoder | Word2vecEncoder | CompactEncoder


def with_neighbours(vectors: Tensor, mask: Tensor | None) -> Tensor:
    """What a convolution of width three reads."""
    seen = vectors if mask is None else vectors * mask[..., None]
    padded = functional.pad(seen, (0, 0, 1, 1))
    return torch.cat((padded[:, :-2], seen, padded[:, 2:]), dim=-1)


def _partly_unknown(ids: Tensor) -> Tensor:
    """Teaches the network what to do with a character that it has no vector for."""
    return ids.masked_fill((torch.rand(ids.shape, device=ids.device) < 0.02) & (ids >= SPECIAL_ROWS), RARE_HAN)

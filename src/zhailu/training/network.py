"""One network from parts: encoder, recurrent context, self-attention and the tag layers' scores."""

import torch
from torch import Tensor, nn

from zhailu.tagging.manifest import Manifest
from zhailu.tagging.scheme import tag_count
from zhailu.training.device import DEVICE
from zhailu.training.encoders import ChannelDropout, Encoder, with_neighbours

_RECURRENT: dict[str, type[nn.GRU | nn.LSTM]] = {"bigru": nn.GRU, "bilstm": nn.LSTM}
_HEADS = 4


class Bidirectional(nn.Module):
    """Each row is reversed within its own length, so the backward direction reads no padding.

    Packed sequences would do that too, but they miss the CPU's fast kernels.
    """

    def __init__(self, kind: str, width: int, hidden: int) -> None:
        super().__init__()
        self.ahead = _RECURRENT[kind](width, hidden, batch_first=True)
        self.back = _RECURRENT[kind](width, hidden, batch_first=True)

    def lengthen_memory(self) -> None:
        """Starts an LSTM's units off remembering from two tokens to a page, which speeds learning whose value it is."""
        for name, bias in self.named_parameters():
            if "bias_hh" in name:
                input_gate, forget_gate, *_ = bias.data.chunk(4)
                forget_gate.copy_(torch.linspace(0, 5, len(forget_gate)))
                input_gate.copy_(-forget_gate / 2)

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        behind = _reverse(_read(self.back, _reverse(vectors, mask)), mask)
        return torch.cat((_read(self.ahead, vectors), behind), dim=-1)


def _read(recurrent: nn.GRU | nn.LSTM, vectors: Tensor) -> Tensor:
    if not vectors.is_cuda:
        return recurrent(vectors)[0]
    with torch.autocast("cuda", enabled=False):  # cuDNN may be given fp16, in which small gradients vanish.
        return recurrent(vectors.float())[0]


def _reverse(vectors: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return vectors.flip(1)
    rows, steps = mask.shape
    row, step = torch.arange(rows, device=mask.device), torch.arange(steps, device=mask.device)
    places = (mask.sum(dim=1, keepdim=True) - 1 - step) % steps + steps * row[:, None]
    return vectors.flatten(0, 1).index_select(0, places.flatten()).view(vectors.shape)


class ConvolutionThenLstm(nn.Module):
    """The first paper's baseline: a convolution of width three, and an LSTM that reads forwards only."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.convolution = nn.Linear(3 * width, hidden)
        self.ahead = nn.LSTM(hidden, hidden, batch_first=True)

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        return _read(self.ahead, self.convolution(with_neighbours(vectors, mask)).relu())


class SelfAttention(nn.Module):
    """Multi-head attention with a residual. Written out because nn.MultiheadAttention exports with a fixed length."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.query_key_value = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        heads = self.query_key_value(vectors).reshape(vectors.shape[0], -1, 3 * _HEADS, self.width // _HEADS)
        query, key, value = heads.transpose(1, 2).split(_HEADS, dim=1)
        affinity = (query * (self.width // _HEADS) ** -0.5) @ key.transpose(2, 3)
        if mask is not None:
            affinity = affinity.masked_fill(~mask[:, None, None, :], -torch.inf)
        attended = affinity.softmax(dim=-1) @ value
        return self.norm(vectors + self.output(attended.transpose(1, 2).flatten(2)))


class Network(nn.Module):
    def __init__(self, encoder: Encoder, manifest: Manifest) -> None:
        super().__init__()
        architecture, width = manifest.architecture, encoder.width
        self.encoder = encoder
        self.dropout = ChannelDropout(architecture.dropout)
        self.context = nn.ModuleList()
        if architecture.context != "none":
            self.context.append(
                ConvolutionThenLstm(width, 2 * architecture.hidden)
                if architecture.context == "cnn-lstm"
                else Bidirectional(architecture.context, width, architecture.hidden)
            )
            width = 2 * architecture.hidden
        if architecture.attention:
            self.context.append(SelfAttention(width))
        self.more_context = nn.ModuleList(
            Bidirectional(architecture.context, width, architecture.hidden)
            for _ in range(architecture.context_layers - 1)
        )
        if (architecture.encoder, architecture.context) == ("compact", "bilstm"):
            for part in self.modules():
                if isinstance(part, Bidirectional):
                    part.lengthen_memory()
        tags = [tag_count(len(layer.labels)) for layer in manifest.layers]
        self.output = nn.Linear(width, sum(tags))
        self.transitions = nn.ParameterList(torch.zeros(count, count) for count in tags)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        vectors = self.encoder(ids, mask)
        for part in self.context:
            vectors = part(self.dropout(vectors), mask)
        for part in self.more_context:
            vectors = vectors + part(self.dropout(vectors), mask)
        with torch.autocast(DEVICE.type, enabled=False):  # bf16 is too coarse for the CRF.
            return self.output(self.dropout(vectors).float())

"""What a model folder's `manifest.json` says."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from zhailu.tagging.scheme import tag_count

FORMAT_VERSION = 2


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Layer(_Settings):
    """Labels that never overlap, under one CRF."""

    name: str
    labels: tuple[str, ...] = Field(min_length=1)
    mentions: bool = True
    """Whether its spans are a result's `entities`."""
    subject: str | None = None
    """The label of the person whom a record is about; later windows are shown that name."""


class Architecture(_Settings):
    encoder: Literal["bert", "word2vec", "compact"]
    context: Literal["bigru", "bilstm", "cnn-lstm", "none"]
    context_layers: int = 1
    hidden: int = 128
    attention: bool = False
    crf: bool = True
    """Without one, each token's tag is learned alone, and transitions only say what is legal."""
    dropout: float = 0.1
    lora_rank: int = 32
    frozen_layers: int = 0
    """How many of BERT's lowest layers have no delta."""
    width: int = 192
    convolutions: int = 3
    pair_buckets: int = 65521


class BaseWeights(_Settings):
    """The pretrained encoder under a model's low-rank delta."""

    name: str
    sha256: str
    config: dict[str, Any]


class Calibration(_Settings):
    """doubt = sigmoid(slope * logit(the CRF's own chance of a wrong tag) + intercept)."""

    slope: float = 1.0
    intercept: float = 0.0


class Manifest(_Settings):
    format_version: int = FORMAT_VERSION
    architecture: Architecture
    layers: tuple[Layer, ...] = Field(min_length=1)
    window: int = Field(default=448, ge=16, le=448)
    base: BaseWeights | None = None
    companion: str | None = None
    """The network checksum of a second model, in a folder inside this one, whose scores count equally."""
    calibration: Calibration = Calibration()
    sha256: dict[str, str] = {}

    def changed(self, **changes: Any) -> Manifest:
        """Unlike `model_copy`, this leaves behind what was cached."""
        return Manifest(**{name: getattr(self, name) for name in Manifest.model_fields} | changes)

    def layers_for(self, labels: Iterable[str]) -> list[Layer]:
        """The layers that hold these labels, and those that give mentions."""
        names = {self.layer_of[label].name for label in labels}
        return [layer for layer in self.layers if layer.mentions or layer.name in names]

    @cached_property
    def layer_of(self) -> dict[str, Layer]:
        return {label: layer for layer in self.layers for label in layer.labels}

    @cached_property
    def columns(self) -> dict[str, slice]:
        """Where each layer's tags stand in the network's output."""
        columns, start = {}, 0
        for layer in self.layers:
            columns[layer.name] = slice(start, start := start + tag_count(len(layer.labels)))
        return columns

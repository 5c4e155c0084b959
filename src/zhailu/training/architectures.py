"""The `--arch` names: settings of the one network."""

from typing import Any

from zhailu.errors import UsageError
from zhailu.tagging.manifest import Architecture

_PAPER_HEADS: dict[str, dict[str, Any]] = {
    "cnn-lstm": {"context": "cnn-lstm", "crf": False},
    "bilstm-crf": {"context": "bilstm"},
    "bigru-crf": {"context": "bigru"},
    "bigru-selfatt-crf": {"context": "bigru", "attention": True},
}
PAPER_MODELS = {
    f"word2vec-{name}": Architecture(encoder="word2vec", width=128, dropout=0.3, **head)
    for name, head in _PAPER_HEADS.items()
} | {f"bert-{name}": Architecture(encoder="bert", **head) for name, head in _PAPER_HEADS.items()}
ARCHITECTURES = PAPER_MODELS | {
    "bert-crf": Architecture(encoder="bert", context="none"),
    "compact": Architecture(encoder="compact", context="bilstm", context_layers=2, attention=True, dropout=0.15),
}
DEFAULT_ARCHITECTURE = "bert-bigru-selfatt-crf"


def find_architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise UsageError(
            "unknown-architecture", f"{name}: no such architecture; choose from {', '.join(ARCHITECTURES)}"
        )
    return ARCHITECTURES[name]


def name_of(architecture: Architecture) -> str:
    parts = {"encoder", "context", "attention"}
    wanted = architecture.model_dump(include=parts)
    return next(name for name, known in ARCHITECTURES.items() if known.model_dump(include=parts) == wanted)

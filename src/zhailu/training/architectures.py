"""The `--arch` names: settings of the one network."""

from zhailu.errors import UsageError
from zhailu.tagging.manifest import Architecture

ARCHITECTURES = {
    "bert-bigru-selfatt-crf": Architecture(encoder="bert", context="bigru", attention=True),
    "bert-bigru-crf": Architecture(encoder="bert", context="bigru"),
    "bert-bilstm-crf": Architecture(encoder="bert", context="bilstm"),
    "bert-crf": Architecture(encoder="bert", context="none"),
    "compact": Architecture(encoder="compact", context="bilstm", context_layers=2, attention=True, dropout=0.15),
}


def find_architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise UsageError(
            "unknown-architecture", f"{name}: no such architecture; choose from {', '.join(ARCHITECTURES)}"
        )
    return ARCHITECTURES[name]

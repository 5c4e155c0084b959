"""Fill in forms from Chinese case records, offline."""

import os
from typing import TYPE_CHECKING, Any

from zhailu.errors import ZhailuError
from zhailu.results import Entity, Note, Record, Result, Value

# These libraries read the switches as they load, so they are set before any of them can.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    OPENVINO_TELEMETRY_OPTOUT="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    RAY_USAGE_STATS_ENABLED="0",
)

if TYPE_CHECKING:
    from zhailu.extractor import Extractor, load

__all__ = ["Entity", "Extractor", "Note", "Record", "Result", "Value", "ZhailuError", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `zhailu --help` need not wait for the runtime.
    if name in ("Extractor", "load"):
        from zhailu import extractor

        return getattr(extractor, name)
    raise AttributeError(f"module 'zhailu' has no attribute {name!r}")

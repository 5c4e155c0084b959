"""The bundled models, and finding a model by name or path."""

import os
from pathlib import Path

from platformdirs import user_data_path

from zhailu.errors import UsageError
from zhailu.tagging.folder import MANIFEST, WEIGHTS, ModelFolder

BUNDLED = Path(__file__).parent
REHEARSAL = BUNDLED / "rehearsal.jsonl"


def home() -> Path:
    """This user's data folder."""
    return Path(os.environ.get("ZHAILU_HOME") or user_data_path("zhailu", appauthor=False))


def built_accurate() -> Path:
    """Where `accurate` is kept once built. Its name follows the weights, so an upgrade never runs an old build."""
    parts = (ModelFolder(BUNDLED / name).manifest.sha256[WEIGHTS][:6] for name in ("accurate", "fast"))
    return home() / f"accurate-{''.join(parts)}"


def find_model(name: str | os.PathLike[str]) -> ModelFolder:
    if name == "fast":
        return ModelFolder(BUNDLED / "fast")
    if name == "accurate":
        if not (built_accurate() / MANIFEST).exists():
            raise UsageError(
                "model-not-built", "the accurate model is not built yet: run `zhailu models build accurate`"
            )
        return ModelFolder(built_accurate())
    if not Path(name).is_dir():
        raise UsageError("model-not-found", f"{name}: no such model; give fast, accurate or a model folder")
    return ModelFolder(Path(name))

"""Loading a model for the device that a user names."""

from zhailu.errors import UsageError
from zhailu.extractor import Extractor, load
from zhailu.extras import require_extra


def load_on(device: str, model: str, workers: int | None = None) -> Extractor:
    if device == "cpu":
        return load(model, workers=workers)
    if device != "cuda":
        raise UsageError("unknown-device", f"{device}: no such device; give cpu or cuda")
    require_extra("train", "--device cuda needs an NVIDIA GPU, and")
    from zhailu.training.running import load_on_gpu

    return load_on_gpu(model)

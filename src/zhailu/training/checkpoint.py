"""Where a training stands, kept on disk so that it can go on after a kill."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from torch import Tensor
from torch.optim import Optimizer

from zhailu.errors import UsageError
from zhailu.training.model import Model

Figures = dict[str, float]

SAVE_EVERY_SECONDS = 20.0


@dataclass
class State:
    epochs: list[Figures] = field(default_factory=list)
    step: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    best: dict[str, Tensor] = field(default_factory=dict)

    def close_epoch(self, figures: Figures, weights: dict[str, Tensor]) -> None:
        if all(figures["f1"] >= earlier["f1"] for earlier in self.epochs):
            self.best = {name: tensor.detach().clone() for name, tensor in weights.items()}
        self.epochs.append(figures | {"seconds": round(self.seconds, 1), "cpu_seconds": round(self.cpu_seconds, 1)})
        self.step = 0


class Checkpoint:
    """The file's name says what is being trained, so a different training never takes it up."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved_at = time.monotonic()

    def restore(self, model: Model, optimizers: list[Optimizer]) -> State:
        if not self._path.exists():
            return State()
        saved = torch.load(self._path, map_location="cpu", weights_only=True)
        model.network.load_state_dict(saved["weights"], strict=False)
        for optimizer, stated in zip(optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(stated)
        return State(**saved["state"])

    def save_if_due(self, state: State, model: Model, optimizers: list[Optimizer]) -> None:
        if time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self.save(state, model, optimizers)

    def save(self, state: State, model: Model, optimizers: list[Optimizer]) -> None:
        stated = [optimizer.state_dict() for optimizer in optimizers]
        draft = self._path.with_suffix(".partial")
        with draft.open("wb") as file:
            torch.save({"state": vars(state), "weights": model.trainable(), "optimizers": stated}, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)
        self._saved_at = time.monotonic()


@contextmanager
def workspace_for(output: Path) -> Iterator[Path]:
    """A private folder beside `output` for checkpoints. It is removed once the block ends well."""
    output = output.resolve()
    folder = output.with_name(f".{output.name}.training")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            yield folder
    except Timeout:
        raise UsageError("output-busy", f"{output}: another training is writing it") from None
    shutil.rmtree(folder, ignore_errors=True)

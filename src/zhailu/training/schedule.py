"""How long and how fast a network learns."""

from dataclasses import dataclass

import torch
from torch import Tensor

from zhailu.tagging.manifest import Architecture
from zhailu.training.device import HAS_BF16

SMALL_SET = 100_000
"""Characters."""

_WARM_UP = 0.06
_NOT_HIDDEN = ("encoder.characters", "encoder.pairs", "output", "transitions")


@dataclass(frozen=True, kw_only=True)
class Schedule:
    epochs: int
    batch_tokens: int = 512
    encoder_rate: float = 6e-4
    head_rate: float = 2e-3
    crf_rate: float = 2e-2
    weight_decay: float = 0.01
    muon: bool = False
    """Orthogonalised updates for the hidden matrices: fewer steps for a network that starts from nothing.

    torch works them out in bf16, so a CPU without it uses AdamW throughout.
    """
    keep_best: bool = True
    """Whether the epoch with the best dev F1 is kept, or the last."""
    seed: int = 0


def schedule_for(architecture: Architecture, tokens: int, *, gentle: bool) -> Schedule:
    """A small set gets small batches and more epochs, since it needs a few hundred steps all the same.

    `gentle` is for a model that knows the labels already, and has much to lose.
    """
    if architecture.encoder == "bert":
        batch_tokens = _clamp(tokens // 40, 128, 1024)
        if gentle:
            epochs = _clamp(150_000 // tokens, 2, 5)
            return Schedule(epochs=epochs, batch_tokens=batch_tokens, encoder_rate=3e-4, head_rate=6e-4, crf_rate=5e-3)
        rate = 1e-3 if tokens < SMALL_SET else 7e-4
        return Schedule(epochs=_clamp(500_000 // tokens, 3, 8), batch_tokens=batch_tokens, encoder_rate=rate)
    batch_tokens = _clamp(tokens // 40, 128, 2048)
    if gentle:
        epochs = _clamp(600_000 // tokens, 3, 10)
        return Schedule(epochs=epochs, batch_tokens=batch_tokens, encoder_rate=5e-4, head_rate=5e-4, crf_rate=5e-3)
    if architecture.encoder == "word2vec":
        epochs = _clamp(3_000_000 // tokens, 3, 20)
        return Schedule(epochs=epochs, batch_tokens=batch_tokens, encoder_rate=1e-2)
    return Schedule(epochs=_clamp(3_000_000 // tokens, 5, 30), batch_tokens=batch_tokens, encoder_rate=2e-3, muon=True)


def _clamp(value: int, lowest: int, highest: int) -> int:
    return max(lowest, min(value, highest))


def set_rates(optimizers: list[torch.optim.Optimizer], done: float) -> None:
    """Up quickly, then down to nothing, when the share `done` of training has passed."""
    for group in (group for optimizer in optimizers for group in optimizer.param_groups):
        group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def make_optimizers(trainable: dict[str, Tensor], schedule: Schedule) -> list[torch.optim.Optimizer]:
    hidden: list[Tensor] = []
    alike: dict[tuple[float, float], list[Tensor]] = {}
    for name, weights in trainable.items():
        rates = {"encoder": schedule.encoder_rate, "transitions": schedule.crf_rate}
        if schedule.muon and HAS_BF16 and weights.ndim == 2 and not name.startswith(_NOT_HIDDEN):
            hidden.append(weights)
        else:
            # Decay would wear away what a rare character's vector inherited from BERT.
            decay = 0.0 if weights.ndim == 1 or name.startswith("encoder.characters") else schedule.weight_decay
            alike.setdefault((rates.get(name.partition(".")[0], schedule.head_rate), decay), []).append(weights)
    groups = [{"params": weights, "peak": rate, "weight_decay": decay} for (rate, decay), weights in alike.items()]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    if not hidden:
        return [adam]
    muon = torch.optim.Muon(hidden, weight_decay=schedule.weight_decay, adjust_lr_fn="match_rms_adamw")
    muon.param_groups[0]["peak"] = schedule.head_rate
    return [adam, muon]

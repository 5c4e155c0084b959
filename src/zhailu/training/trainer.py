"""The training loop."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor

from zhailu.tagging.tagger import Tagger
from zhailu.training.loss import crf_loss
from zhailu.training.model import Model
from zhailu.training.samples import Sample, batches_by_length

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
    """Orthogonalised updates for the hidden matrices: fewer steps for a network that starts from nothing."""
    seed: int = 0


def fit(
    model: Model,
    samples_for_epoch: Callable[[int], Sequence[Sample]],
    dev_score: Callable[[Tagger], float],
    schedule: Schedule,
    progress: Progress,
) -> list[float]:
    """Trains, leaves the best epoch's weights in the model, and returns each epoch's dev score."""
    rng = random.Random(schedule.seed)
    trainable = model.trainable()
    optimizers = _optimizers(trainable, schedule)
    scores: list[float] = []
    best: dict[str, Tensor] = {}
    task = progress.add_task("training", total=1)
    with model.frozen_weights_in_bf16():
        for epoch in range(schedule.epochs):
            model.network.train()
            batches = batches_by_length(samples_for_epoch(epoch), schedule.batch_tokens, rng)
            for step, batch in enumerate(batches):
                done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
                for group in (group for optimizer in optimizers for group in optimizer.param_groups):
                    group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                (batch_loss(model, batch) * 100 / schedule.batch_tokens).backward()
                torch.nn.utils.clip_grad_norm_(trainable.values(), 5.0, foreach=True)
                for optimizer in optimizers:
                    optimizer.step()
                    optimizer.zero_grad()
                progress.update(task, completed=done, description=f"epoch {epoch + 1} of {schedule.epochs}")
            scores.append(dev_score(model.tagger()))
            progress.console.print(f"epoch {epoch + 1}: dev F1 {scores[-1]:.2f}")
            if scores[-1] == max(scores):
                best = {name: weights.detach().clone() for name, weights in trainable.items()}
    progress.remove_task(task)
    model.network.load_state_dict(best, strict=False)
    return scores


def batch_loss(model: Model, batch: Sequence[Sample]) -> Tensor:
    emissions = model.emissions([sample.ids for sample in batch])
    steps, emissions = emissions.shape[1], emissions.flatten(0, 1)
    loss = emissions.new_zeros(())
    for layer, transitions in zip(model.manifest.layers, model.network.transitions, strict=True):
        labelled = [(row, sample) for row, sample in enumerate(batch) if layer.name in sample.targets]
        if labelled:
            tokens = np.concatenate([row * steps + np.arange(sample.start, sample.end) for row, sample in labelled])
            scores = emissions[:, model.manifest.columns[layer.name]].index_select(0, torch.from_numpy(tokens))
            loss = loss + crf_loss(scores, transitions, [sample.targets[layer.name] for _, sample in labelled])
    return loss


def _optimizers(trainable: dict[str, Tensor], schedule: Schedule) -> list[torch.optim.Optimizer]:
    hidden: list[Tensor] = []
    alike: dict[tuple[float, float], list[Tensor]] = {}
    for name, weights in trainable.items():
        rates = {"encoder": schedule.encoder_rate, "transitions": schedule.crf_rate}
        if schedule.muon and weights.ndim == 2 and not name.startswith(_NOT_HIDDEN):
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

"""The training loop."""

import random
import time
from collections.abc import Callable, Sequence

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor

from zhailu.tagging.tagger import Tagger
from zhailu.training.checkpoint import Checkpoint, Figures, State
from zhailu.training.loss import crf_loss, softmax_loss
from zhailu.training.model import Model
from zhailu.training.samples import Sample, batches_by_length
from zhailu.training.schedule import Schedule, make_optimizers, set_rates


def fit(
    model: Model,
    samples_for_epoch: Callable[[int], Sequence[Sample]],
    measure: Callable[[Tagger], Figures],
    schedule: Schedule,
    progress: Progress,
    checkpoint: Checkpoint | None = None,
) -> list[Figures]:
    """Trains, and returns what `measure` found after each epoch, with the time spent so far in training alone.

    Every step draws its own random numbers, so a run that was resumed ends as an unbroken one does.
    """
    task = progress.add_task("training", total=1)
    with model.on_device():
        trainable = model.trainable()
        optimizers = make_optimizers(trainable, schedule)
        state = checkpoint.restore(model, optimizers) if checkpoint else State()
        if state.epochs or state.step:
            progress.console.print(f"going on from epoch {len(state.epochs) + 1}, step {state.step + 1}")
        for epoch in range(len(state.epochs), schedule.epochs):
            model.network.train()
            rng = random.Random(f"{schedule.seed} {epoch}")
            batches = batches_by_length(samples_for_epoch(epoch), schedule.batch_tokens, rng)
            seeds = [rng.getrandbits(32) for _ in batches]
            while state.step < len(batches):
                wall, cpu = time.perf_counter(), time.process_time()
                done = (epoch + (state.step + 0.5) / len(batches)) / schedule.epochs
                set_rates(optimizers, done)
                torch.manual_seed(seeds[state.step])
                (batch_loss(model, batches[state.step]) * 100 / schedule.batch_tokens).backward()
                torch.nn.utils.clip_grad_norm_(trainable.values(), 5.0, foreach=True)
                for optimizer in optimizers:
                    optimizer.step()
                    optimizer.zero_grad()
                state.step += 1
                state.seconds += time.perf_counter() - wall
                state.cpu_seconds += time.process_time() - cpu
                if checkpoint:
                    checkpoint.save_if_due(state, model, optimizers)
                progress.update(task, completed=done, description=f"epoch {epoch + 1} of {schedule.epochs}")
            state.close_epoch(measure(model.tagger()), trainable if schedule.keep_best else {})
            progress.console.print(f"epoch {epoch + 1}: dev F1 {state.epochs[-1]['f1']:.2f}")
        if checkpoint:
            checkpoint.save(state, model, optimizers)
    progress.remove_task(task)
    model.network.load_state_dict(state.best, strict=False)
    return state.epochs


def batch_loss(model: Model, batch: Sequence[Sample]) -> Tensor:
    emissions = model.emissions([sample.ids for sample in batch])
    steps, emissions = emissions.shape[1], emissions.flatten(0, 1)
    loss = emissions.new_zeros(())
    for layer, transitions in zip(model.manifest.layers, model.network.transitions, strict=True):
        labelled = [(row, sample) for row, sample in enumerate(batch) if layer.name in sample.targets]
        if labelled:
            tokens = np.concatenate([row * steps + np.arange(sample.start, sample.end) for row, sample in labelled])
            scores = emissions[:, model.manifest.columns[layer.name]]
            scores = scores.index_select(0, torch.as_tensor(tokens, device=scores.device))
            targets = [sample.targets[layer.name] for _, sample in labelled]
            has_crf = model.manifest.architecture.crf
            loss = loss + (crf_loss(scores, transitions, targets) if has_crf else softmax_loss(scores, targets))
    return loss

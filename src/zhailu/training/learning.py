"""One model learns one set of examples, with settings that follow from their size."""

import hashlib
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from rich.progress import Progress

from zhailu.corpus.examples import Example, digest_of, labels_of, settled_labels, with_stated_labels
from zhailu.corpus.scoring import evaluate
from zhailu.corpus.swapping import Swapper
from zhailu.tagging.tagger import Tagger
from zhailu.training.checkpoint import Checkpoint, Figures
from zhailu.training.model import Model
from zhailu.training.rehearsal import rehearsal_samples
from zhailu.training.samples import Sample, make_samples
from zhailu.training.schedule import schedule_for
from zhailu.training.trainer import fit

SWAPPED_SHARE = 0.3
"""Of the entities, in every epoch but the last."""
REHEARSED_SHARE = 0.5
"""Rehearsed tokens for each new one."""


@dataclass(frozen=True, kw_only=True)
class Course:
    training: Sequence[Example]
    dev: Sequence[Example]
    choose_epoch: bool = False
    """Whether `dev` chooses the epoch. Otherwise the last is kept, and scores on `dev` flatter nothing."""
    epochs: int | None = None
    seed: int = 0


def learn(
    model: Model, course: Course, workspace: Path, progress: Progress, *, known: Set[str] = frozenset()
) -> list[Figures]:
    """`known` are labels that the model is to go on knowing. It rehearses those that the course leaves out."""
    labels = settled_labels(course.training)
    training = with_stated_labels(course.training, labels_of(course.training))
    tokens = sum(len(example.text) for example in training)
    schedule = schedule_for(model.manifest.architecture, tokens, gentle=labels <= known)
    schedule = replace(
        schedule, epochs=course.epochs or schedule.epochs, keep_best=course.choose_epoch, seed=course.seed
    )
    swapper = Swapper(training)
    others = [layer for layer in model.manifest.layers if set(layer.labels) & (known - labels)]
    rehearsed = rehearsal_samples(model, others, int(REHEARSED_SHARE * tokens * schedule.epochs))
    mean_length = sum(len(sample.ids) for sample in rehearsed) / max(len(rehearsed), 1)

    def samples_for_epoch(epoch: int) -> list[Sample]:
        rng = Random(f"{course.seed} {epoch}")
        share = SWAPPED_SHARE if epoch < schedule.epochs - 1 else 0.0
        examples = (swapper.swapped(example, share, rng) for example in training)
        own = make_samples(examples, model.manifest.layers, model.manifest, model.vocabulary)
        return [*own, *(rng.choices(rehearsed, k=int(REHEARSED_SHARE * tokens / mean_length) + 1) if rehearsed else ())]

    def measure(tagger: Tagger) -> Figures:
        report = evaluate(tagger, course.dev)
        return {"f1": round(report.total.f1, 2), "character_accuracy": round(report.character_accuracy(), 2)}

    job = [schedule, sorted(known), model.manifest.model_dump_json(), digest_of(course.training), digest_of(course.dev)]
    digest = hashlib.sha256(ascii(job).encode() + model.fingerprint())
    return fit(model, samples_for_epoch, measure, schedule, progress, Checkpoint(workspace / digest.hexdigest()[:16]))

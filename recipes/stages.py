"""The trainings behind the bundled models."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from statistics import mean

from rich.progress import Progress

from recipes.augment import Augmenter
from recipes.corpora import read_corpus
from recipes.held_out import score_forms
from recipes.layers import CORPUS_LAYERS, KINDS, ROLES
from recipes.markup import read_records
from zhailu import Extractor
from zhailu.corpus.examples import Example
from zhailu.corpus.scoring import evaluate
from zhailu.tagging.folder import ModelFolder
from zhailu.tagging.manifest import Layer
from zhailu.tagging.tagger import Tagger
from zhailu.training.checkpoint import Figures
from zhailu.training.distillation import taught
from zhailu.training.model import Model
from zhailu.training.samples import Sample, make_samples
from zhailu.training.schedule import Schedule
from zhailu.training.storage import load_delta
from zhailu.training.trainer import fit

NEWS = CORPUS_LAYERS["peoples_daily"]
TEACHER = Schedule(epochs=10, batch_tokens=4096, encoder_rate=8e-4)
STUDENT = Schedule(epochs=24, batch_tokens=5120, encoder_rate=3e-3, head_rate=2.5e-3, weight_decay=0.1, muon=True)


@dataclass(frozen=True)
class Material:
    """Fresh training text for one epoch. A share is how much of a source it holds."""

    model: Model
    corpora: Path
    augmenter: Augmenter
    rng: Random

    @classmethod
    def of(cls, model: Model, corpora: Path, seed: int) -> "Material":
        rng = Random(seed)
        return cls(model, corpora, Augmenter(corpora, rng), rng)

    def samples(self, examples: Iterable[Example], *layers: Layer) -> list[Sample]:
        return list(make_samples(examples, layers, self.model.manifest, self.model.vocabulary))

    def incidents(self, unchanged: float) -> list[Sample]:
        made = self.augmenter
        examples = [*made.records("incident", unchanged=unchanged), *made.one_liners(1200), *made.short_reports(400)]
        return self.samples(examples, KINDS, ROLES["incident"])

    def transcripts(self, unchanged: float) -> list[Sample]:
        examples = [*self.augmenter.records("transcript", unchanged=unchanged), *self.augmenter.long_transcripts(250)]
        return self.samples(examples, KINDS, ROLES["transcript"])

    def others(self, news_swapped: float, **shares: float) -> Iterator[Sample]:
        yield from self.samples(self.augmenter.fragments(800), KINDS)
        yield from self.samples(self.augmenter.news(0.5, swapped=news_swapped), *NEWS)
        for name, share in shares.items():
            examples = read_corpus(self.corpora, name, "train")
            yield from self.samples(self.rng.sample(examples, int(share * len(examples))), *CORPUS_LAYERS[name])


def dev_score(corpora: Path, progress: Progress) -> Callable[[Tagger], Figures]:
    def score(tagger: Tagger) -> Figures:
        scores = {"news": evaluate(tagger, read_corpus(corpora, "peoples_daily", "dev")[:800]).total.f1}
        for form in ROLES:
            scores[form] = score_forms(Extractor(tagger), form, read_records(form, "dev"))[0].total.f1
        progress.console.print(", ".join(f"{name} {f1:.2f}" for name, f1 in scores.items()))
        return {"f1": mean(scores.values())}

    return score


def train_teacher(model: Model, corpora: Path, progress: Progress, schedule: Schedule = TEACHER) -> Model:
    material = Material.of(model, corpora, seed=0)

    def epoch(_: int) -> list[Sample]:
        others = material.others(0.1, cail2021=0.25, resume=0.15, cluener=0.15)
        return [*material.incidents(unchanged=0.3), *material.transcripts(unchanged=0.3), *others]

    fit(model, epoch, dev_score(corpora, progress), schedule, progress)
    return model


_teacher_in = cache(lambda folder: load_delta(ModelFolder(folder)))


def write_lesson(teacher: Path, corpora: Path, path: Path, seed: int) -> None:
    """One epoch for the student: fresh text with the teacher's view of it, also on layers that nobody labelled there."""
    model = _teacher_in(teacher)
    material = Material.of(model, corpora, seed)
    parts: list[tuple[Iterable[Sample], Sequence[Layer]]] = [
        (material.incidents(unchanged=0.08), (KINDS, ROLES["incident"], *NEWS)),
        (material.transcripts(unchanged=0.08), (KINDS, ROLES["transcript"])),
        (material.others(0.5, cail2021=0.35, resume=0.2, cluener=0.35), (KINDS, *NEWS)),
    ]
    with model.on_device():
        tagger = model.tagger()
        lesson = [
            sample
            for samples, layers in parts
            for sample in taught(sorted(samples, key=lambda sample: len(sample.ids)), tagger, layers)
        ]
    path.with_suffix(".partial").write_bytes(pickle.dumps(lesson))
    path.with_suffix(".partial").replace(path)


def train_student(
    model: Model, lesson: Callable[[int], Path], corpora: Path, progress: Progress, schedule: Schedule = STUDENT
) -> Model:
    fit(model, lambda epoch: pickle.loads(lesson(epoch).read_bytes()), dev_score(corpora, progress), schedule, progress)
    return model

"""The three trainings behind the bundled models."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean

from rich.progress import Progress

from recipes.augment import Augmenter
from recipes.corpora import read_corpus
from recipes.held_out import score_forms
from recipes.layers import CORPUS_LAYERS, KINDS, LAYERS, ROLES
from recipes.markup import read_records
from zhailu import Extractor
from zhailu.corpus.examples import Example
from zhailu.corpus.scoring import evaluate
from zhailu.tagging.manifest import Layer
from zhailu.tagging.tagger import Tagger
from zhailu.training.architectures import ARCHITECTURES
from zhailu.training.checkpoint import Figures
from zhailu.training.distillation import taught
from zhailu.training.model import Model
from zhailu.training.pretrained import Pretrained
from zhailu.training.samples import Sample, make_samples
from zhailu.training.schedule import Schedule
from zhailu.training.trainer import fit

NEWS = CORPUS_LAYERS["peoples_daily"]
TEACHER_SCHEDULES = (
    Schedule(epochs=3, batch_tokens=1024, seed=1),
    Schedule(epochs=1, batch_tokens=1024, encoder_rate=3e-4, head_rate=6e-4, crf_rate=5e-3, seed=4),
)


@dataclass(frozen=True)
class Material:
    """The training text, as samples for one model. A share is how much of a source one epoch sees."""

    model: Model
    corpora: Path
    rng: Random

    def samples(self, examples: Iterable[Example], *layers: Layer) -> Iterator[Sample]:
        return make_samples(examples, layers, self.model.manifest, self.model.vocabulary)

    def public(self, **shares: float) -> Iterator[Sample]:
        for name, share in shares.items():
            examples = read_corpus(self.corpora, name, "train")
            yield from self.samples(self.rng.sample(examples, int(share * len(examples))), *CORPUS_LAYERS[name])

    def fictional(self, augmenter: Augmenter, *, unchanged: float, **shares: float) -> Iterator[Sample]:
        for form, share in shares.items():
            yield from self.samples(augmenter.records(form, share, unchanged=unchanged), KINDS, ROLES[form])


def dev_score(corpora: Path, progress: Progress, *, forms: Iterable[str] = ROLES) -> Callable[[Tagger], Figures]:
    def score(tagger: Tagger) -> Figures:
        scores = {"news": evaluate(tagger, read_corpus(corpora, "peoples_daily", "dev")[:800]).total.f1}
        for form in forms:
            scores[form] = score_forms(Extractor(tagger), form, read_records(form, "dev"))[0].total.f1
        progress.console.print(", ".join(f"{name} {f1:.2f}" for name, f1 in scores.items()))
        return {"f1": mean(scores.values())}

    return score


def train_reader(pretrained: Pretrained, corpora: Path, progress: Progress) -> Model:
    """BERT's first pass, over real text alone."""
    model = Model.from_pretrained(pretrained, ARCHITECTURES["bert-bigru-selfatt-crf"], LAYERS)
    samples = list(Material(model, corpora, Random(0)).public(peoples_daily=1, cail2021=0.5, resume=0.3, cluener=0.3))
    fit(
        model,
        lambda _: samples,
        dev_score(corpora, progress, forms=()),
        Schedule(epochs=1, batch_tokens=1024),
        progress,
    )
    return model


def train_teacher(model: Model, corpora: Path, progress: Progress, schedule: Schedule) -> Model:
    """The reader goes on to the forms, and keeps seeing real text."""
    rng = Random(schedule.seed)
    material, augmenter = Material(model, corpora, rng), Augmenter(corpora, rng)

    def epoch(_: int) -> list[Sample]:
        return [
            *material.fictional(augmenter, unchanged=0.45, incident=0.9, transcript=0.7),
            *material.samples(augmenter.fragments(200), KINDS),
            *material.samples(augmenter.news(0.1, swapped=0.0), *NEWS),
        ]

    fit(model, epoch, dev_score(corpora, progress), schedule, progress)
    return model


def finish_teacher(model: Model, corpora: Path, progress: Progress) -> Model:
    """A short, gentle pass that dwells on the longest and the shortest records."""
    rng = Random(6)
    material, augmenter = Material(model, corpora, rng), Augmenter(corpora, rng)
    samples = [
        *material.fictional(augmenter, unchanged=0.4, incident=0.35, transcript=0.15),
        *material.samples(augmenter.long_transcripts(110), KINDS, ROLES["transcript"]),
        *material.samples(augmenter.one_liners(1000), KINDS, ROLES["incident"]),
        *material.samples(augmenter.news(0.08, swapped=0.0), *NEWS),
    ]
    schedule = Schedule(epochs=1, batch_tokens=1536, encoder_rate=2e-4, head_rate=4e-4, crf_rate=3e-3, seed=6)
    fit(model, lambda _: samples, dev_score(corpora, progress), schedule, progress)
    return model


def write_lessons(model: Model, teacher: Tagger, corpora: Path) -> list[Sample]:
    """The teacher's view of real text, on the layers that nobody labelled there, and of augmented text."""
    rng = Random(2)
    material, augmenter = Material(model, corpora, rng), Augmenter(corpora, rng)
    real = [
        *material.public(cail2021=1, cluener=1, resume=0.5, peoples_daily=0.2),
        *material.samples(augmenter.news(0.4, swapped=0.9), *NEWS),
    ]
    lessons = list(taught(real, teacher, (KINDS, *NEWS)))
    for form, layer in ROLES.items():
        lessons += taught(material.fictional(augmenter, unchanged=0.3, **{form: 0.35}), teacher, (KINDS, layer, *NEWS))
    return lessons


def train_student(model: Model, lessons: list[Sample], corpora: Path, progress: Progress, *, epochs: int) -> Model:
    rng = Random(3)
    material, augmenter = Material(model, corpora, rng), Augmenter(corpora, rng)

    def epoch(_: int) -> list[Sample]:
        return [
            *material.fictional(augmenter, unchanged=0.05, incident=1, transcript=1),
            *material.samples(augmenter.fragments(1000), KINDS),
            *material.samples(augmenter.news(0.45, swapped=0.35), *NEWS),
            *rng.sample(lessons, len(lessons) // 3),
        ]

    schedule = Schedule(
        epochs=epochs, batch_tokens=3072, encoder_rate=3e-3, head_rate=2.5e-3, weight_decay=0.1, muon=True
    )
    fit(model, epoch, dev_score(corpora, progress), schedule, progress)
    return model


def finish_student(model: Model, lessons: list[Sample], corpora: Path, progress: Progress) -> Model:
    """As for the teacher."""
    rng = Random(5)
    material, augmenter = Material(model, corpora, rng), Augmenter(corpora, rng)
    samples = [
        *material.fictional(augmenter, unchanged=0.1, incident=1, transcript=0.6),
        *material.samples(augmenter.long_transcripts(1300), KINDS, ROLES["transcript"]),
        *material.samples(augmenter.short_reports(1200), KINDS, ROLES["incident"]),
        *material.samples(augmenter.one_liners(2500), KINDS, ROLES["incident"]),
        *material.samples(augmenter.fragments(2500), KINDS),
        *material.samples(augmenter.news(0.3, swapped=0.2), *NEWS),
        *rng.sample(lessons, len(lessons) // 8),
    ]
    schedule = Schedule(epochs=1, batch_tokens=3072, encoder_rate=6e-4, head_rate=6e-4, crf_rate=3e-3, muon=True)
    before = {name: weights.detach().clone() for name, weights in model.trainable().items()}
    fit(model, lambda _: samples, dev_score(corpora, progress), schedule, progress)
    for name, weights in model.trainable().items():
        weights.data.lerp_(before[name], 0.3)  # Part of the way back loses less of what it knew.
    return model

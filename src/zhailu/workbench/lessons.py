"""Training on confirmed records, and scoring the old model and the new on records that neither saw."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.progress import Progress

from zhailu.corpus.examples import Example
from zhailu.corpus.form_scoring import compare_forms
from zhailu.corpus.scoring import Report
from zhailu.extractor import Extractor, load
from zhailu.forms.definition import Form
from zhailu.values.reading import compact

HELD_OUT_ONE_IN = 5


def is_held_out(example: Example) -> bool:
    """By the text alone, so a record is on the same side in every training, whichever batch it is in."""
    return int.from_bytes(hashlib.sha256(compact(example.text).encode()).digest()) % HELD_OUT_ONE_IN == 0


@dataclass(frozen=True)
class Lesson:
    """Each training starts afresh from `start`, so a deleted batch is in no later model."""

    confirmed: Sequence[tuple[Form, Example]]
    start: str
    old: str
    output: Path

    def split(self) -> tuple[list[Example], list[Example]]:
        examples = [example for _, example in self.confirmed]
        return [e for e in examples if not is_held_out(e)], list(filter(is_held_out, examples))


def give_lesson(lesson: Lesson, progress: Progress) -> dict[str, Any]:
    from zhailu.training import office
    from zhailu.training.learning import Course
    from zhailu.training.starting import Origin

    training, held_out = lesson.split()
    origin = Origin(name=lesson.start, keep_layers=True)
    office.train(Course(training=training, dev=held_out), origin, lesson.output, progress)
    scores = {side: _scores(load(model), lesson) for side, model in (("old", lesson.old), ("new", lesson.output))}
    return {"trained_on": len(training), "held_out": len(held_out), **scores}


def _scores(extractor: Extractor, lesson: Lesson) -> dict[str, Any]:
    """By form title. Typed values count here, since values are compared and not places."""
    by_form: dict[str, tuple[Form, list[Example]]] = {}
    for form, example in lesson.confirmed:
        if is_held_out(example):
            whole = Example(example.text, (), values=example.values)
            by_form.setdefault(form.model_dump_json(), (form, []))[1].append(whole)
    compared: dict[str, list[Any]] = {}
    for form, examples in by_form.values():
        if any(example.values for example in examples) and not form.labels_outside(extractor.tagger.manifest.layer_of):
            compared.setdefault(form.title, []).extend(pair[0] for pair in compare_forms(extractor, form, examples))
    return {title: Report(comparisons).to_dict() for title, comparisons in compared.items()}

"""A model as quick as `fast`, taught by a slower one from unlabelled records."""

import os
from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from pathlib import Path
from random import Random

from rich.progress import Progress

from zhailu.batching import in_batches
from zhailu.corpus.examples import HELD_OUT_SHARE, Example, split_off
from zhailu.errors import ZhailuError
from zhailu.extractor import Extractor, checked_record
from zhailu.files.atomic import require_free
from zhailu.models import find_model
from zhailu.results import Record
from zhailu.tagging.tagger import Tagger
from zhailu.training.learning import Course
from zhailu.training.office import Outcome, train
from zhailu.training.starting import Origin

MOST_CHARACTERS = 3_000_000
"""A larger archive is sampled: more text would add hours and little else."""
_MOST_HELD_OUT = 500


def distil(
    records: Iterable[Record],
    teacher_name: str | os.PathLike[str],
    form_name: str | None,
    output: Path,
    *,
    dev: Sequence[Example] | None,
    epochs: int | None,
    seed: int,
    skip: Callable[[ZhailuError], None] | None,
    progress: Progress,
) -> Outcome:
    """`skip` hears of each record that cannot be read; without it, the first one ends the work."""
    require_free(output)
    folder = find_model(teacher_name)
    teacher = Tagger.from_folder(folder)
    form = Extractor(teacher, folder.form_files()).find_form(form_name)
    layers = teacher.manifest.layers_for(field.label for field in form.fields.values())
    labels = frozenset(label for layer in layers for label in layer.labels)

    unseen = {example.text for example in dev or ()}
    texts = _sample(records, unseen, Random(seed), skip)
    examples: list[Example] = []
    for batch in in_batches(progress.track(texts, description=f"labelling {len(texts):,} records"), len, limit=8000):
        tagged = zip(batch, teacher.tag(batch, layers), strict=True)
        examples += [Example(text, tuple(found.entities), labels, place="the archive") for text, found in tagged]
    if dev is None:
        examples, dev = split_off(examples, min(HELD_OUT_SHARE, _MOST_HELD_OUT / len(examples)), seed=seed)
    course = Course(training=examples, dev=dev, epochs=epochs, seed=seed)
    return train(course, Origin(name="fast"), output, progress, teacher=folder)


def _sample(
    records: Iterable[Record], unseen: set[str], rng: Random, skip: Callable[[ZhailuError], None] | None
) -> list[str]:
    """Each text draws a lot, and the highest lots go whenever there is too much, so memory stays level."""
    lots: list[tuple[float, str]] = []
    kept: set[str] = set()
    characters, bar = 0, 1.0
    for record in map(checked_record, records):
        if record.error:
            if skip is None:
                raise record.error
            skip(record.error)
        elif (
            record.text.strip()
            and record.text not in unseen
            and record.text not in kept
            and (lot := rng.random()) < bar
        ):
            heappush(lots, (-lot, record.text))
            kept.add(record.text)
            characters += len(record.text)
            while characters > MOST_CHARACTERS:
                negated, text = heappop(lots)
                kept.remove(text)
                characters, bar = characters - len(text), -negated
    if len(lots) < 2:
        raise ZhailuError("too-few-records", "the archive holds fewer than two different texts")
    return [text for _, text in lots]

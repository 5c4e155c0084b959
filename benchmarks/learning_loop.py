"""What confirming records is worth: `python -m benchmarks.learning_loop`.

One office's wording is kept out of all training. Some of its records are confirmed, as they
are labelled, and taught as the workbench teaches them; the rest are scored.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

import zhailu
from recipes.held_out import score_forms
from recipes.layers import ROLES
from recipes.markup import read_records, to_example
from zhailu.corpus.examples import Example
from zhailu.workbench.lessons import Lesson, give_lesson


def as_confirmed(example: Example) -> Example:
    labels = frozenset(ROLES["incident"].labels)
    return replace(example, entities=tuple(e for e in example.entities if e.label in labels), labels=labels)


def main(model: str = "fast", split: str = "office", count: Annotated[list[int] | None, typer.Option()] = None) -> None:
    counts, records = count or [0, 50, 100, 300], read_records("incident", split)
    records = Random(0).sample(records, len(records))
    confirmed, unseen = records[: max(counts)], records[max(counts) :]
    form = zhailu.load(model).forms["incident"]
    print(f"| confirmed | F1 on {len(unseen)} others | fully right | transcript F1 | training, s |\n{'| --- ' * 5}|")
    for n in counts:
        with tempfile.TemporaryDirectory() as scratch:
            start, output = time.perf_counter(), Path(scratch, "model")
            if n:
                examples = [(form, as_confirmed(to_example(pieces))) for pieces in confirmed[:n]]
                give_lesson(Lesson(examples, model, model, output), Progress(console=Console(quiet=True)))
            seconds, extractor = time.perf_counter() - start, zhailu.load(output if n else model)
        own = score_forms(extractor, "incident", unseen)[0].to_dict()
        other = score_forms(extractor, "transcript", read_records("transcript", "dev" if split == "dev" else "blind"))
        print(f"| {n} | {own['f1']:.1f} | {own['fully_right']:.0f}% | {other[0].total.f1:.1f} | {seconds:.0f} |")


if __name__ == "__main__":
    typer.run(main)

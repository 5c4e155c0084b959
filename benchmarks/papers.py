"""The papers' studies: `python -m benchmarks.papers CORPORA [STUDY...]`. Finished runs are not repeated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Annotated

import typer
from rich.progress import Progress

from recipes.markup import read_records, to_example
from zhailu.corpus.examples import Example, split_three_ways
from zhailu.corpus.formats import read_examples
from zhailu.training.architectures import PAPER_MODELS
from zhailu.training.experiment.runs import Study, run_study
from zhailu.training.pretrained import BERT

Splits = tuple[Sequence[Example], Sequence[Example], Sequence[Example]]

FIRST_PAPER, SECOND_PAPER = ("bert-bigru-selfatt-crf",), ("bert-bilstm-crf",)


@dataclass(frozen=True)
class Plan:
    data: Callable[[Path], Splits]
    archs: Sequence[str] = tuple(PAPER_MODELS)
    seeds: Sequence[int] = (0,)
    bert_epochs: int | None = None
    """Fewer than `zhailu train` would take, where the corpus is large."""


def public(name: str, training: str = "train", *, dev: bool = True) -> Callable[[Path], Splits]:
    def read(corpora: Path) -> Splits:
        folder = corpora / name
        chosen_on = read_examples(folder / "dev.jsonl") if dev else []
        return read_examples(folder / f"{training}.jsonl"), chosen_on, read_examples(folder / "test.jsonl")

    return read


def fictional(
    form: str, fields: str, parts: tuple[int, int, int], count: int | None = None
) -> Callable[[Path], Splits]:
    def read(_: Path) -> Splits:
        labels = {f"{form}.{field}" for field in fields.split()}
        records = read_records(form, "train")
        examples = map(to_example, Random(0).sample(records, count or len(records)))
        kept = [replace(e, entities=tuple(entity for entity in e.entities if entity.label in labels)) for e in examples]
        return split_three_ways(kept, parts, seed=0)

    return read


NINE_FIELDS = "name gender birth country ethnicity education id_number phone address"
STUDIES = {
    "cail-300": Plan(public("cail2021", "train300", dev=False), seeds=(0, 1, 2)),
    "incidents-300": Plan(fictional("incident", "caller location organization", (8, 1, 1), 300)),
    "peoples-daily": Plan(public("peoples_daily"), bert_epochs=1),
    "msra": Plan(public("msra", dev=False), FIRST_PAPER, bert_epochs=1),
    "cail": Plan(public("cail2021"), FIRST_PAPER),
    "resume": Plan(public("resume"), SECOND_PAPER),
    "transcripts": Plan(fictional("transcript", NINE_FIELDS, (70, 15, 15)), SECOND_PAPER),
}


def main(
    corpora: Path,
    names: Annotated[list[str] | None, typer.Argument()] = None,
    only: Annotated[str, typer.Option(help="Run only the models whose names start so.")] = "",
    output: Path = Path("docs/papers"),
) -> None:
    with Progress() as progress:
        for name in names or STUDIES:
            plan = STUDIES[name]
            splits = plan.data(corpora)
            for arch in (arch for arch in plan.archs if arch.startswith(only)):
                study = Study(*splits, bert=BERT, epochs=plan.bert_epochs if arch.startswith("bert") else None)
                print(run_study(study, [arch], plan.seeds, output / name, progress))


if __name__ == "__main__":
    typer.run(main)

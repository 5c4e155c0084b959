"""What the commands that read labelled data share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhailu.cli.terminal import print_error

if TYPE_CHECKING:
    from zhailu.corpus.examples import Example
    from zhailu.corpus.findings import Finding
    from zhailu.training.office import Outcome

Data = Annotated[Path, typer.Argument(help="Labelled records: JSON, tag columns, word/tag text or a brat folder.")]
NewModel = Annotated[Path, typer.Option("--output", "-o", help="A new folder for the model.")]
SkipFaulty = Annotated[bool, typer.Option("--skip-faulty", help="List faulty records, and go on without them.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="By default, chosen from the data's size.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1)]


def read_labelled(path: Path, skip_faulty: bool) -> list[Example]:
    from zhailu.corpus.formats import read_examples

    return read_examples(path, lambda finding: print_error(str(finding)), skip_faulty=skip_faulty)


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        print_error(str(finding))


def print_outcome(output: Path, outcome: Outcome, measure: str) -> None:
    before = f"{outcome.before.total.f1:.2f}" if outcome.before else "none (the labels are new)"
    print(f"wrote {output}")
    print(f"{measure} on {len(outcome.after.comparisons):,} held-out records: ", end="")
    print(f"before {before}, after {outcome.after.total.f1:.2f}")

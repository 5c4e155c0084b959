"""`zhailu distill`."""

from pathlib import Path
from typing import Annotated

import typer

from zhailu.cli.labelled import Epochs, NewModel, Seed, SkipFaulty, print_outcome, read_labelled
from zhailu.cli.terminal import print_error, progress_bar
from zhailu.extras import require_extra


def distill(
    inputs: Annotated[list[str], typer.Argument(help="Unlabelled records, as `extract` takes them.")],
    model: Annotated[str, typer.Option(help="The teacher: accurate, or a model folder.")],
    output: NewModel,
    column: Annotated[list[str] | None, typer.Option(help="A table's text column. May be repeated.")] = None,
    form: Annotated[
        str | None, typer.Option(help="The form that these records fill, if the model has several.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="Labelled records to score on, in place of the teacher's.")] = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    skip_faulty: SkipFaulty = False,
) -> None:
    """Teach a network as quick as fast what a slower model finds in an archive."""
    require_extra("train")
    from zhailu.files.columns import Columns
    from zhailu.files.inputs import find_sources, read_sources
    from zhailu.training.student import distil

    labelled = read_labelled(dev, skip_faulty) if dev else None
    records = read_sources(find_sources(inputs), Columns(tuple(column or ())))
    with progress_bar() as progress:
        outcome = distil(
            records,
            model,
            form,
            output,
            dev=labelled,
            epochs=epochs,
            seed=seed,
            skip=(lambda error: print_error(error.message)) if skip_faulty else None,
            progress=progress,
        )
    print_outcome(output, outcome, "F1" if dev else "F1 against the teacher")

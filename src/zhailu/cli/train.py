"""`zhailu train`."""

from pathlib import Path
from typing import Annotated

import typer

from zhailu.cli.labelled import Data, Epochs, NewModel, Seed, SkipFaulty, print_findings, print_outcome, read_labelled
from zhailu.cli.terminal import progress_bar
from zhailu.extras import require_extra


def train(
    data: Data,
    output: NewModel,
    dev: Annotated[Path | None, typer.Option(help="Labelled records that choose the epoch.")] = None,
    arch: Annotated[
        str | None,
        typer.Option(
            help="bert- or word2vec-, then bigru-selfatt-crf, bigru-crf, bilstm-crf or cnn-lstm; bert-crf; compact."
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", help="accurate (the default), fast, a model folder, or a BERT's folder or hub name."),
    ] = None,
    vectors: Annotated[Path | None, typer.Option(help="A word2vec file, for a word2vec --arch.")] = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    skip_faulty: SkipFaulty = False,
) -> None:
    """Train a model on labelled records. After an interruption, the same command goes on."""
    require_extra("train")
    from zhailu.corpus.audit import audit
    from zhailu.corpus.examples import HELD_OUT_SHARE, split_off

    examples = read_labelled(data, skip_faulty)
    training, held_out = (
        (examples, read_labelled(dev, skip_faulty)) if dev else split_off(examples, HELD_OUT_SHARE, seed=seed)
    )
    print_findings(audit(training, held_out))

    from zhailu.training import office
    from zhailu.training.learning import Course
    from zhailu.training.starting import Origin

    course = Course(training=training, dev=held_out, choose_epoch=dev is not None, epochs=epochs, seed=seed)
    with progress_bar() as progress:
        outcome = office.train(course, Origin(name=start, arch=arch, vectors=vectors), output, progress)
    print_outcome(output, outcome, "F1")

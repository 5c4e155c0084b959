"""`zhailu experiment`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from zhailu.cli.labelled import Data, Epochs, SkipFaulty, print_findings, read_labelled
from zhailu.cli.terminal import progress_bar
from zhailu.errors import UsageError
from zhailu.extras import require_extra


def experiment(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the results.")],
    test: Annotated[Path | None, typer.Option(help="Test data. Without it, DATA is split.")] = None,
    dev: Annotated[Path | None, typer.Option(help="With --test: data that chooses the epoch.")] = None,
    split: Annotated[str, typer.Option(help="Training, dev and test parts, such as 70/15/15.")] = "8:1:1",
    arch: Annotated[list[str] | None, typer.Option(help="May be repeated. The first paper's eight otherwise.")] = None,
    seed: Annotated[list[int] | None, typer.Option(min=0, max=2**32 - 1, help="May be repeated.")] = None,
    bert: Annotated[str, typer.Option("--from", help="A BERT's folder or hub name.")] = "google-bert/bert-base-chinese",
    vectors: Annotated[Path | None, typer.Option(help="A word2vec file. Trained on DATA's text otherwise.")] = None,
    epochs: Epochs = None,
    skip_faulty: SkipFaulty = False,
) -> None:
    """Compare models on one data set. After an interruption, the same command goes on."""
    require_extra("train")
    from zhailu.corpus.audit import audit
    from zhailu.corpus.examples import split_three_ways
    from zhailu.training.architectures import PAPER_MODELS
    from zhailu.training.experiment.runs import Study, run_study

    if not (parts := re.fullmatch(r"([1-9][0-9]{0,5})[:/]([1-9][0-9]{0,5})[:/]([1-9][0-9]{0,5})", split)):
        raise UsageError("bad-split", f"{split}: give three whole numbers, such as 8:1:1 or 70/15/15")
    if dev and not test:
        raise UsageError("bad-split", "--dev needs --test")
    examples = read_labelled(data, skip_faulty)
    if test:
        splits = examples, read_labelled(dev, skip_faulty) if dev else [], read_labelled(test, skip_faulty)
    else:
        splits = split_three_ways(examples, (int(parts[1]), int(parts[2]), int(parts[3])), seed=0)
    print_findings(audit(*splits))
    study = Study(*splits, bert=bert, vectors=vectors, epochs=epochs)
    with progress_bar() as progress:
        print(run_study(study, arch or list(PAPER_MODELS), seed or [0], output, progress), end="")

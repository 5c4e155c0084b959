"""`zhailu train`."""

from pathlib import Path
from typing import Annotated

import typer

from zhailu.cli.terminal import require_training


def train(
    data: Annotated[Path, typer.Argument(help="Labelled JSON lines, or BIO columns.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the model.")],
    dev: Annotated[Path | None, typer.Option(help="Data to choose the epoch on; a tenth of DATA otherwise.")] = None,
    arch: Annotated[
        str, typer.Option(help="bert-bigru-selfatt-crf, bert-bigru-crf, bert-bilstm-crf, bert-crf or compact.")
    ] = "bert-bigru-selfatt-crf",
    start: Annotated[
        str, typer.Option("--from", help="A BERT-like encoder: a folder, or a hub name to download.")
    ] = "google-bert/bert-base-chinese",
    epochs: Annotated[int | None, typer.Option(min=1, help="By default, chosen from the data's size.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a model on labelled records."""
    require_training()
    from rich.console import Console
    from rich.progress import Progress

    from zhailu.training.from_files import train_from_files

    with Progress(console=Console(stderr=True, markup=False, highlight=False)) as progress:
        best = train_from_files(
            data, output, dev=dev, arch=arch, start=start, epochs=epochs, seed=seed, progress=progress
        )
    print(f"wrote {output} (dev F1 {best:.2f})")

"""`zhailu evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from zhailu.cli.terminal import printable


def evaluate(
    data: Annotated[Path, typer.Argument(help="Labelled JSON lines, or BIO columns.")],
    model: Annotated[str, typer.Option(help="fast, accurate or a model folder.")] = "fast",
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Score a model's entities: strict precision, recall and F1 by label."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from zhailu.corpus import scoring
    from zhailu.corpus.formats import read_examples
    from zhailu.models import find_model
    from zhailu.tagging.tagger import Tagger

    examples = read_examples(data)
    report = scoring.evaluate(Tagger.from_folder(find_model(model)), examples).to_dict()
    if as_json:
        print(json.dumps(report))
        return
    figures = (Column(title, justify="right") for title in ("precision", "recall", "F1", "entities"))
    table = Table("label", *figures, box=box.SIMPLE_HEAD, caption="strict: label, start and end must match")
    for label, row in (*report["labels"].items(), ("all", report)):
        percents = (f"{row[name]:.2f}" for name in ("precision", "recall", "f1"))
        table.add_row(Text(printable(label)), *percents, str(row["support"]))
    Console().print(table)

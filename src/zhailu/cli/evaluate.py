"""`zhailu evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from zhailu.cli.labelled import Data, SkipFaulty, read_labelled
from zhailu.cli.terminal import print_error, printable
from zhailu.errors import UsageError


def evaluate(
    data: Data,
    model: Annotated[str, typer.Option(help="fast, accurate or a model folder.")] = "fast",
    form: Annotated[str | None, typer.Option(help="Score this form's values in place of entities.")] = None,
    errors: Annotated[Path | None, typer.Option(help="An .html file to show each error in.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
    skip_faulty: SkipFaulty = False,
) -> None:
    """Score a model: strict precision, recall and F1, by label or by a form's field."""
    from zhailu.corpus import scoring
    from zhailu.corpus.error_page import write_error_page
    from zhailu.corpus.examples import labels_of, settled_labels, with_stated_labels
    from zhailu.corpus.form_scoring import compare_forms
    from zhailu.extractor import load

    if errors and errors.suffix.lower() != ".html":
        raise UsageError("unknown-output", f"{errors}: --errors must be a file that ends in .html")
    examples, extractor = read_labelled(data, skip_faulty), load(model)
    by_value = form is not None or not any(example.entities for example in examples)
    if by_value:
        compared = compare_forms(extractor, extractor.find_form(form), examples)
        report = scoring.Report(comparison for comparison, _ in compared)
    else:
        labels, layers = labels_of(examples), extractor.tagger.manifest.layers
        report = scoring.evaluate(extractor.tagger, with_stated_labels(examples, labels))
        beside = {label for layer in layers if not labels.isdisjoint(layer.labels) for label in layer.labels}
        if unused := beside - settled_labels(examples):
            print_error(f"not scored, since the data has none: {' '.join(sorted(unused))}")
    if errors:
        write_error_page(report, errors)
    if as_json:
        print(json.dumps(report.to_dict()))
    else:
        _print_table(report.to_dict(), *(("field", "values") if by_value else ("label", "entities")))


def _print_table(report: dict[str, Any], row_title: str, count_title: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    figures = (Column(title, justify="right") for title in ("precision", "recall", "F1", count_title))
    table = Table(row_title, *figures, box=box.SIMPLE_HEAD)
    for label, row in (*report["labels"].items(), ("all", report)):
        percents = (f"{row[name]:.2f}" for name in ("precision", "recall", "f1"))
        table.add_row(Text(printable(label)), *percents, str(row["support"]))
    Console().print(table)
    low, high = report["f1_interval"]
    print(f"strict F1, 95% interval {low} to {high}; {report['fully_right']}% of {report['records']:,} fully right")

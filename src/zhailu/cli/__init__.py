"""Thin commands. Each imports what it needs as it runs, so that `--help` is quick."""

import io
import sys

import typer

from zhailu.cli import distill, evaluate, experiment, extract, models, serve, train
from zhailu.cli.terminal import print_error
from zhailu.errors import UsageError, ZhailuError

app = typer.Typer(
    help="Fill in forms from Chinese case records, offline.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They would print records.
)
app.command()(extract.extract)
app.command()(serve.serve)
app.command()(serve.backup)
app.command()(serve.restore)
app.command()(train.train)
app.command()(distill.distill)
app.command()(evaluate.evaluate)
app.command()(experiment.experiment)
app.add_typer(models.app, name="models")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A GBK console has no emoji.
    try:
        app(prog_name="zhailu", windows_expand_args=False)  # It would rewrite --text too; globs are ours to expand.
    except ZhailuError as error:
        print_error(error.message)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)

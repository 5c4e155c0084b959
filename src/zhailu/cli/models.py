"""`zhailu models`."""

from pathlib import Path
from typing import Annotated

import typer

from zhailu.errors import UsageError
from zhailu.extras import require_extra

app = typer.Typer(help="List the bundled models, or build one.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def list_models(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    from zhailu.models import BUNDLED, built_accurate

    accurate = built_accurate()
    print(f"fast      {BUNDLED / 'fast'}")
    print(f"accurate  {accurate if accurate.exists() else 'not built: run `zhailu models build accurate`'}")


@app.command()
def build(
    name: Annotated[str, typer.Argument(help="accurate")],
    base: Annotated[
        str | None, typer.Option("--from", help="A folder with google-bert/bert-base-chinese; downloaded otherwise.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A new folder, to carry elsewhere.")] = None,
) -> None:
    """Join the bundled delta to BERT and quantise it. The result runs offline and without torch."""
    from zhailu.models import BUNDLED, built_accurate

    if name != "accurate":
        raise UsageError("model-not-found", f"{name}: only accurate needs building")
    if output is None and built_accurate().exists():
        print(f"already built: {built_accurate()}")
        return
    require_extra("train")
    from zhailu.tagging.folder import ModelFolder
    from zhailu.training.storage import build_from_delta

    output = output or built_accurate()
    build_from_delta(ModelFolder(BUNDLED / name), output, base, companion=ModelFolder(BUNDLED / "fast"))
    print(f"wrote {output}")

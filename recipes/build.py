"""Builds both bundled models: `python -m recipes.build CORPORA WORK`.

Each stage leaves a folder in WORK and is skipped while that folder exists.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import torch
import typer
from rich.progress import Progress

from recipes import stages
from recipes.calibration import fit_calibration
from recipes.layers import LAYERS
from zhailu.models import BUNDLED, find_model
from zhailu.tagging.folder import CARD, ModelFolder
from zhailu.tagging.runtime import Runtime
from zhailu.tagging.tagger import Tagger
from zhailu.training.architectures import ARCHITECTURES, DEFAULT_ARCHITECTURE
from zhailu.training.export import export_onnx
from zhailu.training.model import Model
from zhailu.training.pretrained import BERT, load_pretrained
from zhailu.training.storage import load_delta, load_model, save_model


def build(
    corpora: Path,
    work: Path,
    bundled_teacher: Annotated[bool, typer.Option(help="Distil from the bundled delta; train no BERT.")] = False,
) -> None:
    def stage(name: str, arch: str, train: Callable[[Model], Model]) -> Path:
        if not (work / name).exists():
            progress.console.print(name)
            torch.manual_seed(0)
            model = train(Model.from_pretrained(load_pretrained(BERT), ARCHITECTURES[arch], LAYERS))
            save_model(model, work / name, card="", delta_only=arch != "compact")
        return work / name

    def lesson(epoch: int) -> Path:
        if not (path := work / f"lesson-{epoch}.pickle").exists():
            stages.write_lesson(teacher, corpora, path, seed=epoch + 1)
        return path

    work.mkdir(parents=True, exist_ok=True)
    if bundled_teacher and not (work / "teacher").exists():
        shutil.copytree(BUNDLED / "accurate", work / "teacher")
    with Progress() as progress:
        teacher = stage("teacher", DEFAULT_ARCHITECTURE, lambda model: stages.train_teacher(model, corpora, progress))
        student = stage("student", "compact", lambda model: stages.train_student(model, lesson, corpora, progress))
    bundle(load_model(ModelFolder(student)), "fast")
    bundle(load_delta(ModelFolder(teacher)), "accurate")


def bundle(model: Model, name: str) -> None:
    """The card is kept: its figures are measured afterwards, on the bundled model."""
    tagger = Tagger(model.manifest, model.vocabulary, model.transitions(), Runtime(export_onnx(model.network)))
    if name == "accurate":  # It runs with fast as its companion.
        tagger = tagger.with_companion(Tagger.from_folder(find_model("fast")))
    model.manifest = model.manifest.changed(calibration=fit_calibration(tagger))
    card = (BUNDLED / name / CARD).read_text(encoding="utf-8")
    shutil.rmtree(BUNDLED / name)
    save_model(model, BUNDLED / name, card=card, delta_only=name == "accurate")


if __name__ == "__main__":
    typer.run(build)

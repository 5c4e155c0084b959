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
from zhailu.tagging.tagger import Tagger
from zhailu.training.architectures import ARCHITECTURES
from zhailu.training.model import Model
from zhailu.training.pretrained import BERT, load_pretrained
from zhailu.training.storage import build_from_delta, load_delta, load_model, save_model


def build(
    corpora: Path,
    work: Path,
    student_epochs: int = 22,
    bundled_teacher: Annotated[bool, typer.Option(help="Distil from the bundled delta; train no BERT.")] = False,
) -> None:
    def stage(name: str, train: Callable[[], Model], *, delta_only: bool = False) -> ModelFolder:
        if not (work / name).exists():
            progress.console.print(name)
            torch.manual_seed(0)
            save_model(train(), work / name, card="", delta_only=delta_only)
        return ModelFolder(work / name)

    def reader() -> Model:
        trained = stage(
            "reader", lambda: stages.train_reader(load_pretrained(BERT), corpora, progress), delta_only=True
        )
        return load_delta(trained)

    def teacher() -> Model:
        model = reader()
        for schedule in stages.TEACHER_SCHEDULES:
            stages.train_teacher(model, corpora, progress, schedule)
        return stages.finish_teacher(model, corpora, progress)

    def student() -> Model:
        model = Model.from_pretrained(load_pretrained(BERT), ARCHITECTURES["compact"], LAYERS)
        lessons = stages.write_lessons(model, Tagger.from_folder(ModelFolder(work / "teacher")), corpora)
        stages.train_student(model, lessons, corpora, progress, epochs=student_epochs)
        return stages.finish_student(model, lessons, corpora, progress)

    with Progress() as progress:
        if bundled_teacher and not (work / "teacher").exists():
            build_from_delta(ModelFolder(BUNDLED / "accurate"), work / "teacher")
        stage("teacher", teacher)
        stage("student", student)
    bundle(work / "student", "fast")
    bundle(work / "teacher", "accurate")


def bundle(trained: Path, name: str) -> None:
    """The card is kept: its figures are measured afterwards, on the bundled model."""
    folder = find_model(trained)
    model = load_model(folder)
    tagger = Tagger.from_folder(folder)
    if name == "accurate":  # It runs with fast as its companion.
        tagger = tagger.with_companion(Tagger.from_folder(find_model("fast")))
    model.manifest = model.manifest.changed(calibration=fit_calibration(tagger))
    card = (BUNDLED / name / CARD).read_text(encoding="utf-8")
    shutil.rmtree(BUNDLED / name)
    save_model(model, BUNDLED / name, card=card, delta_only=name == "accurate")


if __name__ == "__main__":
    typer.run(build)

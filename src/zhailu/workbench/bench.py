"""One running workbench: its folder, and the parts that work in it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from zhailu.errors import UsageError
from zhailu.workbench.intake import Intake
from zhailu.workbench.models import Models
from zhailu.workbench.store.backup import MODELS
from zhailu.workbench.store.database import FILE_NAME, Database
from zhailu.workbench.trainer import Trainer

SCRATCH = ".scratch"


@dataclass(frozen=True)
class Bench:
    database: Database
    models: Models
    intake: Intake
    trainer: Trainer
    scratch: Path


@contextmanager
def open_bench(data: Path, model: str = "fast", form_files: Sequence[Path] = ()) -> Iterator[Bench]:
    data = data.resolve()
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(data / "workbench.lock", timeout=0, mode=0o600))
        except Timeout:
            raise UsageError("workbench-running", f"{data}: another workbench is using this folder") from None
        scratch = data / SCRATCH
        shutil.rmtree(scratch, ignore_errors=True)  # What a kill left of an export.
        for folder in (scratch, data / MODELS):
            folder.mkdir(mode=0o700, exist_ok=True)
        database = Database(data / FILE_NAME)
        stack.callback(database.close)
        models = Models(database, data / MODELS, model, form_files)
        bench = Bench(database, models, Intake(database, models), Trainer(database, models), scratch)
        stack.callback(bench.intake.stop)
        stack.callback(bench.trainer.stop)
        yield bench

"""Runs a lesson in a process of its own, so that the API keeps answering and torch's memory goes back afterwards."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from zhailu.errors import ZhailuError
from zhailu.extras import has_extra
from zhailu.workbench.errors import Refusal, log_failure
from zhailu.workbench.exports import confirmed_examples
from zhailu.workbench.lessons import Lesson, give_lesson, is_held_out
from zhailu.workbench.models import Models
from zhailu.workbench.store.batches import form_of, list_batches
from zhailu.workbench.store.database import Database

FEWEST_CONFIRMED = 20
HOW_TO_INSTALL = '需要另装组件：请技术人员执行 python run.py setup train 或 pip install ".[train]"'


class Trainer:
    def __init__(self, database: Database, models: Models) -> None:
        self._database, self._models = database, models
        self._running: tuple[BaseProcess, threading.Thread] | None = None
        self.done = 0.0
        """The share of the running training that is done."""

    def start(self, clerk: str) -> int:
        if not has_extra("train"):
            raise Refusal(409, "extra-needed", HOW_TO_INSTALL)
        with self._database.reading() as db:
            forms = {batch["id"]: form_of(db, batch["id"]) for batch in list_batches(db)}
            confirmed = [(form, example) for batch, form in forms.items() for example in confirmed_examples(db, batch)]
        if len(confirmed) < FEWEST_CONFIRMED or len({is_held_out(e) for _, e in confirmed if e.entities}) < 2:
            raise Refusal(409, "too-few-records", f"已确认的记录太少：至少要 {FEWEST_CONFIRMED} 条不同的记录")
        models, number = self._models, self._models.begin(clerk)
        lesson = Lesson(confirmed, models.base, models.place_of(models.number), Path(models.place_of(number)))
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_train, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        self.done = 0.0
        self._running = process, threading.Thread(target=self._follow, args=(number, lesson, ours, process))
        self._running[1].start()
        return number

    def stop(self) -> None:
        if self._running:
            self._running[0].kill()
            self._running[1].join()

    def _follow(self, number: int, lesson: Lesson, pipe: Any, process: BaseProcess) -> None:
        try:
            with pipe:
                pipe.send(lesson)
                while isinstance(outcome := pipe.recv(), float):
                    self.done = outcome
        except EOFError, OSError:
            outcome = {"error": "训练被停止，或因内存不足而中断"}
        process.kill()
        process.join()
        self._models.finish(number, outcome)


def _train(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to act on.
    if sys.platform != "win32":
        os.nice(10)
    # Threads that spin while they wait would take the API's time.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    lesson, progress = pipe.recv(), Progress(console=Console(quiet=True))
    outcome: list[dict[str, Any]] = []
    threading.Thread(target=lambda: outcome.append(_outcome(lesson, progress)), daemon=True).start()
    done = 0.0
    while not outcome:  # If the server is gone, sending fails and ends this process too.
        done = next((task.completed for task in progress.tasks), done)
        pipe.send(float(done))
        time.sleep(0.5)
    pipe.send(outcome[0])


def _outcome(lesson: Lesson, progress: Progress) -> dict[str, Any]:
    try:
        return give_lesson(lesson, progress)
    except ZhailuError as error:
        return {"error": f"训练失败（{error.message}）"}
    except Exception as error:
        log_failure(error)
        return {"error": f"训练失败（{getattr(error, 'strerror', None) or type(error).__name__}）"}

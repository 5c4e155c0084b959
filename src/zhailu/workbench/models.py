"""The model in use, and those that the workbench has trained."""

import json
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from zhailu.extractor import Extractor
from zhailu.models import find_model
from zhailu.tagging.folder import NETWORK
from zhailu.tagging.tagger import Tagger
from zhailu.workbench.errors import Refusal, not_found
from zhailu.workbench.store.database import Database, insert

BASE = 0
"""The number of the model that the workbench was started with."""


class InUse(NamedTuple):
    name: str
    extractor: Extractor


class Models:
    def __init__(self, database: Database, folder: Path, base: str, form_files: Sequence[Path]) -> None:
        self._database, self._folder, self.base, self._form_files = database, folder, base, form_files
        self._switching = threading.Lock()
        with database.writing() as db:
            stopped = json.dumps({"error": "工作台关闭，训练中断了"})
            db.execute("UPDATE models SET status = 'failed', outcome = ? WHERE status = 'training'", (stopped,))
            adopted = db.execute("SELECT id FROM models WHERE adopted").fetchone()
        self.number: int = adopted["id"] if adopted else BASE
        self.in_use = self._load(self.number)

    def place_of(self, number: int) -> str:
        return self.base if number == BASE else str(self._folder / str(number))

    def _load(self, number: int) -> InUse:
        folder = find_model(self.place_of(number))
        extractor = Extractor(Tagger.from_folder(folder), [*folder.form_files(), *self._form_files])
        for form in extractor.forms:
            extractor.find_form(form)  # Refuses a form whose labels the model lacks.
        title = Path(self.base).name if number == BASE else f"第{number}版"
        return InUse(f"{title}（{folder.manifest.sha256[NETWORK][:8]}）", extractor)

    def trained(self) -> list[dict[str, Any]]:
        with self._database.reading() as db:
            rows = db.execute("SELECT * FROM models ORDER BY id DESC")
            return [dict(row) | {"outcome": json.loads(row["outcome"])} for row in rows]

    def begin(self, clerk: str) -> int:
        with self._database.writing() as db:
            if db.execute("SELECT 1 FROM models WHERE status = 'training'").fetchone():
                raise Refusal(409, "training-already", "已经有一个模型在训练")
            return insert(db, "INSERT INTO models (clerk, status) VALUES (?, 'training')", (clerk,))

    def finish(self, number: int, outcome: dict[str, Any]) -> None:
        with self._database.writing() as db:
            row = ("failed" if "error" in outcome else "ready", json.dumps(outcome), number)
            db.execute("UPDATE models SET status = ?, outcome = ? WHERE id = ?", row)

    def adopt(self, number: int) -> None:
        with self._switching:
            if number != BASE and self._status(number) != "ready":
                raise Refusal(409, "model-not-ready", "这个模型没有训练完")
            loaded = self._load(number)
            with self._database.writing() as db:
                db.execute("UPDATE models SET adopted = (id = ?)", (number,))
            self.number, self.in_use = number, loaded

    def delete(self, number: int) -> None:
        with self._switching:
            if self._status(number) == "training" or number == self.number:
                raise Refusal(409, "model-in-use", "正在使用或训练的模型不能删除")
            for folder in (self._folder / str(number), *self._folder.glob(f".{number}.*")):
                if folder.exists():
                    shutil.rmtree(folder)
            with self._database.writing() as db:
                db.execute("DELETE FROM models WHERE id = ?", (number,))

    def _status(self, number: int) -> str:
        if not (status := next((model["status"] for model in self.trained() if model["id"] == number), None)):
            raise not_found("这个模型")
        return status

"""Reading a model folder, with every file checked against the manifest."""

import hashlib
import json
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from zhailu.errors import ZhailuError, first_problem
from zhailu.tagging.crf import Scores
from zhailu.tagging.manifest import FORMAT_VERSION, Manifest
from zhailu.tagging.scheme import tag_count
from zhailu.tagging.vocabulary import Vocabulary

MANIFEST = "manifest.json"
VOCABULARY = "vocabulary.json"
TRANSITIONS = "transitions.json"
NETWORK = "network.onnx"
WEIGHTS = "weights.safetensors"
CARD = "CARD.md"
FORMS = "forms"
COMPANION = "companion"


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            stated = json.loads(self._bytes(MANIFEST))
            if isinstance(stated, dict) and stated.get("format_version", 0) > FORMAT_VERSION:
                raise ZhailuError("model-too-new", f"{path}: this model needs a newer zhailu; upgrade zhailu")
            self.manifest = Manifest.model_validate(stated)
        except ValidationError as error:
            raise self.damaged(MANIFEST, first_problem(error)) from None
        except ValueError, TypeError, RecursionError:
            raise self.damaged(MANIFEST, "it is not a manifest") from None

    def read(self, name: str) -> bytes:
        content = self._bytes(name)
        if hashlib.sha256(content).hexdigest() != self.manifest.sha256.get(name):
            raise self.damaged(name, "its checksum is wrong")
        return content

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(**json.loads(self.read(VOCABULARY)))

    def transitions(self) -> dict[str, Scores]:
        stored = json.loads(self.read(TRANSITIONS))
        if [(name, len(table)) for name, table in stored.items()] != [
            (layer.name, tag_count(len(layer.labels))) for layer in self.manifest.layers
        ]:
            raise self.damaged(MANIFEST, "its layers are not the ones that were trained")
        return {name: np.array(table, dtype=np.float32) for name, table in stored.items()}

    def companion(self) -> ModelFolder | None:
        if self.manifest.companion is None:
            return None
        folder = ModelFolder(self.path / COMPANION)
        if folder.manifest.sha256.get(NETWORK) != self.manifest.companion:
            raise self.damaged(COMPANION, "it is not the one that this model was built with")
        return folder

    def form_files(self) -> list[Path]:
        """Users may edit these, so they have no checksum."""
        return sorted((self.path / FORMS).glob("*.toml"))

    def form_folder_contents(self) -> dict[str, bytes]:
        """The forms, and the word lists beside them."""
        files = (path for path in sorted((self.path / FORMS).rglob("*")) if path.is_file())
        return {path.relative_to(self.path / FORMS).as_posix(): path.read_bytes() for path in files}

    def damaged(self, name: str, cause: str) -> ZhailuError:
        return ZhailuError("model-damaged", f"{self.path / name}: damaged model ({cause}); copy the folder again")

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise self.damaged(name, error.strerror or "unreadable") from None

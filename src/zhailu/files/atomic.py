"""A folder that appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zhailu.errors import UsageError


def require_free(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError("output-exists", f"{path}: already exists; give a new or empty folder")
    if os.path.ismount(path) or path.resolve() == Path.cwd():
        raise UsageError("output-exists", f"{path}: this folder cannot be replaced; give a new one inside it")


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    """A folder to write in, which becomes `path` only if the block ends well. `path` is new or empty."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.is_dir():
            path.rmdir()  # Windows replaces no folder, not even an empty one.
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)

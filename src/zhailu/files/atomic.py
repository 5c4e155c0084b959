"""Output that appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    """A path to write a file or folder at. It takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".zhailu-", dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rmdir()  # Windows replaces no folder, not even an empty one.
        draft.replace(path)

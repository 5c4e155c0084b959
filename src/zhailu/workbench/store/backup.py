"""A workbench's database and trained models as one .zip, and back."""

import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from zhailu.errors import UsageError, ZhailuError
from zhailu.files.atomic import require_free, whole_or_nothing
from zhailu.workbench.store.database import FILE_NAME, check_format

MODELS = "models"


def back_up(data: Path, output: Path) -> None:
    """Safe while the workbench runs."""
    if not (data / FILE_NAME).exists():
        raise UsageError("no-database", f"{data}: holds no workbench")
    if output.exists():
        raise UsageError("output-exists", f"{output}: already exists; give a new name")
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".zhailu-", dir=output.parent) as scratch:
        copy, draft = Path(scratch, FILE_NAME), Path(scratch, "backup.zip")
        try:
            with closing(sqlite3.connect(data / FILE_NAME, timeout=60)) as connection:
                check_format(connection, data / FILE_NAME)
                connection.execute("VACUUM INTO ?", (str(copy),))
        except sqlite3.Error as error:
            raise ZhailuError("backup-failed", f"{output}: cannot be written ({error})") from None
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(copy, FILE_NAME)
            for path in sorted((data / MODELS).glob("[0-9]*/**/*")):
                archive.write(path, path.relative_to(data))
        draft.replace(output)


def restore(backup: Path, data: Path) -> None:
    require_free(data)
    with whole_or_nothing(data) as draft:
        draft.chmod(0o700)
        try:
            shutil.unpack_archive(backup.resolve(strict=True), draft, "zip")
            (draft / FILE_NAME).chmod(0o600)
            with closing(sqlite3.connect(draft / FILE_NAME)) as connection:
                check_format(connection, backup)
        except shutil.ReadError, zipfile.BadZipFile, zlib.error, sqlite3.DatabaseError, FileNotFoundError:
            raise ZhailuError("backup-damaged", f"{backup}: missing, damaged or not a workbench's backup") from None

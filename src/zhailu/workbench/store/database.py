"""Opening the database, and its transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

from zhailu.errors import ZhailuError

FILE_NAME = "workbench.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"ZHLU")
_PATIENCE_SECONDS = 50


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = threading.Lock()  # SQLite's own waiting polls, and a busy import would starve an edit.
        self._scrub_owed = path.with_suffix(".scrub-owed")
        path.touch(mode=0o600)
        try:
            # Held open, or closing each other connection would fold the log into the file.
            self._keeper = self._connect()
            self._prepare()
        except sqlite3.DatabaseError as error:
            raise ZhailuError("database-damaged", f"{path}: cannot be opened ({error})") from None

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        return connection

    def _prepare(self) -> None:
        if self._keeper.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            check_format(self._keeper, self.path)
        else:
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            stamps = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            self._keeper.executescript(f"BEGIN; {schema} {stamps} COMMIT")
        self._keeper.execute("PRAGMA journal_mode = WAL").fetchall()
        self._keeper.execute("PRAGMA busy_timeout = 300").fetchall()  # It holds up writers while it waits.
        if self._scrub_owed.exists():
            self.scrub()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One unchanging view."""
        with closing(self._connect()) as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All on disk when the block ends well, and otherwise nothing."""
        with self._writer, closing(self._connect()) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def owe_scrub(self) -> None:
        """Within a deleting transaction: if no `scrub` succeeds before the next opening, that one scrubs."""
        self._scrub_owed.touch(mode=0o600)

    def scrub(self) -> bool:
        """Leaves no trace of deleted rows in the file or its log. False if a reader or a full disk prevents it."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with self._writer:
                try:
                    if self._log_emptied():
                        self._keeper.execute("VACUUM")  # Rows that moved between pages leave copies behind.
                        if self._log_emptied():
                            self._scrub_owed.unlink(missing_ok=True)
                            return True
                except sqlite3.OperationalError:
                    return False
            time.sleep(0.1)  # Edits go on meanwhile.
        return False

    def _log_emptied(self) -> bool:
        return not self._keeper.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]

    def close(self) -> None:
        self._keeper.close()


def insert(connection: sqlite3.Connection, statement: str, row: tuple[object, ...]) -> int:
    """Returns the new row's id."""
    return cast(int, connection.execute(statement, row).lastrowid)


def check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise ZhailuError("database-damaged", f"{path}: not a workbench's database")
    if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
        raise ZhailuError("database-too-new", f"{path}: this database needs a newer zhailu; upgrade zhailu")

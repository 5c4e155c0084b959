"""Opening the database, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

from zhailu.errors import ZhailuError

FILE_NAME = "workbench.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"ZHLU")


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = threading.Lock()  # SQLite's own waiting polls, and a busy import would starve an edit.
        path.touch(mode=0o600)
        try:
            # Held open, or closing each other connection would fold the log into the file.
            self._keeper = self._connect()
            self._prepare()
        except sqlite3.DatabaseError as error:
            raise ZhailuError("database-damaged", f"{path}: cannot be opened ({error})") from None

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=60, isolation_level=None, check_same_thread=False)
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
        self._keeper.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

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

    def scrub(self) -> bool:
        """Leaves no trace of deleted rows in the file or its log. False if a long reading held the log back."""
        with self._writer:
            self._keeper.execute("VACUUM")  # Rows that moved between pages leave copies that deleting misses.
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

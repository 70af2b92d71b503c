"""The project file: one SQLite database, versioned, with every commit on disk before it returns."""

import glob
import hashlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any, Self

from rotstift.errors import OutputError, ProjectError
from rotstift.files import is_database, replacing

SUFFIX = ".rotstift"
APPLICATION_ID = int.from_bytes(b"Rots")
# Script n takes a file from format version n to n + 1.
MIGRATIONS = [files(__package__).joinpath(f"formats/{version}.sql").read_text(encoding="utf-8") for version in (1, 2)]

# The default rollback journal, unlike a write-ahead log, keeps all committed work in the one file. Without spilling,
# a transaction touches that file only in the moment of its commit, so a crash during a long import leaves it whole.
_PRAGMAS = """
    PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cache_spill = OFF;
    PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY;
    CREATE TEMP TABLE withdrawn_vectors (item, model, text, vector);
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def fingerprint(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=10)


class Store:
    """One connection, shared between threads under `lock`."""

    def __init__(self, path: Path, *, new: bool = False, upgrade: bool = True) -> None:
        self.path = path
        self.lock = threading.RLock()
        if not path.is_file() and not new:
            raise ProjectError("There is no project {file}. Check the name and the folder.", file=path)
        if not new and not is_database(path):
            raise self._not_a_project()
        with self._explained():
            self._connection = _connect(path)
            try:
                self._prepare(new, upgrade)
            except BaseException:
                self._connection.close()
                raise

    def _prepare(self, new: bool, upgrade: bool) -> None:
        if not new and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise self._not_a_project()
        version = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise ProjectError("{file} was saved by a newer Rotstift. Update Rotstift to open it.", file=self.path)
        if version == len(MIGRATIONS):
            self._connection.executescript(_PRAGMAS)
        elif upgrade:
            if not new:
                self._back_up(version)
            self._migrate(version)
        else:
            with closing(self._connection) as file:
                self._connection = _connect(":memory:")
                file.backup(self._connection)
            self._migrate(version)
            self._connection.execute("PRAGMA query_only = ON")

    def _back_up(self, version: int) -> None:
        names = (f"{self.path.name}.backup-{version}{f'-{number}' * (number > 1)}" for number in count(1))
        try:
            with replacing(next(path for path in map(self.path.with_name, names) if not path.exists())) as scratch:
                self.copy_to(scratch)
        except (OutputError, ProjectError) as error:
            raise ProjectError(
                "{file} needs a backup before it gets the new format. {problem}", file=self.path, problem=error.message
            ) from error

    def _migrate(self, version: int) -> None:
        self._connection.executescript(
            f"{_PRAGMAS} BEGIN IMMEDIATE; {''.join(MIGRATIONS[version:])}"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)}; COMMIT;"
        )

    def check(self) -> None:
        """Refuse a damaged file now, before a day's decisions go into it."""
        if (finding := self.value("PRAGMA integrity_check(1)")) != "ok":
            raise self._damaged(finding.splitlines()[-1])

    def _damaged(self, cause: object) -> ProjectError:
        return ProjectError(
            "{file} is damaged ({cause}). If it is a copy, open the original once and copy it again. "
            "Otherwise use a backup.",
            file=self.path,
            cause=cause,
        )

    def _not_a_project(self) -> ProjectError:
        return ProjectError("{file} is not a Rotstift project. Choose a file ending in .rotstift.", file=self.path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self.lock:
                yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our own faults, which no user can remedy
        except sqlite3.OperationalError as error:
            raise ProjectError(
                "{file} could not be read or saved ({cause}). Check that the disk has room and that you may write to "
                "the folder, then try again. What was saved before is intact.",
                file=self.path,
                cause=error,
            ) from error
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from error

    def transaction(self) -> AbstractContextManager[None]:
        """All of the block or none of it. Inside another transaction, it is part of that one."""
        return self._within("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """The block sees one state of the file, whatever another program writes."""
        return self._within("BEGIN")

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        with self._explained():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute(begin)
            try:
                yield
                self._connection.commit()
            except BaseException:
                self._connection.rollback()
                raise

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """The first cell of the result, or None."""
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def write(self, statement: str, *parameters: object) -> int:
        """Run one statement, and return the id of the row that it inserted."""
        with self._explained():
            return self._connection.execute(statement, parameters).lastrowid or 0

    def write_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(statement, rows)

    def copy_to(self, path: Path) -> None:
        with self._explained(), closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def backups(self) -> list[Path]:
        return list(self.path.parent.glob(f"{glob.escape(self.path.name)}.backup-*"))

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

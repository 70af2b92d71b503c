"""The project file: one SQLite database, versioned, with every commit on disk before it returns."""

import copy
import hashlib
import sqlite3
import stat
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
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
MIGRATIONS = [files(__package__).joinpath(f"formats/{n}.sql").read_text(encoding="utf-8") for n in (1, 2, 3, 4)]

# The default rollback journal, unlike a write-ahead log, keeps all committed work in the one file. Without spilling,
# a transaction touches that file only in the moment of its commit, so a crash during a long import leaves it whole.
_PRAGMAS = """
    PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cache_spill = OFF;
    PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY;
    CREATE TEMP TABLE withdrawn_vectors (item, model, text, vector);
"""
_ORIGIN_QUERY = """SELECT value FROM settings WHERE name = 'origin' AND value != '""' """
_BUSY_TIMEOUT_SECONDS = 10
_FINGERPRINT_DIGITS = 32


def now() -> str:
    """Return the time in UTC, in the form in which it is stored."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def fingerprint(*texts: str) -> str:
    """Return a short hash of the texts."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:_FINGERPRINT_DIGITS]


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=_BUSY_TIMEOUT_SECONDS)


class Store:
    """An open project file. Its one connection is shared between threads under `lock`."""

    def __init__(self, path: Path, *, new: bool = False) -> None:
        """Open or make the file. One of an earlier format needs `upgrade` or `upgrade_in_memory` next."""
        self.path = path
        self.lock = threading.RLock()
        self._in_memory = False
        if not path.is_file() and not new:
            raise ProjectError("There is no project {file}. Check the name and the folder.", file=path)
        if not new and not is_database(path):
            raise self._not_a_project()
        with self._explaining_errors():
            self._connection = _connect(path)
            try:
                self._prepare(new)
            except BaseException:
                self._connection.close()
                raise

    def _prepare(self, new: bool) -> None:
        self._connection.executescript(_PRAGMAS)
        if new:
            self._migrate()
        elif self.value("PRAGMA application_id") != APPLICATION_ID:
            raise self._not_a_project()
        elif self._version > len(MIGRATIONS):
            raise ProjectError("{file} was saved by a newer Rotstift. Update Rotstift to open it.", file=self.path)

    @property
    def _version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    @property
    def data_version(self) -> int:
        """A number that changes whenever another program has written to the file."""
        return int(self.value("PRAGMA data_version"))

    @property
    def outdated(self) -> bool:
        return self._version < len(MIGRATIONS)

    def upgrade(self) -> None:
        """Bring the file to today's format, after a backup. No other program may be using it."""
        if not self.outdated:
            return
        backup = self._back_up()
        try:
            self._migrate()
        except ProjectError:
            backup.unlink()  # the project is as it was
            raise

    def upgrade_in_memory(self) -> None:
        """Leave the file as it is, and from now on read a copy of it."""
        with closing(self._connection):
            self._connection = self._connect_to_copy()
        self._migrate()
        self._connection.execute("PRAGMA query_only = ON")
        self._in_memory = True

    def _back_up(self) -> Path:
        path = self.path.resolve()
        backup = first = path.with_name(f"{path.name}.backup-{self._version}")
        numbers = count(2)
        while backup.exists():
            backup = first.with_name(f"{first.name}-{next(numbers)}")
        try:
            with replacing(backup) as scratch:
                scratch.touch(path.stat().st_mode | stat.S_IRUSR | stat.S_IWUSR)  # as private as the project
                self.copy_to(scratch)
        except (OutputError, ProjectError) as error:
            raise ProjectError(
                "{file} needs a backup before it gets the new format. {problem}", file=self.path, problem=error.message
            ) from error
        return backup

    def _migrate(self) -> None:
        with self._explaining_errors():
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {''.join(MIGRATIONS[self._version :])}"
                f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)}; COMMIT;"
            )

    def backups(self) -> list[Path]:
        """Return the backups beside the file: those under its name, and those from before it was renamed."""
        path, origin = self.path.resolve(), self.value(_ORIGIN_QUERY)
        found = (file for file in path.parent.glob("*.backup-*") if file.resolve() != path)
        return [file for file in found if file.name.startswith(f"{path.name}.backup-") or _has_origin(file, origin)]

    def check(self) -> None:
        """Refuse a damaged file now, before a day's decisions go into it.

        A copy that lacks the journal of a cut-off decision mostly has a whole log, whose indexes can be made again.
        """
        if self.value("PRAGMA integrity_check(1)") == "ok":
            return
        with self.transaction():
            self._connection.execute("REINDEX decisions")
            if (problem := self.value("PRAGMA integrity_check(1)")) != "ok":
                raise self._damaged(problem.splitlines()[-1])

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
    def _explaining_errors(self) -> Iterator[None]:
        """Hold the lock for the block, and turn SQLite's errors into ones that tell the user what to do."""
        try:
            with self.lock:
                yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our own faults, which no user can remedy
        except sqlite3.OperationalError as error:
            if self._in_memory:
                raise ProjectError(
                    "{file} has an earlier format. To change or export it, open it with an upgrade.", file=self.path
                ) from error
            raise ProjectError(
                "{file} could not be read or saved ({cause}). Check that the disk has room and that you may write to "
                "the folder, then try again. What was saved before is intact.",
                file=self.path,
                cause=error,
            ) from error
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from error

    def transaction(self) -> AbstractContextManager[None]:
        """Commit all that the block writes, or none of it. Inside another transaction, it is part of that one."""
        return self._within("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """Let the block see one state of the file, whatever another program writes."""
        return self._within("BEGIN")

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        with self._explaining_errors():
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
        with self._explaining_errors():
            return self._connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """Return the first cell of the result, or None."""
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def write(self, statement: str, *parameters: object) -> int:
        """Run one statement, and return the id of the row that it inserted."""
        with self._explaining_errors():
            return self._connection.execute(statement, parameters).lastrowid or 0

    def write_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(statement, rows)

    def copy_in_memory(self) -> "Store":
        """Return a copy to edit, of which nothing reaches the disk until `copy_to`. It holds no audio."""
        copied = copy.copy(self)
        with self.lock:
            connect = (
                self._connect_to_silent_copy if self.value("SELECT 1 FROM audio LIMIT 1") else self._connect_to_copy
            )
            copied.lock, copied._connection = threading.RLock(), connect()
        return copied

    def _connect_to_silent_copy(self) -> sqlite3.Connection:
        """Copy table by table, since a backup would take the audio along."""
        connection = _connect(":memory:")
        marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)};"
        connection.executescript("".join([*MIGRATIONS, marks]))
        with self.reading():
            # The counters of ids come last, since writing the other tables sets them.
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name = 'sqlite_sequence'"
            for (table,) in connection.execute(tables).fetchall():
                if table != "audio":
                    rows = self._connection.execute(f"SELECT * FROM {table}")
                    connection.execute(f"DELETE FROM {table}")
                    connection.executemany(
                        f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows
                    )
        connection.executescript(_PRAGMAS)
        return connection

    def _connect_to_copy(self) -> sqlite3.Connection:
        connection = _connect(":memory:")
        with self._explaining_errors():
            self._connection.backup(connection)
        connection.executescript(_PRAGMAS)
        return connection

    def copy_to(self, path: Path) -> None:
        with self._explaining_errors(), closing(sqlite3.connect(path)) as file:
            self._connection.backup(file)

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _has_origin(path: Path, origin: str | None) -> bool:
    """Whether the file is a readable project with this origin, which a project shares with its backups."""
    with suppress(ProjectError, OSError), Store(path) as store:
        return origin is not None and store.value(_ORIGIN_QUERY) == origin
    return False

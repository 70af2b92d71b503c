"""Large word lists, indexed once in the user's cache folder, so that later runs need not load them."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path, PurePath
from threading import Lock
from typing import Any

from rotstift.errors import OutputError
from rotstift.files import cache_folder, clear_leftovers, replacing


def stored(name: str, load: Callable[[], Mapping[str, Any]]) -> Callable[[str], Any]:
    """A look-up in the list that `load` gives; None for a missing word. Without a usable cache it works from memory."""
    path = cache_folder() / f"{name}.sqlite"
    with suppress(OSError, sqlite3.Error):
        return _reader(path)
    words = load()
    # Another process may be doing the same; either result will do.
    with suppress(OSError, sqlite3.Error, OutputError):
        if words:
            _write(path, words)
            return _reader(path)
    return words.get


def _write(path: Path, words: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    clear_leftovers()
    with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE words (word TEXT PRIMARY KEY, value) WITHOUT ROWID")
        database.executemany("INSERT INTO words VALUES (?, ?)", words.items())


def read_only_uri(path: PurePath) -> str:
    """SQLite refuses a URI with a host, so the server of a Windows network path has to be part of the path."""
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    return f"{uri}?mode=ro&immutable=1"


def _reader(path: Path) -> Callable[[str], Any]:
    database = sqlite3.connect(read_only_uri(path.absolute()), uri=True, check_same_thread=False)
    cursor, lock = database.cursor(), Lock()

    def look_up(word: str) -> Any:
        try:
            with lock:
                rows = cursor.execute("SELECT value FROM words WHERE word = ?", (word,)).fetchall()
        except UnicodeEncodeError:  # Half a surrogate pair cannot be sent to SQLite, and is in no list.
            return None
        return rows[0][0] if rows else None

    try:
        look_up("")
    except sqlite3.Error:
        database.close()
        raise
    return look_up

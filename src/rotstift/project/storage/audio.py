"""Sound files inside the project file, read and written a piece at a time.

A transaction holds all that it changes in memory, so these functions commit often. Call them outside of any other.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, islice
from typing import BinaryIO

from rotstift.project.storage.store import Store

PIECE_BYTES = 2**18
_PIECES_PER_COMMIT = 32

Piece = tuple[str, int, bytes]  # a file's digest, the position in it, and the bytes from there on


def pieces_of(digest: str, file: BinaryIO) -> Iterator[Piece]:
    for position, piece in zip(count(0, PIECE_BYTES), iter(partial(file.read, PIECE_BYTES), b"")):
        yield digest, position, piece


def write(store: Store, pieces: Iterable[Piece]) -> None:
    """Store pieces of files. Before the lock is released, a recording must name each, or `sweep` may take it."""
    pieces = iter(pieces)
    while some := list(islice(pieces, _PIECES_PER_COMMIT)):
        store.write_many("INSERT OR IGNORE INTO audio VALUES (?, ?, ?)", some)


def read(store: Store, digest: str, start: int = 0) -> Iterator[Piece]:
    """Yield a file's pieces, from the one that holds the byte `start`."""
    for position in count(start - start % PIECE_BYTES, PIECE_BYTES):
        piece = store.value("SELECT piece FROM audio WHERE digest = ? AND position = ?", digest, position)
        if piece is None:
            return
        yield digest, position, piece


def size(store: Store, digest: str) -> int:
    query = "SELECT position + length(piece) FROM audio WHERE digest = ? ORDER BY position DESC LIMIT 1"
    return int(store.value(query, digest) or 0)


def sweep(store: Store) -> None:
    """Delete the files that no recording names: those of erased learners, earlier cuts and failed imports."""
    named = "SELECT clip FROM recordings WHERE clip NOT NULL UNION SELECT whole FROM recordings WHERE whole NOT NULL"
    named += " UNION SELECT digest FROM stimulus_recordings"
    with store.lock:
        unused = iter(store.rows(f"SELECT rowid FROM audio WHERE digest NOT IN ({named})"))
        while some := list(islice(unused, _PIECES_PER_COMMIT)):
            store.write_many("DELETE FROM audio WHERE rowid = ?", some)

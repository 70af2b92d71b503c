"""Recognising a file by its content."""

import hashlib
from pathlib import Path

SQLITE_HEADER = b"SQLite format 3\0"
PROJECT_MARK = b"Rots"  # SQLite's application id
_MARK_OFFSET = 68


def is_database(path: Path) -> bool:
    """Return whether the file is a SQLite database, as every project is."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def is_project(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(_MARK_OFFSET + len(PROJECT_MARK))
    return header.startswith(SQLITE_HEADER) and header[_MARK_OFFSET:] == PROJECT_MARK


def digest(path: Path) -> str:
    """Return the file's SHA-256 in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

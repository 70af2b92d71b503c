"""Deleting the scratch files of runs that were killed. Only what is provably ours, and not in use, is deleted."""

import os
import re
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from rotstift.files import scratch
from rotstift.files.contents import is_project

_MINUTE, _DAY = 60, 86_400
# A folder that cannot be found may be on a drive that is plugged in again.
_NOTE_SECONDS = 180 * _DAY

# Up to version 0.2, scratch files had no lock, and their target's name between a dot and eight random digits.
_RANDOM = r"-(?!20\d\d[01]\d[0-3]\d)[0-9a-f]{8}"  # not a date, with which a user might name a copy
_OLD_PROJECT = re.compile(rf"\..{{1,40}}{_RANDOM}(\.[^.]+)?")
_OLD_EXPORT = re.compile(rf"\.\.(.{{1,30}}{_RANDOM}|.{{39}}){_RANDOM}\.(csv|xlsx|zip)")  # scratch of a scratch file
_OLD_UPLOAD = re.compile(r"rotstift-[a-z0-9_]{8}")


def clear_leftovers(project: Path | None = None) -> list[Path]:
    """Delete the scratch files of runs that have ended, and return those that could not be deleted.

    It looks where this user's runs have noted one, in the temporary folder, and beside `project`.
    """
    found = set(_noted())
    old: list[Path] = []
    with suppress(OSError):
        temporary = _entries(Path(tempfile.gettempdir()))
        found.update(temporary)
        old += filter(_is_old_upload, temporary)
    if project:
        opened = Path(os.path.realpath(project))
        beside = [path for path in _entries(opened.parent) if path != opened]
        found.update(beside)
        old += filter(_is_old_scratch_file, beside)
    stuck = [root for root in sorted(found) if scratch.NAME.fullmatch(root.name) and not _clear(root)]
    return stuck + [path for path in old if not _delete(path)]


def _entries(folder: Path) -> list[Path]:
    """List the entries of a folder whose names could be ours."""
    try:
        return [folder / name for name in os.listdir(folder) if name.startswith((".", "rotstift-"))]  # noqa: PTH208
    except OSError:
        return []


def _noted() -> Iterator[Path]:
    """Yield the noted scratch folders that still exist, and drop old notes of those that do not."""
    for note in _entries(scratch.notes_folder()):
        with suppress(OSError, ValueError):
            root = Path(os.fsdecode(note.read_bytes()))
            if root.name == note.name and root.exists():
                yield root
            elif _age(note) > _NOTE_SECONDS:
                note.unlink()


def _clear(root: Path) -> bool:
    """Delete a scratch folder unless it is in use. Return False if abandoned files remain."""
    content = root / scratch.CONTENT
    try:
        if root.is_symlink() or not {path.name for path in root.iterdir()} <= {scratch.LOCK, scratch.CONTENT}:
            return True
        if not content.exists() and _age(root) < _MINUTE:  # Its maker may be about to lock it.
            return True
        lock = scratch.lock_of(root)
        lock.acquire()
    except OSError:  # In use, which includes the lock's Timeout, or another user's.
        return True
    scratch.remove(root, lock, scratch.notes_folder() / root.name)
    return not os.path.lexists(content)


def _is_old_scratch_file(path: Path) -> bool:
    with suppress(OSError):
        if path.is_symlink() or not path.is_file() or _age(path) < _MINUTE:
            return False
        if _OLD_PROJECT.fullmatch(path.name) and _is_half_a_project(path):
            return not _is_being_written(path)
        return bool(_OLD_EXPORT.fullmatch(path.name))
    return False


def _is_being_written(path: Path) -> bool:
    """Return whether a running import holds the database's lock. It does not touch the file until it commits."""
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _is_half_a_project(path: Path) -> bool:
    """Return whether a file is a project or an unfinished copy of one, which has a journal but no header yet."""
    return is_project(path) or (".rotstift" in path.name and _journal(path).exists())


def _is_old_upload(folder: Path) -> bool:
    """Return whether this is an upload folder of version 0.2: numbered subfolders with one file each."""
    with suppress(OSError):
        if _OLD_UPLOAD.fullmatch(folder.name) and not folder.is_symlink() and _age(folder) > _DAY:
            places = list(folder.iterdir())
            return folder / "0" in places and all(
                re.fullmatch(r"\d+|items", place.name) and len(list(place.iterdir())) == 1 for place in places
            )
    return False


def _delete(path: Path) -> bool:
    """Delete a folder, or a file with its journal, and return whether it is gone."""
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            _journal(path).unlink(missing_ok=True)
            path.unlink()
    return not os.path.lexists(path)


def _journal(database: Path) -> Path:
    return database.with_name(f"{database.name}-journal")


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime

"""Scratch folders: the only place for unfinished and temporary files, which may hold learners' data.

    .rotstift-1a2b3c4d/in-use    locked by the maker; the system releases it when that process ends
    .rotstift-1a2b3c4d/new/      the files; made only once the lock is held

A note in the user's data folder says where each one is, so that `clear_leftovers` finds it after a kill.
"""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rotstift.errors import RotstiftError
from rotstift.files.places import data_folder
from rotstift.messages import Message

if TYPE_CHECKING:
    from filelock import BaseFileLock

NAME = re.compile(r"\.rotstift-[0-9a-f]{8}")
LOCK, CONTENT = "in-use", "new"


class Scratch:
    """A scratch folder, which stays at `path` until `discard` is called.

    It is hidden in `parent`, or else private in the system's temporary folder.
    """

    def __init__(self, parent: Path | None = None) -> None:
        root = Path(parent or tempfile.gettempdir(), f".rotstift-{os.urandom(4).hex()}").absolute()
        lock, note = lock_of(root), notes_folder() / root.name
        # A file that is to move into `parent` must inherit the rights that files get there.
        root.mkdir(0o777 if parent else 0o700)
        # Also at exit, and when a broken-off download drops its last reference.
        self.discard = weakref.finalize(self, remove, root, lock, note)
        try:
            with suppress(OSError):  # Where nothing can be locked, no other run can take the folder for abandoned.
                lock.acquire()
            if not any(NAME.fullmatch(outer.name) for outer in root.parents):
                _write_note(note, root)
            self.path = root / CONTENT
            self.path.mkdir()
        except BaseException:
            self.discard()
            raise


@contextmanager
def scratch_folder(parent: Path | None = None, *, shown_as: Path = Path()) -> Iterator[Path]:
    """Yield the path of a `Scratch`. An error that leaves the block names its files as if they lay in `shown_as`."""
    scratch = Scratch(parent)
    try:
        yield scratch.path
    except RotstiftError as error:
        shown = f"{shown_as}{os.sep}" if shown_as.parts else ""
        error.message = renamed(error.message, {f"{scratch.path}{os.sep}": shown})
        raise
    finally:
        scratch.discard()


def renamed(message: Message, names: Mapping[str, str]) -> Message:
    """Return the message with other names for files, wherever its values mention them."""

    def rename(value: object) -> object:
        if isinstance(value, Message):
            return renamed(value, names)
        if isinstance(value, str | Path | Exception):
            for old in sorted(names, key=len, reverse=True):  # a path before the name in it
                if old in str(value):
                    return str(value).replace(old, names[old])
        return value

    return Message(message.template, **{key: rename(value) for key, value in message.values.items()})


def notes_folder() -> Path:
    return data_folder() / "scratch"


def lock_of(root: Path) -> "BaseFileLock":
    from filelock import FileLock  # here, since it loads asyncio, which a command that only prints need not wait for

    return FileLock(root / LOCK, blocking=False, thread_local=False)


def remove(root: Path, lock: "BaseFileLock", note: Path) -> None:
    """Delete a scratch folder. If another program holds one of its files, the note stays for the next start."""
    shutil.rmtree(root / CONTENT, ignore_errors=True)
    lock.release()
    if not os.path.lexists(root / CONTENT):
        shutil.rmtree(root, ignore_errors=True)
    if not os.path.lexists(root):
        with suppress(OSError):
            note.unlink()


def _write_note(note: Path, root: Path) -> None:
    """Record where a scratch folder is. A failure is ignored, since the likeliest places are searched anyway."""
    with suppress(OSError):
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with note.open("wb") as file:
            file.write(os.fsencode(root))
            file.flush()
            os.fsync(file.fileno())

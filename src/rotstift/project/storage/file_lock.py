"""The lock that lets only one program at a time grade in a project."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from rotstift.errors import ProjectError


@contextmanager
def holding_lock(path: Path) -> Iterator[None]:
    """Hold a project's lock for the block. The system releases it when its process ends, even in a crash."""
    path = path.resolve()
    marker = path.with_name(f".{path.name}.lock")
    lock = FileLock(marker, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise ProjectError("{file} is open in another Rotstift. Use that one, or close it first.", file=path) from error
    except OSError as error:
        raise ProjectError(
            "Decisions cannot be saved in {folder}. Copy the project to a folder that you may write to.",
            folder=path.parent,
        ) from error
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            marker.unlink()

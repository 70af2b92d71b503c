"""Writing a file so that it is either whole or untouched."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rotstift.errors import OutputError
from rotstift.files.contents import is_database
from rotstift.files.scratch import scratch_folder


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is an input or a project. Call it before long work, too."""
    try:
        if not path.parent.is_dir():
            raise OutputError("The folder {folder} does not exist. Create it, or choose another.", folder=path.parent)
        exists = path.exists()
        if exists and not path.is_file():
            raise OutputError("{file} is a folder. Give the name of a file.", file=path)
        if exists and (is_database(path) or any(given.exists() and path.samefile(given) for given in inputs)):
            raise OutputError("{file} is an input or a project and is never replaced. Choose another name.", file=path)
    except OSError as error:
        raise _unwritten(path, error) from error
    # Renaming would replace even a file that its owner has protected.
    for place in (path.parent, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise OutputError("{place} is write-protected. Choose another name or folder.", place=place.absolute())


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path of the same name as `path`, which takes its place only when the block succeeds."""
    check_output(path, inputs)
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    try:
        with scratch_folder(target.parent, shown_as=path.parent) as folder:
            scratch = folder / path.name
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # a private file stays private, where the file system knows of that
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
    except OSError as error:
        raise _unwritten(path, error) from error


def _unwritten(path: Path, error: OSError) -> OutputError:
    return OutputError(
        "{file} could not be written ({cause}). Close it if it is open, free some space, or choose another folder.",
        file=path,
        cause=error.strerror or error,
    )

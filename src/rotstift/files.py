"""Where our own files go, and writing a file so that it is either whole or untouched."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rotstift.errors import OutputError, RotstiftError
from rotstift.messages import Message

FilePath = str | os.PathLike[str]

SQLITE_HEADER = b"SQLite format 3\0"
CACHE_VARIABLE = "ROTSTIFT_CACHE"
HOME_VARIABLE = "ROTSTIFT_HOME"


def cache_folder() -> Path:
    """For converted models and lexicon indexes. It never holds learner data, and may be deleted."""
    return _folder(CACHE_VARIABLE, "user_cache_dir")


def data_folder() -> Path:
    """For the list of recent projects and the certificates that we make."""
    return _folder(HOME_VARIABLE, "user_data_dir")


def _folder(variable: str, kind: str) -> Path:
    from platformdirs import PlatformDirs

    return Path(os.environ.get(variable) or getattr(PlatformDirs("rotstift", appauthor=False), kind)).expanduser()


def projects_folder() -> Path:
    """Where the start page puts projects: not in Documents, which is often synchronised to a cloud."""
    return Path(os.environ.get(HOME_VARIABLE) or "~/Rotstift").expanduser()


def is_database(path: Path) -> bool:
    """Whether the file is a SQLite database, as every project is."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def digest(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
    for place in (path.parent, *[path] * exists):
        if not os.access(place, os.W_OK):
            raise OutputError("{place} is write-protected. Choose another name or folder.", place=place.absolute())


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only when the block succeeds."""
    check_output(path, inputs)
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    scratch = target.with_name(f".{path.stem[:40]}-{os.urandom(4).hex()}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # a private file stays private, where the file system knows of that
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise _unwritten(path, error) from error
    except RotstiftError as error:
        # A writer inside the block knows the file only by the scratch name.
        names = {str(scratch): path, scratch.name: path.name}
        values = {key: names.get(str(value), value) for key, value in error.message.values.items()}
        error.message = Message(error.message.template, **values)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def _unwritten(path: Path, error: OSError) -> OutputError:
    return OutputError(
        "{file} could not be written ({cause}). Close it if it is open, free some space, or choose another folder.",
        file=path,
        cause=error.strerror or error,
    )

"""Where our own files go, and writing a file so that it is either whole or untouched."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rotstift.errors import OutputError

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
    """Refuse a path that is an input, a project or a folder. Call it before long work, too."""
    if not path.parent.is_dir():
        raise OutputError("The folder {folder} does not exist. Create it, or choose another.", folder=path.parent)
    if path.is_dir():
        raise OutputError("{file} is a folder. Give the name of a file.", file=path)
    if is_database(path) or (path.exists() and any(given.exists() and path.samefile(given) for given in inputs)):
        raise OutputError("{file} is an input or a project and is never replaced. Choose another name.", file=path)


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only when the block succeeds."""
    scratch = path.with_name(f".{path.stem[:40]}-{os.urandom(4).hex()}{path.suffix}")
    try:
        check_output(path, inputs)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OutputError(
            "{file} could not be written ({cause}). Close it if it is open, free some space, or choose another folder.",
            file=path,
            cause=error.strerror or error,
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()

"""Where new projects go, and which were opened lately."""

from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from rotstift.errors import OutputError
from rotstift.files import data_folder, projects_folder, replacing
from rotstift.project import SUFFIX

MOST_RECENT = 10


def _list_file() -> Path:
    return data_folder() / "recent.txt"


def projects() -> list[Path]:
    """Return the recent projects that still exist, the latest first."""
    try:
        lines = _list_file().read_text(encoding="utf-8").splitlines()
    except (OSError, UnicodeError):
        return []
    return [path for path in map(Path, lines) if path.is_file()]


def remember(project: Path) -> None:
    """Put a project at the top of the list. Grading goes on where the list cannot be written."""
    paths = list(dict.fromkeys([project.resolve(), *projects()]))[:MOST_RECENT]
    with suppress(OSError, OutputError, UnicodeError):
        _list_file().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_list_file()) as scratch:
            scratch.write_text("\n".join(map(str, paths)), encoding="utf-8")


def free_path(stem: str) -> Path:
    """Return an unused path for a new project, in Rotstift's own folder."""
    folder = projects_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(
            "The folder {folder} could not be made. Start Rotstift with --project and another place.", folder=folder
        ) from error
    numbered = (f"{stem} ({number})" for number in count(2))
    paths = (folder / f"{name}{SUFFIX}" for name in chain([stem], numbered))
    return next(path for path in paths if not path.exists())

"""Where new projects go, which were opened lately, and how far each has come."""

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from rotstift.errors import OutputError, ProjectError
from rotstift.files import data_folder, projects_folder, replacing
from rotstift.project import SUFFIX, Project
from rotstift.project.storage.glances import Glance, glance
from rotstift.project.storage.store import Store

MOST_RECENT = 10


class ListedProject(NamedTuple):
    """A project on the start page. `done` counts its finished items, and is None where that is not known."""

    path: Path
    changed: str
    glance: Glance
    done: int | None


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
    _write(_list_file(), "\n".join(map(str, paths)))


def _write(file: Path, text: str) -> None:
    with suppress(OSError, OutputError, UnicodeError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as scratch:
            scratch.write_text(text, encoding="utf-8")


def known_projects() -> list[Path]:
    """Return the recent projects, and then those in Rotstift's folder."""
    own: list[Path] = []
    with suppress(OSError):
        folder = projects_folder().resolve()
        visible = (path for path in folder.rglob(f"*{SUFFIX}") if not _is_hidden(path.relative_to(folder)))
        own = sorted(filter(Path.is_file, visible))
    return list(dict.fromkeys([*projects(), *own]))


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _progress_file() -> Path:
    return data_folder() / "progress.json"


def _progress() -> dict[str, list[int]]:
    """Return, by a project's path, when the file was last written and how many items were done then."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(_progress_file().read_text(encoding="utf-8")))
    return {}


def close(project: Project) -> None:
    """Close a project, and note how many items are done. Working that out from the file would need their graders."""
    with project.lock:
        done = None if project.unprepared else sum(bool(sheet.status.done) for sheet in project.included)
    project.close()
    if done is not None:
        with suppress(OSError):
            noted = {path: entry for path, entry in _progress().items() if Path(path).is_file()}
            noted[str(project.path.resolve())] = [project.path.stat().st_mtime_ns, done]
            _write(_progress_file(), json.dumps(noted))


def listed(paths: Iterable[Path]) -> list[ListedProject]:
    """Describe those of these projects that can be read."""
    found, progress = [], _progress()
    for path in paths:
        with suppress(OSError, ProjectError), Store(path) as store:
            written = path.stat()
            noted_at, done = progress.get(str(path), (0, 0))
            changed = datetime.fromtimestamp(written.st_mtime, UTC).isoformat()
            found.append(ListedProject(path, changed, glance(store), done if noted_at == written.st_mtime_ns else None))
    return found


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

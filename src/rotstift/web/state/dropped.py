"""Opening a project that was dropped on the page. A browser sends a file's name and content, but not its place."""

import shutil
from contextlib import suppress
from pathlib import Path

from rotstift.files import digest, replacing
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.imports.dropped_files import mark_as_copy, was_made_from
from rotstift.web.state import recent


def open_dropped(file: Path) -> tuple[Project, Message]:
    """Return the project to work on, and a sentence that says which it is.

    That is the copy that was made when the same file was dropped before; else the original, if it lies in Rotstift's
    folder or is a recent project; else a new copy.
    """
    dropped, size = digest(file), file.stat().st_size
    Project(file, shared=True, upgrade=False).close()  # refuses what is no project
    known = sorted(recent.known_projects(), key=lambda path: path.name != file.name)
    copy = next((path for path in known if was_made_from(path, dropped)), None)
    twin = None if copy else next((path for path in known if _has_content(path, size, dropped)), None)
    if twin and twin.name == file.name:
        return Project(twin), Message("You are working on {file}.", file=twin)
    # Under another name, the dropped file is a second one that holds the same learners.
    project = Project(copy or twin or _copied(file))
    try:
        mark_as_copy(project, file.name, dropped)
    except BaseException:
        project.close()
        raise
    return project, Message(
        "You are working on a copy, {file}. Next time, choose it from the recent projects.", file=project.path
    )


def _has_content(project: Path, size: int, dropped: str) -> bool:
    with suppress(OSError):
        return project.stat().st_size == size and digest(project) == dropped
    return False


def _copied(file: Path) -> Path:
    path = recent.free_path(file.stem)
    with replacing(path) as scratch:
        shutil.copyfile(file, scratch)
    return path

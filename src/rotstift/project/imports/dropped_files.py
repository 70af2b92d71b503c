"""Projects that are copies of a file which was dropped on the page."""

from contextlib import suppress
from pathlib import Path

from rotstift.errors import ProjectError
from rotstift.project.project import Project
from rotstift.project.storage import imports
from rotstift.project.storage.store import Store


def mark_as_copy(project: Project, name: str, digest: str) -> None:
    """Record the name and the hash of the file that the project is a copy of."""
    imports.remember_inputs(project.store, [digest])
    project.configure(copied_from=name)


def was_made_from(path: Path, digest: str) -> bool:
    """Whether `path` is a readable project that was made from the file with this hash."""
    with suppress(ProjectError), Store(path) as store:
        return imports.is_input(store, digest)
    return False

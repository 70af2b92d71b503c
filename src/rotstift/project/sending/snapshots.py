"""The exports that a project has made."""

from rotstift.project.project import Project
from rotstift.project.storage.snapshots import Snapshot, read


def snapshots(project: Project) -> list[Snapshot]:
    """Return the project's exports, the oldest first."""
    return read(project.store)

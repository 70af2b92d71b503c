"""Counting the teacher's changes to a running test, so that the proctor learns of them without reading the file."""

from weakref import WeakKeyDictionary

from rotstift.project.project import Project

_COUNTS: WeakKeyDictionary[Project, int] = WeakKeyDictionary()


def count(project: Project) -> int:
    return _COUNTS.get(project, 0)


def note(project: Project) -> None:
    """Count a change that is on disk, and may affect someone's next sentence."""
    _COUNTS[project] = count(project) + 1

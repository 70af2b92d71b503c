"""Rotstift scores the free-text parts of language tests on the user's own machine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rotstift.errors import RotstiftError

if TYPE_CHECKING:
    from rotstift.answers import Grader
    from rotstift.imitation import score_imitations
    from rotstift.project import Project
    from rotstift.project.analysis import analyse
    from rotstift.records import Target
    from rotstift.tables import read_responses, read_sitting

__all__ = [
    "Grader",
    "Project",
    "RotstiftError",
    "Target",
    "analyse",
    "read_responses",
    "read_sitting",
    "score_imitations",
]

# Every command runs this module, so each name is imported on first use: together they take most of a second.
_HOMES = {
    "Grader": "answers",
    "Project": "project",
    "Target": "records",
    "analyse": "project.analysis",
    "read_responses": "tables",
    "read_sitting": "tables",
    "score_imitations": "imitation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rotstift' has no attribute {name!r}")
    return getattr(import_module(f"rotstift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

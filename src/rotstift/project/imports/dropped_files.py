"""Recognising the project of a file that was dropped on the page: a copy of it, or one that holds its answers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rotstift.errors import ProjectError
from rotstift.project.imports.contents import SAME_ANSWERS
from rotstift.project.project import Project
from rotstift.project.recordings.arriving import labelled
from rotstift.project.storage import glances, imports
from rotstift.project.storage.store import Store
from rotstift.tables import Sitting

_LEARNERS_COMPARED = 40


def mark_as_copy(project: Project, name: str, digest: str) -> None:
    """Record the name and the hash of the file that the project is a copy of."""
    imports.remember_inputs(project.store, [digest])
    project.configure(copied_from=name)


def was_made_from(path: Path, digest: str) -> bool:
    """Whether `path` is a readable project that was made from the file with this hash."""
    with suppress(ProjectError), Store(path) as store:
        return imports.is_input(store, digest)
    return False


def holding(paths: Iterable[Path], sitting: Sitting) -> Iterator[Path]:
    """Yield the readable projects that hold this export, or an earlier one: the same people gave the same answers."""
    step = max(1, len(sitting.people) // _LEARNERS_COMPARED)
    learners = {learner.id for learner in sitting.people[::step]}
    theirs, _ = labelled(replace(sitting, responses=[own for own in sitting.responses if own.student in learners]), {})
    given = {(own.student, own.item): own.text for own in theirs.responses}
    for path in paths:
        with suppress(ProjectError), Store(path) as store:
            stored = glances.answers_of(store, learners)
            same = [given[learner, item] == text for learner, item, text in stored if (learner, item) in given]
            if same and sum(same) >= SAME_ANSWERS * len(same):
                yield path

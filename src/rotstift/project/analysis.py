"""A project's scores for the test's own statistics, and how close to a cut the test can tell."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rotstift.errors import InputError
from rotstift.files import FilePath, is_database
from rotstift.messages import Message
from rotstift.project.derived import derived_from
from rotstift.project.levels import place_learners
from rotstift.project.project import Project
from rotstift.project.sending.missing import lacking
from rotstift.records import Missing
from rotstift.report.analysis.reading import read_scores
from rotstift.report.analysis.scores import Scores
from rotstift.stats.arrays import means
from rotstift.stats.reliability import Consistency
from rotstift.tables import quoted

if TYPE_CHECKING:
    from rotstift.report.analysis.figures import ScoreAnalysis

# The error of measurement of fewer learners is too uncertain to show beside a level.
_MIN_LEARNERS = 20


class Precision(NamedTuple):
    """The standard error of measurement, and the numbers of the learners whose total is that close to a cut."""

    sem: float
    near_a_cut: Set[int]


def analyse(
    source: Project | FilePath, *, columns: Mapping[str, str] | None = None, own: Sequence[str] = ()
) -> "ScoreAnalysis":
    """Return the statistics of a project, of a project's file, or of a table of scores.

    For a table, `columns` names the headers of student, item, score or occasion where they are unusual, and `own`
    the columns of a matrix that hold numbers but are no items.
    """
    from rotstift.report.analysis.figures import analyse_scores  # loads scipy's optimiser

    if not isinstance(source, Project) and not is_database(Path(source)):
        return analyse_scores(read_scores(source, columns, own))
    if columns or own:
        raise InputError("A project knows its columns. Name none.")
    if isinstance(source, Project):
        source.prepare()
        return analyse_scores(scores(source))
    with Project(Path(source), shared=True, upgrade=False) as project:
        return analyse(project)


def scores(project: Project) -> Scores:
    """Return the grades that count in a prepared project."""
    with project.lock:
        return _scores(project)


def _scores(project: Project) -> Scores:
    levels, settings = place_learners(project), project.settings
    people, sheets = np.array(levels.people, dtype=np.intp), levels.sheets
    grades = np.empty((len(people), len(sheets)), order="F")
    for at, sheet in enumerate(sheets):
        grades[:, at] = means(np.searchsorted(people, sheet.merged.row_people), sheet.grades.row_points(), len(people))
    if settings.missing == Missing.BLANK:
        columns = {sheet: at for at, sheet in enumerate(sheets)}
        for learner, own in lacking(project).items():
            grades[np.searchsorted(people, learner), [columns[s] for s in own]] = [s.scale.worst for s in own]
    notes = []
    if held_back := [sheet.item.id for sheet in sheets if sheet.grades.suggestions]:
        notes.append(
            Message(
                "These items are not done, so their inferred grades are left out: {items}.", items=quoted(held_back)
            )
        )
    return Scores(
        settings.title,
        [project.people[learner].id for learner in levels.people],
        [replace(sheet.item, scale=sheet.scale, weight=sheet.weight) for sheet in sheets],
        grades,
        np.where(levels.placed, levels.points, np.nan),
        settings.levels,
        settings.cuts,
        notes=notes,
    )


def precision(project: Project) -> Precision | None:
    """Return how precisely a prepared project's test measures; None while too few learners have a total."""
    with project.lock:
        return _precision(project)


@derived_from(lambda project: project.revision)
def _precision(project: Project) -> Precision | None:
    levels = place_learners(project)
    if levels.placed.sum() < _MIN_LEARNERS or math.isnan(sem := Consistency.of_matrix(_scores(project).points).sem):
        return None
    near = (abs(levels.points[:, None] - np.array(project.settings.cuts)) <= sem).any(axis=1) & levels.placed
    return Precision(sem, frozenset(np.array(levels.people)[near].tolist()))

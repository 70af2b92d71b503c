"""A project's scores for the test's own statistics, and how close to a cut the test can tell."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain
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
from rotstift.project.storage import own_columns
from rotstift.records import Missing
from rotstift.report.analysis.reading import are_numbers, mean_cells, read_scores
from rotstift.report.analysis.scores import Scores
from rotstift.stats.arrays import means
from rotstift.stats.reliability import Consistency
from rotstift.tables import quoted
from rotstift.tables.writing.occasions import occasion_of, occasions_of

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
    """Return the grades that count in a prepared project, with its occasions and the user's own columns."""
    with project.lock:
        numbers = place_learners(project).people
        learners = [project.people[number] for number in numbers]
        headers = dict.fromkeys(chain.from_iterable(learner.own for learner in learners))
        columns = {header: [learner.own.get(header, "") for learner in learners] for header in headers}
        occasions = list(map(occasion_of, learners)) if len(occasions_of(learners)) > 1 else []
        return replace(_scores(project), occasions=occasions, columns=_response_means(project, numbers) | columns)


def _response_means(project: Project, learners: Sequence[int]) -> dict[str, list[str]]:
    """Return each of these learners' mean in every own column in which responses have numbers."""
    if not (own := own_columns.of_responses(project.store)):
        return {}
    rows = [row for sheet in project.included for row in sheet.rows if row.id in own]
    positions = np.searchsorted(learners, [row.person for row in rows])
    headers = dict.fromkeys(chain.from_iterable(own[row.id] for row in rows))
    cells = {header: [own[row.id].get(header, "") for row in rows] for header in headers}
    return {
        header: mean_cells(positions, found, len(learners)) for header, found in cells.items() if are_numbers(found)
    }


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
        [project.people[learner].student for learner in levels.people],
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

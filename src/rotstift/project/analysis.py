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
        found, (of_learners, of_items) = _scores(project), _response_columns(project, numbers)
        items = [replace(item, own={**own, **item.own}) for item, own in zip(found.items, of_items, strict=True)]
        return replace(found, items=items, occasions=occasions, columns=of_learners | columns)


def _response_columns(project: Project, learners: Sequence[int]) -> tuple[dict[str, list[str]], list[dict[str, str]]]:
    """Return what the responses' own columns say of these learners, by header, and of each item, as in a table."""
    sheets, own = project.included, own_columns.of_responses(project.store)
    of_learners: dict[str, list[str]] = {}
    of_items: list[dict[str, str]] = [{} for _ in sheets]
    rows = [(at, row.person, own[row.id]) for at, sheet in enumerate(sheets) for row in sheet.rows if row.id in own]
    for header in dict.fromkeys(chain.from_iterable(cells for _, _, cells in rows)):
        filled = ((item, learner, cells[header]) for item, learner, cells in rows if header in cells)
        items, numbers, texts = zip(*filled, strict=True)
        by_learner, by_item = dict(zip(numbers, texts, strict=True)), dict(zip(items, texts, strict=True))
        if tuple(map(by_learner.get, numbers)) == texts:
            of_learners[header] = [by_learner.get(learner, "") for learner in learners]
        elif tuple(map(by_item.get, items)) == texts:
            for item, text in by_item.items():
                of_items[item][header] = text
        elif are_numbers(texts):
            of_learners[header] = mean_cells(np.searchsorted(learners, numbers), texts, len(learners))
    return of_learners, of_items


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

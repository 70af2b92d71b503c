"""Finding the learners whose band is provisional, because an open check or a disagreement could still change it."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.messages import Message
from rotstift.project import audits
from rotstift.project.derived import derived_from
from rotstift.project.grading.sheet import Sheet
from rotstift.project.levels import Levels, place_learners
from rotstift.project.project import Project
from rotstift.project.queues import Queue
from rotstift.stats.arrays import Floats, Indices
from rotstift.stats.placement import lowest_bands


@dataclass(frozen=True, slots=True)
class OpenChecks:
    """What stands between the learners and a final band. It is false when nothing does.

    `provisional` holds learners' numbers. `waiting` counts, for each queue, the learners whose band depends on an
    answer in it. `unplaced` counts those who have no band, as their total is incomplete.
    """

    provisional: Set[int] = frozenset()
    waiting: Mapping[Queue, int] = field(default_factory=dict)
    unplaced: int = 0

    def __bool__(self) -> bool:
        return bool(self.provisional or self.unplaced)

    def line(self, queue: Queue) -> Message:
        """Say how many learners' bands depend on this queue."""
        n = self.waiting[queue]
        return {
            Queue.AUDIT: Message("Levels that the running audit could change: {n}", n=n),
            Queue.CONFLICTS: Message("Levels that depend on an answer on which raters disagree: {n}", n=n),
            Queue.OUTDATED: Message("Levels that depend on a grade that needs another look: {n}", n=n),
            Queue.PLACEMENT: Message("Levels that the check near the cut scores could change: {n}", n=n),
            Queue.UNSURE: Message("Levels that depend on an answer that was put off: {n}", n=n),
        }[queue]

    @property
    def about_unplaced(self) -> Message:
        return Message("Learners who have no level, as their total is incomplete: {n}", n=self.unplaced)

    def lines(self) -> list[Message]:
        lines = [self.line(queue) for queue in self.waiting]
        if self.unplaced:
            lines.append(self.about_unplaced)
        return lines


class _OpenRows(NamedTuple):
    """Rows of one sheet that wait in a queue, and the lowest and highest grade that each may end up with."""

    queue: Queue
    rows: Indices
    lowest: Floats | float
    highest: Floats | float


def open_checks(project: Project) -> OpenChecks:
    """Return what could still change a band in a prepared project. Without cut scores, nothing is open."""
    with project.lock:
        return _find(project) if project.settings.cuts else OpenChecks()


@derived_from(lambda project: project.revision)
def _find(project: Project) -> OpenChecks:
    levels = place_learners(project)
    concerned, loss, gain = _leeway(project, levels)
    lowest_band = lowest_bands(levels.sums - loss, levels.hurdles)
    highest_band = lowest_bands(levels.sums + gain, levels.hurdles)
    provisional = levels.placed & (lowest_band != highest_band)
    waiting = {queue: learners & (provisional | ~levels.placed) for queue, learners in concerned.items()}
    if not levels.placement.done:
        at_risk = levels.placed & (levels.placement.risks > 0)
        provisional |= at_risk
        if levels.among(levels.sheets).queue(1):
            waiting[Queue.PLACEMENT] = at_risk
    return OpenChecks(
        frozenset(np.array(levels.people, dtype=np.intp)[provisional].tolist()),
        {queue: int(waiting[queue].sum()) for queue in Queue if queue in waiting and waiting[queue].any()},
        int((~levels.placed).sum()),
    )


def _leeway(project: Project, levels: Levels) -> tuple[dict[Queue, NDArray[np.bool_]], Floats, Floats]:
    """Return who has an answer in each queue, and how far these answers could lower and raise each of `sums`."""
    count, numbers = len(levels.people), np.array(levels.people, dtype=np.intp)
    concerned: dict[Queue, NDArray[np.bool_]] = {}
    loss, gain = np.zeros_like(levels.sums), np.zeros_like(levels.sums)
    audited = audits.pending(project)
    for at, sheet in enumerate(levels.sheets):
        found = list(_open_rows(sheet, [answer.index for answer in audited if answer.item == sheet.number]))
        if not found or not sheet.weight:
            continue
        learners, grades = np.searchsorted(numbers, sheet.merged.row_people), sheet.grades.row_points()
        least, most = grades.copy(), grades.copy()
        for queue, rows, lowest, highest in found:
            least[rows], most[rows] = np.minimum(least[rows], lowest), np.maximum(most[rows], highest)
            concerned.setdefault(queue, np.zeros(count, dtype=bool))[learners[rows]] = True
        weights = [hurdle.weights[at] for hurdle in levels.hurdles]
        loss += np.outer(weights, np.bincount(learners, np.nan_to_num(grades - least), count))
        gain += np.outer(weights, np.bincount(learners, np.nan_to_num(most - grades), count))
    return concerned, loss, gain


def _open_rows(sheet: Sheet, audited: list[int]) -> Iterator[_OpenRows]:
    """Yield an item's open rows. A disagreement ends between the raters' grades, another check anywhere."""
    shared = sheet.ledger.shared_rows() & np.isnan(sheet.grades.marks)
    scale, answers = sheet.scale, np.where(shared, sheet.merged.row_answers, -1)
    unsure, outdated = [answer.index for answer in sheet.put_off], [answer.index for answer in sheet.outdated]
    for queue, indices in ((Queue.AUDIT, audited), (Queue.UNSURE, unsure), (Queue.OUTDATED, outdated)):
        if indices:
            yield _OpenRows(queue, np.flatnonzero(np.isin(answers, indices)), scale.lowest, scale.highest)
    if own := [row.id for row in sheet.outdated_splits]:
        yield _OpenRows(Queue.OUTDATED, np.searchsorted(sheet.merged.row_ids, own), scale.lowest, scale.highest)
    if disputed := sheet.disputed:
        bounds = np.zeros((len(sheet.answers), 2))
        for answer in disputed:
            given = [opinion.grade for opinion in sheet.verdict(answer).opinions if opinion.grade is not None]
            bounds[answer.index] = min(given), max(given)
        rows = np.flatnonzero(np.isin(answers, [answer.index for answer in disputed]))
        yield _OpenRows(Queue.CONFLICTS, rows, *bounds[answers[rows]].T)

"""Placing learners in bands, which users call levels, by the project's cut scores."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.project.derived import derived_from
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.sending.cuts import by_part
from rotstift.project.sending.missing import lacking
from rotstift.project.settings import Settings
from rotstift.records import Missing
from rotstift.stats.arrays import Floats, Indices
from rotstift.stats.convolution import DECIMALS
from rotstift.stats.placement import Check, Hurdle, Placement, PlacementItem, bands_reached, place


class Standing(NamedTuple):
    """A learner's total, and as `level` the index of their band. `risk` is the chance that the band is wrong.

    `ungraded` counts suggestions too, and the `missing` rows that hold the total back. While it is above 0, `points`
    is only the graded part and `level` means nothing.
    """

    points: float
    ungraded: int
    level: int
    risk: float
    missing: int


class Subtotal(NamedTuple):
    """A learner's points in one part, and None while they are incomplete. `holds_back`: a minimum lowers the band."""

    part: str
    points: float | None
    holds_back: bool


@dataclass(frozen=True, slots=True)
class Levels:
    """All learners' totals and bands, and the answers whose checking could change a band.

    `people[i]` is the project's number of the learner whom `placement` and the arrays count as i. The placement
    reckons with suggestions, to know which answers are worth checking. `sums` leaves them out. It has a row for each
    of the `hurdles`: the total, and then the `parts`. So has `open_rows`, which counts what keeps a sum incomplete.
    """

    people: list[int]
    sheets: list[Sheet]
    placement: Placement
    parts: list[str]
    hurdles: list[Hurdle]
    sums: Floats
    open_rows: Indices
    missing: Indices

    @property
    def points(self) -> Floats:
        return np.asarray(self.sums[0])

    @property
    def ungraded(self) -> Indices:
        return np.asarray(self.open_rows[0])

    @property
    def placed(self) -> NDArray[np.bool_]:
        """Whether each learner has a complete total, and so a band."""
        return np.asarray(self.ungraded == 0)

    @property
    def misplaced(self) -> float:
        """How many of those who have a band are expected to be in the wrong one."""
        return float(self.placement.risks[self.placed].sum())

    def standings(self, learners: Iterable[int]) -> dict[int, Standing]:
        """Return the standing of each of these learners who has a response that counts."""
        numbering = {learner: at for at, learner in enumerate(self.people)}
        found = {learner: numbering[learner] for learner in learners if learner in numbering}
        columns = (self.points, self.ungraded, self.placement.bands, self.placement.risks, self.missing)
        rows = zip(*(column[list(found.values())].tolist() for column in columns), strict=True)
        return dict(zip(found, map(Standing._make, rows), strict=True))

    def subtotals(self, learner: int) -> list[Subtotal]:
        """Return the subtotals of a learner who has a response that counts."""
        at = self.people.index(learner)
        asked = {sheet.item.part for sheet in self.sheets if learner in sheet.merged.row_people}
        reached = [bands_reached(row[at], hurdle.cuts) for row, hurdle in zip(self.sums, self.hurdles, strict=True)]
        return [
            Subtotal(
                part,
                None if self.open_rows[row, at] else float(self.sums[row, at]),
                bool(self.placed[at] and reached[row] < reached[0]),
            )
            for row, part in enumerate(self.parts, 1)
            if part in asked or self.open_rows[row, at]
        ]

    def among(self, sheets: Collection[Sheet], but: Collection[Answer] = ()) -> "Levels":
        """Return a copy that offers only these items' answers for checking, and none that is put off or in `but`."""
        gains = tuple(gain.copy() for gain in self.placement.gains)
        for sheet, gain in zip(self.sheets, gains, strict=True):
            if sheet not in sheets:
                gain[:] = 0
            gain[[answer.index for answer in (*sheet.put_off, *but) if answer.item == sheet.number]] = 0
            gain[len(sheet.answers) :] = 0
        return replace(self, placement=replace(self.placement, gains=gains))

    def queue(self, limit: int | None = None) -> list[Answer]:
        """Return the answers that could move someone across a cut, the most decisive first."""
        return self._answers(self.placement.queue(limit))

    def round(self) -> list[Answer]:
        """Return the most decisive answers of one item."""
        return self._answers(self.placement.round())

    def _answers(self, checks: Iterable[Check]) -> list[Answer]:
        found = ((self.sheets[check.item], check.answer) for check in checks)
        return [sheet.answers[index] for sheet, index in found if index < len(sheet.answers)]


def place_learners(project: Project) -> Levels:
    """Total each learner's grades, and place them by the cut scores. The project must be prepared."""
    with project.lock:
        return _place(project)


@derived_from(lambda project: project.revision)
def _place(project: Project) -> Levels:
    return place_later(project)()


def place_later(project: Project) -> Callable[[], Levels]:
    """Take the grades as they are now. What is returned does the slow rest of the placement, and needs no lock."""
    sheets, meaning = project.included, project.settings.missing
    present = np.zeros(max(project.people, default=0) + 1, dtype=bool)
    for sheet in sheets:
        present[sheet.merged.row_people] = True
    numbering, count = present.cumsum() - 1, int(present.sum())
    absent: dict[Sheet, list[int]] = {sheet: [] for sheet in sheets}
    parts = list(by_part(sheets))
    rows_of = {sheet: [0, parts.index(sheet.item.part) + 1] if sheet.item.part else [0] for sheet in sheets}
    sums, open_rows = np.zeros((len(parts) + 1, count)), np.zeros((len(parts) + 1, count), dtype=np.intp)
    for learner, own in lacking(project).items():
        for sheet in own:
            if meaning == Missing.OPEN:
                open_rows[rows_of[sheet], numbering[learner]] += 1
            elif meaning == Missing.BLANK:
                absent[sheet].append(learner)
    items, missing = [], open_rows[0].copy()
    for sheet in sheets:
        learners = numbering[np.append(sheet.merged.row_people, np.array(absent[sheet], dtype=np.intp))]
        grades = np.append(sheet.grades.row_points(), np.full(len(absent[sheet]), sheet.scale.worst, dtype=float))
        sums[rows_of[sheet]] += np.bincount(learners, sheet.weight * np.nan_to_num(grades), count)
        open_rows[rows_of[sheet]] += np.bincount(learners[np.isnan(grades)], minlength=count)
        items.append(_placement_item(sheet, learners, grades, missing[learners] > 0, count))
    hurdles = _hurdles(sheets, parts, project.settings)
    people, cuts, sums = np.flatnonzero(present).tolist(), project.settings.cuts, sums.round(DECIMALS)
    return lambda: Levels(
        people, sheets, place(items, cuts, parts=hurdles[1:]), parts, hurdles, sums, open_rows, missing
    )


def _hurdles(sheets: Sequence[Sheet], parts: Sequence[str], settings: Settings) -> list[Hurdle]:
    """Return the total's hurdle, and each part's. A minimum holds for the higher levels too."""
    hurdles = [Hurdle([sheet.weight for sheet in sheets], settings.cuts)]
    for part in parts:
        minimums = [settings.part(part).minimums.get(level, -np.inf) for level in settings.levels[1:]]
        weights = [sheet.weight if sheet.item.part == part else 0 for sheet in sheets]
        hurdles.append(Hurdle(weights, list(accumulate(minimums, max))))
    return hurdles


def _placement_item(
    sheet: Sheet, learners: Indices, grades: Floats, unplaced: NDArray[np.bool_], count: int
) -> PlacementItem:
    """Return an item as the placement sees it.

    After the real answers comes an unknown one. Blanks, marks and learners' own grades are certain points apart from
    the answers. So are the responses of the `unplaced`, to whom no check gives a band.
    """
    width, unknown = len(sheet.scale), len(sheet.answers)
    shared = sheet.ledger.shared_rows() & np.isnan(sheet.grades.marks)
    answers = np.full(len(learners), -1)
    answers[: len(sheet.rows)] = np.where(shared, sheet.merged.row_answers, -1)
    certain = unplaced | ((answers < 0) & ~np.isnan(grades))
    answers[answers < 0] = unknown
    probabilities = np.vstack([sheet.grades.probabilities, np.full(width, 1 / width)])
    points = np.append(sheet.grades.points, np.nan)
    given = np.bincount(learners[certain], np.nan_to_num(grades[certain]), count)
    return PlacementItem(sheet.weight, sheet.scale, probabilities, points, learners[~certain], answers[~certain], given)

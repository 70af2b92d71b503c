"""Placing learners by the project's cut scores."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.project.given import Answer
from rotstift.project.project import Project
from rotstift.project.sheet import Sheet
from rotstift.stats.placement import Check, Placement, PlacementItem, place


class Standing(NamedTuple):
    """While `ungraded` is above 0, `points` is only the graded part. `risk` is the chance that `level` is wrong."""

    points: float
    ungraded: int
    level: int
    risk: float


@dataclass(frozen=True, slots=True)
class Levels:
    """`people[i]` is the project's number of the learner whom `placement` counts as i."""

    people: list[int]
    sheets: list[Sheet]
    placement: Placement
    ungraded: NDArray[np.intp]

    def standings(self, people: Iterable[int]) -> dict[int, Standing]:
        """Those of these learners who have a response that counts."""
        numbering = {person: at for at, person in enumerate(self.people)}
        placed = self.placement
        return {
            person: Standing(float(placed.totals[at]), int(self.ungraded[at]), int(placed.levels[at]), placed.risks[at])
            for person in people
            if (at := numbering.get(person)) is not None
        }

    def among(self, sheets: Collection[Sheet], but: Collection[Answer] = ()) -> "Levels":
        """With only these items' answers left to check, and none that was put off."""
        gains = tuple(gain * (sheet in sheets) for sheet, gain in zip(self.sheets, self.placement.gains, strict=True))
        for sheet, gain in zip(self.sheets, gains, strict=True):
            gain[[answer.index for answer in (*sheet.having("unsure"), *but) if answer.item == sheet.number]] = 0
            gain[len(sheet.answers) :] = 0
        return replace(self, placement=replace(self.placement, gains=gains))

    def queue(self, limit: int | None = None) -> list[Answer]:
        """The answers that could move someone across a cut, the most decisive first."""
        return self._answers(self.placement.queue(limit))

    def round(self) -> list[Answer]:
        """The most decisive answers of one item."""
        return self._answers(self.placement.round())

    def _answers(self, checks: Iterable[Check]) -> list[Answer]:
        found = ((self.sheets[check.item], check.answer) for check in checks)
        return [sheet.answers[index] for sheet, index in found if index < len(sheet.answers)]


def place_learners(project: Project) -> Levels:
    with project.lock:
        if "levels" not in project.derived:
            project.derived["levels"] = _place(project)
        levels: Levels = project.derived["levels"]
    return levels


def _place(project: Project) -> Levels:
    sheets = project.included
    present = np.zeros(max(project.people, default=0) + 1, dtype=bool)
    for sheet in sheets:
        present[sheet.given.row_people] = True
    numbering = present.cumsum() - 1
    items = [_item(sheet, numbering[sheet.given.row_people]) for sheet in sheets]
    ungraded = np.zeros(present.sum(), dtype=np.intp)
    for item in items:
        lacking = np.isnan(np.asarray(item.grades))[np.asarray(item.answers)]
        ungraded += np.bincount(np.asarray(item.people)[lacking], minlength=len(ungraded))
    return Levels(np.flatnonzero(present).tolist(), sheets, place(items, project.settings.cuts), ungraded)


def _item(sheet: Sheet, people: NDArray[np.intp]) -> PlacementItem:
    """After the real answers comes a certain one for each grade, for blanks and splits, and then an unknown one."""
    width, first = len(sheet.scale), len(sheet.answers)
    answers = np.where(sheet.given.row_answers < 0, first, sheet.given.row_answers)
    certain = {grade: first + at for at, grade in enumerate(sheet.scale)}
    for at, split in sheet.split_rows():
        answers[at] = certain.get(split.grade or 0, first + width)
    probabilities = np.vstack([sheet.probabilities, np.eye(width), np.full(width, 1 / width)])
    grades = np.concatenate([sheet.points, sheet.scale.grades, [np.nan]])
    return PlacementItem(sheet.item.weight, sheet.scale, probabilities, grades, people, answers)

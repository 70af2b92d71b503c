"""Each learner's total and subtotals, with what they could have been, worked out once for an export."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rotstift.records import Item, Results
from rotstift.stats.arrays import Floats, Indices, means

_DECIMALS = 6


class Sum(NamedTuple):
    """A learner's weighted points in the test or in a part. While `ungraded` is above 0, they are only the graded part.

    The scales of the learner's items allow from `least` to `most`. `best` is NaN where it is unknown, as those are.
    """

    points: float
    ungraded: int
    least: float
    most: float
    best: float


class GradeRows(NamedTuple):
    """A row per response: the positions of its learner and its item, and the grade that counts, or NaN."""

    learners: Indices
    items: Indices
    grades: Floats


class ClassSums:
    """The sums of learners, given by ids. `missing` rows are ungraded, or with `blank` get the worst grade."""

    def __init__(
        self,
        learners: Sequence[str],
        items: Sequence[Item],
        rows: GradeRows,
        missing: Mapping[str, Sequence[str]],
        *,
        blank: bool = False,
    ) -> None:
        self.learners, self.items = learners, items
        self.parts = list(dict.fromkeys(item.part for item in items if item.part))
        who, what = _positions(learners), _positions([item.id for item in items])
        absent = [(who[learner], what[item]) for learner, own in missing.items() for item in own]
        lacking, lacked = np.array(absent, dtype=np.intp).reshape(-1, 2).T
        unanswered = np.array([item.scale.worst if blank and item.scale else None for item in items], dtype=float)
        self._rows = GradeRows(
            np.append(rows.learners, lacking), np.append(rows.items, lacked), np.append(rows.grades, unanswered[lacked])
        )

    @classmethod
    def of(cls, results: Results) -> Self:
        learners = [learner.id for learner in results.people]
        who, what = _positions(learners), _positions([item.id for item in results.items])
        rows = GradeRows(
            np.array([who[response.student] for response in results.responses], dtype=np.intp),
            np.array([what[response.item] for response in results.responses], dtype=np.intp),
            np.array([math.nan if grade.suggested else grade.value for grade in results.grades], dtype=float),
        )
        return cls(learners, results.items, rows, results.missing or {})

    @cached_property
    def totals(self) -> dict[str, Sum]:
        """The total of each learner who has a response, by their id."""
        return self._summed(self._rows)

    @cached_property
    def subtotals(self) -> dict[str, dict[str, Sum]]:
        """By part, the subtotal of each learner who has an item in it."""
        inside = {part: np.array([item.part == part for item in self.items])[self._rows.items] for part in self.parts}
        return {part: self._summed(GradeRows(*(column[own] for column in self._rows))) for part, own in inside.items()}

    def _summed(self, rows: GradeRows) -> dict[str, Sum]:
        def by_learner(values: Floats) -> list[float]:
            return list((np.bincount(rows.learners, values, len(self.learners)).round(_DECIMALS) + 0.0).tolist())

        weights = np.array([item.weight for item in self.items])
        ends = np.array(list(map(_ends, self.items))).reshape(-1, 3).T
        columns = (
            by_learner(weights[rows.items] * np.nan_to_num(rows.grades)),
            np.bincount(rows.learners[np.isnan(rows.grades)], minlength=len(self.learners)).tolist(),
            *(by_learner(end[rows.items]) for end in ends),
        )
        sums = list(map(Sum._make, zip(*columns, strict=True)))
        return {self.learners[at]: sums[at] for at in np.flatnonzero(np.bincount(rows.learners)).tolist()}

    @cached_property
    def _cells(self) -> Indices:
        return self._rows.learners * len(self.items) + self._rows.items

    @cached_property
    def repeating(self) -> set[str]:
        """Who answered an item more than once."""
        twice = np.flatnonzero(np.bincount(self._cells) > 1)
        return {self.learners[cell // len(self.items)] for cell in twice.tolist()}

    def points(self) -> Floats:
        """Return learners × items: the weighted points, of repeated responses their mean, and NaN for none."""
        shape = len(self.learners), len(self.items)
        grades = means(self._cells, self._rows.grades, math.prod(shape)).reshape(shape)
        return np.asarray(grades * [item.weight for item in self.items])


def sum_of(item: Item, grade: float) -> Sum:
    """Return what one grade adds to a total."""
    return Sum(item.weight * grade, 0, *_ends(item))


def _ends(item: Item) -> tuple[float, float, float]:
    """Return the least, the most and the best that an item adds to a total."""
    if item.scale is None:
        return math.nan, math.nan, math.nan
    least, most = item.weight * item.scale.lowest, item.weight * item.scale.highest
    return least, most, math.nan if item.scale.direction_unclear else least if item.scale.lower_is_better else most


def _positions(ids: Sequence[str]) -> dict[str, int]:
    return {name: at for at, name in enumerate(ids)}

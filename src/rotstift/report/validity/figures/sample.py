"""Ratings as checked arrays, with each response's scale."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rotstift.errors import InputError
from rotstift.records import MAX_GRADES, Scale
from rotstift.report.ratings import Ratings, Scores
from rotstift.stats.agreement import Tally, positions
from rotstift.stats.arrays import PRECISION, Floats, Indices, Labels, ratio

_GRADE_DECIMALS = 6


class Sample:
    """The ratings as checked arrays with an entry per response, which are NaN where a score is missing.

    `compared` holds the indices of the responses that have both a gold and a machine score.
    """

    def __init__(self, ratings: Ratings) -> None:
        self.ratings = ratings
        self.size = size = len(ratings.machine)
        _check_lengths(ratings)
        self.raters = tuple(ratings.human)
        self.machine = _array(ratings.machine)
        self.human = np.array([_array(scores) for scores in ratings.human.values()]).reshape(len(self.raters), size).T
        self.gold = self.rating(0) if ratings.gold is None else _array(ratings.gold)
        self.final = None if ratings.final is None else _array(ratings.final)
        self.learners = (
            Labels(("",) * size, np.arange(size)) if ratings.students is None else Labels.of(ratings.students)
        )
        self.items = Labels.of([""] * size if ratings.items is None else ratings.items)
        self.compared = np.flatnonzero(~np.isnan(self.gold + self.machine))

        declared = [ratings.scales.get(item, ratings.scale) for item in self.items.names]
        undeclared = np.array([scale is None for scale in declared], dtype=bool)[self.items.codes]
        self.inferred = infer_scale(self._scores(undeclared)) if undeclared.any() else None
        self.item_scales = [
            _directed(scale or self.inferred or Scale.of([0, 1]), ratings.lower_is_better) for scale in declared
        ]
        self.scales = list(dict.fromkeys(self.item_scales))
        self.scale_of = self.per_item([self.scales.index(scale) for scale in self.item_scales]).astype(np.intp)
        for number, scale in enumerate(self.scales):
            positions(self._scores(self.scale_of == number), scale)
        # Where the direction is unclear, either end will do for comparing two scorers.
        self._start = self.per_item(
            [scale.lowest if scale.worst is None else scale.worst for scale in self.item_scales]
        )
        self.direction = self.per_item([-1 if scale.lower_is_better else 1 for scale in self.item_scales])
        self.range = self.per_item([scale.highest - scale.lowest for scale in self.item_scales])
        self.weights = self.per_item([ratings.weights.get(item, 1.0) for item in self.items.names])

    def per_item(self, values: Sequence[float]) -> Floats:
        """Give each response its item's value."""
        return np.array(values, dtype=float)[self.items.codes]

    def attained(self, scores: Floats) -> Floats:
        """Return how far each response's score lies from the worst grade."""
        return np.abs(scores - self._start)

    def rating(self, turn: int) -> Floats:
        """Return the first (0) or second (1) rating of each response, whoever gave it."""
        given = ~np.isnan(self.human)
        rows, raters = np.nonzero(given & (given.cumsum(axis=1) == turn + 1))
        scores = np.full(self.size, np.nan)
        scores[rows] = self.human[rows, raters]
        return scores

    def pooled(self, scores: Floats, rows: Indices, among: Indices | None = None) -> Floats:
        """Return scores that can be mixed: points where the responses share a scale, else shares of the range.

        Responses that will be set against a larger sample, `among`, take the unit of that sample.
        """
        if not np.diff(self.scale_of[rows if among is None else among]).any():
            return scores[rows]
        return ratio(np.abs(scores[rows].T - self._start[rows]), self.range[rows]).T.round(PRECISION)

    def tally(
        self, first: Floats, second: Floats, rows: Indices, among: Indices | None = None
    ) -> tuple[Tally, Indices]:
        """Count the pairs of scores in these responses, which must have both."""
        steps = np.zeros(len(rows), dtype=np.intp)
        for number in np.unique(self.scale_of[rows]):
            on_it, scale = self.scale_of[rows] == number, self.scales[number]
            steps[on_it] = abs(positions(first[rows[on_it]], scale) - positions(second[rows[on_it]], scale))
        return Tally.with_cells(self.pooled(first, rows, among), self.pooled(second, rows, among), steps)

    def _scores(self, chosen: np.ndarray) -> Floats:
        """Return the distinct scores that anyone gave to the chosen responses."""
        columns = [column for column in (self.machine, self.gold, self.human, self.final) if column is not None]
        scores: Floats = np.unique(np.concatenate([column[chosen].ravel() for column in columns]))
        return np.extract(~np.isnan(scores), scores)


def infer_scale(scores: Iterable[float]) -> Scale:
    """Guess a scale: even steps from the lowest score to the highest where they fit, and otherwise just the scores."""
    seen = np.unique(np.round(list(scores), _GRADE_DECIMALS))
    if len(seen) > MAX_GRADES:
        raise InputError(
            "The scores take {count} different values, but a scale has at most {most}. "
            "Round them to the grades of the scale, or check that these are the right columns.",
            count=len(seen),
            most=MAX_GRADES,
        )
    if len(seen) < 2:
        seen = np.unique([*seen, 0]) if seen.any() else np.array([0.0, 1.0])
    for step in (1, np.diff(seen).min()):
        places = (seen - seen[0]) / step
        if places[-1] < MAX_GRADES and np.allclose(places, places.round(), rtol=0, atol=1e-7):
            return Scale.of((seen[0] + step * np.arange(round(places[-1]) + 1)).round(_GRADE_DECIMALS).tolist())
    return Scale.of(seen.tolist())


def scale_name(scale: Scale) -> str:
    """Return `0–12` for a run of whole numbers, and otherwise the grades."""
    if len(scale) > 3 and scale.lowest >= 0 and all(grade == int(scale.lowest) + at for at, grade in enumerate(scale)):
        return f"{scale.lowest:.0f}–{scale.highest:.0f}"
    return str(scale)


def _directed(scale: Scale, lower_is_better: bool | None) -> Scale:
    return replace(scale, lower_is_better=lower_is_better) if scale.lower_is_better is None else scale


def _array(scores: Scores) -> Floats:
    return np.array(scores, dtype=float).round(PRECISION)


def _check_lengths(ratings: Ratings) -> None:
    optional = (ratings.gold, ratings.final, ratings.students, ratings.items, ratings.groups, ratings.deviations)
    if any(
        column is not None and len(column) != len(ratings.machine) for column in (*ratings.human.values(), *optional)
    ):
        raise InputError("The ratings differ in length. Give one entry per response, and None for a missing score.")

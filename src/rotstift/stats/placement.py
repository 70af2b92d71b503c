"""Who may be on the wrong side of a cut score, and which answers would settle it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rotstift.records import Scale
from rotstift.stats.agreement import positions
from rotstift.stats.arrays import Floats, Indices
from rotstift.stats.convolution import DECIMALS, Layer, convolve

# The queue is empty when, with this confidence, at most this share of the learners has a wrong level.
CONFIDENCE, TOLERANCE = 0.95, 0.01
# The probabilities are estimates themselves. This is the relative error that the stopping rule allows for.
CALIBRATION_ERROR = 0.3
# A round has one check for this many learners. The more they are, the less one check changes the queue.
LEARNERS_PER_CHECK = 200


@dataclass(frozen=True, slots=True)
class PlacementItem:
    """One item's distinct answers, and who gave them.

    Per distinct answer: a row of `probabilities` over the scale, and its current grade (None or NaN if unknown).
    An answer is settled when its current grade has probability 1. Per response: `people` holds the learner's number
    and `answers` the number of the distinct answer. A learner may be missing, or occur several times.
    """

    weight: float
    scale: Scale
    probabilities: ArrayLike
    grades: ArrayLike | Sequence[float | None]
    people: ArrayLike
    answers: ArrayLike


class Check(NamedTuple):
    """A distinct answer worth grading. `gain` is the number of learners whose level it is expected to decide."""

    item: int
    answer: int
    gain: float


@dataclass(frozen=True, slots=True)
class Placement:
    """Per learner: the points so far, the level (the number of cuts reached) and the chance that it is wrong.

    `gains` is per item and distinct answer. `confidence` is the chance that the misplaced are within the tolerance.
    """

    totals: Floats
    levels: Indices
    risks: Floats
    gains: tuple[Floats, ...]
    confidence: float

    @property
    def expected_misplaced(self) -> float:
        return float(self.risks.sum())

    @property
    def done(self) -> bool:
        """Whether the rater may stop. The queue is empty exactly then."""
        return self.confidence >= CONFIDENCE or not any(gains.any() for gains in self.gains)

    def queue(self, limit: int | None = None) -> list[Check]:
        """The answers that could move someone across a cut, best first; empty once `done`."""
        if self.done:
            return []
        gains = np.concatenate(self.gains)
        starts = np.cumsum([0, *map(len, self.gains)])
        useful = np.flatnonzero(gains)
        best = useful[np.argsort(-gains[useful], kind="stable")[:limit]]
        items = np.searchsorted(starts, best, side="right") - 1
        return list(map(Check, items.tolist(), (best - starts[items]).tolist(), gains[best].tolist()))

    def round(self) -> list[Check]:
        """The best checks of one item: as many as may be made before the queue is worth computing again."""
        size = max(1, len(self.totals) // LEARNERS_PER_CHECK)
        best = np.argmax([np.sort(gains)[-size:].sum() for gains in self.gains] or [0])
        return replace(self, gains=tuple(gains * (at == best) for at, gains in enumerate(self.gains))).queue(size)


def levels(totals: ArrayLike, cuts: ArrayLike) -> Indices:
    """How many cuts each total reaches. A total equal to a cut reaches it."""
    bounds, points = (np.asarray(values, dtype=float).round(DECIMALS) for values in (cuts, totals))
    return np.searchsorted(np.sort(bounds), points, side="right")


def place(items: Sequence[PlacementItem], cuts: Sequence[float], tolerance: float = TOLERANCE) -> Placement:
    """Levels, risks and the queue in one pass. An unknown grade adds nothing to a total, but counts in its risk."""
    count = max((int(np.max(item.people, initial=-1)) + 1 for item in items if np.size(item.people)), default=0)
    totals = np.zeros(count)
    for item in items:
        points = item.weight * np.nan_to_num(np.asarray(item.grades, dtype=float))
        totals += np.bincount(_indices(item.people), points[_indices(item.answers)], count)
    reached = levels(totals, cuts)
    gains = tuple(np.zeros(len(np.asarray(item.grades))) for item in items)
    layers = [layer for number, item in enumerate(items) for layer in _layers(number, item)] if len(cuts) else []
    if not layers:
        return Placement(totals, reached, np.zeros(count), gains, 1.0)
    risks, decisive = convolve(layers, totals, np.sort(cuts), reached)
    companies = []
    for layer, chances in zip(layers, decisive, strict=True):
        shared = np.bincount(layer.answers, chances, len(gains[layer.item]))
        gains[layer.item][:] += shared
        # If this response misplaces its learner, how many does the same wrong grade misplace in all?
        companies.append(1 + (shared[layer.answers] - chances) / layer.doubts)
    by_company = np.bincount(np.concatenate(companies).round().astype(np.intp), np.concatenate(decisive)).astype(float)
    tolerated = int(round(tolerance * count, DECIMALS))
    return Placement(totals, reached, risks, gains, _chance_of_at_most(tolerated, float(risks.sum()), by_company))


def _chance_of_at_most(tolerated: int, expected: float, by_company: Floats) -> float:
    """Of the `expected` misplaced learners, a part proportional to `by_company[k]` is misplaced k at a time.

    Mishaps arrive at a rate that is itself uncertain, so their number is negative binomial. Panjer's recursion turns
    it into the distribution of the number of learners.
    """
    if not by_company.any():
        return 1.0
    rates = expected * by_company[1:] / by_company.sum() / np.arange(1, len(by_company))
    shape = CALIBRATION_ERROR**-2
    sizes = np.pad(rates / (rates.sum() + shape), (0, tolerated))
    chances = np.zeros(tolerated + 1)
    chances[0] = (1 + rates.sum() / shape) ** -shape
    for total in range(1, tolerated + 1):
        factors = 1 + (shape - 1) * np.arange(1, total + 1) / total
        chances[total] = (factors * sizes[:total]) @ chances[:total][::-1]
    return float(chances.sum())


def _indices(values: ArrayLike) -> Indices:
    return np.asarray(values, dtype=np.intp)


def _layers(number: int, item: PlacementItem) -> Iterator[Layer]:
    grades = np.asarray(item.grades, dtype=float)
    known = ~np.isnan(grades)
    current = np.full(len(grades), len(item.scale))
    current[known] = positions(grades[known], item.scale)
    probabilities = np.zeros((len(grades), len(item.scale) + 1), dtype=np.float32)
    probabilities[:, :-1] = np.reshape(item.probabilities, (len(grades), len(item.scale)))
    unsettled = probabilities[np.arange(len(grades)), current] < 1
    people, answers = _indices(item.people), _indices(item.answers)
    # One answer given twice has one grade: it counts double rather than as two independent chances.
    pairs, times = np.unique((people * len(grades) + answers)[unsettled[answers]], return_counts=True)
    if not item.weight or not len(pairs):
        return
    people, answers = np.divmod(pairs, len(grades))
    turns = np.arange(len(people)) - np.searchsorted(people, people)
    kinds = turns * (times.max() + 1) + times
    for kind in np.unique(kinds):
        chosen = np.flatnonzero(kinds == kind)
        points = np.array([*item.scale, 0.0]) * item.weight * times[chosen[0]]
        given = answers[chosen]
        yield Layer(number, points, people[chosen], given, current[given], probabilities[given])

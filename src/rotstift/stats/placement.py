"""Placing learners in bands by cut scores: who may be in the wrong one, and which answers would settle it.

A band is a course level, numbered by how many cuts a total reaches. A part's minimums can hold a learner below that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rotstift.records import Scale
from rotstift.stats.agreement import positions
from rotstift.stats.arrays import Floats, Indices
from rotstift.stats.convolution import DECIMALS, Layer, convolve

# The queue is empty when, with this confidence, at most this share of the learners is in a wrong band.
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
    `certain` has each learner's further points for the item, which need not lie on its scale.
    """

    weight: float
    scale: Scale
    probabilities: ArrayLike
    grades: ArrayLike | Sequence[float | None]
    people: ArrayLike
    answers: ArrayLike
    certain: ArrayLike = ()


class Hurdle(NamedTuple):
    """A sum that bands depend on: each item's weight in it, and the least that each band but the lowest needs.

    The cuts never fall, and are minus infinity where a band needs nothing.
    """

    weights: Sequence[float]
    cuts: Sequence[float]


class Check(NamedTuple):
    """A distinct answer worth grading. `gain` is the number of learners whose band it is expected to decide."""

    item: int
    answer: int
    gain: float


@dataclass(frozen=True, slots=True)
class Placement:
    """The learners' bands, with per learner the total so far and the risk, which is the chance that the band is wrong.

    `gains` is per item and distinct answer. `confidence` is the chance that the misplaced are within the tolerance.
    """

    totals: Floats
    bands: Indices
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
        """Return the answers that could move someone across a cut, best first; empty once `done`."""
        if self.done:
            return []
        gains = np.concatenate(self.gains)
        starts = np.cumsum([0, *map(len, self.gains)])
        useful = np.flatnonzero(gains)
        best = useful[np.argsort(-gains[useful], kind="stable")[:limit]]
        items = np.searchsorted(starts, best, side="right") - 1
        return list(map(Check, items.tolist(), (best - starts[items]).tolist(), gains[best].tolist()))

    def round(self) -> list[Check]:
        """Return the best checks of one item: as many as may be made before the queue is worth recomputing."""
        size = max(1, len(self.totals) // LEARNERS_PER_CHECK)
        best = np.argmax([np.sort(gains)[-size:].sum() for gains in self.gains] or [0])
        only_best = tuple(gains if item == best else np.zeros_like(gains) for item, gains in enumerate(self.gains))
        return replace(self, gains=only_best).queue(size)


def bands_reached(totals: ArrayLike, cuts: ArrayLike) -> Indices:
    """Return how many cuts each total reaches. A total equal to a cut reaches it."""
    bounds, points = (np.asarray(values, dtype=float).round(DECIMALS) for values in (cuts, totals))
    return np.searchsorted(np.sort(bounds), points, side="right")


def lowest_bands(sums: Floats, hurdles: Sequence[Hurdle]) -> Indices:
    """Return the band that each learner reaches on every hurdle. `sums` has a row per hurdle."""
    return np.asarray(np.min([bands_reached(row, hurdle.cuts) for row, hurdle in zip(sums, hurdles, strict=True)], 0))


def place(
    items: Sequence[PlacementItem], cuts: Sequence[float], tolerance: float = TOLERANCE, parts: Sequence[Hurdle] = ()
) -> Placement:
    """Compute the bands, the risks and the queue. An unknown grade adds nothing to a total, but counts in its risk.

    With the minimums of `parts`, a risk is the sum of the hurdles' risks, and so errs on the high side.
    """
    count = max((max(_indices(item.people).max(initial=-1) + 1, np.size(item.certain)) for item in items), default=0)
    hurdles = [Hurdle([item.weight for item in items], sorted(cuts))]
    hurdles += (part for part in parts if np.isfinite(part.cuts).any())
    sums = np.zeros((len(hurdles), count))
    for number, item in enumerate(items):
        points = np.nan_to_num(np.asarray(item.grades, dtype=float))[_indices(item.answers)]
        weights = [hurdle.weights[number] for hurdle in hurdles]
        certain = np.pad(np.asarray(item.certain, dtype=float), (0, count - np.size(item.certain)))
        sums += np.outer(weights, np.bincount(_indices(item.people), points, count) + certain)
    totals, reached = sums[0], lowest_bands(sums, hurdles)
    gains = tuple(np.zeros(len(np.asarray(item.grades))) for item in items)
    risks, layers, decisive = np.zeros(count), [], []
    for hurdle, own_sums, own_cuts in zip(hurdles, sums, _cuts_at_stake(hurdles, sums, reached), strict=False):
        weighted = (replace(item, weight=weight) for item, weight in zip(items, hurdle.weights, strict=True))
        if own_layers := [layer for number, item in enumerate(weighted) for layer in _layers(number, item)]:
            own_risks, own_decisive = convolve(own_layers, own_sums, own_cuts, reached)
            risks = (risks + own_risks).clip(max=1)
            layers += own_layers
            decisive += own_decisive
    if not layers:
        return Placement(totals, reached, risks, gains, 1.0)
    group_sizes = []
    for layer, chances in zip(layers, decisive, strict=True):
        shared = np.bincount(layer.answers, chances, len(gains[layer.item]))
        gains[layer.item][:] += shared
        # If this response misplaces its learner, how many does the same wrong grade misplace in all?
        group_sizes.append(1 + (shared[layer.answers] - chances) / layer.chances_wrong)
    sizes = np.concatenate(group_sizes).round().astype(np.intp)
    by_group_size = np.bincount(sizes, np.concatenate(decisive)).astype(float)
    tolerated = int(round(tolerance * count, DECIMALS))
    return Placement(totals, reached, risks, gains, _chance_of_at_most(tolerated, float(risks.sum()), by_group_size))


def _cuts_at_stake(hurdles: Sequence[Hurdle], sums: Floats, reached: Indices) -> Iterator[Floats]:
    """Yield each hurdle's cuts, with a row per learner; nothing without cuts.

    Any hurdle can take a learner down. To rise they must clear all, so only the one that is furthest off counts.
    """
    cuts = np.array([hurdle.cuts for hurdle in hurdles], dtype=float)
    if not cuts.size:
        return
    furthest = (cuts[:, reached.clip(max=cuts.shape[1] - 1)] - sums).argmax(axis=0)
    above = np.arange(cuts.shape[1]) >= reached[:, None]
    for number, own in enumerate(cuts):
        yield np.where(above & (furthest != number)[:, None], np.inf, own)


def _chance_of_at_most(tolerated: int, expected: float, by_group_size: Floats) -> float:
    """Return the chance that at most `tolerated` learners are misplaced.

    Of the `expected` misplaced learners, a part proportional to `by_group_size[k]` is misplaced k at a time, by one
    wrong grade. Such grades arrive at a rate that is itself uncertain, so their number is negative binomial. Panjer's
    recursion turns it into the distribution of the number of learners.
    """
    if not by_group_size.any():
        return 1.0
    rates = expected * by_group_size[1:] / by_group_size.sum() / np.arange(1, len(by_group_size))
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
    """Split an item's unsettled responses into layers that hold at most one response per learner."""
    grades = np.asarray(item.grades, dtype=float)
    known = ~np.isnan(grades)
    current = np.full(len(grades), len(item.scale))
    current[known] = positions(grades[known], item.scale)
    probabilities = np.zeros((len(grades), len(item.scale) + 1), dtype=np.float32)
    probabilities[:, :-1] = np.reshape(item.probabilities, (len(grades), len(item.scale)))
    unsettled = probabilities[np.arange(len(grades)), current] < 1
    learners, answers = _indices(item.people), _indices(item.answers)
    # One answer given twice has one grade: it counts double rather than as two independent chances.
    pairs, times = np.unique((learners * len(grades) + answers)[unsettled[answers]], return_counts=True)
    if not item.weight or not len(pairs):
        return
    learners, answers = np.divmod(pairs, len(grades))
    turns = np.arange(len(learners)) - np.searchsorted(learners, learners)
    layer_keys = turns * (times.max() + 1) + times
    for key in np.unique(layer_keys):
        chosen = np.flatnonzero(layer_keys == key)
        points = np.array([*item.scale, 0.0]) * item.weight * times[chosen[0]]
        given = answers[chosen]
        yield Layer(number, points, learners[chosen], given, current[given], probabilities[given])

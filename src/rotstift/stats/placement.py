"""Who may be on the wrong side of a cut score, and which answers would settle it.

A learner's true total is a sum of uncertain grades. Its distribution is a convolution, taken as a product of Fourier
transforms; products from the left and from the right then give it without each answer in turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rotstift.records import Scale
from rotstift.stats.agreement import positions
from rotstift.stats.arrays import Floats, Indices

# The share of learners whose level may be wrong when the queue is empty.
TOLERANCE = 0.01
# Totals are counted in whole steps. Weights that would need more steps than this are rounded to fit.
MAX_STEPS = 512
# Smaller chances are below the precision of the arithmetic.
_NEGLIGIBLE = 1e-5
# Totals are compared with cuts to as many decimals as they are exported with.
_DECIMALS = 6

_Spectra = NDArray[np.complex64]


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
    """Per learner: the points so far, the level (the number of cuts reached) and the chance that it is wrong."""

    totals: Floats
    levels: Indices
    risks: Floats
    gains: tuple[Floats, ...]
    tolerance: float

    @property
    def expected_misplaced(self) -> float:
        return float(self.risks.sum())

    @property
    def done(self) -> bool:
        """Whether the misplaced learners stay within the tolerance even two standard deviations above expectation."""
        spread = np.sqrt((self.risks * (1 - self.risks)).sum())
        return bool(self.expected_misplaced + 2 * spread <= max(self.tolerance * len(self.risks), 0.5))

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


def levels(totals: ArrayLike, cuts: ArrayLike) -> Indices:
    """How many cuts each total reaches. A total equal to a cut reaches it."""
    bounds, points = (np.asarray(values, dtype=float).round(_DECIMALS) for values in (cuts, totals))
    return np.searchsorted(np.sort(bounds), points, side="right")


def level_risks(items: Sequence[PlacementItem], cuts: Sequence[float]) -> Floats:
    return place(items, cuts).risks


def placement_queue(items: Sequence[PlacementItem], cuts: Sequence[float], limit: int | None = None) -> list[Check]:
    return place(items, cuts).queue(limit)


def place(items: Sequence[PlacementItem], cuts: Sequence[float], tolerance: float = TOLERANCE) -> Placement:
    """Levels, risks and the queue in one pass. An unknown grade adds nothing to a total, but counts in its risk."""
    count = max((int(np.max(item.people, initial=-1)) + 1 for item in items if np.size(item.people)), default=0)
    totals = np.zeros(count)
    for item in items:
        points = item.weight * np.nan_to_num(np.asarray(item.grades, dtype=float))
        totals += np.bincount(_indices(item.people), points[_indices(item.answers)], count)
    reached = levels(totals, cuts)
    gains = tuple(np.zeros(len(np.asarray(item.grades))) for item in items)
    layers = [layer for number, item in enumerate(items) for layer in _layers(number, item)]
    risks = np.zeros(count)
    if layers and len(cuts):
        risks, decisive = _convolve(layers, totals, np.sort(cuts), reached)
        for layer, chances in zip(layers, decisive, strict=True):
            gains[layer.item][:] += np.bincount(layer.answers, chances, len(gains[layer.item]))
    return Placement(totals, reached, risks, gains, tolerance)


@dataclass(frozen=True, slots=True)
class _Layer:
    """Unsettled responses to one item, at most one per learner. `points` ends with the 0 of an unknown grade."""

    item: int
    points: Floats
    people: Indices
    answers: Indices
    current: Indices
    probabilities: NDArray[np.float32]


def _indices(values: ArrayLike) -> Indices:
    return np.asarray(values, dtype=np.intp)


def _layers(number: int, item: PlacementItem) -> Iterator[_Layer]:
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
        yield _Layer(number, points, people[chosen], given, current[given], probabilities[given])


@dataclass(frozen=True, slots=True)
class _Grid:
    """The unsettled points of each learner, in whole steps above the least that they can have."""

    steps: list[Indices]
    thresholds: Indices
    size: int

    @classmethod
    def of(cls, layers: Sequence[_Layer], totals: Floats, cuts: Floats) -> "_Grid":
        heights = [layer.points - layer.points.min() for layer in layers]
        widest = _per_person(layers, [height.max() for height in heights], len(totals)).max()
        step = _step(np.concatenate(heights), widest)
        steps = [np.rint(height / step).astype(np.intp) for height in heights]
        size = int(_per_person(layers, [step.max() for step in steps], len(totals)).max()) + 1
        now = _per_person(layers, [step[layer.current] for step, layer in zip(steps, layers, strict=True)], len(totals))
        # Measured from the current total, so that rounding never moves a learner whose grades are all right.
        distances = cuts.round(_DECIMALS) - totals.round(_DECIMALS)[:, None]
        needed = np.ceil((distances - 0.5 * 10.0**-_DECIMALS) / step)
        return cls(steps, (now[:, None] + needed).clip(0, size).astype(np.intp), size)

    def waves(self, steps: Indices) -> _Spectra:
        """The transform of a certain number of steps, one row for each."""
        frequencies = np.arange(self.size // 2 + 1)
        return np.exp(2j * np.pi / self.size * np.outer(steps, frequencies)).astype(np.complex64)

    def tails(self) -> _Spectra:
        """Row k turns a transform into the chance of k steps or more: the real part of their dot product."""
        tails = np.fft.rfft(np.triu(np.ones((self.size + 1, self.size)))) / self.size
        # These frequencies stand for their mirror images too.
        tails[:, 1 : (self.size + 1) // 2] *= 2
        return np.asarray(tails, dtype=np.complex64)


def _per_person(layers: Sequence[_Layer], values: Sequence[ArrayLike], count: int) -> Floats:
    sums = np.zeros(count)
    for layer, value in zip(layers, values, strict=True):
        sums[layer.people] += np.asarray(value)
    return sums


def _step(heights: Floats, widest: float) -> float:
    """The largest step that counts all points exactly, thirds included; a coarser one where that takes too many."""
    heights = np.unique(heights)
    smallest = heights[heights > 0].min()
    steps = smallest / np.arange(1, MAX_STEPS * smallest / widest + 1).round()
    exact = (abs(np.rint(heights / steps[:, None]) * steps[:, None] - heights) < 10.0**-_DECIMALS).all(axis=1)
    fitting = steps[exact & (widest / steps <= MAX_STEPS)]
    return float(fitting[0] if len(fitting) else widest / MAX_STEPS)


def _convolve(layers: Sequence[_Layer], totals: Floats, cuts: Floats, reached: Indices) -> tuple[Floats, list[Floats]]:
    """Each learner's risk, and per layer the chance that each response decides its learner's level."""
    grid = _Grid.of(layers, totals, cuts)
    tails = grid.tails()
    waves = [grid.waves(steps).view(np.float32) for steps in grid.steps]
    product = np.ones((len(totals), tails.shape[1]), dtype=np.complex64)
    before = []
    for layer, wave in zip(layers, waves, strict=True):
        before.append(product[layer.people])
        product[layer.people] = before[-1] * (layer.probabilities @ wave).view(np.complex64)

    bounds = np.pad(grid.thresholds, ((0, 0), (1, 1)), constant_values=((0, 0), (0, grid.size)))
    everyone = np.arange(len(totals))
    own_level = tails[bounds[everyone, reached]] - tails[bounds[everyone, reached + 1]]
    risks = (1 - np.einsum("pf,pf->p", own_level, product).real.astype(float)).clip(0, 1)
    risks[risks < _NEGLIGIBLE] = 0

    after = tails[grid.thresholds].sum(axis=1)
    decisive = []
    for layer, wave, earlier in zip(layers[::-1], waves[::-1], before[::-1], strict=True):
        later = after[layer.people]
        # The expected level, if this response had each of its grades.
        expected = (earlier * later).view(np.float32) @ wave.view(np.complex64).conj().view(np.float32).T
        moved = abs(expected - expected[np.arange(len(expected)), layer.current][:, None])
        chances = np.einsum("rg,rg->r", moved, layer.probabilities).astype(float)
        decisive.append(np.where((chances >= _NEGLIGIBLE) & (risks[layer.people] > 0), chances, 0))
        after[layer.people] = later * (layer.probabilities @ wave).view(np.complex64)
    return risks, decisive[::-1]

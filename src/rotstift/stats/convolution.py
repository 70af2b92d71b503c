"""The chance that a sum of uncertain grades crosses a cut, and each grade's part in it.

A learner's true total is a sum of uncertain grades. Its distribution is a convolution, taken as a product of Fourier
transforms; products from the left and from the right then give it without each answer in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rotstift.stats.arrays import Floats, Indices

# Totals are counted in whole steps. Weights that would need more steps than this are rounded to fit.
MAX_STEPS = 512
# Smaller chances are below the precision of the arithmetic.
_NEGLIGIBLE = 1e-5
# Totals are compared with cuts to as many decimals as they are exported with.
DECIMALS = 6

# Learners are taken in batches whose transforms stay in the processor's cache.
_BATCH_NUMBERS = 16_000

_Spectra = NDArray[np.complex64]
_Singles = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Layer:
    """Unsettled responses to one item, at most one per learner, in their order.

    `points` ends with the 0 of an unknown grade.
    """

    item: int
    points: Floats
    people: Indices
    answers: Indices
    current: Indices
    probabilities: _Singles

    @property
    def doubts(self) -> _Singles:
        """The chance that each response's current grade is wrong."""
        return np.asarray(1 - self.probabilities[np.arange(len(self.current)), self.current])


@dataclass(frozen=True, slots=True)
class _Grid:
    """The unsettled points of each learner, in whole steps above the least that they can have."""

    steps: list[Indices]
    thresholds: Indices
    size: int

    @classmethod
    def of(cls, layers: Sequence[Layer], totals: Floats, cuts: Floats) -> "_Grid":
        heights = [layer.points - layer.points.min() for layer in layers]
        widest = _per_person(layers, [height.max() for height in heights], len(totals)).max()
        step = _step(np.concatenate(heights), widest)
        steps = [np.rint(height / step).astype(np.intp) for height in heights]
        size = int(_per_person(layers, [step.max() for step in steps], len(totals)).max()) + 1
        now = _per_person(layers, [step[layer.current] for step, layer in zip(steps, layers, strict=True)], len(totals))
        # Measured from the current total, so that rounding never moves a learner whose grades are all right.
        distances = cuts.round(DECIMALS) - totals.round(DECIMALS)[:, None]
        needed = np.ceil((distances - 0.5 * 10.0**-DECIMALS) / step)
        return cls(steps, (now[:, None] + needed).clip(0, size).astype(np.intp), size)

    def waves(self, steps: Indices) -> _Spectra:
        """The transform of a certain number of steps, one row for each."""
        frequencies = np.arange(self.size // 2 + 1)
        return np.asarray(np.exp(2j * np.pi / self.size * np.outer(steps, frequencies)), dtype=np.complex64)

    def tails(self) -> _Spectra:
        """Row k turns a transform into the chance of k steps or more: the real part of their dot product."""
        tails = np.fft.rfft(np.triu(np.ones((self.size + 1, self.size)))) / self.size
        # These frequencies stand for their mirror images too.
        tails[:, 1 : (self.size + 1) // 2] *= 2
        return np.asarray(tails, dtype=np.complex64)


def _per_person(layers: Sequence[Layer], values: Sequence[ArrayLike], count: int) -> Floats:
    sums = np.zeros(count)
    for layer, value in zip(layers, values, strict=True):
        sums[layer.people] += np.asarray(value)
    return sums


def _step(heights: Floats, widest: float) -> float:
    """The largest step that counts all points exactly, thirds included; a coarser one where that takes too many."""
    heights = np.unique(heights)
    smallest = heights[heights > 0].min()
    steps = smallest / np.arange(1, MAX_STEPS * smallest / widest + 1).round()
    exact = (abs(np.rint(heights / steps[:, None]) * steps[:, None] - heights) < 10.0**-DECIMALS).all(axis=1)
    fitting = steps[exact & (widest / steps <= MAX_STEPS)]
    return float(fitting[0] if len(fitting) else widest / MAX_STEPS)


def convolve(layers: Sequence[Layer], totals: Floats, cuts: Floats, reached: Indices) -> tuple[Floats, list[Floats]]:
    """Each learner's risk, and per layer the chance that each response decides its learner's level."""
    grid = _Grid.of(layers, totals, cuts)
    tails, waves = grid.tails(), [grid.waves(steps) for steps in grid.steps]
    bounds = np.pad(grid.thresholds, ((0, 0), (1, 1)), constant_values=((0, 0), (0, grid.size)))
    everyone = np.arange(len(totals))
    floors, ceilings = bounds[everyone, reached], bounds[everyone, reached + 1]
    risks = np.zeros(len(totals))
    expected = [np.zeros_like(layer.probabilities) for layer in layers]
    batch = max(1, _BATCH_NUMBERS // tails.shape[1])
    for start in range(0, len(totals), batch):
        people = slice(start, start + batch)
        crossed = tails[grid.thresholds[people]].sum(axis=1)
        sums = _sweep(layers, waves, start, crossed, expected)
        risks[people] = 1 - np.einsum("pf,pf->p", tails[floors[people]] - tails[ceilings[people]], sums).real
    risks = np.where(risks < _NEGLIGIBLE, 0, risks.clip(max=1))

    decisive = []
    for layer, levels in zip(layers, expected, strict=True):
        moved = abs(levels - levels[np.arange(len(levels)), layer.current][:, None])
        chances = np.einsum("rg,rg->r", moved, layer.probabilities).astype(float)
        decisive.append(np.where((chances >= _NEGLIGIBLE) & (risks[layer.people] > 0), chances, 0))
    return risks, decisive


def _sweep(
    layers: Sequence[Layer], waves: Sequence[_Spectra], start: int, after: _Spectra, expected: Sequence[_Singles]
) -> _Spectra:
    """The transformed totals of a batch of learners. `after` turns a transform into the expected level.

    Fills their rows of `expected`: the learner's expected level, if that response had each of its grades.
    """
    product, trail = np.ones_like(after), []
    for layer, wave, levels in zip(layers, waves, expected, strict=True):
        rows = slice(*np.searchsorted(layer.people, (start, start + len(after))))
        people = layer.people[rows] - start
        if len(people):
            # Real and imaginary parts side by side make these products real, and so twice as fast.
            own = (layer.probabilities[rows] @ wave.view(np.float32)).view(np.complex64)
            before = product[people]
            product[people] = before * own
            trail.append((people, own, before, wave, levels[rows]))
    for people, own, before, wave, levels in reversed(trail):
        later = after[people]
        levels[:] = (before * later).view(np.float32) @ wave.conj().view(np.float32).T
        after[people] = later * own
    return product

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
_Float32s = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Layer:
    """Unsettled responses to one item, at most one per learner, in their order.

    `points` ends with the 0 of an unknown grade.
    """

    item: int
    points: Floats
    learners: Indices
    answers: Indices
    current: Indices
    probabilities: _Float32s

    @property
    def chances_wrong(self) -> _Float32s:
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
        widest = _per_learner(layers, [height.max() for height in heights], len(totals)).max()
        step = _step(np.concatenate(heights), widest)
        steps = [np.rint(height / step).astype(np.intp) for height in heights]
        size = int(_per_learner(layers, [step.max() for step in steps], len(totals)).max()) + 1
        now = _per_learner(
            layers, [step[layer.current] for step, layer in zip(steps, layers, strict=True)], len(totals)
        )
        # Measured from the current total, so that rounding never moves a learner whose grades are all right.
        distances = cuts.round(DECIMALS) - totals.round(DECIMALS)[:, None]
        needed = np.ceil((distances - 0.5 * 10.0**-DECIMALS) / step)
        return cls(steps, (now[:, None] + needed).clip(0, size).astype(np.intp), size)

    def waves(self, steps: Indices) -> _Spectra:
        """Return the transform of a certain number of steps, one row for each."""
        frequencies = np.arange(self.size // 2 + 1)
        return np.asarray(np.exp(2j * np.pi / self.size * np.outer(steps, frequencies)), dtype=np.complex64)

    def tails(self) -> _Spectra:
        """Return a row per k: the real part of its dot product with a transform is the chance of k steps or more."""
        tails = np.fft.rfft(np.triu(np.ones((self.size + 1, self.size)))) / self.size
        # These frequencies stand for their mirror images too.
        tails[:, 1 : (self.size + 1) // 2] *= 2
        return np.asarray(tails, dtype=np.complex64)


def _per_learner(layers: Sequence[Layer], values: Sequence[ArrayLike], count: int) -> Floats:
    sums = np.zeros(count)
    for layer, value in zip(layers, values, strict=True):
        sums[layer.learners] += np.asarray(value)
    return sums


def _step(heights: Floats, widest: float) -> float:
    """Return the largest step that counts all points exactly, thirds too, or a coarser one if that takes too many."""
    heights = np.unique(heights)
    smallest = heights[heights > 0].min()
    steps = smallest / np.arange(1, MAX_STEPS * smallest / widest + 1).round()
    exact = (abs(np.rint(heights / steps[:, None]) * steps[:, None] - heights) < 10.0**-DECIMALS).all(axis=1)
    fitting = steps[exact & (widest / steps <= MAX_STEPS)]
    return float(fitting[0] if len(fitting) else widest / MAX_STEPS)


def convolve(layers: Sequence[Layer], totals: Floats, cuts: Floats, reached: Indices) -> tuple[Floats, list[Floats]]:
    """Return each learner's risk, and per layer the chance that each response decides its learner's band.

    `cuts` has a row per learner.
    """
    grid = _Grid.of(layers, totals, cuts)
    tails, waves = grid.tails(), [grid.waves(steps) for steps in grid.steps]
    bounds = np.pad(grid.thresholds, ((0, 0), (1, 1)), constant_values=((0, 0), (0, grid.size)))
    everyone = np.arange(len(totals))
    floors, ceilings = bounds[everyone, reached], bounds[everyone, reached + 1]
    risks = np.zeros(len(totals))
    expected = [np.zeros_like(layer.probabilities) for layer in layers]
    batch = max(1, _BATCH_NUMBERS // tails.shape[1])
    for start in range(0, len(totals), batch):
        learners = slice(start, start + batch)
        crossed = tails[grid.thresholds[learners]].sum(axis=1)
        sums = _sweep(layers, waves, start, crossed, expected)
        risks[learners] = 1 - np.einsum("pf,pf->p", tails[floors[learners]] - tails[ceilings[learners]], sums).real
    risks = np.where(risks < _NEGLIGIBLE, 0, risks.clip(max=1))

    decisive = []
    for layer, bands in zip(layers, expected, strict=True):
        moved = abs(bands - bands[np.arange(len(bands)), layer.current][:, None])
        chances = np.einsum("rg,rg->r", moved, layer.probabilities).astype(float)
        decisive.append(np.where((chances >= _NEGLIGIBLE) & (risks[layer.learners] > 0), chances, 0))
    return risks, decisive


def _sweep(
    layers: Sequence[Layer], waves: Sequence[_Spectra], start: int, after: _Spectra, expected: Sequence[_Float32s]
) -> _Spectra:
    """Return the transformed totals of a batch of learners, and fill their rows of `expected`.

    `after` turns a transform into the expected band. A row of `expected` is the learner's expected band if that
    response had each of its grades.
    """
    product, trail = np.ones_like(after), []
    for layer, wave, bands in zip(layers, waves, expected, strict=True):
        rows = slice(*np.searchsorted(layer.learners, (start, start + len(after))))
        learners = layer.learners[rows] - start
        if len(learners):
            # Real and imaginary parts side by side make these products real, and so twice as fast.
            own = (layer.probabilities[rows] @ wave.view(np.float32)).view(np.complex64)
            before = product[learners]
            product[learners] = before * own
            trail.append((learners, own, before, wave, bands[rows]))
    for learners, own, before, wave, bands in reversed(trail):
        later = after[learners]
        bands[:] = (before * later).view(np.float32) @ wave.conj().view(np.float32).T
        after[learners] = later * own
    return product

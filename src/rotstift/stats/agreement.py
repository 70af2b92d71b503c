"""Agreement between two scorers. An undefined figure is NaN.

The functions take two parallel sequences of grades. `Tally` holds the same pairs as counts, so that a thousand
resamples are one matrix product. The tests compare the figures with scikit-learn's.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rotstift.errors import InputError
from rotstift.records import Scale, format_number
from rotstift.stats.arrays import PRECISION, Floats, Indices, codes, ratio

# Grades that differ by less are one grade: 0.1 + 0.2 and 0.3.
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Tally:
    """How often each pair of a gold and a predicted grade occurs. `counts` may have one row per resample."""

    gold: Floats
    predicted: Floats
    steps: Indices
    counts: Floats

    @classmethod
    def of(cls, gold: ArrayLike, predicted: ArrayLike) -> "Tally":
        return cls.with_cells(gold, predicted)[0]

    @classmethod
    def with_cells(
        cls, gold: ArrayLike, predicted: ArrayLike, steps: ArrayLike | None = None
    ) -> tuple["Tally", Indices]:
        """Return the tally of the pairs, and the cell of it into which each pair fell.

        `steps` says how many grades of the scale lie between the two; the default is the points between them.
        """
        first = np.asarray(gold, dtype=float).round(PRECISION)
        second = np.asarray(predicted, dtype=float).round(PRECISION)
        apart = np.asarray(np.ceil(abs(first - second) - _TOLERANCE) if steps is None else steps, dtype=np.intp)
        keys = codes(codes(first) * len(first) + codes(second)) * (apart.max(initial=0) + 1) + apart
        _, examples, cells, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        return cls(first[examples], second[examples], apart[examples], counts.astype(float)), cells

    def recounted(self, counts: Floats) -> "Tally":
        return replace(self, counts=counts)

    def mean(self, per_cell: ArrayLike) -> Floats:
        return ratio(self.counts @ np.asarray(per_cell, dtype=float), self.counts.sum(axis=-1))

    def covariance(self, first: Floats, second: Floats) -> Floats:
        """Return the covariance, divided by N. Shifting both by their first value keeps a constant's at exactly 0."""
        first, second = first - first[:1], second - second[:1]
        return self.mean(first * second) - self.mean(first) * self.mean(second)

    @cached_property
    def gold_sd(self) -> Floats:
        return self.sd(self.gold)

    @cached_property
    def predicted_sd(self) -> Floats:
        return self.sd(self.predicted)

    def sd(self, values: Floats) -> Floats:
        variance = self.covariance(values, values)
        return np.sqrt(np.where(variance < _TOLERANCE**2, 0, variance))

    def sample_correction(self) -> Floats:
        """Return the factor that turns a standard deviation divided by N into one divided by N − 1."""
        size = self.counts.sum(axis=-1)
        return np.sqrt(ratio(size, size - 1))

    def accuracy(self) -> Floats:
        return self.mean(self.steps == 0)

    def adjacent(self) -> Floats:
        return self.mean(self.steps <= 1)

    def kappa(self) -> Floats:
        grades = np.unique(self.gold)
        both = (self.counts @ (self.gold[:, None] == grades)) * (self.counts @ (self.predicted[:, None] == grades))
        chance = ratio(both.sum(axis=-1), self.counts.sum(axis=-1) ** 2)
        return ratio(self.accuracy() - chance, 1 - chance)

    def qwk(self) -> Floats:
        """Return the quadratic weighted kappa. Distances are in points, so a grade that nobody got still counts."""
        spread = self.gold_sd**2 + self.predicted_sd**2 + self.bias() ** 2
        return ratio(2 * self.covariance(self.gold, self.predicted), spread)

    def correlation(self) -> Floats:
        return ratio(self.covariance(self.gold, self.predicted), self.gold_sd * self.predicted_sd)

    def bias(self) -> Floats:
        return self.mean(self.predicted - self.gold)

    def smd(self, *, pooled: bool = False) -> Floats:
        """Return the mean difference in sample standard deviations of the gold grades, or of both if `pooled`."""
        sd = np.sqrt((self.gold_sd**2 + self.predicted_sd**2) / 2) if pooled else self.gold_sd
        return ratio(self.bias(), sd * self.sample_correction())

    def rmse(self) -> Floats:
        return np.sqrt(self.mean((self.predicted - self.gold) ** 2))

    def r2(self) -> Floats:
        return 1 - ratio(self.rmse() ** 2, self.gold_sd**2)


@dataclass(frozen=True, slots=True)
class PerScore:
    """Precision, recall, F1 and support, with one value per grade of the scale along the last axis."""

    precision: Floats
    recall: Floats
    f1: Floats
    support: Floats

    def measures(self) -> dict[str, Floats]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}

    @classmethod
    def of(cls, tables: ArrayLike) -> "PerScore":
        """Compute the figures from a confusion matrix, or from a stack of them."""
        counts = np.asarray(tables, dtype=float)
        hits, gold, predicted = counts.diagonal(axis1=-2, axis2=-1), counts.sum(axis=-1), counts.sum(axis=-2)
        return cls(ratio(hits, predicted), ratio(hits, gold), ratio(2 * hits, gold + predicted), gold)


def positions(grades: ArrayLike, scale: Iterable[float]) -> Indices:
    """Return each grade's index on the scale, and refuse a grade that is not on it."""
    allowed, given = np.array(sorted(scale), dtype=float), np.asarray(grades, dtype=float)
    places: Indices = np.searchsorted(allowed, given - _TOLERANCE).clip(max=len(allowed) - 1)
    off_scale = given[~(abs(allowed[places] - given) <= _TOLERANCE)]
    if off_scale.size:
        raise InputError(
            "The score {score} is not on the scale {scale}. Correct the score, or state another scale.",
            score=format_number(off_scale[0]),
            scale=Scale.of(allowed.tolist()),
        )
    return places


def confusion(gold: ArrayLike, predicted: ArrayLike, scale: Iterable[float]) -> Indices:
    """Return the confusion matrix over the whole scale, with gold grades as rows and predicted ones as columns."""
    grades = sorted(scale)
    cells = positions(gold, grades) * len(grades) + positions(predicted, grades)
    return np.bincount(cells, minlength=len(grades) ** 2).reshape(len(grades), len(grades))


def per_score(gold: ArrayLike, predicted: ArrayLike, scale: Iterable[float]) -> PerScore:
    return PerScore.of(confusion(gold, predicted, scale))


def accuracy(gold: ArrayLike, predicted: ArrayLike) -> float:
    return float(Tally.of(gold, predicted).accuracy())


def kappa(gold: ArrayLike, predicted: ArrayLike) -> float:
    """Return Cohen's kappa, unweighted."""
    return float(Tally.of(gold, predicted).kappa())


def qwk(gold: ArrayLike, predicted: ArrayLike, scale: Iterable[float] | None = None) -> float:
    """Return the quadratic weighted kappa. With a scale, a grade that is not on it is an error."""
    if scale is not None:
        positions(np.append(gold, predicted), scale)
    return float(Tally.of(gold, predicted).qwk())


def wilson_interval(share: float, size: int) -> tuple[float, float]:
    """Return the 95% interval of a share of `size` cases. It has a width even where all cases agree."""
    added = 1.96**2
    centre, reach = share * size + added / 2, (added * (share * (1 - share) * size + added / 4)) ** 0.5
    return max((centre - reach) / (size + added), 0), min((centre + reach) / (size + added), 1)

"""Means, differences and correlations with their 95% intervals. An undefined figure is NaN."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import fdtri, ndtri, stdtrit

from rotstift.stats.arrays import Floats, codes, ratio
from rotstift.stats.resampling import CONFIDENCE

_UPPER = (1 + CONFIDENCE) / 2


class Bounded(NamedTuple):
    """A figure with the ends of its interval."""

    value: float
    low: float = math.nan
    high: float = math.nan


def standard_deviation(values: Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan


def mean_of(values: Floats) -> Bounded:
    """Return the mean with Student's interval."""
    if len(values) < 2:
        return Bounded(float(ratio(values.sum(), len(values))))
    return _around(values.mean(), values.var(ddof=1) / len(values), len(values) - 1)


def difference_of(first: Floats, second: Floats) -> Bounded:
    """Return by how much the first mean is higher, with Welch's interval."""
    difference = mean_of(first).value - mean_of(second).value
    if min(len(first), len(second)) < 2:
        return Bounded(difference)
    sizes = np.array([len(first), len(second)])
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes
    return _around(difference, variances.sum(), float(ratio(variances.sum() ** 2, (variances**2 / (sizes - 1)).sum())))


def _around(value: float, variance: float, freedom: float) -> Bounded:
    margin = stdtrit(freedom, _UPPER) * math.sqrt(variance)
    return Bounded(float(value), float(value - margin), float(value + margin))


def correlation_of(first: Floats, second: Floats) -> Bounded:
    """Return Pearson's r with Fisher's interval."""
    first, second = (values - mean_of(values).value for values in (first, second))
    value = float(ratio(first @ second, math.sqrt((first @ first) * (second @ second))).clip(-1, 1))
    if len(first) <= 3 or abs(value) == 1:
        return Bounded(value)
    margin = ndtri(_UPPER) / math.sqrt(len(first) - 3)
    return Bounded(value, math.tanh(math.atanh(value) - margin), math.tanh(math.atanh(value) + margin))


def rank_correlation_of(first: Floats, second: Floats) -> float:
    """Return Spearman's rho."""
    return correlation_of(_ranks(first), _ranks(second)).value


def _ranks(values: Floats) -> Floats:
    places = codes(values)
    counts = np.bincount(places)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places])


def alpha_interval(alpha: float, learners: int, items: float) -> Bounded:
    """Return Cronbach's alpha with Feldt's interval."""
    high, low = 1 - (1 - alpha) * fdtri(learners - 1, (learners - 1) * (items - 1), [1 - _UPPER, _UPPER])
    return Bounded(alpha, float(low), float(high))

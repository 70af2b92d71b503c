"""The array types of this package, and small helpers on arrays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Values are rounded to so many decimals before they are compared, which drops the noise of float arithmetic.
PRECISION = 9
# What rounding leaves of a variance that is really zero.
_ZERO = 1e-12


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, giving NaN without a warning wherever the denominator is not positive."""
    divisor = np.asarray(denominator, dtype=float)
    return np.asarray(np.asarray(numerator, dtype=float) / np.where(divisor > _ZERO, divisor, np.nan))


def codes(labels: ArrayLike) -> Indices:
    """Number the different labels from 0, in their sorted order."""
    return np.unique(labels, return_inverse=True)[1]


def means(groups: Indices, values: ArrayLike, count: int = 0) -> Floats:
    """Return the mean of the values of each group; NaN for a group without any."""
    return ratio(np.bincount(groups, np.asarray(values, dtype=float), count), np.bincount(groups, minlength=count))

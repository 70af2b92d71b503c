"""The array types of this package, and small helpers on arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True)
class Labels:
    """The different labels in the order of their first occurrence, and which one each response has."""

    names: tuple[str, ...]
    codes: Indices

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Labels":
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        return cls(tuple(numbers), np.fromiter(map(numbers.__getitem__, labels), dtype=np.intp))

    def split(self, rows: Indices) -> list[Indices]:
        """Split the indices of responses by their label."""
        ordered = rows[np.argsort(self.codes[rows], kind="stable")]
        ends = np.cumsum(np.bincount(self.codes[rows], minlength=len(self.names)))
        return np.split(ordered, ends)[:-1]

    def within(self, groups: Indices) -> list[str] | None:
        """Return the label of each group, or None if it varies within one."""
        labels = np.zeros(groups.max() + 1, dtype=np.intp)
        labels[groups] = self.codes
        return [self.names[label] for label in labels] if (labels[groups] == self.codes).all() else None

"""How well clusters match grades, and what misgraded answers add up to for one learner."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rotstift.stats.arrays import Floats, codes, ratio


@dataclass(frozen=True, slots=True)
class BCubed:
    """The result of `b_cubed`."""

    precision: float
    recall: float


def _overlaps(clusters: ArrayLike, gold: ArrayLike) -> Floats:
    """Count the answers per cluster (rows) and grade (columns)."""
    rows, columns = codes(clusters), codes(gold)
    overlaps = np.zeros((rows.max(initial=-1) + 1, columns.max(initial=-1) + 1))
    np.add.at(overlaps, (rows, columns), 1)
    return overlaps


def purity(clusters: ArrayLike, gold: ArrayLike) -> float:
    """Return the share of answers that have their cluster's commonest grade. Each argument has a label per answer."""
    overlaps = _overlaps(clusters, gold)
    return float(ratio(overlaps.max(axis=1, initial=0).sum(), overlaps.sum()))


def inverse_purity(clusters: ArrayLike, gold: ArrayLike) -> float:
    """Return the share of answers that lie in the cluster which holds most of their grade."""
    return purity(gold, clusters)


def b_cubed(clusters: ArrayLike, gold: ArrayLike) -> BCubed:
    """Return B³ precision and recall.

    Per answer, precision is the share of its cluster that has its grade, and recall the share of the answers with its
    grade that are in its cluster. Both are averaged over the answers.
    """
    overlaps = _overlaps(clusters, gold)
    precision, recall = (
        float(ratio((overlaps**2 / overlaps.sum(axis=axis, keepdims=True)).sum(), overlaps.sum())) for axis in (1, 0)
    )
    return BCubed(precision, recall)


def chance_of_misgraded(error_rates: ArrayLike, at_least: int) -> float:
    """Return the chance that a learner has `at_least` misgraded items, if the items' errors are independent."""
    from scipy.stats import poisson_binom

    return float(np.clip(poisson_binom.sf(at_least - 1, np.asarray(error_rates, dtype=float)), 0, 1))

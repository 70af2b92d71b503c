"""The reliability of raters and of items. An undefined figure is NaN.

`ratings` has a row per response and a column per rater, with NaN where a rater gave none.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rotstift.stats.arrays import Floats, Indices, codes, means, ratio


def fleiss_kappa(ratings: Floats) -> float:
    """Return Fleiss' kappa over the responses with two or more ratings.

    The number of ratings may vary; each response weighs the same.
    """
    given = ~np.isnan(ratings)
    given &= (given.sum(axis=1) >= 2)[:, None]
    responses, grades = codes(np.nonzero(given)[0]), codes(ratings[given])
    sizes = np.bincount(responses)[responses]
    cells = codes(responses * len(grades) + grades)
    agreeing = np.bincount(cells)[cells] - 1
    count = given.any(axis=1).sum()
    observed = ratio((agreeing / (sizes * (sizes - 1))).sum(), count)
    chance = (ratio(np.bincount(grades, 1 / sizes), count) ** 2).sum()
    return float(ratio(observed - chance, 1 - chance))


def error_variance(ratings: Floats) -> float:
    """Return the pooled variance of the ratings within a response. Every response needs at least one rating."""
    squares = np.nansum((ratings - _mean_ratings(ratings)[:, None]) ** 2)
    return float(ratio(squares, (~np.isnan(ratings)).sum() - len(ratings)))


@dataclass(frozen=True, slots=True)
class TrueScoreFit:
    """How well a scorer predicts the mean that endlessly many raters would give."""

    true_variance: float
    mse: float

    @classmethod
    def of(cls, machine: Floats, ratings: Floats, rater_error: float) -> "TrueScoreFit":
        """Estimate the fit. Every response needs a machine score and at least one rating."""
        counts, human = (~np.isnan(ratings)).sum(axis=1), _mean_ratings(ratings)
        total, size = counts.sum(), len(ratings)
        spread = counts @ (human - ratio(counts @ human, total)) ** 2
        return cls(
            true_variance=float(ratio(spread - (size - 1) * rater_error, total - ratio(counts @ counts, total))),
            mse=float(ratio(counts @ (human - machine) ** 2 - size * rater_error, total)),
        )

    @property
    def prmse(self) -> float:
        """The proportional reduction in mean squared error."""
        return float(1 - ratio(self.mse, self.true_variance))


def _mean_ratings(ratings: Floats) -> Floats:
    return ratio(np.nansum(ratings, axis=1), (~np.isnan(ratings)).sum(axis=1))


@dataclass(frozen=True, slots=True)
class Consistency:
    """Cronbach's alpha and the standard error of measurement of a total over `length` items.

    Per item: its correlation with the rest of the test, and alpha without it.
    """

    alpha: float
    sem: float
    length: float
    discrimination: Floats
    alpha_without: Floats

    @classmethod
    def of(cls, learners: Indices, items: Indices, scores: Floats, item_count: int) -> "Consistency":
        """Compute them from an entry per scored response. Learners may lack items; repeated responses are averaged.

        Scores are centred on their item's mean, so that a learner who happened to get easy items does not look able.
        """
        pairs, cells = np.unique(learners * item_count + items, return_inverse=True)
        learners, items = np.divmod(pairs, item_count)
        scores = means(cells, scores)
        centred = scores - means(items, scores, item_count)[items]
        others = (np.bincount(learners) - 1)[learners]
        rest = np.bincount(learners, centred)[learners] - centred

        def per_item(values: ArrayLike) -> Floats:
            return np.bincount(items, np.asarray(values, dtype=float), item_count).astype(float)

        count = np.count_nonzero(np.bincount(learners))
        whole = _Sums(count, len(items), centred @ centred, others.sum(), centred @ rest)
        # A pair of responses is counted from both sides.
        shares = [per_item(part) for part in (others == 0, others >= 0, centred**2, 2 * others, 2 * centred * rest)]
        without = _Sums(*(np.subtract(total, share) for total, share in zip(whole, shares, strict=True)))
        paired = others > 0
        discrimination = _correlations(items[paired], centred[paired], rest[paired] / others[paired], item_count)
        return cls(float(whole.alpha), float(whole.sem), float(whole.length), discrimination, without.alpha)

    @classmethod
    def of_matrix(cls, scores: Floats) -> "Consistency":
        """Compute them from learners × items, with NaN for no score."""
        learners, items = np.nonzero(~np.isnan(scores))
        return cls.of(learners, items, scores[learners, items], scores.shape[1])


class _Sums(NamedTuple):
    """Counts and sums of centred scores: over the responses, and over the pairs of one learner's responses."""

    learners: ArrayLike
    responses: ArrayLike
    squares: ArrayLike
    pairs: ArrayLike
    products: ArrayLike

    @property
    def length(self) -> Floats:
        return ratio(self.responses, self.learners)

    @property
    def alpha(self) -> Floats:
        variance, covariance = ratio(self.squares, self.responses), ratio(self.products, self.pairs)
        return ratio(self.length * covariance, variance + (self.length - 1) * covariance)

    @property
    def sem(self) -> Floats:
        """With complete data, this is the totals' standard deviation times the root of 1 − alpha."""
        unique = (ratio(self.squares, self.responses) - ratio(self.products, self.pairs)).clip(min=0)
        return np.asarray(np.sqrt(unique * ratio(self.responses, np.subtract(self.learners, 1))))


def _correlations(groups: Indices, first: Floats, second: Floats, count: int) -> Floats:
    first, second = (values - means(groups, values, count)[groups] for values in (first, second))
    spread = np.sqrt(means(groups, first**2, count) * means(groups, second**2, count))
    return ratio(means(groups, first * second, count), spread)

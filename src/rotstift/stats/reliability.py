"""The reliability of raters and of items. An undefined figure is NaN.

`ratings` has a row per response and a column per rater, with NaN where a rater gave none.
"""

from dataclasses import dataclass

import numpy as np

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
    """Cronbach's alpha, and each item's correlation with the rest of the test."""

    alpha: float
    discrimination: Floats

    @classmethod
    def of(cls, learners: Indices, items: Indices, scores: Floats, item_count: int) -> "Consistency":
        """Compute both from an entry per scored response. Learners may lack items; repeated responses are averaged.

        Scores are centred on their item's mean, so that a learner who happened to get easy items does not look able.
        """
        pairs, cells = np.unique(learners * item_count + items, return_inverse=True)
        learners, items = np.divmod(pairs, item_count)
        scores = means(cells, scores)
        centred = scores - means(items, scores, item_count)[items]
        others = (np.bincount(learners) - 1)[learners]
        rest = np.bincount(learners, centred)[learners] - centred

        length = ratio(len(learners), len(np.unique(learners)))
        variance = ratio(centred @ centred, len(centred))
        covariance = ratio(centred @ rest, others.sum())
        alpha = ratio(length * covariance, variance + (length - 1) * covariance)

        paired = others > 0
        return cls(
            float(alpha), _correlations(items[paired], centred[paired], rest[paired] / others[paired], item_count)
        )


def _correlations(groups: Indices, first: Floats, second: Floats, count: int) -> Floats:
    first, second = (values - means(groups, values, count)[groups] for values in (first, second))
    spread = np.sqrt(means(groups, first**2, count) * means(groups, second**2, count))
    return ratio(means(groups, first * second, count), spread)

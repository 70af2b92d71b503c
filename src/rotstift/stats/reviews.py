"""Adjusting a scorer's confidences to how often this sitting's raters agreed with it.

Raters review the doubtful scores first, so their plain agreement says little about the others. The model is therefore
one of agreement at a given confidence: a review counts most for scores that were about as sure, or had the same value.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from rotstift.stats.arrays import Floats

_SUREST = 0.999
_ODDS_STEP = 0.25
# The shift of the log odds is a curve through these points, which run from 12% to 99.8%.
_KNOTS = np.array([-2.0, 0, 2, 4, 6])
# Standard deviations beforehand: of a shift that all scores share, of that at one knot, and of that of one score.
_SHARED, _LOCAL, _OF_SCORE = 0.35, 0.7, 0.4
# A reviewer sees the score and is drawn towards it, so agreement proves less than disagreement does.
_SHARE_OF_A_RISE = 0.5
# Coarse shifts change seldom, so that most decisions leave the other items as they are.
_SHIFT_DIGITS = 1
_NEWTON_STEPS = 30


class Review(NamedTuple):
    """A rater's look at an automatic score."""

    log_odds: float
    score: float
    agreed: bool


def reviews_of(confidences: Floats, scores: Floats, grades: Floats) -> Counter[Review]:
    """Count the reviews in which raters gave `grades` to answers with these automatic scores."""
    scored = ~np.isnan(scores)
    log_odds = np.round(_log_odds(confidences) / _ODDS_STEP) * _ODDS_STEP
    return Counter(map(Review, *(column[scored].tolist() for column in (log_odds, scores, scores == grades))))


@dataclass(frozen=True, slots=True)
class Correction:
    """Shifts of the log odds that a score is right: one at each knot, and one for each score. By default, none."""

    at_knots: tuple[float, ...] = (0.0,) * len(_KNOTS)
    of_scores: tuple[tuple[float, float], ...] = ()

    def apply(self, confidences: Floats, scores: Floats) -> Floats:
        log_odds = _log_odds(confidences)
        shifts = np.interp(log_odds, _KNOTS, self.at_knots)
        for score, shift in self.of_scores:
            shifts[scores == score] += shift
        shifted = expit(log_odds + np.minimum(shifts, _SHARE_OF_A_RISE * shifts))
        return np.where(
            (shifts == 0) | np.isnan(scores) | ((shifts > 0) & (confidences > shifted)), confidences, shifted
        )


def learn(reviews: Mapping[Review, int]) -> Correction:
    """Return the likeliest correction after these reviews. Their order makes no difference."""
    return _fit(tuple(sorted(reviews.items()))) if reviews else Correction()


@lru_cache(maxsize=8)
def _fit(reviews: tuple[tuple[Review, int], ...]) -> Correction:
    """Fit a logistic regression with normal priors, on top of the scorer's own log odds."""
    log_odds, scores, agreed, counts = np.array([(*review, count) for review, count in reviews]).T
    values, knots = np.unique(scores), len(_KNOTS)
    nearness = [np.interp(log_odds, _KNOTS, row) for row in np.eye(knots)]
    terms = np.column_stack([*nearness, scores[:, None] == values])
    prior = np.diag([_LOCAL**2] * knots + [_OF_SCORE**2] * len(values))
    prior[:knots, :knots] += _SHARED**2
    precision, shifts = np.linalg.inv(prior), np.zeros(len(prior))
    for _ in range(_NEWTON_STEPS):
        chances = expit(log_odds + terms @ shifts)
        slope = terms.T @ (counts * (agreed - chances)) - precision @ shifts
        step = np.linalg.solve((terms.T * counts * chances * (1 - chances)) @ terms + precision, slope)
        shifts += step / max(1, np.abs(step).max())  # a full step can overshoot where the scorer was far too sure
    rounded = shifts.round(_SHIFT_DIGITS).tolist()
    of_scores = zip(values.tolist(), rounded[knots:], strict=True)
    return Correction(tuple(rounded[:knots]), tuple((score, shift) for score, shift in of_scores if shift))


def _log_odds(confidences: Floats) -> Floats:
    return np.asarray(logit(np.clip(confidences, 1 - _SUREST, _SUREST)))

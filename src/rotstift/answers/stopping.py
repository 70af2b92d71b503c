"""When the rater may stop, and how much work is left."""

import math

import numpy as np

from rotstift.answers.method import Floats, Indices, Mask

# Standard deviations between the expected share of wrong grades and the share that the target allows, for a
# question without examples.
SAFETY = 0.15
# An answer is frequent when this many learners gave it, or when this share of them did and they are not too few.
FREQUENT_COUNT, FREQUENT_SHARE, _FEWEST_FOR_SHARE = 25, 0.05, 3
# A question is better graded by hand when more than this share of its answers would be graded anyway.
# The first decisions say too little about that.
BY_HAND_SHARE, BY_HAND_AFTER = 0.7, 8
# The share of the doubtful answers that learning can spare the rater, and how fast it shrinks as they grow in number.
_MOST_SPARED, _LEAST_GRADED, _SPARING_POWER = 0.7, 0.3, 1.5


def frequent(counts: Indices) -> Mask:
    """Mark the answers that are too common to leave to inference."""
    return counts >= min(FREQUENT_COUNT, max(_FEWEST_FOR_SHARE, FREQUENT_SHARE * int(counts.sum())))


def expected_accuracy(risks: Floats, counts: Indices) -> float:
    """Return the share of right grades over answers or over responses, whichever is lower, from each answer's risk."""
    return 1 - float(max(risks.mean(), np.average(risks, weights=counts))) if len(risks) else 1.0


def with_learning(short: int, still_open: int) -> int:
    """Estimate the decisions that `short` answers take when each teaches: the fewer they are, the more that saves."""
    return math.ceil(short * (_LEAST_GRADED + _MOST_SPARED * math.pow(short / max(still_open, 1), _SPARING_POWER)))


def answers_short(
    risks: Floats, counts: Indices, is_open: Mask, rate_error: float, target: float, safety: float
) -> int:
    """Count the riskiest open answers that need the rater until the target is safely met, if they teach nothing."""
    short = 0
    for weights in (np.ones_like(counts), counts):
        order = np.lexsort((risks * weights, is_open))
        errors = np.cumsum((risks * weights)[order])
        variance = np.cumsum((risks * (1 - risks) * weights**2)[order]) + (rate_error * errors) ** 2
        too_many = errors + safety * np.sqrt(variance) > (1 - target) * weights.sum()
        short = max(short, int(np.sum(too_many & is_open[order])))
    return short

"""From the model's scores to the chance that a grade is right, learnt in part from the rater's own decisions."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, softmax

from rotstift.answers.adaptive.posterior import NOISE
from rotstift.answers.method import Decision, Floats, Mask

# A logistic model of a right grade, fitted by scripts/fit_answer_confidence.py on the Powergrading, SAILS,
# SAF micro-job, Beetle and ScAA corpora.
COEFFICIENTS = {
    "constant": 0.0,
    "rivals": -0.5,
    "surprise": -0.4,
    "margin": 6.0,
    "margin × answer length": -2.3,
    "margin × partial credit": -1.2,
    "margin × references": -0.7,
}

# What a group confirmation weighs beside a single decision, when judging how much is known about the question.
_GROUP_EVIDENCE = 0.1
_USUAL_SURPRISE, _USUAL_SURPRISE_WEIGHT = 0.45, 3
_RIVAL_SHARPNESS = 5
# By which factor the log odds may be off for one question, and how likely each is beforehand.
_FACTORS = np.geomspace(0.05, 2, 25)
_FACTOR_LOG_PRIOR = -(np.log(_FACTORS) ** 2) / (2 * 0.35**2)


class Calibration:
    """`forecasts` holds, per decision, the model's mean for each grade and its variance just before that decision."""

    def __init__(self, decisions: Sequence[Decision], forecasts: Floats, length: float, references: int) -> None:
        _, levels, groups = np.array(decisions).T
        means, variances = forecasts[:, :-1], forecasts[:, -1]
        grades = np.eye(means.shape[1])[levels]
        foreseen = means.argmax(axis=1) == levels
        # A group holds what the rater agreed with. It may show the model wrong, but is no proof that it is right.
        fair = (groups == 0) | ~foreseen
        self._setting = [np.clip(length - 1.8, -0.3, 0.5), means.shape[1] > 2, np.log1p(references)]
        self._surprises = _surprises(grades - means, variances, fair)
        self._seen = np.vstack([np.zeros(means.shape[1]), grades.cumsum(axis=0)]) > 0

        odds = self._evidence(means, self._surprises[:-1], self._seen[:-1]) @ list(COEFFICIENTS.values())
        fits = log_expit(np.outer(_FACTORS, np.where(foreseen, odds, -odds)[fair])).sum(axis=1)
        # The rater's decisions can lower the confidence but not raise it: a lucky streak must not end the grading.
        self._factor = min(1, float(softmax(fits + _FACTOR_LOG_PRIOR) @ _FACTORS))
        self.rate_error = 0.25 + 3 / float(np.where(fair, 1, _GROUP_EVIDENCE).sum())

    def evidence(self, means: Floats) -> Floats:
        """Answers × the terms of `COEFFICIENTS`."""
        return self._evidence(means, self._surprises[-1:], self._seen[-1:])

    def probabilities(self, means: Floats, ceilings: Floats | float = 1) -> Floats:
        """Answers × grades. The grade with the highest mean stays the likeliest, but no likelier than its ceiling."""
        odds = self.evidence(means) @ list(COEFFICIENTS.values())
        confidence = np.minimum(expit(np.minimum(odds, odds * self._factor)), ceilings)
        rivals = _rivals(means, self._seen[-1:])[1]
        rivals /= rivals.sum(axis=1, keepdims=True)
        strongest = rivals.max(axis=1)
        confidence = np.maximum(confidence, strongest / (1 + strongest) + 1e-6)
        probabilities: Floats = rivals * (1 - confidence[:, None])
        probabilities[np.arange(len(means)), means.argmax(axis=1)] = confidence
        return probabilities

    def _evidence(self, means: Floats, surprises: Floats, seen: Mask) -> Floats:
        margins, rivals = _rivals(means, seen)
        crowding = np.log(np.maximum(rivals.sum(axis=1), 1))
        terms = [np.ones(len(means)), crowding, np.broadcast_to(surprises, len(means))]
        return np.column_stack([*terms, np.outer(np.minimum(margins, 1), [1, *self._setting])])


def _rivals(means: Floats, seen: Mask) -> tuple[Floats, Floats]:
    """The best grade's lead, and the other grades' weights. Those never given share the weight of one grade."""
    others = means.astype(float)
    others[np.arange(len(means)), means.argmax(axis=1)] = -np.inf
    second = others.max(axis=1)
    shares = np.where(seen, 1, 1 / np.maximum(np.sum(~seen, axis=1, keepdims=True), 1))
    return means.max(axis=1) - second, shares * np.exp(_RIVAL_SHARPNESS * (others - second[:, None]))


def _surprises(errors: Floats, variances: Floats, fair: Mask) -> Floats:
    """Before each decision and after the last: the log of how much larger the forecasts' errors were than usual."""
    sizes = errors.var(axis=1) * errors.shape[1] / (variances + NOISE)
    recency = np.cumsum(fair) + 2.0
    weights = np.where(fair, recency, 0)
    total, weight = np.cumsum(weights * sizes) / recency, np.cumsum(weights) / recency
    ratios = (total / _USUAL_SURPRISE + _USUAL_SURPRISE_WEIGHT) / (weight + _USUAL_SURPRISE_WEIGHT)
    return np.append(0, np.log(ratios))

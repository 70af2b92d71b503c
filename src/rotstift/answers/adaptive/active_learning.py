"""The adaptive method: what each answer's grade probably is, and which answer to ask for next."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from scipy.special import ndtr, softmax

from rotstift.answers.adaptive.calibration import Calibration, question_factors
from rotstift.answers.adaptive.differences import Differences
from rotstift.answers.adaptive.kernel import Kernel
from rotstift.answers.adaptive.posterior import LEAST_VARIANCE, NOISE, Posterior
from rotstift.answers.adaptive.strays import Strays
from rotstift.answers.adaptive.twins import Twins
from rotstift.answers.method import (
    GROUP_OVERSIGHT,
    NO_GRADE,
    Beliefs,
    Floats,
    GivenGrade,
    Indices,
    Mask,
    Task,
    experience,
)
from rotstift.answers.stopping import frequent
from rotstift.answers.wording import Wording

# The next answer is chosen among this many of the most doubtful.
_CANDIDATES = 24
_DOUBT_SHARPNESS = 2.5
# What a decision promises for other answers is less sure than what it does for its own.
_TEACHING_WEIGHT = 0.15
# An answer is unlike another below this likeness. This share of a question's answers counts as its oddest.
_UNLIKE, _ODDEST_SHARE = 0.35, 0.01
_TYPICALITY_SAMPLE = 64
# Tukey's fence: an outlier lies this many interquartile ranges below the first quartile.
_OUTLIER_FENCE = 1.5
_FOLLOWER_LIKENESS, _FOLLOWER_CHANCE = 0.5, 0.65
# Followers of an ungraded answer are worked out for this many of its likeliest grades.
_LIKELY_GRADES = 5
# A grade that the rater confirmed is taken to be at least as likely right as wrong.
_MOST_DOUBT_IN_GROUP = 0.5
_SURELY_WORST = 0.8
_BASIS_SIZE = 3


class AdaptiveMethod:
    """Infers grades by a Gaussian process, and asks where a decision helps most. `Method` explains the queries.

    `vectors` are the embeddings of `wording.repaired`, or None to go by wording alone.
    """

    learns = True

    def __init__(self, task: Task, wording: Wording, vectors: Floats | None) -> None:
        self._answers = len(task.keys)
        self._kernel = Kernel(task, wording, vectors)
        self._posterior = Posterior(self._kernel, self._answers + len(task.earlier_keys))
        self.merits: Floats = self._kernel.mean[: self._answers, -1]
        self._strays = Strays(wording, task.language)
        self._differences = Differences(task, wording)
        self._factors = question_factors(task, wording)
        # The target holds over distinct answers and over responses, so each answer counts as a mean of the two.
        self._weights = (1 + task.counts / task.counts.mean()) / 2
        self._frequent = frequent(task.counts)
        self._shuffled = np.random.default_rng(task.seed).permutation(self._answers)
        typicality = self._kernel.rows(self._shuffled[:_TYPICALITY_SAMPLE], None)[1][:, : self._answers].mean(axis=0)
        self._oddest = typicality <= np.quantile(typicality, _ODDEST_SHARE)
        self.calibration: Calibration | None = None

    @property
    def means(self) -> Floats:
        """The model's scores, as answers × grades."""
        return self._posterior.fit.mean[: self._answers]

    def sibling(self) -> "AdaptiveMethod":
        other = copy(self)
        other._kernel = self._kernel.sibling()
        other._posterior = Posterior(other._kernel, self._posterior.answers)
        return other

    def learn(self, examples: Sequence[GivenGrade], decisions: Sequence[GivenGrade]) -> Beliefs:
        decisions = [*examples, *decisions]
        forecasts = self._posterior.condition(decisions)
        self._open = np.ones(self._answers, dtype=bool)
        self._decided = {decision.answer: decision.grade_index for decision in decisions}
        self._open[[answer for answer in self._decided if answer < self._answers]] = False
        self._twins = Twins(self._differences, self._posterior.fit.mean.argmax(axis=1), self._decided)
        self._ceilings: Floats = np.ones(self._answers)
        oversight = np.zeros(self._answers)
        if not decisions:
            self.calibration = None
            even = np.full(self.means.shape, 1 / self.means.shape[1])
            return Beliefs(even, np.full(self._answers, NO_GRADE), ~self._open, oversight, 1)

        self.calibration = Calibration(decisions, forecasts, self._factors, experience(len(examples)))
        grade_indices = self.means.argmax(axis=1)
        sources = self._posterior.fit.nearest[grade_indices, np.arange(self._answers)]
        graded, given_indices, _ = np.array(self._posterior.observations).T
        self._ceilings = self._strays.ceilings(grade_indices, sources, graded, given_indices)
        grouped = [position for position, decision in enumerate(decisions) if decision.group]
        if grouped:
            answers, given, _ = np.array(decisions)[grouped].T
            chances = self.calibration.probabilities(forecasts[grouped])[np.arange(len(given)), given]
            oversight[answers] = GROUP_OVERSIGHT * np.minimum(1 - chances, _MOST_DOUBT_IN_GROUP)
        self._ceilings = np.minimum(self._ceilings, self._twins.ceilings[: self._answers])
        scores, marked_down = self.means.copy(), self._twins.marked_down[: self._answers]
        scores[marked_down != NO_GRADE] = np.eye(scores.shape[1])[marked_down[marked_down != NO_GRADE]]
        grade_indices = self._grade_indices = scores.argmax(axis=1)
        probabilities = self.calibration.probabilities(scores, self._ceilings)
        required = self._unusual() | np.isin(np.arange(self._answers), self._twins.to_ask())
        if self.calibration.needs_spot_check and self._open.any():
            first_open = self._shuffled[self._open[self._shuffled].argmax()]
            required[first_open] = True
        return Beliefs(probabilities, grade_indices, required, oversight, self.calibration.rate_error)

    def choose(self, among: Indices) -> int:
        """Choose frequent answers first, and then the doubtful one that is expected to put the most grades right."""
        if self._frequent[among].any():
            return int(among[self._weights[among].argmax()])
        spreads = np.sqrt(self._posterior.fit.variance[: self._answers])
        doubts = np.maximum(1 - _chances(self.means, spreads).max(axis=1), 1 - self._ceilings) * self._weights
        candidates = among[np.argsort(-doubts[among], kind="stable")[:_CANDIDATES]]
        others = np.flatnonzero(self._open)
        ranked = np.sort(self.means[others], axis=1).astype(np.float32)
        # A candidate's grade moves each other answer's lead by a normal step; it helps where the step overturns it.
        covariance = self._posterior.covariance(candidates)[0][:, others]
        steps = np.abs(covariance) * np.sqrt(2 / (spreads[candidates, None] ** 2 + NOISE)) + 1e-6
        leads = (ranked[:, -1] - ranked[:, -2]) / steps
        overturned = steps * (np.exp(-(leads**2) / 2) / (2 * np.pi) ** 0.5 - leads * ndtr(-leads))
        overturned[candidates[:, None] == others] = 0
        taught = overturned @ (self._weights / spreads / np.pi**0.5)[others]
        return int(candidates[np.argmax(doubts[candidates] + _TEACHING_WEIGHT * taught)])

    def followers(self, answer: int, among: Indices) -> Indices:
        if self._twins.includes(answer):
            return among[:0]
        fit = self._posterior.fit
        covariance, likeness = (rows[0] for rows in self._posterior.covariance(np.array([answer])))
        among = among[likeness[among] >= _FOLLOWER_LIKENESS]
        among = among[~self._strays.differ(among, answer)]
        if answer in self._decided:
            chances = _chances(fit.mean[among], np.sqrt(fit.variance[among]))[:, self._decided[answer]]
        else:
            chances = self._chances_to_follow(answer, among, covariance[among])
        order = np.argsort(-chances * likeness[among], kind="stable")
        followers: Indices = among[order[chances[order] >= _FOLLOWER_CHANCE]]
        return self._without_twins(answer, followers)

    def basis(self, answer: int) -> list[int]:
        """Return the most similar decided answers with its grade; with any grade, if none has that one."""
        likeness = self._kernel.rows(np.array([answer]), None)[1][0]
        grade_index = self._grade_indices[answer]
        agreeing = [other for other, given in self._decided.items() if given == grade_index]
        return sorted(agreeing or self._decided, key=lambda other: -likeness[other])[:_BASIS_SIZE]

    def _without_twins(self, answer: int, followers: Indices) -> Indices:
        """Leave out those that would be twins if the answer got credit, unless it is all but sure to get none."""
        fit = self._posterior.fit
        chances = _chances(fit.mean[[answer]], np.sqrt(fit.variance[[answer]]))[0]
        grade_index = self._decided.get(answer, 0 if chances[0] >= _SURELY_WORST else 1 + int(chances[1:].argmax()))
        if grade_index == 0 or not len(followers):
            return followers
        grade_indices = fit.mean.argmax(axis=1)
        grade_indices[followers] = grade_index
        twins = Twins(self._differences, grade_indices, self._decided | {answer: grade_index})
        return followers[~twins.unfit_to_follow(answer)[followers]]

    def _chances_to_follow(self, answer: int, among: Indices, covariance: Floats) -> Floats:
        """Return the chance that each gets the same grade as an answer whose grade is still open."""
        fit = self._posterior.fit
        pull = covariance / (fit.variance[answer] + NOISE)
        spreads = np.sqrt(np.maximum(fit.variance[among] - pull * covariance, LEAST_VARIANCE))
        outcomes = _chances(fit.mean[[answer]], np.sqrt(fit.variance[[answer]] + NOISE))[0]
        likely = np.argsort(-outcomes, kind="stable")[:_LIKELY_GRADES]
        chances = np.zeros(len(among))
        for grade_index in likely:
            surprise = np.eye(len(outcomes))[grade_index] - fit.mean[answer]
            chances += (
                outcomes[grade_index] * _chances(fit.mean[among] + np.outer(pull, surprise), spreads)[:, grade_index]
            )
        return chances / float(outcomes[likely].sum())

    def _unusual(self) -> Mask:
        """Mark the answers that are unlike all graded ones. Where hundreds are, only the oddest count."""
        likeness = self._posterior.fit.likeness[:, : self._answers].max(axis=0)
        first, third = np.quantile(likeness, [0.25, 0.75])
        unusual: Mask = (likeness < _UNLIKE) & (self._oddest | (likeness < first - _OUTLIER_FENCE * (third - first)))
        return unusual


def _chances(means: Floats, spreads: Floats) -> Floats:
    """Turn the model's scores into probabilities that are good for ranking, but not calibrated."""
    chances: Floats = softmax(_DOUBT_SHARPNESS * means / spreads[:, None], axis=1)
    return chances

"""Gaussian-process regression on one-hot grades, extended a block of decisions at a time.

The blocks always begin at the same positions, and an unfinished one is computed afresh. So the same decisions give
the same numbers to the last bit, whether they came one by one, all at once, or with undos between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rotstift.answers.adaptive.kernel import Kernel
from rotstift.answers.method import Floats, GivenGrade, Indices
from rotstift.answers.ngrams import Emphasis

# The variance of a grade around what the wording predicts. A group gets less of the rater's attention.
NOISE, GROUP_NOISE, REFERENCE_NOISE = 0.22, 0.8, 0.1
# Decisions × answers that the model may hold (500 MB). Later decisions stand, but teach it nothing.
MAX_CELLS = 125_000_000

LEAST_VARIANCE = 1e-4

_BLOCK = 32
_KEPT_FITS = 4
# The telling n-grams are chosen anew after these many decisions, for as long as starting over takes no visible time.
_STAGES = (12, 24, 48, 96, 192, 384)
_RESTART_CELLS = 300_000


@dataclass(frozen=True, slots=True)
class Fit:
    """The model after `size` observations: the references, and then the decisions.

    `mean` is texts × grades. `nearest` and `likeness` are grades × texts: the most similar observation with each
    grade. `forecasts` has a row per observation: its mean just before it came.
    """

    size: int
    mean: Floats
    variance: Floats
    nearest: Indices
    likeness: Floats
    forecasts: Floats


class Posterior:
    """The model given the decisions so far. Each reference counts as an observation of the top grade."""

    def __init__(self, kernel: Kernel, answers: int) -> None:
        self._kernel, self.answers = kernel, answers
        texts, grade_count = kernel.mean.shape
        self._references = [GivenGrade(row, grade_count - 1, group=False) for row in range(answers, texts)]
        # Row i is observation i's covariance with every text, whitened by the Cholesky factor of the observations.
        self._whitened = np.empty((min(texts + answers, MAX_CELLS // texts), texts), dtype=np.float32)
        self._stages = [stage for stage in _STAGES if stage * texts <= _RESTART_CELLS or stage <= _BLOCK]
        self._finished_stages: list[tuple[list[GivenGrade], Floats]] = []
        self._emphasised: list[GivenGrade] = []
        self._emphasis: Emphasis | None = None
        self._whole_blocks: list[Fit] = []
        nobody, unlike = (
            np.zeros((grade_count, texts), dtype=np.intp),
            np.full((grade_count, texts), -1, dtype=np.float32),
        )
        self._prior = Fit(0, kernel.mean, kernel.variance, nobody, unlike, np.empty((0, grade_count)))
        self.fit = self._prior
        self.observations: list[GivenGrade] = []

    def condition(self, decisions: list[GivenGrade]) -> Floats:
        """Bring `fit` to these decisions, and return the forecast that preceded each.

        A forecast comes from the stage in which it was made: later stages chose their n-grams knowing the outcome.
        """
        stages = self._finished_stages = [
            (taught, forecasts) for taught, forecasts in self._finished_stages if decisions[: len(taught)] == taught
        ]
        for end in self._stages[len(stages) :]:
            if end <= len(decisions):
                stages.append((decisions[:end], self._continue_stage(decisions[:end])))
        return np.vstack([*(forecasts for _, forecasts in stages), self._continue_stage(decisions)])

    def covariance(self, rows: Indices, size: int | None = None) -> tuple[Floats, Floats]:
        """Return these texts' covariance with every text after `size` observations (or all), and their likeness."""
        prior = self._kernel.remembered_rows if size is None else self._kernel.block_rows
        covariance, likeness = prior(rows, self._emphasis)
        whitened = self._whitened[: self.fit.size if size is None else size]
        return covariance - whitened[:, rows].T @ whitened, likeness

    def _continue_stage(self, decisions: list[GivenGrade]) -> Floats:
        """Fit these decisions with the n-grams of the last finished stage, and return the forecasts since that."""
        earlier = self._finished_stages[-1][0] if self._finished_stages else []
        if earlier != self._emphasised:
            self._emphasised, self._whole_blocks, self._emphasis = earlier, [], None
            if len({decision.grade_index for decision in earlier}) > 1:
                rows, grade_indices, _ = np.array([*self._references, *earlier]).T
                self._emphasis = self._kernel.emphasis(rows, grade_indices)

        observations = [*self._references, *decisions][: len(self._whitened)]
        self._whole_blocks = [
            fit for fit in self._whole_blocks if observations[: fit.size] == self.observations[: fit.size]
        ]
        self.observations = observations
        self.fit = self._whole_blocks[-1] if self._whole_blocks else self._prior
        while self.fit.size < len(observations):
            self.fit = self._extend(self.fit, observations[self.fit.size : self.fit.size + _BLOCK])
            if self.fit.size % _BLOCK == 0:
                self._whole_blocks = [*self._whole_blocks, self.fit][-_KEPT_FITS:]
        untaught = [decision.answer for decision in decisions[len(observations) - len(self._references) :]]
        return np.vstack([self.fit.forecasts[len(self._references) :], self.fit.mean[untaught]])[len(earlier) :]

    def _extend(self, fit: Fit, block: Sequence[GivenGrade]) -> Fit:
        """Return the fit after a further block of observations."""
        rows, grade_indices, groups = np.array(block).T
        noise = np.where(rows >= self.answers, REFERENCE_NOISE, np.where(groups, GROUP_NOISE, NOISE))
        covariance, likeness = self.covariance(rows, fit.size)
        factor = np.linalg.cholesky(covariance[:, rows] + np.diag(noise))
        # Not SciPy's triangular solver: its own pool of BLAS threads would fight with NumPy's for the cores.
        inverse = np.tril(np.linalg.inv(factor))
        whitened = self._whitened[fit.size : fit.size + len(rows)]
        whitened[:] = inverse.astype(np.float32) @ covariance
        grades = np.eye(fit.mean.shape[1])[grade_indices]
        residuals = inverse @ (grades - fit.mean[rows])

        nearest, best = fit.nearest.copy(), fit.likeness.copy()
        for row, grade_index, alike in zip(rows, grade_indices, likeness, strict=True):
            np.putmask(nearest[grade_index], alike > best[grade_index], row)
            np.maximum(best[grade_index], alike, out=best[grade_index])
        return Fit(
            size=fit.size + len(rows),
            mean=fit.mean + whitened.T @ residuals.astype(np.float32),
            variance=np.maximum(fit.variance - np.einsum("ij,ij->j", whitened, whitened), LEAST_VARIANCE),
            nearest=nearest,
            likeness=best,
            forecasts=np.vstack([fit.forecasts, grades - factor.diagonal()[:, None] * residuals]),
        )

"""The partial credit model (Masters 1982), fitted by marginal maximum likelihood.

Abilities are taken as normal with mean 0, which fixes the origin. Everything is in logits.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from rotstift.stats.arrays import Floats, Indices

# An item with more different scores has them gathered into this many equal ranges.
MAX_CATEGORIES = 21
# The standard normal as a grid, fine enough for the narrow posteriors of a long test.
_NODES = np.linspace(-6, 6, 121)
_LOG_WEIGHTS = log_softmax(-(_NODES**2) / 2)
# The search's units are set anew after each of these numbers of iterations.
_ROUNDS = (15, 300)
# The spread passes this bound only where scores hardly ever depart from one order, and then has no estimate.
_MAX_SPREAD = 10
# Smaller chances change nothing, and the tiniest numbers are slow to multiply.
_LOG_NEGLIGIBLE = -60
# Abilities are sought on a grid of this many points, which reaches this far beyond the items' steps.
_GRID_POINTS, _GRID_MARGIN = 501, 7


@dataclass(frozen=True, slots=True)
class PartialCredit:
    """The fitted model.

    Per item: its `steps`, where two neighbouring categories are equally likely; its `thresholds`, from which a
    category or a higher one is likelier than not; and the standard error of its difficulty. `infit` and `outfit` are
    mean squares over each learner's posterior. Per learner: Warm's weighted likelihood estimate and its error.
    """

    steps: list[Floats]
    thresholds: list[Floats]
    difficulty_errors: Floats
    infit: Floats
    outfit: Floats
    abilities: Floats
    ability_errors: Floats
    spread: float

    @property
    def difficulties(self) -> Floats:
        return np.array([steps.mean() for steps in self.steps])


class _Curves(NamedTuple):
    """What the items do at some abilities: items × abilities, and in `chances` items × categories × abilities."""

    chances: Floats
    log_sums: Floats
    means: Floats
    variances: Floats

    @classmethod
    def of(cls, summed_steps: Floats, abilities: Floats) -> "_Curves":
        categories = np.arange(summed_steps.shape[1], dtype=float)
        logits = np.outer(categories, abilities) - summed_steps[:, :, None]
        chances, log_sums = _normalised(logits)
        means = categories @ chances
        variances = (chances * (categories[:, None] - means[:, None]) ** 2).sum(axis=1)
        return cls(chances, log_sums, means, variances)


class _Patterns(NamedTuple):
    """The learners, gathered by all that the model knows of them: which items they had, and their raw score."""

    asked: Floats
    raw: Floats
    sizes: Indices
    of_learner: Indices

    @classmethod
    def of(cls, categories: Floats) -> "_Patterns":
        asked, raw = ~np.isnan(categories), np.nansum(categories, axis=1)
        keys = np.column_stack([np.packbits(asked, axis=1), raw])
        _, first, inverse, sizes = np.unique(keys, axis=0, return_index=True, return_inverse=True, return_counts=True)
        return cls(asked[first].astype(float), raw[first], sizes, inverse.ravel())

    def log_likelihoods(self, curves: _Curves, abilities: Floats) -> Floats:
        """Return patterns × abilities, less a term that does not depend on the ability."""
        return np.asarray(np.outer(self.raw, abilities) - self.asked @ curves.log_sums)

    def posteriors(self, curves: _Curves, spread: float) -> tuple[Floats, Floats]:
        """Return each pattern's chances over the nodes, and its marginal log-likelihood."""
        return _normalised(self.log_likelihoods(curves, spread * _NODES) + _LOG_WEIGHTS)


def _normalised(logits: Floats) -> tuple[Floats, Floats]:
    """Return the chances along the second axis, and the logarithms of the sums that they were divided by."""
    peaks = logits.max(axis=1, keepdims=True)
    odds = np.exp((logits - peaks).clip(min=_LOG_NEGLIGIBLE))
    sums = odds.sum(axis=1, keepdims=True)
    return odds / sums, (peaks + np.log(sums))[:, 0]


def as_categories(scores: Floats) -> Floats:
    """Number the scores that occur on each item from 0. `scores` is learners × items, with NaN for none."""
    categories = np.full(scores.shape, np.nan)
    for item, column in enumerate(scores.T):
        given = ~np.isnan(column)
        values, ranks = np.unique(column[given], return_inverse=True)
        if len(values) > MAX_CATEGORIES:
            ranges = np.rint((values - values[0]) / (values[-1] - values[0]) * (MAX_CATEGORIES - 1))
            ranks = np.unique(ranges, return_inverse=True)[1][ranks]
        categories[given, item] = ranks
    return categories


def fit_partial_credit(categories: Floats) -> PartialCredit | None:
    """Fit the model to the result of `as_categories`, or return None if it has no finite estimate.

    Every item needs two categories, and every learner an item.
    """
    width = int(np.nanmax(categories)) + 1
    counts = np.array([np.bincount(own[~np.isnan(own)].astype(np.intp), minlength=width) for own in categories.T])
    patterns = _Patterns.of(categories)
    summed_steps, spread = _maximise(counts, patterns)
    if spread >= _MAX_SPREAD:
        return None
    steps = [np.diff(summed[np.isfinite(summed)]) for summed in summed_steps]
    every_step = np.concatenate(steps)
    grid = np.linspace(every_step.min() - _GRID_MARGIN, every_step.max() + _GRID_MARGIN, _GRID_POINTS)
    on_grid, on_nodes = _Curves.of(summed_steps, grid), _Curves.of(summed_steps, spread * _NODES)
    at_least = on_grid.chances[:, ::-1].cumsum(axis=1)[:, ::-1]
    thresholds = [
        np.array([np.interp(0.5, curve, grid) for curve in curves[1 : len(own) + 1]])
        for curves, own in zip(at_least, steps, strict=True)
    ]
    posteriors = patterns.posteriors(on_nodes, spread)[0][patterns.of_learner]
    information, infit, outfit = _item_fit(categories, posteriors, on_nodes)
    abilities, errors = (values[patterns.of_learner] for values in _weighted_estimates(patterns, on_grid, grid))
    return PartialCredit(steps, thresholds, information**-0.5, infit, outfit, abilities, errors, spread)


def _maximise(counts: Indices, patterns: _Patterns) -> tuple[Floats, float]:
    """Return the likeliest sums of each item's steps, infinite for categories that it lacks, and the spread."""
    with np.errstate(divide="ignore"):
        summed_steps, spread = np.log(counts[:, :1] / counts), 1.0
    for iterations in _ROUNDS:
        summed_steps, spread = _climb(counts, patterns, summed_steps, spread, iterations)
    return summed_steps, abs(spread)


def _climb(
    counts: Indices, patterns: _Patterns, start: Floats, start_spread: float, iterations: int
) -> tuple[Floats, float]:
    """Raise the likelihood by L-BFGS, in units that whiten each item's information at the start.

    Without such units, items of many categories take a thousand iterations.
    """
    free = (counts > 0) & (np.arange(counts.shape[1]) > 0)
    curves = _Curves.of(start, start_spread * _NODES)
    learners = patterns.asked.T @ (patterns.posteriors(curves, start_spread)[0] * patterns.sizes[:, None])
    chances = curves.chances * free[:, :, None]
    expected = chances * learners[:, None]
    information = np.eye(counts.shape[1]) * (expected.sum(axis=2) + 1)[:, None] - expected @ chances.mT
    units, spread_unit = np.linalg.cholesky(np.linalg.inv(information)), patterns.sizes.sum() ** -0.5

    def unpack(moves: Floats) -> tuple[Floats, float]:
        shifts = (units @ moves[:-1].reshape(*counts.shape, 1))[:, :, 0]
        return start + shifts * free, start_spread + spread_unit * float(moves[-1])

    def loss(moves: Floats) -> tuple[float, Floats]:
        summed_steps, spread = unpack(moves)
        curves = _Curves.of(summed_steps, spread * _NODES)
        posteriors, marginal = patterns.posteriors(curves, spread)
        learners = posteriors * patterns.sizes[:, None]
        by_item = patterns.asked.T @ learners
        surplus = (counts - np.einsum("iq,ikq->ik", by_item, curves.chances)) * free
        by_spread = ((by_item * curves.means).sum(axis=0) - patterns.raw @ learners) @ _NODES
        gradient = np.append(units.mT @ surplus[:, :, None], spread_unit * by_spread)
        return float(counts[free] @ summed_steps[free] - patterns.sizes @ marginal), gradient

    options = {"maxiter": iterations, "ftol": 1e-12, "gtol": 1e-3}
    return unpack(minimize(loss, np.zeros(counts.size + 1), jac=True, method="L-BFGS-B", options=options).x)


def _item_fit(categories: Floats, posteriors: Floats, curves: _Curves) -> tuple[Floats, Floats, Floats]:
    """Return each item's information, infit and outfit."""
    asked, scores = (~np.isnan(categories)).T.astype(float), np.nan_to_num(categories).T
    learners = asked @ posteriors
    squares = scores**2 @ posteriors - 2 * curves.means * (scores @ posteriors) + curves.means**2 * learners
    information = (curves.variances * learners).sum(axis=1)
    standardised = squares / curves.variances.clip(min=np.finfo(float).eps)
    return information, squares.sum(axis=1) / information, standardised.sum(axis=1) / asked.sum(axis=1)


def _weighted_estimates(patterns: _Patterns, curves: _Curves, grid: Floats) -> tuple[Floats, Floats]:
    """Return each pattern's ability and its error, from a parabola through the grid's three best points."""
    log_information = np.log(patterns.asked @ curves.variances)
    weighted = patterns.log_likelihoods(curves, grid) + log_information / 2
    rows, best = np.arange(len(weighted)), weighted.argmax(axis=1).clip(1, len(grid) - 2)
    left, middle, right = (weighted[rows, best + shift] for shift in (-1, 0, 1))
    offsets = (left - right) / (2 * (left - 2 * middle + right))
    slopes = (log_information[rows, best + 1] - log_information[rows, best - 1]) / 2
    return grid[best] + offsets * (grid[1] - grid[0]), np.exp(-(log_information[rows, best] + offsets * slopes) / 2)

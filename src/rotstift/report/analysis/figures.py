"""The figures of an analysis. An undefined one is NaN."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from rotstift.errors import InputError
from rotstift.messages import Localised, Message
from rotstift.report.analysis import comparisons
from rotstift.report.analysis.comparisons import MAX_GROUPS, Correlation, GroupTotals, OccasionGain
from rotstift.report.analysis.scores import Scores
from rotstift.stats.arrays import PRECISION, Floats, ratio
from rotstift.stats.intervals import Bounded, alpha_interval, mean_of, standard_deviation
from rotstift.stats.rasch import as_categories, fit_partial_credit
from rotstift.stats.reliability import Consistency

# With fewer learners, no item is flagged and no Rasch model is fitted: chance alone would decide.
MIN_LEARNERS = 20
# The customary limits: of the share of points earned, the correlation with the rest, and the infit mean square.
EASIEST, HARDEST, LEAST_DISCRIMINATION, MOST_INFIT = 0.95, 0.05, 0.2, 1.3


class ItemFlag(StrEnum):
    """What is wrong with an item."""

    EASY = "too easy"
    HARD = "too hard"
    CONSTANT = "same score for all"
    REVERSED = "weak learners do better"
    WEAK = "separates poorly"
    ERRATIC = "misfits"


@dataclass(frozen=True, slots=True)
class SumFigures:
    """The totals of the test or of one occasion, or the subtotals of one part."""

    name: str
    learners: int
    items: int
    mean: float
    sd: float
    alpha: Bounded
    sem: float


@dataclass(frozen=True, slots=True)
class RaschItem:
    """An item under the partial credit model."""

    difficulty: float
    error: float
    steps: Sequence[float]
    thresholds: Sequence[float]
    infit: float
    outfit: float


@dataclass(frozen=True, slots=True)
class ItemStatistics:
    """One item, or all gaps of a passage. `difficulty` is the share of its points that was earned, so high is easy."""

    item: str
    part: str
    learners: int
    mean: float
    difficulty: float
    discrimination: float
    alpha_without: float
    flag: ItemFlag | None
    rasch: RaschItem | None


@dataclass(frozen=True, slots=True)
class Ability:
    """A learner's total, and their ability in logits with its standard error."""

    student: str
    occasion: str
    total: float
    ability: float
    error: float


@dataclass(frozen=True, slots=True)
class ItemCondition:
    """The items that share a cell in one of the user's columns, with the mean of their difficulties."""

    column: str
    condition: str
    items: int
    difficulty: Bounded


@dataclass(frozen=True, slots=True)
class ScoreAnalysis:
    """A test's own statistics. `sem` is in points of the total, and `separation` is the abilities' reliability."""

    alpha: float
    sem: float
    test: SumFigures
    parts: Sequence[SumFigures]
    occasions: Sequence[SumFigures]
    items: Sequence[ItemStatistics]
    abilities: Sequence[Ability]
    separation: float
    correlations: Sequence[Correlation]
    groups: Sequence[GroupTotals]
    gains: Sequence[OccasionGain]
    conditions: Sequence[ItemCondition]
    title: str
    levels: Sequence[str]
    cuts: Sequence[float]
    notes: Sequence[Message]

    def to_dict(self) -> dict[str, Any]:
        """Return every figure as JSON takes it, with None for an undefined one."""
        return dict(_plain(self))


def _plain(value: Any) -> Any:
    if isinstance(value, Localised):
        return value.text()
    if isinstance(value, Bounded):
        return {name: _plain(number) for name, number in value._asdict().items()}
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and math.isnan(value) else value


def analyse_scores(scores: Scores) -> ScoreAnalysis:
    """Compute the figures. Each uses every learner who has the scores that it needs."""
    if np.isnan(scores.points).all():
        raise InputError("No grade counts yet, so there is nothing to analyse. Grade the items first.")
    consistency = Consistency.of_matrix(scores.points)
    test = _sum_figures("", scores.points, scores.totals, consistency)
    rasch_items, abilities, errors = _rasch(scores)
    items = list(_items(scores, consistency, rasch_items))
    rows = scores.learners, scores.occasions or [""] * len(scores.learners), scores.totals.tolist()
    measured = ~np.isnan(abilities)
    return ScoreAnalysis(
        alpha=test.alpha.value,
        sem=test.sem,
        test=test,
        parts=list(_parts(scores)),
        occasions=list(_occasions(scores)),
        items=items,
        abilities=list(map(Ability, *rows, abilities.tolist(), errors.tolist())),
        separation=1 - float(ratio(mean_of(errors[measured] ** 2).value, standard_deviation(abilities[measured]) ** 2)),
        correlations=comparisons.correlations(scores),
        groups=list(comparisons.groups(scores)),
        gains=list(comparisons.gains(scores)),
        conditions=list(_conditions(scores, items)),
        title=scores.title,
        levels=scores.levels,
        cuts=scores.cuts,
        notes=scores.notes,
    )


def _sum_figures(name: str, points: Floats, sums: Floats, consistency: Consistency) -> SumFigures:
    known = sums[~np.isnan(sums)]
    alpha = alpha_interval(consistency.alpha, int((~np.isnan(points)).any(axis=1).sum()), consistency.length)
    mean, sd = mean_of(known).value, standard_deviation(known)
    return SumFigures(name, len(known), points.shape[1], mean, sd, alpha, consistency.sem)


def _parts(scores: Scores) -> Iterator[SumFigures]:
    for part in dict.fromkeys(unit.part for unit in scores.units if unit.part):
        points = scores.points[:, [unit.part == part for unit in scores.units]]
        # A learner with a total lacks only what they were not asked.
        complete = ~np.isnan(points).any(axis=1) | (~np.isnan(scores.totals) & ~np.isnan(points).all(axis=1))
        subtotals = np.where(complete, np.nansum(points, axis=1), np.nan)
        yield _sum_figures(part, points, subtotals, Consistency.of_matrix(points))


def _occasions(scores: Scores) -> Iterator[SumFigures]:
    for occasion in dict.fromkeys(scores.occasions):
        rows = scores.of_occasion(occasion)
        points = scores.points[rows]
        points = points[:, ~np.isnan(points).all(axis=0)]
        yield _sum_figures(occasion, points, scores.totals[rows], Consistency.of_matrix(points))


def _rasch(scores: Scores) -> tuple[dict[int, RaschItem], Floats, Floats]:
    """Return the items that the model could use, by their position, and each learner's ability and its error."""
    categories = as_categories(scores.shares.round(PRECISION))
    varying = np.flatnonzero((categories > 0).any(axis=0))
    measured = np.flatnonzero(~np.isnan(categories[:, varying]).all(axis=1))
    abilities, errors = np.full((2, len(categories)), np.nan)
    enough = len(varying) > 1 and len(measured) >= MIN_LEARNERS
    if not enough or not (model := fit_partial_credit(categories[np.ix_(measured, varying)])):
        return {}, abilities, errors
    abilities[measured], errors[measured] = model.abilities, model.ability_errors
    items = map(
        RaschItem,
        model.difficulties.tolist(),
        model.difficulty_errors.tolist(),
        [steps.tolist() for steps in model.steps],
        [thresholds.tolist() for thresholds in model.thresholds],
        model.infit.tolist(),
        model.outfit.tolist(),
    )
    return dict(zip(varying.tolist(), items, strict=True)), abilities, errors


def _items(scores: Scores, consistency: Consistency, rasch: dict[int, RaschItem]) -> Iterator[ItemStatistics]:
    for at, unit in enumerate(scores.units):
        known = ~np.isnan(scores.points[:, at])
        shares, discrimination = scores.shares[known, at], float(consistency.discrimination[at])
        yield ItemStatistics(
            item=unit.name,
            part=unit.part,
            learners=len(shares),
            mean=mean_of(scores.points[known, at]).value,
            difficulty=mean_of(shares).value,
            discrimination=discrimination,
            alpha_without=float(consistency.alpha_without[at]),
            flag=_flag(shares, discrimination, rasch.get(at)),
            rasch=rasch.get(at),
        )


def _flag(shares: Floats, discrimination: float, rasch: RaschItem | None) -> ItemFlag | None:
    """Return an item's weightiest fault. One that nearly all or none solve has no discrimination worth the name."""
    if len(shares) < MIN_LEARNERS:
        return None
    if shares.min() == shares.max():
        return ItemFlag.CONSTANT
    if shares.mean() > EASIEST:
        return ItemFlag.EASY
    if shares.mean() < HARDEST:
        return ItemFlag.HARD
    if discrimination < -(len(shares) ** -0.5):  # further below 0 than its standard error
        return ItemFlag.REVERSED
    if discrimination < LEAST_DISCRIMINATION:
        return ItemFlag.WEAK
    if rasch and rasch.infit > max(MOST_INFIT, 1 + 2 * math.sqrt(2 / len(shares))):  # two standard errors
        return ItemFlag.ERRATIC
    return None


def _conditions(scores: Scores, items: Sequence[ItemStatistics]) -> Iterator[ItemCondition]:
    difficulties = np.array([item.difficulty for item in items])
    for header in dict.fromkeys(header for item in scores.items for header in item.own):
        cells = np.array([unit.items[0].own.get(header, "") for unit in scores.units])
        conditions = sorted(set(cells.tolist()) - {""})
        if 1 < len(conditions) <= min(MAX_GROUPS, len(items) - 1):
            for condition in conditions:
                own = difficulties[(cells == condition) & ~np.isnan(difficulties)]
                yield ItemCondition(header, condition, len(own), mean_of(own))

"""Totals against the user's own columns: correlations with measures, and differences between groups or occasions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rotstift.records import parse_number
from rotstift.report.analysis.scores import Scores
from rotstift.stats.arrays import Floats, ratio
from rotstift.stats.intervals import (
    Bounded,
    correlation_of,
    difference_of,
    mean_of,
    rank_correlation_of,
    standard_deviation,
)

# A column with more different texts names individuals, not groups.
MAX_GROUPS = 30
_UNKNOWN = frozenset({"", "-", "na", "n/a", "nan"})


@dataclass(frozen=True, slots=True)
class Correlation:
    """How the totals go with one of the user's measures."""

    column: str
    occasion: str
    learners: int
    pearson: Bounded
    spearman: float


@dataclass(frozen=True, slots=True)
class GroupTotals:
    """A group's totals, and how far they lie above those of all other groups, in points and as Cohen's d."""

    column: str
    occasion: str
    group: str
    learners: int
    mean: Bounded
    sd: float
    difference: Bounded
    effect: float


@dataclass(frozen=True, slots=True)
class OccasionGain:
    """What the learners who have a total on both gained from one occasion to the next."""

    before: str
    after: str
    learners: int
    gain: Bounded
    pearson: Bounded


def _columns(scores: Scores) -> Iterator[tuple[str, str, list[str], Floats]]:
    """Yield each column's header, an occasion, and the known cells and totals. No learner is in one sample twice."""
    for header, cells in scores.columns.items():
        known = np.array([cell.lower() not in _UNKNOWN for cell in cells]) & ~np.isnan(scores.totals)
        for occasion in dict.fromkeys(scores.occasions or [""]):
            rows = np.flatnonzero(known & scores.of_occasion(occasion))
            yield header, occasion, [cells[row] for row in rows.tolist()], scores.totals[rows]


def _as_measure(cells: Sequence[str]) -> Floats | None:
    """Return the cells as numbers, unless one is a text or they are only the two codes of groups."""
    numbers = {cell: parse_number(cell) for cell in set(cells)}
    return None if None in numbers.values() or len(numbers) <= 2 else np.array([numbers[cell] for cell in cells])


def correlations(scores: Scores) -> list[Correlation]:
    return [
        Correlation(
            header, occasion, len(totals), correlation_of(measure, totals), rank_correlation_of(measure, totals)
        )
        for header, occasion, cells, totals in _columns(scores)
        if (measure := _as_measure(cells)) is not None
    ]


def groups(scores: Scores) -> Iterator[GroupTotals]:
    for header, occasion, cells, totals in _columns(scores):
        names, members = sorted(set(cells)), np.array(cells)
        if not 1 < len(names) <= min(MAX_GROUPS, len(cells) - 1) or _as_measure(cells) is not None:
            continue
        for name in names:
            inside, outside = totals[members == name], totals[members != name]
            difference = difference_of(inside, outside)
            pooled = ratio(len(inside) * inside.var() + len(outside) * outside.var(), len(totals) - 2)
            effect = float(ratio(difference.value, np.sqrt(pooled)))
            mean, sd = mean_of(inside), standard_deviation(inside)
            yield GroupTotals(header, occasion, name, len(inside), mean, sd, difference, effect)


def gains(scores: Scores) -> Iterator[OccasionGain]:
    by_occasion: Mapping[str, dict[str, float]] = {occasion: {} for occasion in scores.occasions}
    for occasion, learner, total in zip(scores.occasions, scores.learners, scores.totals.tolist(), strict=False):
        if not np.isnan(total):
            by_occasion[occasion][learner] = total
    for (before, earlier), (after, later) in pairwise(by_occasion.items()):
        both = [learner for learner in earlier if learner in later]
        first, second = (np.array([totals[learner] for learner in both]) for totals in (earlier, later))
        yield OccasionGain(before, after, len(both), mean_of(second - first), correlation_of(first, second))

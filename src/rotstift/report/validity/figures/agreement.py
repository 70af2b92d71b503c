"""The machine against the raters, overall and score by score, and the raters against each other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rotstift.records import Scale, format_number
from rotstift.report.validity.figures.metrics import AGREEMENT, NO_PAIRS, NO_SECOND, Figure, Figures
from rotstift.report.validity.figures.sample import Sample, scale_name
from rotstift.stats.agreement import PerScore, Tally, positions
from rotstift.stats.arrays import Floats, Indices, ratio
from rotstift.stats.reliability import TrueScoreFit, error_variance, fleiss_kappa
from rotstift.stats.resampling import interval, resample

# On a longer scale, scores that nobody gave are not listed.
LONGEST_FULL_SCALE = 11

MEASURES: dict[str, Callable[[Tally], Floats]] = {
    "accuracy": Tally.accuracy,
    "adjacent": Tally.adjacent,
    "kappa": Tally.kappa,
    "qwk": Tally.qwk,
    "correlation": Tally.correlation,
    "smd": Tally.smd,
    "rmse": Tally.rmse,
    "r2": Tally.r2,
}
# The measures in which the machine is set against a second rater.
_BENCHMARKED = ("accuracy", "kappa", "qwk", "correlation")


@dataclass(frozen=True, slots=True)
class Comparison:
    """Human and machine scores of some responses, with their resamples."""

    observed: Tally
    resampled: Tally

    @classmethod
    def of(cls, sample: Sample, rows: Indices, *, among: Indices | None = None, intervals: bool = True) -> "Comparison":
        tally, cells = sample.tally(sample.gold, sample.machine, rows, among)
        counts = resample(sample.learners.codes[rows], cells) if intervals else np.zeros((0, len(tally.counts)))
        return cls(tally, tally.recounted(counts))

    @property
    def size(self) -> int:
        return int(self.observed.counts.sum())

    def figure(self, key: str, measure: Callable[[Tally], Floats]) -> Figure:
        span = interval(measure(self.resampled)) if len(self.resampled.counts) else None
        return Figure.of(key, measure(self.observed), span, None if self.size else NO_PAIRS)

    def figures(self, keys: Iterable[str]) -> list[Figure]:
        return [self.figure(key, MEASURES[key]) for key in keys]


@dataclass(frozen=True, slots=True)
class ScaleAgreement:
    """The agreement on one scale. `scores` names the rows (human) and columns (machine) of `confusion`."""

    scale: Scale
    overall: Figures
    distributions: tuple[Figures, Figures]
    scores: tuple[Figures, ...]
    confusion: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, scale: Scale, comparison: Comparison) -> "ScaleAgreement":
        tally, size = comparison.observed, comparison.size
        grades = list(scale)
        if len(grades) > LONGEST_FULL_SCALE:
            grades = [grades[place] for place in np.unique(positions([tally.gold, tally.predicted], scale))]
        # The sample itself comes first, then its resamples.
        counts = np.vstack([tally.counts, comparison.resampled.counts])
        tables = np.zeros((len(counts), len(grades), len(grades)))
        tables[:, positions(tally.gold, grades), positions(tally.predicted, grades)] = counts
        return cls(
            scale,
            Figures.of(scale_name(scale), size, *comparison.figures(AGREEMENT)),
            (_distribution("human", tally, tally.gold), _distribution("machine", tally, tally.predicted)),
            _per_score(grades, tables),
            tuple(map(tuple, tables[0].astype(int).tolist())),
        )


def by_scale(sample: Sample, overall: Comparison) -> tuple[ScaleAgreement, ...]:
    scales = sample.scale_of[sample.compared]
    used = np.unique(scales)
    return tuple(
        ScaleAgreement.of(
            sample.scales[number],
            overall if len(used) == 1 else Comparison.of(sample, sample.compared[scales == number]),
        )
        for number in used
    )


def _distribution(name: str, tally: Tally, scores: Floats) -> Figures:
    return Figures.of(
        name,
        int(tally.counts.sum()),
        Figure.of("mean", tally.mean(scores)),
        Figure.of("sd", tally.sd(scores) * tally.sample_correction()),
        Figure.of("minimum", scores.min()),
        Figure.of("maximum", scores.max()),
    )


def _per_score(grades: list[float], tables: Floats) -> tuple[Figures, ...]:
    """Return each grade's figures from confusion matrices, of which the first is observed and the rest resampled."""
    hits = PerScore.of(tables)
    human, machine = (tables[0].sum(axis=axis) / tables[0].sum() for axis in (1, 0))
    return tuple(
        Figures.of(
            format_number(grade),
            int(hits.support[0, place]),
            Figure.of("human_share", human[place]),
            Figure.of("machine_share", machine[place]),
            Figure.of("share_gap", machine[place] - human[place]),
            *(Figure.of(key, values[0, place], interval(values[1:, place])) for key, values in hits.measures().items()),
        )
        for place, grade in enumerate(grades)
    )


@dataclass(frozen=True, slots=True)
class RaterFigures:
    """The agreement between raters, and the machine's shortfall against it.

    `raters` compares the first and second rating of each response; `pairs` compares raters by name. `benchmark` and
    `machine` are the second rating and the machine against the first, on the very same responses.
    """

    raters: Figures
    pairs: tuple[Figures, ...]
    benchmark: Figures
    machine: Figures
    shortfall: Figures
    true_scores: Figures

    @classmethod
    def of(cls, sample: Sample) -> "RaterFigures | None":
        """Compute the agreement, or return None if no response was rated twice."""
        first, second = sample.rating(0), sample.rating(1)
        twice = np.flatnonzero(~np.isnan(second))
        if not len(twice):
            return None
        fleiss = Figure.of("fleiss_kappa", fleiss_kappa(sample.pooled(sample.human, twice)))
        shared = twice[~np.isnan(sample.machine[twice])]
        humans, machine = (sample.tally(first, other, shared)[0] for other in (second, sample.machine))
        why = None if len(shared) else NO_SECOND

        second_rating, machine_score, shortfall = [], [], []
        for key in _BENCHMARKED:
            of_humans, of_machine = MEASURES[key](humans), MEASURES[key](machine)
            second_rating.append(Figure.of(f"rater_{key}", of_humans, why=why))
            machine_score.append(Figure.of(key, of_machine, why=why))
            shortfall.append(Figure.of(f"{key}_shortfall", of_machine - of_humans, why=why))
        disattenuated = ratio(machine.correlation(), np.sqrt(humans.correlation().clip(min=0)))
        return cls(
            Figures.of("", len(twice), *_between_raters(sample.tally(first, second, twice)[0]), fleiss),
            _pairs(sample),
            Figures.of("", len(shared), *second_rating),
            Figures.of("", len(shared), *machine_score),
            Figures.of("", len(shared), *shortfall, Figure.of("disattenuated_correlation", disattenuated, why=why)),
            _true_scores(sample),
        )


def _between_raters(tally: Tally) -> list[Figure]:
    # Neither rater is the standard, so their difference is measured in the spread of both.
    values = {key: MEASURES[key](tally) for key in AGREEMENT} | {"smd": tally.smd(pooled=True)}
    return [Figure.of(f"rater_{key}", value) for key, value in values.items()]


def _pairs(sample: Sample) -> tuple[Figures, ...]:
    pairs = []
    for (one, first), (other, second) in combinations(zip(sample.raters, sample.human.T, strict=True), 2):
        rows = np.flatnonzero(~np.isnan(first + second))
        if len(rows):
            pairs.append(
                Figures.of(f"{one} · {other}", len(rows), *_between_raters(sample.tally(first, second, rows)[0]))
            )
    return tuple(pairs)


def _true_scores(sample: Sample) -> Figures:
    rows = np.flatnonzero(~np.isnan(sample.machine + sample.rating(0)))
    ratings = sample.pooled(sample.human, rows)
    error = error_variance(ratings)
    fit = TrueScoreFit.of(sample.pooled(sample.machine, rows), ratings, error)
    values = {"prmse": fit.prmse, "error_variance": error, "true_variance": fit.true_variance, "true_mse": fit.mse}
    why = NO_SECOND if np.isnan(error) else None
    return Figures.of("", len(rows), *(Figure.of(key, value, why=why) for key, value in values.items()))

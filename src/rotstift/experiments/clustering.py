"""The experiments of Horbach et al. (2014): their Tables 1 and 2, Figures 2 to 4, and cluster quality."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rotstift.answers.paper import Clustering
from rotstift.errors import InputError
from rotstift.experiments.corpus import Corpus, Question, counter
from rotstift.experiments.curves import Curve, rounded
from rotstift.experiments.settings import ORDERS
from rotstift.experiments.sweep import CONDITIONS, THRESHOLDS, centroid_grades, random_grades, sweep, threshold_curves
from rotstift.records import Progress
from rotstift.stats.arrays import Floats, Indices
from rotstift.stats.clustering import b_cubed, chance_of_misgraded, inverse_purity, purity

BUDGET = 0.4
TARGET = 0.9
EFFORT_EDGES = (0, 20, 40, 60, 80, 100)
# KEY+ QM+, the condition that the paper takes as its example.
EXAMPLE = len(CONDITIONS) - 1
MOST_MISGRADED = 6


class Runs(NamedTuple):
    """The measures of every clustering.

    Each has the axes question, condition, order, threshold. Purity is also the oracle's accuracy.
    """

    effort: Floats
    random: Floats
    centroid: Floats
    purity: Floats
    inverse_purity: Floats
    b_cubed_precision: Floats
    b_cubed_recall: Floats


class AtBudget(NamedTuple):
    """Table 2's figures per condition: mean accuracy, its standard deviation over the orders, and effort spent."""

    accuracy: Floats
    sd: Floats
    effort: Floats

    def to_json(self, condition: int) -> dict[str, float | None]:
        return {name: rounded(values[condition]) for name, values in self._asdict().items()}


class Misgraded(NamedTuple):
    """The chance that a learner has at least this many misgraded items; NaN where it cannot be told."""

    at_least: int
    equal_rates: float
    own_rates: float
    observed: float


@dataclass(frozen=True, slots=True)
class ClusteringExperiment:
    """The results of `run_clustering`, from which the methods derive the paper's tables and figures."""

    corpus: Corpus
    seed: int
    runs: Runs
    misgraded: tuple[Misgraded, ...]

    @property
    def orders(self) -> int:
        return int(self.runs.effort.shape[2])

    def questions_by_effort(self) -> Indices:
        """Return Table 1, conditions × ranges of effort: the questions that need it for 90%, in the first order."""
        needed = np.where(self.runs.centroid >= TARGET, self.runs.effort, 1)[:, :, 0].min(axis=-1)
        return np.array([np.histogram((100 * efforts).round(6), EFFORT_EDGES)[0] for efforts in needed.T])

    def at_budget(self, *, above: bool) -> AtBudget:
        """Return Table 2, at each question's lowest threshold with 40% effort or more, or highest with 40% or less."""
        step = _step_at_budget(self.runs.effort, above=above)
        accuracy, effort = (_at(values, step).mean(axis=0) for values in (self.runs.centroid, self.runs.effort))
        sd = accuracy.std(axis=-1, ddof=1) if self.orders > 1 else np.full(len(accuracy), np.nan)
        return AtBudget(accuracy.mean(axis=-1), sd, effort.mean(axis=-1))

    def centroid_against_random(self) -> Floats:
        """Return Figure 2, (better, equal, worse) × conditions × thresholds: questions, averaged over orders."""
        sign = np.sign(self.runs.centroid - self.runs.random)
        return np.array([(sign == outcome).sum(axis=0).mean(axis=1) for outcome in (1, 0, -1)])

    def gain_over_random(self) -> Floats:
        """Return Figure 3, conditions × thresholds: the accuracy gained by grading central members."""
        return mean_of(self.runs.centroid - self.runs.random)

    def oracle_reached(self) -> Floats:
        """Return Figure 4, conditions × thresholds: questions where central members do as well as the oracle."""
        return mean_of(np.isclose(self.runs.centroid, self.runs.purity).astype(float)) * len(self.corpus.questions)

    def curves(self, accuracy: Floats) -> list[Curve]:
        """Return each condition's curve of `runs.random`, `runs.centroid` or `runs.purity`."""
        return [Curve.mean(curves) for curves in threshold_curves(self.runs.effort, accuracy)]

    def to_json(self) -> dict[str, Any]:
        better, equal, worse = self.centroid_against_random()
        by_threshold = {name: mean_of(values) for name, values in self.runs._asdict().items()} | {
            "centroid_better": better,
            "centroid_equal": equal,
            "centroid_worse": worse,
            "gain_over_random": self.gain_over_random(),
            "oracle_reached": self.oracle_reached(),
        }
        budgets = {"40_or_more": self.at_budget(above=True), "40_or_less": self.at_budget(above=False)}
        conditions = {
            str(CONDITIONS[place]): {
                **curve.to_json(),
                "questions_by_effort": self.questions_by_effort()[place].tolist(),
                **{name: budget.to_json(place) for name, budget in budgets.items()},
                "by_threshold": {name: list(map(rounded, values[place])) for name, values in by_threshold.items()},
            }
            for place, curve in enumerate(self.curves(self.runs.centroid))
        }
        return {
            **self.corpus.to_json(),
            "orders": self.orders,
            "thresholds": THRESHOLDS,
            "effort_bands": EFFORT_EDGES,
            "conditions": conditions,
            "misgraded": [{name: rounded(value) for name, value in row._asdict().items()} for row in self.misgraded],
        }


def run_clustering(
    corpus: Corpus, orders: int = ORDERS, seed: int = 0, progress: Progress | None = None
) -> ClusteringExperiment:
    """Cluster every question in the four conditions, at eleven thresholds, in so many random orders."""
    if orders < 1:
        raise InputError("The number of orders must be at least 1.")
    shape = (len(corpus.questions), len(CONDITIONS), orders, len(THRESHOLDS))
    runs = Runs(*np.empty((len(Runs._fields), *shape)))
    errors: Counter[tuple[int, str]] = Counter()
    advance = counter(corpus.distinct_answers, progress)
    for number, question in enumerate(corpus.questions):
        example = {}
        for place, clustering in sweep(question, orders, seed, advance):
            condition, order, step = place
            # The conditions share each order's draw, so that they differ only by their clusters.
            random = np.random.default_rng([seed, number, order])
            for values, value in zip(runs, _measures(question, clustering, random), strict=True):
                values[(number, *place)] = value
            if condition == EXAMPLE:
                example[order, step] = clustering
        for order, step in enumerate(_step_at_budget(runs.effort[number, EXAMPLE], above=False).tolist()):
            wrong = np.flatnonzero(centroid_grades(question, example[order, step]) != question.grades)
            errors.update({(order, learner) for answer in wrong for learner in question.authors[answer]})
    return ClusteringExperiment(corpus, seed, runs, _misgraded(corpus, runs, list(errors.values())))


def mean_of(values: Floats) -> Floats:
    """Average over questions and orders, which leaves conditions × thresholds."""
    return np.asarray(values.mean(axis=(0, 2)))


def _measures(question: Question, clustering: Clustering, random: np.random.Generator) -> tuple[float, ...]:
    """Measure one clustering, in the order of the fields of `Runs`."""
    labels, gold = clustering.labels, question.grades
    cubed = b_cubed(labels, gold)
    return (
        clustering.size / len(gold),
        float(np.mean(random_grades(question, clustering, random) == gold)),
        float(np.mean(centroid_grades(question, clustering) == gold)),
        purity(labels, gold),
        inverse_purity(labels, gold),
        cubed.precision,
        cubed.recall,
    )


def _step_at_budget(effort: Floats, *, above: bool) -> Indices:
    """Return the index of the threshold whose effort is nearest to BUDGET, from above or from below."""
    if above:
        return np.asarray((effort >= BUDGET).argmax(axis=-1))
    return np.asarray(np.where(effort <= BUDGET, np.arange(len(THRESHOLDS)), 0).max(axis=-1))


def _at(values: Floats, step: Indices) -> Floats:
    return np.take_along_axis(values, step[..., None], axis=-1)[..., 0]


def _misgraded(corpus: Corpus, runs: Runs, errors: Sequence[int]) -> tuple[Misgraded, ...]:
    """Estimate and count how often a learner has several misgraded items.

    `errors` holds the number of misgraded items of each learner in each order, where there were any.
    """
    rates = 1 - _at(runs.centroid, _step_at_budget(runs.effort, above=False))[:, EXAMPLE].mean(axis=-1)
    answered = Counter(learner for question in corpus.questions for learner in set().union(*question.authors))
    # Where nobody has two answers, the file does not say who wrote what.
    chances = len(answered) * runs.effort.shape[2] if max(answered.values()) > 1 else np.nan
    return tuple(
        Misgraded(
            count,
            chance_of_misgraded(np.full(len(rates), rates.mean()), count),
            chance_of_misgraded(rates, count),
            sum(wrong >= count for wrong in errors) / chances,
        )
        for count in range(1, min(MOST_MISGRADED, len(rates)) + 1)
    )

"""Effort against accuracy: a simulated rater, who knows the file's grades, answers whatever each method asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from rotstift.answers import Grader
from rotstift.errors import InputError
from rotstift.experiments.corpus import Advance, Corpus, Question, counter
from rotstift.experiments.curves import Curve, rounded
from rotstift.experiments.settings import DEFAULT_METHODS, METHODS
from rotstift.experiments.sweep import CONDITIONS, THRESHOLDS, Condition, centroid_grades, sweep, threshold_curves
from rotstift.experiments.uncertainty import UncertaintySampler
from rotstift.records import Progress
from rotstift.stats.arrays import Floats

# Five orders give an effort within a point of that of twenty, on each of our corpora.
SWEEP_ORDERS = 5
POOR_STOP = 0.9
# Accuracy is measured after each of the first decisions, and then at each hundredth of the answers.
_MEASURED_EACH_UP_TO = 50


class Point(NamedTuple):
    """A point on a curve of accuracy against effort."""

    effort: float
    accuracy: float


@dataclass(frozen=True, slots=True)
class MethodResult:
    """One method's curve and stopping point per question. `stops` is empty for a method with no stop rule."""

    name: str
    curves: tuple[Curve, ...]
    stops: tuple[Point, ...] = ()
    condition: Condition | None = None

    @property
    def curve(self) -> Curve:
        return Curve.mean(self.curves)

    @property
    def stop(self) -> Point | None:
        """Where the stop rule stops, on average."""
        return Point(*np.mean(self.stops, axis=0).tolist()) if self.stops else None

    @property
    def poor_stops(self) -> int:
        return sum(stop.accuracy < POOR_STOP for stop in self.stops)

    def to_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = self.curve.to_json()
        if stop := self.stop:
            figures["stop_effort"] = round(100 * stop.effort, 1)
            figures["stop_accuracy"] = rounded(stop.accuracy)
            figures["stopped_below_90"] = rounded(self.poor_stops / len(self.stops))
        if self.condition:
            figures["condition"] = str(self.condition)
        return figures | {"curve": list(map(rounded, self.curve.accuracies.tolist()))}


@dataclass(frozen=True, slots=True)
class EffortSettings:
    """The settings of a simulation.

    With `all_responses`, the methods get every response, as in real use, and accuracy counts responses.
    """

    target: float = 0.95
    embeddings: bool = True
    all_responses: bool = False
    seed: int = 0


@dataclass(frozen=True, slots=True)
class EffortSimulation:
    """The results of `simulate_effort`, by the method's name."""

    corpus: Corpus
    settings: EffortSettings
    methods: dict[str, MethodResult]

    def to_json(self) -> dict[str, Any]:
        methods = {name: method.to_json() for name, method in self.methods.items()}
        return {**self.corpus.to_json(), "target": self.settings.target, "methods": methods}


def simulate_effort(
    corpus: Corpus,
    methods: Sequence[str] = DEFAULT_METHODS,
    settings: EffortSettings = EffortSettings(),
    progress: Progress | None = None,
) -> EffortSimulation:
    """Run each method on each question until every answer is graded."""
    methods = list(dict.fromkeys(methods))
    for name in methods:
        if name not in METHODS:
            raise InputError("There is no method “{name}”. Use one of {names}.", name=name, names=", ".join(METHODS))
    advance = counter(len(methods) * corpus.distinct_answers, progress)
    results = {}
    for name in methods:
        if name == "paper":
            points = [_sweep(question, settings, advance) for question in corpus.questions]
            results[name] = _best_condition(np.array(points))
        else:
            curves, stops = zip(
                *(_grade(name, question, settings, advance) for question in corpus.questions), strict=True
            )
            results[name] = MethodResult(name, curves, tuple(stop for stop in stops if stop))
    return EffortSimulation(corpus, settings, results)


def _grader(
    name: str, answers: Sequence[str], question: Question, settings: EffortSettings
) -> Grader | UncertaintySampler:
    if name == "uncertainty":
        return UncertaintySampler(answers, settings.seed)
    return Grader(
        answers,
        question.scale,
        question.item.question,
        question.item.references,
        question.language,
        keywords=question.item.keywords,
        method="paper" if name == "paper-40" else name,
        seed=settings.seed,
        embeddings=settings.embeddings,
    )


def _grade(name: str, question: Question, settings: EffortSettings, advance: Advance) -> tuple[Curve, Point | None]:
    """Run one method on one question, and return its curve and stop. It learns a grade only after asking for it."""
    total = len(question.answers)
    given = np.repeat(np.arange(total), question.counts if settings.all_responses else 1)
    gold = question.grades[given]
    grader = _grader(name, [question.answers[answer] for answer in given], question, settings)
    points, stop = [], None
    for count, index in enumerate(islice(iter(grader.next, None), total), 1):
        grader.record(index, float(gold[index]))
        advance(1)
        if count <= _MEASURED_EACH_UP_TO or count % max(1, total // 100) == 0 or count == total:
            points.append(Point(count / total, float(np.mean(np.array(grader.grades()) == gold))))
            if stop is None and isinstance(grader, Grader) and grader.done(settings.target):
                stop = points[-1]
    return Curve.through(points), stop


def _sweep(question: Question, settings: EffortSettings, advance: Advance) -> Floats:
    """Run the paper's method on one question, and return (effort, accuracy) × conditions × orders × thresholds."""
    points = np.empty((2, len(CONDITIONS), SWEEP_ORDERS, len(THRESHOLDS)))
    weights = question.counts if settings.all_responses else None
    for place, clustering in sweep(question, SWEEP_ORDERS, settings.seed, advance):
        right = centroid_grades(question, clustering) == question.grades
        points[:, *place] = clustering.size / len(right), np.average(right, weights=weights)
    return points


def _best_condition(points: Floats) -> MethodResult:
    """Pick the condition that needs the least effort for 90%. Hindsight gives the paper's method its best chance."""
    by_condition = threshold_curves(points[:, 0], points[:, 1])
    results = [
        MethodResult("paper", tuple(curves), condition=condition)
        for condition, curves in zip(CONDITIONS, by_condition, strict=True)
    ]
    return min(results, key=lambda result: result.curve.effort_for(0.9))

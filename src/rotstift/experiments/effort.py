"""Effort against accuracy: a simulated rater, who knows the file's grades, answers whatever each method asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from rotstift.answers import Grader
from rotstift.errors import InputError
from rotstift.experiments.corpus import Corpus, Question
from rotstift.experiments.counting import Advance, counter
from rotstift.experiments.curves import Curve, rounded
from rotstift.experiments.names import DEFAULT_METHODS, METHODS
from rotstift.experiments.sweep import CONDITIONS, THRESHOLDS, Condition, centroid_grades, sweep, threshold_curves
from rotstift.experiments.uncertainty import UncertaintySampler
from rotstift.records import Progress
from rotstift.stats.arrays import Floats

# Five orders give an effort within a point of that of twenty, on each of our corpora.
SWEEP_ORDERS = 5
POOR_STOP = 0.9
_MEASURED_EACH_UP_TO = 50


class Point(NamedTuple):
    effort: float
    accuracy: float


@dataclass(frozen=True, slots=True)
class MethodResult:
    """A curve and a stop per question. `stops` is empty for a method with no stop rule."""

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
    """With `all_responses`, the methods get every response, as in real use, and accuracy counts responses."""

    target: float = 0.95
    embeddings: bool = True
    all_responses: bool = False
    seed: int = 0


@dataclass(frozen=True, slots=True)
class EffortSimulation:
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
            results[name] = _best_condition(np.array([_sweep(q, settings, advance) for q in corpus.questions]))
        else:
            runs = [_grade(name, question, settings, advance) for question in corpus.questions]
            results[name] = MethodResult(name, tuple(curve for curve, _ in runs), tuple(s for _, s in runs if s))
    return EffortSimulation(corpus, settings, results)


def _learner(name: str, answers: Sequence[str], question: Question, settings: EffortSettings) -> Any:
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
    """The method learns a grade only after it has asked for that answer."""
    total = len(question.answers)
    given = np.repeat(np.arange(total), question.counts if settings.all_responses else 1)
    gold = question.grades[given]
    learner = _learner(name, [question.answers[answer] for answer in given], question, settings)
    points, stop = [], None
    for count, index in enumerate(islice(iter(learner.next, None), total), 1):
        learner.record(index, float(gold[index]))
        advance(1)
        if count <= _MEASURED_EACH_UP_TO or count % max(1, total // 100) == 0 or count == total:
            points.append(Point(count / total, float(np.mean(np.array(learner.grades()) == gold))))
            if stop is None and isinstance(learner, Grader) and learner.done(settings.target):
                stop = points[-1]
    return Curve.through(points), stop


def _sweep(question: Question, settings: EffortSettings, advance: Advance) -> Floats:
    """(Effort, accuracy) × conditions × orders × thresholds."""
    points = np.empty((2, len(CONDITIONS), SWEEP_ORDERS, len(THRESHOLDS)))
    weights = question.counts if settings.all_responses else None
    for place, clustering in sweep(question, SWEEP_ORDERS, settings.seed, advance):
        right = centroid_grades(question, clustering) == question.grades
        points[:, *place] = clustering.size / len(right), np.average(right, weights=weights)
    return points


def _best_condition(points: Floats) -> MethodResult:
    """Hindsight gives the paper's method its best chance."""
    by_condition = threshold_curves(points[:, 0], points[:, 1])
    results = [
        MethodResult("paper", tuple(curves), condition=condition)
        for condition, curves in zip(CONDITIONS, by_condition, strict=True)
    ]
    return min(results, key=lambda result: result.curve.effort_for(0.9))

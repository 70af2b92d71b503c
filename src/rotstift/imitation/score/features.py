"""The rubric's questions of judgement, and the chance of a yes to each, by logistic regression."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.classify.loss import Loss
from rotstift.imitation.results import Category
from rotstift.imitation.rubric.model import Leniency

Weights = Mapping[str, Mapping[str, float]]
# A language model's log-odds that a change is grammatical, and that it is meaningful; and these by the change's index.
Judgement = tuple[float, float]
Evidence = Mapping[int, Judgement]
Examined = tuple[Analysis, Evidence]
PER_CHANGE = 3
_MAY_BE_SLIPS = ("form malformed", "form malformed_noun", "replaced rare_lookalike", "replaced lookalike")


class Doubt(NamedTuple):
    """What is known of a change when the rubric's questions are put."""

    kind: str
    may_be_slip: bool
    judgement: Judgement | None


class Situation(NamedTuple):
    """All that a grade depends on. Many responses share one, whatever their words and their stimulus."""

    findings: tuple[Category, ...]
    doubts: tuple[Doubt, ...]
    loss: Loss | None
    too_little: float


class Question(NamedTuple):
    """`topic` names a table of weights. With no features, the answer is no."""

    topic: str
    features: Mapping[str, float]


@cache
def shipped_weights(name: str = "weights") -> Weights:
    """The fitted weights, or with the name `priors` those that fitting starts from."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def situation_of(analysis: Analysis, evidence: Evidence) -> Situation:
    doubts = [
        Doubt(kind, kind in _MAY_BE_SLIPS and len(places) == 1, evidence.get(index))
        for index, (kind, places) in enumerate(analysis.changes)
    ]
    findings = [finding.category for finding in analysis.findings]
    return Situation(tuple(sorted(findings)), tuple(doubts), analysis.loss, analysis.too_little)


def questions(situation: Situation) -> list[Question]:
    """Those about each change, and last: is much lost?"""
    return [*chain.from_iterable(map(change_questions, situation.doubts)), loss_question(situation.loss)]


def change_questions(doubt: Doubt) -> list[Question]:
    """Is it a mere misspelling, is it grammatical, is it meaningful?"""
    kind = {doubt.kind: 1.0}
    slip = Question("slip", kind if doubt.may_be_slip else {})
    if doubt.judgement is None:
        return [slip, Question("grammar", kind), Question("sense", {**kind, "bias": 1.0})]
    grammatical, meaningful = doubt.judgement
    return [
        slip,
        Question("judged_grammar", {**kind, "judge": grammatical}),
        Question("judged_sense", {**kind, "bias": 1.0, "judge": meaningful}),
    ]


def loss_question(loss: Loss | None) -> Question:
    return Question("loss", {"bias": 1, **loss._asdict()} if loss else {})


def chances(asked: Sequence[Question], weights: Weights, leniency: Leniency) -> list[float]:
    shifts = {"slip": 0.0, "grammar": leniency.grammar, "sense": leniency.sense, "loss": -leniency.loss}
    answers = []
    for topic, features in asked:
        table = weights[topic]
        odds = sum([table.get(name, 0.0) * value for name, value in features.items()])
        answers.append(logistic(odds + shifts[topic.removeprefix("judged_")]) if features else 0.0)
    return answers


def logistic(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def log_odds(chance: float) -> float:
    """Bounded, since a model is never as sure as it may claim."""
    chance = min(max(chance, 0.01), 0.99)
    return math.log(chance / (1 - chance))

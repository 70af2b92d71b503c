"""The rubric's questions of judgement, and the chance of a yes to each, by logistic regression."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rotstift.imitation.analysis import Analysis
from rotstift.imitation.rubric import Leniency

Weights = Mapping[str, Mapping[str, float]]
# A language model's log-odds that a change is grammatical, and that it is meaningful, by the change's index.
Evidence = Mapping[int, tuple[float, float]]
PER_CHANGE = 3
_MAY_BE_SLIPS = ("form malformed", "form malformed_noun", "replaced rare_lookalike", "replaced lookalike")


class Question(NamedTuple):
    """`topic` names a table of weights. With no features, the answer is no."""

    topic: str
    features: Mapping[str, float]


@cache
def shipped_weights(name: str = "weights") -> Weights:
    """The fitted weights, or with the name `priors` those that fitting starts from."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def questions(analysis: Analysis, evidence: Evidence) -> list[Question]:
    """For each change: is it a mere misspelling, is it grammatical, is it meaningful? Last: is much lost?"""
    asked = []
    for index, change in enumerate(analysis.changes):
        kind = {change.kind: 1.0}
        asked.append(Question("slip", kind if change.kind in _MAY_BE_SLIPS and len(change.places) == 1 else {}))
        if index in evidence:
            grammatical, meaningful = evidence[index]
            asked.append(Question("judged_grammar", {**kind, "judge": grammatical}))
            asked.append(Question("judged_sense", {**kind, "bias": 1.0, "judge": meaningful}))
        else:
            asked += [Question("grammar", kind), Question("sense", {**kind, "bias": 1.0})]
    return [*asked, Question("loss", analysis.loss)]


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

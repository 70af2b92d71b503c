"""The rubric's questions of judgement, and the probability of a yes to each, by logistic regression."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.classify.loss import Loss
from rotstift.imitation.results import Category
from rotstift.imitation.rubric.model import Leniency
from rotstift.imitation.score.weights import MAY_BE_SLIPS, OFTEN_SENSELESS, Weights


class JudgeLogOdds(NamedTuple):
    """The language model's log-odds that a change leaves the sentence grammatical, and meaningful."""

    grammatical: float
    meaningful: float


# What the language model said of a response's changes, by their index. It is not asked about all.
Evidence = Mapping[int, JudgeLogOdds]


class ChangeFeatures(NamedTuple):
    """What is known of a change when the rubric's questions are put."""

    type: ChangeType
    may_be_slip: bool
    has_rare_word: bool
    judged: JudgeLogOdds | None


class ResponseFeatures(NamedTuple):
    """All that a score depends on. Many responses have the same, whatever their words and their stimulus."""

    certain: tuple[Category, ...]
    changes: tuple[ChangeFeatures, ...]
    loss: Loss | None
    too_little: float


class RubricQuestion(NamedTuple):
    """A question of yes or no. `topic` names its table of weights; with no features, the answer is no."""

    topic: str
    features: Mapping[str, float]

    def probability(self, weights: Weights, leniency: Leniency) -> float:
        """Return the probability of a yes."""
        if not self.features:
            return 0.0
        table = weights[self.topic]
        shifts = {"slip": 0.0, "grammar": leniency.grammar, "sense": leniency.sense, "loss": -leniency.loss}
        total = sum(table[name] * value for name, value in self.features.items())
        return logistic(total + shifts[self.topic.removeprefix("judged_")])


def response_features(analysis: Analysis, evidence: Evidence) -> ResponseFeatures:
    changes = [
        ChangeFeatures(
            change.type,
            change.type in MAY_BE_SLIPS and len(change.places) == 1,
            change.has_rare_word,
            evidence.get(index),
        )
        for index, change in enumerate(analysis.changes)
    ]
    certain = sorted([change.category for change in analysis.certain_changes])
    return ResponseFeatures(tuple(certain), tuple(changes), analysis.loss, analysis.too_little)


QUESTIONS_PER_CHANGE = 3


def questions(response: ResponseFeatures) -> list[RubricQuestion]:
    """Return the questions about each change, and last whether much is lost."""
    asked = [question for change in response.changes for question in change_questions(change)]
    return [*asked, loss_question(response.loss)]


def change_questions(change: ChangeFeatures) -> list[RubricQuestion]:
    """Return the questions about a change: is it a mere misspelling, is it grammatical, is it meaningful?"""
    grammar: dict[str, float] = {change.type: 1.0}
    sense = {**grammar, "bias": 1.0} if change.type in OFTEN_SENSELESS else {"bias": 1.0}
    slip = RubricQuestion("slip", grammar if change.may_be_slip else {})
    if change.judged is None:
        return [slip, RubricQuestion("grammar", grammar), RubricQuestion("sense", sense)]
    judged_grammar = RubricQuestion("judged_grammar", {**grammar, "judge": change.judged.grammatical})
    # The model takes many a rare word for a senseless one, but a learner who knows such a word mostly uses it well.
    if change.has_rare_word:
        return [slip, judged_grammar, RubricQuestion("sense", sense)]
    return [slip, judged_grammar, RubricQuestion("judged_sense", {**sense, "judge": change.judged.meaningful})]


def loss_question(loss: Loss | None) -> RubricQuestion:
    return RubricQuestion("loss", {"bias": 1, **loss._asdict()} if loss else {})


def logistic(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)

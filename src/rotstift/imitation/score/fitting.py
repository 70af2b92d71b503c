"""Fitting the weights of the rubric's questions to scored responses.

Only the final scores are known, not the answers to the single questions. The likelihood of a score sums over all
answers that lead to it, and a Gaussian prior keeps a weight with little data near its starting value.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.results import Pair
from rotstift.imitation.rubric.model import load_rubric
from rotstift.imitation.score.distribution import Weigher, verdict
from rotstift.imitation.score.features import (
    Evidence,
    Situation,
    Weights,
    chances,
    questions,
    shipped_weights,
    situation_of,
)
from rotstift.imitation.score.judge_queries import Judge
from rotstift.imitation.score.pipeline import examine

# How far a weight is expected to lie from its starting value, in log-odds.
_PRIOR_SD = 0.7
# With the judge's answer at hand, the kind of a change says less by itself.
_KIND_BESIDE_JUDGE = 0.5
_JUDGE_SLOPE = 1.0


class Case(NamedTuple):
    analysis: Analysis
    evidence: Evidence
    score: float
    unjudged: Analysis


def prepare_cases(pairs: Sequence[Pair], scores: Sequence[float], *, use_model: bool) -> list[Case]:
    """German responses that were scored by the WEIT rubric."""
    rubric = load_rubric("weit")
    analyses = [analyse(stimulus, response, rubric, "de") for stimulus, response in pairs]
    examined = examine(analyses, Judge("de") if use_model else None, Weigher(shipped_weights("priors"), rubric))
    return [Case(*case, score, alone) for case, score, alone in zip(examined, scores, analyses, strict=True)]


def fit_weights(pairs: Sequence[Pair], scores: Sequence[float], *, use_model: bool = True) -> Weights:
    return fit_cases(prepare_cases(pairs, scores, use_model=use_model))


def fit_cases(cases: Sequence[Case]) -> Weights:
    """First the weights that need no model, then those beside the judge's answers."""
    cases = [case for case in cases if case.analysis.too_little < 1]
    unjudged = [case._replace(analysis=case.unjudged, evidence={}) for case in cases]
    weights = _fit(unjudged, shipped_weights("priors"), ("slip", "grammar", "sense", "loss"))
    kinds = {kind: weight * _KIND_BESIDE_JUDGE for kind, weight in weights["grammar"].items()}
    weights["judged_grammar"] = {"judge": _JUDGE_SLOPE, **kinds}
    weights["judged_sense"] = {"judge": _JUDGE_SLOPE, **weights["sense"]}
    return _fit([case for case in cases if case.evidence], weights, ("judged_grammar", "judged_sense"))


def _chance_of_score(case: Case, situation: Situation, answers: Sequence[float], noise: float) -> float:
    rubric = case.analysis.stimulus.rubric
    shares = verdict(situation, answers, rubric, noise).probabilities
    # The floor keeps a response that no answers can explain from outweighing the rest.
    return shares[rubric.scale.grades.index(case.score)] + 0.003


def _fit(cases: Sequence[Case], start: Weights, topics: Sequence[str]) -> dict[str, Mapping[str, float]]:
    from scipy.optimize import minimize

    names = [(topic, feature) for topic in topics for feature in start[topic]]
    places = {name: place for place, name in enumerate(names)}
    prior = np.array([start[topic][feature] for topic, feature in names])
    situations = [situation_of(case.analysis, case.evidence) for case in cases]
    asked = list(map(questions, situations))
    noise = start["noise"]["per_deviation"]

    def as_weights(vector: NDArray[np.float64]) -> dict[str, Mapping[str, float]]:
        fitted = {topic: {name: float(vector[places[topic, name]]) for name in start[topic]} for topic in topics}
        return {**start, **fitted}

    def cost(vector: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = as_weights(vector)
        total, gradient = float(((vector - prior) ** 2).sum()) / (2 * _PRIOR_SD**2), (vector - prior) / _PRIOR_SD**2
        for case, situation, own in zip(cases, situations, asked, strict=True):
            answers = chances(own, weights, case.analysis.stimulus.rubric.leniency)
            chance = _chance_of_score(case, situation, answers, noise)
            total -= np.log(chance)
            for index, (topic, features) in enumerate(own):
                if topic in topics and features:
                    # The chance of the score is linear in each answer, so one more evaluation gives the slope.
                    if_yes = _chance_of_score(case, situation, [*answers[:index], 1.0, *answers[index + 1 :]], noise)
                    for name in features.keys() & start[topic].keys():
                        gradient[places[topic, name]] -= answers[index] * (if_yes / chance - 1) * features[name]
        return total, gradient

    return as_weights(minimize(cost, prior, jac=True, method="L-BFGS-B", options={"ftol": 1e-4}).x.round(2))

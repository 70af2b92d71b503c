"""Fitting the weights of the rubric's questions to scored responses.

Only the final scores are known, not the answers to the single questions. The likelihood of a score sums over all
answers that lead to it, and a Gaussian prior keeps a weight with little data near its starting value.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.classify.change_types import BEYOND_MENDING
from rotstift.imitation.results import Pair
from rotstift.imitation.rubric.model import load_rubric
from rotstift.imitation.score.distribution import Weigher, best_grade
from rotstift.imitation.score.features import Evidence, ResponseFeatures, questions, response_features
from rotstift.imitation.score.judge_queries import Judge
from rotstift.imitation.score.pipeline import examine
from rotstift.imitation.score.weights import MEASURED_LANGUAGE, Weights, prior_weights

# How far a weight is expected to lie from its starting value, in log-odds.
_PRIOR_SD = 0.7
_PRIOR_SD_ELSEWHERE = 1.5  # beside another language's judge
# Without German's capitals a word's class is often misread, so no type is sure enough to go unjudged.
_SUREST_ELSEWHERE = 2.5
# With the judge's evidence at hand, the type of a change says less by itself.
_TYPE_BESIDE_JUDGE = 0.5
_JUDGE_SLOPE = 1.0
# Added to each likelihood, so that a score that no answers can explain does not outweigh the rest.
_LIKELIHOOD_FLOOR = 0.003
# A model's labels stray from the rubric this much as often as a person's scores.
_NOISE_OF_LABELS = 0.2
_TOLERANCE = 1e-4
_DECIMALS = 2


class RatedResponse(NamedTuple):
    """A response with a score. `analysis` is as the judge left it, and `unjudged` as it was before.

    `by_person` tells a person's score from a model's label, which keeps to the rubric more closely.
    """

    analysis: Analysis
    evidence: Evidence
    score: float
    unjudged: Analysis
    by_person: bool = False


def prepare_rated(
    pairs: Sequence[Pair], scores: Sequence[float], language: str = MEASURED_LANGUAGE, *, use_model: bool
) -> list[RatedResponse]:
    """Analyse responses that were scored by the WEIT rubric."""
    rubric = load_rubric("weit")
    analyses = [analyse(stimulus, response, rubric, language) for stimulus, response in pairs]
    examined = examine(analyses, Judge(language) if use_model else None, Weigher(_with_judged(prior_weights()), rubric))
    return [
        RatedResponse(analysis, evidence, score, unjudged)
        for (analysis, evidence), score, unjudged in zip(examined, scores, analyses, strict=True)
    ]


def fit_weights(pairs: Sequence[Pair], scores: Sequence[float], *, use_model: bool = True) -> Weights:
    """Fit weights to German responses that were scored by the WEIT rubric."""
    return fit_rated(prepare_rated(pairs, scores, use_model=use_model))


def fit_rated(responses: Sequence[RatedResponse]) -> Weights:
    """Fit first the weights that need no model, then those beside the judge's evidence."""
    responses = [response for response in responses if response.analysis.too_little < 1]
    unjudged = [response._replace(analysis=response.unjudged, evidence={}) for response in responses]
    weights = _fit(unjudged, prior_weights(), ("slip", "grammar", "sense", "loss"))
    judged = [response for response in responses if response.evidence]
    return _fit(judged, _with_judged(weights), ("judged_grammar", "judged_sense"))


def fit_language(changes: Sequence[RatedResponse], senseless: Sequence[RatedResponse], start: Weights) -> Weights:
    """Fit the tables that differ in a language that has only labelled changes, with the judge's evidence on them.

    The `senseless` ones are kept from the grammar tables, since a score alone does not tell them from errors.
    """
    # A labelled change that is no word shows only a gap in the dictionary, and must not excuse learners' non-words.
    changes = [change for change in changes if change.analysis.changes[0].type not in BEYOND_MENDING]
    weights = _fit([change._replace(evidence={}) for change in changes], start, ("grammar",))
    weights = _fit(changes, _with_judged(weights), ("judged_grammar",), _PRIOR_SD_ELSEWHERE)
    weights = _fit([*changes, *senseless], weights, ("judged_sense",), _PRIOR_SD_ELSEWHERE)
    most = _SUREST_ELSEWHERE
    bounded = {
        name: log_odds if name in BEYOND_MENDING else min(max(log_odds, -most), most)
        for name, log_odds in weights["grammar"].items()
    }
    return {"grammar": bounded, "judged_grammar": weights["judged_grammar"], "judged_sense": weights["judged_sense"]}


def _with_judged(weights: Weights) -> Weights:
    """Add starting values for the tables that hold beside the judge's evidence."""
    types = {name: weight * _TYPE_BESIDE_JUDGE for name, weight in weights["grammar"].items()}
    sense = {"judge": _JUDGE_SLOPE, **weights["sense"]}
    return {**weights, "judged_grammar": {"judge": _JUDGE_SLOPE, **types}, "judged_sense": sense}


def _likelihood(
    response: RatedResponse, features: ResponseFeatures, yes: Sequence[float], rates: Mapping[str, float]
) -> float:
    rubric = response.analysis.stimulus.rubric
    probabilities = best_grade(features, yes, rubric, rates).probabilities
    return probabilities[rubric.scale.grades.index(response.score)] + _LIKELIHOOD_FLOOR


def _fit(
    responses: Sequence[RatedResponse], start: Weights, topics: Sequence[str], spread: float = _PRIOR_SD
) -> dict[str, Mapping[str, float]]:
    """Return the weights with the tables of these topics fitted, and the others as they are in `start`."""
    from scipy.optimize import minimize

    names = [(topic, feature) for topic in topics for feature in start[topic]]
    positions = {name: position for position, name in enumerate(names)}
    prior = np.array([start[topic][feature] for topic, feature in names])
    all_features = [response_features(response.analysis, response.evidence) for response in responses]
    asked = list(map(questions, all_features))
    of_people = {**start["noise"], "unmeasured": 0.0}
    of_labels = {name: rate * _NOISE_OF_LABELS for name, rate in of_people.items()}

    def as_weights(vector: NDArray[np.float64]) -> dict[str, Mapping[str, float]]:
        fitted = {topic: {name: float(vector[positions[topic, name]]) for name in start[topic]} for topic in topics}
        return {**start, **fitted}

    def cost(vector: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = as_weights(vector)
        total = float(((vector - prior) ** 2).sum()) / (2 * spread**2)
        gradient = (vector - prior) / spread**2
        for response, features, own_questions in zip(responses, all_features, asked, strict=True):
            noise = of_people if response.by_person else of_labels
            leniency = response.analysis.stimulus.rubric.leniency
            yes = [question.probability(weights, leniency) for question in own_questions]
            likelihood = _likelihood(response, features, yes, noise)
            total -= np.log(likelihood)
            for index, question in enumerate(own_questions):
                if question.topic in topics and question.features:
                    # The likelihood is linear in each probability, so one more evaluation gives the slope.
                    if_yes = _likelihood(response, features, [*yes[:index], 1.0, *yes[index + 1 :]], noise)
                    for name, value in question.features.items():
                        gradient[positions[question.topic, name]] -= yes[index] * (if_yes / likelihood - 1) * value
        return total, gradient

    best = minimize(cost, prior, jac=True, method="L-BFGS-B", options={"ftol": _TOLERANCE})
    rounded = best.x.round(_DECIMALS)
    return as_weights(np.where(rounded == 0, 10.0**-_DECIMALS, rounded))  # A weight file takes 0 for a placeholder.

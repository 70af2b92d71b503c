"""The probability of each level of the rubric: four steps, from 0 to 1 up to 3 to 4, each a logistic regression."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from rotstift.imitation.oral.evidence import MEANING_AFFECTED, SpokenAttempt
from rotstift.imitation.rubric.model import MEANING_LEVELS
from rotstift.imitation.score.features import logistic

# Per feature, what it takes off the log-odds of each step; "start" holds those log-odds before any is taken off.
Weights = Mapping[str, Sequence[float]]
# Raters now and then depart from what the rubric's wording settles, with these probabilities.
_ABOVE_CEILING = 0.04
_EXACT_MARKED_DOWN = 0.003
# Without a sentence model nothing shows that a new content word is a synonym, and most are not.
_SYNONYM_LOG_ODDS = -0.4


@cache
def shipped_weights(scorer: str) -> Weights:
    text = Path(__file__).with_name("weights.toml").read_text(encoding="utf-8")
    weights: Weights = tomllib.loads(text)[scorer]
    return weights


def level_probabilities(attempt: SpokenAttempt, weights: Weights) -> list[float]:
    if not attempt.changes:
        return [0.0] * (MEANING_LEVELS - 2) + [_EXACT_MARKED_DOWN, 1 - _EXACT_MARKED_DOWN]
    if not attempt.analysis.words:
        return [1.0] + [0.0] * (MEANING_LEVELS - 1)
    leniency = attempt.analysis.stimulus.rubric.meaning.leniency
    probabilities, reached = [], 1.0
    for step, start in enumerate(weights["start"]):
        taken_off = sum(weights[name][step] * value for name, value in attempt.features.items())
        climbs = logistic(start + leniency - taken_off)
        if step >= attempt.ceiling:
            climbs = min(climbs, _ABOVE_CEILING)
        elif step == MEANING_AFFECTED and attempt.replacements and "word_distance" not in weights:
            climbs = min(climbs, logistic(_SYNONYM_LOG_ODDS + leniency))
        probabilities.append(reached * (1 - climbs))
        reached *= climbs
    return [*probabilities, reached]

"""Scoring transcripts of oral tests by meaning, on the five levels of Ortega et al. (2002)."""

from collections.abc import Sequence

from rotstift.imitation.oral import reasons
from rotstift.imitation.oral.evidence import SpokenAttempt, read_attempt, with_meaning
from rotstift.imitation.oral.levels import Weights, level_probabilities, shipped_weights
from rotstift.imitation.results import DECIMALS, ImitationScore, Pair
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score import explanations
from rotstift.records import Progress

_BATCH = 1000


def score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str,
    use_models: bool,
    progress: Progress | None = None,
) -> list[ImitationScore]:
    """Score transcripts. With `use_models`, a sentence model adds how far the meaning has moved."""
    weights = shipped_weights("hybrid" if use_models else "rules")
    scores: list[ImitationScore] = []
    for start in range(0, len(pairs), _BATCH):
        attempts = [read_attempt(*pair, rubric, language) for pair in pairs[start : start + _BATCH]]
        if use_models:
            from rotstift.models import sentence_encoder

            attempts = with_meaning(attempts, sentence_encoder())
        scores += [decide(attempt, weights) for attempt in attempts]
        if progress:
            progress(len(scores), len(pairs))
    return scores


def decide(attempt: SpokenAttempt, weights: Weights) -> ImitationScore:
    """Return the likeliest level as a score, with its reasons."""
    probabilities = level_probabilities(attempt, weights)
    level = probabilities.index(max(probabilities))
    return ImitationScore(
        score=attempt.analysis.stimulus.rubric.scale.grades[level],
        confidence=round(probabilities[level], DECIMALS),
        probabilities=tuple(round(probability, DECIMALS) for probability in probabilities),
        deviations=reasons.deviations(attempt, level),
        rule=reasons.deciding_rule(attempt, level),
        measures=attempt.analysis.measures,
        columns=explanations.columns(attempt.analysis),
    )

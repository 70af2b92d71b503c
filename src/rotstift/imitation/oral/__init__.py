"""Scoring transcripts of oral tests by meaning, on the five levels of Ortega et al. (2002)."""

from collections.abc import Sequence

from rotstift.imitation.oral import reasons
from rotstift.imitation.oral.evidence import Attempt, read_attempt, with_meaning
from rotstift.imitation.oral.levels import Weights, level_chances, shipped_weights
from rotstift.imitation.results import ImitationScore, Pair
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


def decide(attempt: Attempt, weights: Weights) -> ImitationScore:
    chances = level_chances(attempt, weights)
    level = chances.index(max(chances))
    return ImitationScore(
        score=attempt.analysis.stimulus.rubric.scale.grades[level],
        confidence=round(chances[level], 4),
        probabilities=tuple(round(chance, 4) for chance in chances),
        deviations=reasons.deviations(attempt, level),
        rule=reasons.deciding_rule(attempt, level),
        measures=attempt.analysis.measures,
        columns=explanations.columns(attempt.analysis),
    )

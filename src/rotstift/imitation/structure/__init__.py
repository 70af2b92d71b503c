"""Scoring one target structure of each sentence: supplied rightly, supplied wrongly, or without a context."""

from collections.abc import Sequence

from rotstift.imitation.oral.evidence import analyse_final_attempt
from rotstift.imitation.results import DECIMALS, ImitationScore, Pair
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score import explanations
from rotstift.imitation.structure.marking import mark
from rotstift.imitation.structure.outcomes import TargetOutcome, find_outcome
from rotstift.imitation.structure.reasons import deciding_rule, deviations
from rotstift.records import Progress, Target

_BETWEEN_REPORTS = 200


def score(
    pairs: Sequence[Pair], target: Target, rubric: Rubric, language: str, progress: Progress | None = None
) -> list[ImitationScore]:
    """Score responses by a target that each of their stimuli has."""
    scores = []
    for done, (stimulus, response) in enumerate(pairs, start=1):
        scores.append(_score(stimulus, response, target, rubric, language))
        if progress and (done % _BETWEEN_REPORTS == 0 or done == len(pairs)):
            progress(done, len(pairs))
    return scores


def _score(stimulus: str, response: str, target: Target, rubric: Rubric, language: str) -> ImitationScore:
    marked = mark(stimulus, target, rubric, language)
    analysis = analyse_final_attempt(stimulus, response, rubric, language)
    finding = find_outcome(analysis, marked)
    grade = finding.outcome.grade(rubric)
    rival = (TargetOutcome.WRONG if finding.outcome is TargetOutcome.RIGHT else TargetOutcome.RIGHT).grade(rubric)
    chances = {grade: finding.confidence, rival: round(1 - finding.confidence, DECIMALS)}
    return ImitationScore(
        score=grade,
        confidence=finding.confidence,
        probabilities=tuple(chances.get(other, 0.0) for other in rubric.scale),
        deviations=deviations(finding, marked, analysis),
        rule=deciding_rule(finding),
        measures=analysis.measures,
        columns=explanations.columns(analysis),
        outcome=finding.outcome.value,
    )

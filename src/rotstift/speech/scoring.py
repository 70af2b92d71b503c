"""Carrying the doubt in a transcript into the confidence of its score, under any rubric."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rotstift.imitation import ImitationScore, Rubric, load_rubric, score_imitations
from rotstift.imitation.results import DECIMALS
from rotstift.records import Target
from rotstift.speech.hearing import Hearing


def score_hearings(
    responses: Iterable[tuple[str, Hearing, Target | None]],
    rubric: str | Path | Rubric = "ortega",
    language: str | None = None,
    scorer: str = "hybrid",
    **options: Any,
) -> list[ImitationScore]:
    """Score each stimulus, hearing and target, as `score_imitations` scores texts. One with a problem gets no score."""
    given, rubric = list(responses), load_rubric(rubric)
    texts = [(stimulus, text, target) for stimulus, hearing, target in given for text in _texts(hearing)]
    scores = iter(score_imitations(texts, rubric, language, scorer, **options))
    return [
        with_doubt(hearing, next(scores), [next(scores) for _ in hearing.others], rubric) for _, hearing, _ in given
    ]


def _texts(hearing: Hearing) -> list[str]:
    return [hearing.text, *(text for text, _ in hearing.others)]


def with_doubt(
    hearing: Hearing, score: ImitationScore, others: Sequence[ImitationScore], rubric: Rubric
) -> ImitationScore:
    """Return the transcript's `score`, as sure as it is across all that may have been said.

    `others` are the scores of `hearing.others`. Doubt about a word costs no confidence if the score is the same anyway.
    """
    grades = list(rubric.scale)
    if hearing.problem:
        return ImitationScore(None, 0.0, (1 / len(grades),) * len(grades), (), hearing.problem, None)
    if score.score is None:
        return score
    weighted = [(hearing.chance, score), *zip((chance for _, chance in hearing.others), others, strict=True)]
    unknown = max(1 - sum(chance for chance, _ in weighted), 0) / len(grades)
    probabilities = [
        unknown + sum(chance * one.probabilities[at] for chance, one in weighted) for at in range(len(grades))
    ]
    own = grades.index(score.score)
    confidence = unknown + sum(
        chance * (one.confidence if one.score == score.score else one.probabilities[own]) for chance, one in weighted
    )
    return score._replace(
        confidence=round(min(confidence, 1.0), DECIMALS),
        probabilities=tuple(round(share / sum(probabilities), DECIMALS) for share in probabilities),
    )

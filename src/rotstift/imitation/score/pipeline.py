"""The scorers `rules` and `hybrid`. They differ only in whether a language model is asked about uncertain changes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.results import ImitationScore, Pair
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score import explanations
from rotstift.imitation.score.distribution import Weigher, takes_judgement
from rotstift.imitation.score.features import Evidence, response_features
from rotstift.imitation.score.weights import Weights, shipped_weights
from rotstift.records import Progress

if TYPE_CHECKING:
    from rotstift.imitation.score.judge_queries import Examined, Judge

# The model reads large batches faster. The first is small, so that it starts soon.
_FIRST_BATCH, _BATCH = 300, 1400


def has_judge(language: str) -> bool:
    """Tell whether a language, given by its plain code, has a grammar judge. Nothing is downloaded."""
    from rotstift.models import MASKED_MODELS

    return language in MASKED_MODELS


def judge_for(rubric: Rubric, language: str) -> "Judge | None":
    """Return the judge for `hybrid`; None where the language has none, or the rubric has no use for one."""
    from rotstift.imitation.score.judge_queries import Judge

    useful = has_judge(language) and takes_judgement(rubric)
    return Judge(language) if useful else None


def examine(analyses: Iterable[Analysis], judge: "Judge | None", weigher: Weigher) -> "Iterable[Examined]":
    """Return each analysis with the judge's evidence, which is empty without a judge."""
    return judge.examine(list(analyses), weigher) if judge else ((analysis, {}) for analysis in analyses)


def decide(analysis: Analysis, evidence: Evidence, weigher: Weigher) -> ImitationScore:
    """Return the likeliest score, explained by the likeliest categories that the rubric turns into it."""
    best = weigher.best_grade(response_features(analysis, evidence))
    grade = weigher.rubric.scale.grades[best.grade_index]
    deviations = explanations.deviations(analysis, best)
    has_words = analysis.too_little < 1 or any(step.match.repeated for step in analysis.steps)
    return ImitationScore(
        score=grade,
        confidence=best.probabilities[best.grade_index],
        probabilities=best.probabilities,
        deviations=deviations,
        rule=explanations.deciding_rule(weigher.rubric, has_words, deviations, grade),
        measures=analysis.measures,
        columns=explanations.columns(analysis),
    )


def score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str,
    judge: "Judge | None" = None,
    progress: Progress | None = None,
    weights: Weights | None = None,
) -> list[ImitationScore]:
    """Score the pairs. Those with the same stimulus should stand together, so that it is analysed once."""
    weigher = Weigher(weights or shipped_weights(language), rubric)
    batches = list(_batches(pairs))
    analyses = ((analyse(*pair, rubric, language) for pair in batch) for batch in batches)
    if judge and len(batches) > 1:
        examinations: Iterator[Iterable[Examined]] = judge.examine_all(analyses, weigher)
    else:
        examinations = (examine(batch, judge, weigher) for batch in analyses)
    scores: list[ImitationScore] = []
    for examined in examinations:
        scores += [decide(analysis, evidence, weigher) for analysis, evidence in examined]
        if progress:
            progress(len(scores), len(pairs))
    return scores


def _batches(pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
    """Divide the pairs. A batch ends with a stimulus where it can, or the next would ask the same questions."""
    start = 0
    while start < len(pairs):
        end = start + (_BATCH if start else _FIRST_BATCH)
        while end < min(len(pairs), start + 2 * _BATCH) and pairs[end][0] == pairs[end - 1][0]:
            end += 1
        yield pairs[start:end]
        start = end

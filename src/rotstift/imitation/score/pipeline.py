"""The scorers `rules` and `hybrid`. They differ only in whether a language model is asked about doubtful changes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.results import ImitationScore, Pair
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score import explanations
from rotstift.imitation.score.distribution import Weigher
from rotstift.imitation.score.features import Evidence, Examined, Weights, shipped_weights, situation_of
from rotstift.records import Progress

if TYPE_CHECKING:
    from rotstift.imitation.score.judge_queries import Judge

_FIRST_BATCH, _BATCH = 300, 1400


def judge_for(rubric: Rubric, language: str) -> "Judge | None":
    """None where no model knows the language, or where the rubric has no use for its answers."""
    from rotstift.imitation.score.judge_queries import Judge
    from rotstift.models import MASKED_MODELS

    useful = language in MASKED_MODELS and len(set((rubric.levels or rubric.costs).values())) > 1
    return Judge(language) if useful else None


def examine(analyses: Iterable[Analysis], judge: "Judge | None", weigher: Weigher) -> Iterable[Examined]:
    return judge.examine(list(analyses), weigher) if judge else ((analysis, {}) for analysis in analyses)


def decide(analysis: Analysis, evidence: Evidence, weigher: Weigher) -> ImitationScore:
    """The likeliest grade, explained by the likeliest categories that the rubric turns into it."""
    place, shares, reading, too_little = weigher.verdict(situation_of(analysis, evidence))
    score = weigher.rubric.scale.grades[place]
    found = explanations.deviations(analysis, reading, too_little)
    rule = explanations.deciding_rule(weigher.rubric, analysis.too_little < 1 or analysis.repeated > 0, found, score)
    return ImitationScore(score, shares[place], shares, found, rule, analysis.measures, explanations.columns(analysis))


def score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str,
    judge: "Judge | None" = None,
    progress: Progress | None = None,
    weights: Weights | None = None,
) -> list[ImitationScore]:
    """Pairs with the same stimulus should stand together, so that it is analysed once."""
    weigher = Weigher(weights or shipped_weights(), rubric)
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
    """The model reads large batches faster. The first is small, so that it starts soon.

    A batch ends with a stimulus where it can, or the next would ask the same questions at the same time.
    """
    start = 0
    while start < len(pairs):
        end = start + (_BATCH if start else _FIRST_BATCH)
        while end < min(len(pairs), start + 2 * _BATCH) and pairs[end][0] == pairs[end - 1][0]:
            end += 1
        yield pairs[start:end]
        start = end

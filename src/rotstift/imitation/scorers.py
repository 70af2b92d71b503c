"""The scorers `rules` and `hybrid`. They differ only in whether a language model is asked about doubtful changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rotstift.imitation import explaining
from rotstift.imitation.analysis import Analysis, analyse
from rotstift.imitation.grading import Weigher
from rotstift.imitation.odds import Evidence, Examined, Weights, shipped_weights, situation_of
from rotstift.imitation.results import ImitationScore, Pair
from rotstift.imitation.rubric import Rubric
from rotstift.records import Progress

if TYPE_CHECKING:
    from rotstift.imitation.asking import Judge

_SMALLEST_BATCH, _LARGEST_BATCH = 300, 2000
_BATCHES_AT_ONCE = 3


def judge_for(rubric: Rubric, language: str) -> "Judge | None":
    """None where no model knows the language, or where the rubric has no use for its answers."""
    from rotstift.imitation.asking import Judge
    from rotstift.models import MASKED_MODELS

    useful = language in MASKED_MODELS and len(set((rubric.levels or rubric.costs).values())) > 1
    return Judge(language) if useful else None


def examine(analyses: Iterable[Analysis], judge: "Judge | None", weigher: Weigher) -> Iterable[Examined]:
    return judge.examine(list(analyses), weigher) if judge else ((analysis, {}) for analysis in analyses)


def decide(analysis: Analysis, evidence: Evidence, weigher: Weigher) -> ImitationScore:
    """The likeliest grade, explained by the likeliest categories that the rubric turns into it."""
    place, shares, reading, too_little = weigher.verdict(situation_of(analysis, evidence))
    score = weigher.rubric.scale.grades[place]
    found = explaining.deviations(analysis, reading, too_little)
    rule = explaining.deciding_rule(weigher.rubric, analysis.too_little < 1 or analysis.repeated > 0, found, score)
    return ImitationScore(score, shares[place], shares, found, rule, analysis.measures, explaining.columns(analysis))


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

    def score_batch(batch: Sequence[Pair]) -> list[ImitationScore]:
        analyses = (analyse(stimulus, response, rubric, language) for stimulus, response in batch)
        return [decide(analysis, evidence, weigher) for analysis, evidence in examine(analyses, judge, weigher)]

    scores: list[ImitationScore] = []
    for batch in (_overlapping if judge else map)(score_batch, _batches(pairs)):
        scores += batch
        if progress:
            progress(len(scores), len(pairs))
    return scores


def _batches(pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
    """A batch ends with a stimulus where it can, or its neighbour would ask the model the same questions."""
    start = 0
    while start < len(pairs):
        end = start + _SMALLEST_BATCH
        while end < min(len(pairs), start + _LARGEST_BATCH) and pairs[end][0] == pairs[end - 1][0]:
            end += 1
        yield pairs[start:end]
        start = end


def _overlapping(
    work: Callable[[Sequence[Pair]], list[ImitationScore]], batches: Iterator[Sequence[Pair]]
) -> Iterator[list[ImitationScore]]:
    """The model needs no interpreter, so one batch is analysed while it reads another."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
        yield from pool.map(work, batches)

"""The scorers `rules` and `hybrid`. They differ only in whether a language model is asked about doubtful changes."""

from collections.abc import Iterator, Sequence

from rotstift.imitation import explaining
from rotstift.imitation.analysis import Analysis, analyse
from rotstift.imitation.grading import Verdict, options, outcome, verdict
from rotstift.imitation.odds import PER_CHANGE, Evidence, Weights, chances, log_odds, questions, shipped_weights
from rotstift.imitation.results import ImitationScore, Pair
from rotstift.imitation.rubric import Rubric
from rotstift.records import Progress

SentencePair = tuple[tuple[str, ...], tuple[str, ...]]
Examined = tuple[Analysis, Evidence]

_BATCH = 500
_MOST_REMEMBERED = 100_000
# The model is asked about a change when its answer is expected to move this much probability between grades.
_WORTH_ASKING = 0.03
_MOST_JUDGED_CHANGES = 6
_SURELY_GRAMMATICAL = 2.0


class Judge:
    """Asks the language model about changes, in batches and once for each."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._known: dict[SentencePair, tuple[float, float]] = {}

    def examine(self, analyses: Sequence[Analysis], weights: Weights) -> list[Examined]:
        """Two changes become one where one is wrong alone but both together are right, as in `hat Hunger`."""
        evidence = self._evidence([(analysis, list(_worth_asking(analysis, weights))) for analysis in analyses])
        examined = list(zip(analyses, evidence, strict=True))
        linked = {
            place: analysis.with_changes_linked()
            for place, (analysis, odds) in enumerate(examined)
            if len(analysis.changes) == len(odds) == 2
            and min(odds[0][0], odds[1][0]) < 0
            and analysis.changes_are_near()
        }
        together = self._evidence([(analysis, [0]) for analysis in linked.values()])
        for (place, analysis), odds in zip(linked.items(), together, strict=True):
            if odds[0][0] > _SURELY_GRAMMATICAL:
                examined[place] = analysis, odds
        return examined

    def _evidence(self, requests: Sequence[tuple[Analysis, Sequence[int]]]) -> list[Evidence]:
        asked = [
            {index: analysis.sentence_pair(analysis.changes[index]) for index in indices}
            for analysis, indices in requests
        ]
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if new := list(dict.fromkeys(pair for pairs in asked for pair in pairs.values() if pair not in self._known)):
            self._known.update(zip(new, self._ask(new), strict=True))
        return [{index: self._known[pair] for index, pair in pairs.items()} for pairs in asked]

    def _ask(self, pairs: Sequence[SentencePair]) -> list[tuple[float, float]]:
        from rotstift.imitation.judge import judge_changes
        from rotstift.models import masked_model

        verdicts = judge_changes(pairs, masked_model(self._language))
        return [(log_odds(verdict.grammatical), log_odds(verdict.meaningful)) for verdict in verdicts]


def examine(analyses: Sequence[Analysis], judge: Judge | None, weights: Weights) -> list[Examined]:
    return judge.examine(analyses, weights) if judge else [(analysis, {}) for analysis in analyses]


def judge_for(rubric: Rubric, language: str) -> Judge | None:
    """None where no model knows the language, or where the rubric has no use for its answers."""
    from rotstift.imitation.judge import JUDGED_LANGUAGES

    return (
        Judge(language)
        if language in JUDGED_LANGUAGES and len(set((rubric.levels or rubric.costs).values())) > 1
        else None
    )


def _worth_asking(analysis: Analysis, weights: Weights) -> Iterator[int]:
    if not 0 < len(analysis.changes) <= _MOST_JUDGED_CHANGES or analysis.too_little > 1 - _WORTH_ASKING:
        return
    rubric = analysis.stimulus.rubric
    answers = chances(questions(analysis, {}), weights, rubric.leniency)
    for index in range(len(analysis.changes)):
        first = PER_CHANGE * index + 1
        passes = answers[first] * answers[first + 1]
        right, wrong = (
            outcome(options(analysis, [*answers[:first], yes, 1.0, *answers[first + 2 :]]), rubric).probabilities
            for yes in (1.0, 0.0)
        )
        at_stake = sum(abs(a - b) for a, b in zip(right, wrong, strict=True)) / 2 * (1 - analysis.too_little)
        if at_stake * min(passes, 1 - passes) >= _WORTH_ASKING:
            yield index


def weigh(analysis: Analysis, evidence: Evidence, weights: Weights, rubric: Rubric) -> Verdict:
    answers = chances(questions(analysis, evidence), weights, rubric.leniency)
    return verdict(analysis, answers, rubric, weights["noise"]["per_deviation"])


def decide(analysis: Analysis, evidence: Evidence, weights: Weights) -> ImitationScore:
    """The likeliest grade, explained by the likeliest categories that the rubric turns into it."""
    rubric = analysis.stimulus.rubric
    place, probabilities, reading, too_little = weigh(analysis, evidence, weights, rubric)
    shares = tuple([round(share * 10_000) / 10_000 for share in probabilities])
    score = rubric.scale.grades[place]
    found = explaining.deviations(analysis, reading, too_little)
    return ImitationScore(
        score=score,
        confidence=shares[place],
        probabilities=shares,
        deviations=found,
        rule=explaining.deciding_rule(rubric, analysis.too_little < 1 or analysis.repeated > 0, found, score),
        measures=analysis.measures,
        columns=explaining.columns(analysis),
    )


def _one_ahead(batches: Iterator[list[Analysis]]) -> Iterator[list[Analysis]]:
    """Analyse the next batch while the model, which needs no interpreter, reads this one."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        following = pool.submit(lambda: next(batches, []))
        while batch := following.result():
            following = pool.submit(lambda: next(batches, []))
            yield batch


def score(
    pairs: Sequence[Pair],
    rubric: Rubric,
    language: str,
    judge: Judge | None = None,
    progress: Progress | None = None,
    weights: Weights | None = None,
) -> list[ImitationScore]:
    """Pairs with the same stimulus should stand together, so that it is analysed once."""
    weights = weights or shipped_weights()
    scores: list[ImitationScore] = []
    batches: Iterator[list[Analysis]] = (
        [analyse(stimulus, response, rubric, language) for stimulus, response in pairs[start : start + _BATCH]]
        for start in range(0, len(pairs), _BATCH)
    )
    for analyses in _one_ahead(batches) if judge and len(pairs) > _BATCH else batches:
        scores += [decide(*case, weights) for case in examine(analyses, judge, weights)]
        if progress:
            progress(len(scores), len(pairs))
    return scores

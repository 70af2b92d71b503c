"""Asking the language model: which changes are worth a question, and what follows from the answers."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from rotstift.imitation import judge
from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.score.distribution import Weigher, outcome
from rotstift.imitation.score.features import (
    PER_CHANGE,
    Evidence,
    Examined,
    Judgement,
    Situation,
    log_odds,
    situation_of,
)
from rotstift.models import masked_model

SentencePair = tuple[tuple[str, ...], tuple[str, ...]]

_BATCHES_AT_ONCE = 3
_MOST_REMEMBERED = 100_000
# The model is asked about a change when its answer is expected to move this much probability between grades.
_WORTH_ASKING = 0.03
_MOST_JUDGED_CHANGES = 6
_SURELY_GRAMMATICAL = 2.0


class Judge:
    """Asks the language model about changes, in batches and once for each. Safe to share between threads."""

    def __init__(self, language: str) -> None:
        self._model = masked_model(language)
        self._known: dict[SentencePair, Judgement] = {}

    def examine(self, analyses: Sequence[Analysis], weigher: Weigher) -> list[Examined]:
        """Two changes become one where one is wrong alone but both together are right, as in `hat Hunger`."""
        worth = [
            _worth_asking(situation_of(analysis, {}), weigher) if analysis.changes else () for analysis in analyses
        ]
        examined = list(zip(analyses, self._evidence(analyses, worth), strict=True))
        linked = {
            place: analysis.with_changes_linked()
            for place, (analysis, odds) in enumerate(examined)
            if _may_be_one(analysis, odds)
        }
        together = self._evidence(list(linked.values()), [[0]] * len(linked))
        for (place, analysis), odds in zip(linked.items(), together, strict=True):
            if odds[0][0] > _SURELY_GRAMMATICAL:
                examined[place] = analysis, odds
        return examined

    def examine_all(self, batches: Iterable[Iterable[Analysis]], weigher: Weigher) -> Iterator[list[Examined]]:
        """The model needs no interpreter, so it reads on while the caller analyses one batch and decides another."""
        self._model.fetch()  # Ctrl-C could not stop a download in another thread.
        with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
            running: deque[Future[list[Examined]]] = deque()
            for batch in batches:
                running.append(pool.submit(self.examine, list(batch), weigher))
                if len(running) == _BATCHES_AT_ONCE:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()

    def _evidence(self, analyses: Sequence[Analysis], changes: Sequence[Sequence[int]]) -> list[Evidence]:
        asked = [
            {index: analysis.sentence_pair(analysis.changes[index]) for index in indices}
            for analysis, indices in zip(analyses, changes, strict=True)
        ]
        # Replaced and not cleared, since another thread may be reading it.
        known = self._known = self._known if len(self._known) < _MOST_REMEMBERED else {}
        if new := list(dict.fromkeys(pair for pairs in asked for pair in pairs.values() if pair not in known)):
            for pair, verdict in zip(new, judge.judge_changes(new, self._model), strict=True):
                known[pair] = log_odds(verdict.grammatical), log_odds(verdict.meaningful)
        return [{index: known[pair] for index, pair in pairs.items()} for pairs in asked]


def _may_be_one(analysis: Analysis, odds: Evidence) -> bool:
    """A change that is surely right alone can only mend its direct neighbour."""
    if not len(analysis.changes) == len(odds) == 2:
        return False
    worse, better = sorted(grammatical for grammatical, _ in odds.values())
    return worse < 0 and (analysis.changes_touch() if better > _SURELY_GRAMMATICAL else analysis.changes_are_near())


@lru_cache(maxsize=1 << 14)
def _worth_asking(situation: Situation, weigher: Weigher) -> list[int]:
    if len(situation.doubts) > _MOST_JUDGED_CHANGES or situation.too_little > 1 - _WORTH_ASKING:
        return []
    answers = weigher.answers(situation)
    return [index for index in range(len(situation.doubts)) if _is_at_stake(index, answers, situation, weigher)]


def _is_at_stake(index: int, answers: Sequence[float], situation: Situation, weigher: Weigher) -> bool:
    first = PER_CHANGE * index + 1
    passes = answers[first] * answers[first + 1]
    doubt = min(passes, 1 - passes) * (1 - situation.too_little)
    if doubt < _WORTH_ASKING:
        return False
    right, wrong = (
        outcome(situation, [*answers[:first], yes, 1.0, *answers[first + 2 :]], weigher.rubric).probabilities
        for yes in (1.0, 0.0)
    )
    return doubt * sum([abs(a - b) for a, b in zip(right, wrong, strict=True)]) / 2 >= _WORTH_ASKING

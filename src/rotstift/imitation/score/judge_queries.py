"""Asking the language model: which changes are worth a question, and what follows from its judgements."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from rotstift.imitation import judge
from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.score.distribution import Weigher, distribution
from rotstift.imitation.score.features import (
    QUESTIONS_PER_CHANGE,
    Evidence,
    JudgeLogOdds,
    ResponseFeatures,
    response_features,
)
from rotstift.models import masked_model

SentencePair = tuple[tuple[str, ...], tuple[str, ...]]
Examined = tuple[Analysis, Evidence]

_BATCHES_AT_ONCE = 3
_MOST_REMEMBERED = 100_000
# The model is asked about a change when its judgement is expected to move this much probability between grades.
_WORTH_ASKING = 0.03
_MOST_JUDGED_CHANGES = 6
# A model is never as sure as it may claim.
_LEAST_PROBABILITY, _MOST_PROBABILITY = 0.01, 0.99
_SURELY_GRAMMATICAL = 2.0  # log-odds
# Changes in different clauses may depend on each other if they are at most this many words apart.
_NEAR = 2


class Judge:
    """Asks the language model about changes, in batches and once for each. Safe to share between threads."""

    def __init__(self, language: str) -> None:
        self._model = masked_model(language)
        self._known: dict[SentencePair, JudgeLogOdds] = {}

    def examine(self, analyses: Sequence[Analysis], weigher: Weigher) -> list[Examined]:
        """Return each analysis with the model's evidence on its changes.

        Two changes become one where one is wrong alone but both together are right, as in `hat Hunger`.
        """
        stimulus_states: judge.SentenceStates = {}
        worth = [_worth_asking(response_features(analysis, {}), weigher) for analysis in analyses]
        examined = list(zip(analyses, self._evidence(analyses, worth, stimulus_states), strict=True))
        linked = {
            position: analysis.with_changes_linked()
            for position, (analysis, evidence) in enumerate(examined)
            if _may_be_one(analysis, evidence)
        }
        together = self._evidence(list(linked.values()), [[0]] * len(linked), stimulus_states)
        for (position, analysis), evidence in zip(linked.items(), together, strict=True):
            if evidence[0].grammatical > _SURELY_GRAMMATICAL:
                examined[position] = analysis, evidence
        return examined

    def examine_all(self, batches: Iterable[Iterable[Analysis]], weigher: Weigher) -> Iterator[list[Examined]]:
        """Examine batches in other threads, so that the model loads and reads while the caller analyses and scores."""
        self._model.fetch()  # Ctrl-C could not stop a download in another thread.
        with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
            loading = pool.submit(self._model.word_states, [])
            running: deque[Future[list[Examined]]] = deque()
            for batch in batches:
                running.append(pool.submit(self.examine, list(batch), weigher))
                if len(running) == _BATCHES_AT_ONCE:
                    yield running.popleft().result()
            loading.result()
            while running:
                yield running.popleft().result()

    def _evidence(
        self, analyses: Sequence[Analysis], changes: Sequence[Sequence[int]], stimulus_states: judge.SentenceStates
    ) -> list[Evidence]:
        """Return the evidence on some changes of each analysis, given by their indices."""
        asked = [
            {index: analysis.sentence_pair(analysis.changes[index]) for index in indices}
            for analysis, indices in zip(analyses, changes, strict=True)
        ]
        if len(self._known) >= _MOST_REMEMBERED:
            self._known = {}  # Not cleared, since another thread may be reading it.
        known = self._known
        new = list(dict.fromkeys(pair for pairs in asked for pair in pairs.values() if pair not in known))
        for pair, judgement in zip(new, judge.judge_changes(new, self._model, stimulus_states), strict=True):
            known[pair] = JudgeLogOdds(_log_odds(judgement.grammatical), _log_odds(judgement.meaningful))
        return [{index: known[pair] for index, pair in pairs.items()} for pairs in asked]


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _LEAST_PROBABILITY), _MOST_PROBABILITY)
    return math.log(probability / (1 - probability))


def _may_be_one(analysis: Analysis, evidence: Evidence) -> bool:
    """Tell whether a response has two changes, of which one is wrong alone and the other may mend it."""
    if not len(analysis.changes) == len(evidence) == 2:
        return False
    worse, better = sorted(judged.grammatical for judged in evidence.values())
    if worse >= 0:
        return False
    first, second = (change.places for change in analysis.changes)
    if better > _SURELY_GRAMMATICAL:
        # A change that is surely right alone can only mend its direct neighbour.
        return any(abs(place - other) <= 1 for place in first for other in second)
    clauses = analysis.stimulus.clauses
    one, other = (min(analysis.steps[places[0]].stimulus_index, len(clauses) - 1) for places in (first, second))
    return abs(one - other) <= _NEAR or clauses[one] == clauses[other]


@lru_cache(maxsize=1 << 14)
def _worth_asking(response: ResponseFeatures, weigher: Weigher) -> list[int]:
    """Return the indices of the changes on which the grade may turn."""
    if len(response.changes) > _MOST_JUDGED_CHANGES or response.too_little > 1 - _WORTH_ASKING:
        return []
    yes = weigher.yes_probabilities(response)
    return [index for index in range(len(response.changes)) if _is_at_stake(index, yes, response, weigher)]


def _is_at_stake(index: int, yes: Sequence[float], response: ResponseFeatures, weigher: Weigher) -> bool:
    grammar = QUESTIONS_PER_CHANGE * index + 1
    sense = grammar + 1
    passes = yes[grammar] * yes[sense]
    uncertainty = min(passes, 1 - passes) * (1 - response.too_little)
    if uncertainty < _WORTH_ASKING:
        return False
    if_right = distribution(response, [*yes[:grammar], 1.0, 1.0, *yes[sense + 1 :]], weigher.rubric).probabilities
    if_wrong = distribution(response, [*yes[:grammar], 0.0, 1.0, *yes[sense + 1 :]], weigher.rubric).probabilities
    moved = sum(abs(right - wrong) for right, wrong in zip(if_right, if_wrong, strict=True)) / 2
    return uncertainty * moved >= _WORTH_ASKING

"""Asking the language model: which changes are worth a question, and what follows from its judgements."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from rotstift.imitation import judge
from rotstift.imitation.classify.analysis import Analysis
from rotstift.imitation.classify.rebuilt import may_be_rebuilt, regrouped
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
_MOST_REMEMBERED, _MOST_REMEMBERED_RESPONSES = 100_000, 1 << 14
# The model is asked about a change when its judgement is expected to move this much probability between grades.
_WORTH_ASKING = 0.05
_MOST_JUDGED_CHANGES = 6
# A model is never as sure as it may claim.
_LEAST_PROBABILITY, _MOST_PROBABILITY = 0.01, 0.99
_SURELY_GRAMMATICAL = 2.0  # log-odds
_EVEN = 0.5


class Judge:
    """Asks the language model about changes, in batches and once for each. Safe to share between threads."""

    def __init__(self, language: str) -> None:
        self._model = masked_model(language)
        self._known: dict[SentencePair, JudgeLogOdds] = {}

    def examine(self, analyses: Sequence[Analysis], weigher: Weigher) -> list[Examined]:
        """Return each analysis with the model's evidence on its changes.

        Where changes are wrong one by one but may mend each other, the whole sentence is judged as well.
        """
        stimulus_states: judge.SentenceStates = {}
        asked = [
            {
                index: analysis.sentence_pair(analysis.changes[index])
                for index in _worth_asking(response_features(analysis, {}), weigher)
            }
            for analysis in analyses
        ]
        known = self._judged([pair for pairs in asked for pair in pairs.values()], stimulus_states)
        examined: list[Examined] = [
            (analysis, {index: known[pair] for index, pair in pairs.items()})
            for analysis, pairs in zip(analyses, asked, strict=True)
        ]
        suspects = {
            position: (wrong, analysis.sentence_pair())
            for position, (analysis, evidence) in enumerate(examined)
            if (wrong := _wrong_alone(analysis, evidence, weigher)) and may_be_rebuilt(analysis, wrong)
        }
        known = self._judged([pair for _, pair in suspects.values()], stimulus_states)
        for position, (wrong, pair) in suspects.items():
            if known[pair].grammatical > _SURELY_GRAMMATICAL:
                examined[position] = _as_rebuilt(*examined[position], wrong, known[pair])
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

    def _judged(
        self, pairs: Sequence[SentencePair], stimulus_states: judge.SentenceStates
    ) -> Mapping[SentencePair, JudgeLogOdds]:
        """Return the judgements of at least these pairs."""
        if len(self._known) >= _MOST_REMEMBERED:
            self._known = {}  # Not cleared, since another thread may be reading it.
        known = self._known
        new = list(dict.fromkeys(pair for pair in pairs if pair not in known))
        for pair, judgement in zip(new, judge.judge_changes(new, self._model, stimulus_states), strict=True):
            known[pair] = as_evidence(judgement)
        return known


def as_evidence(judgement: judge.Judgement) -> JudgeLogOdds:
    return JudgeLogOdds(_log_odds(judgement.grammatical), _log_odds(judgement.meaningful))


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _LEAST_PROBABILITY), _MOST_PROBABILITY)
    return math.log(probability / (1 - probability))


def _is_hopeless(response: ResponseFeatures, weigher: Weigher) -> bool:
    """Tell whether the grade would be the same if every change were right."""
    if len(response.changes) > _MOST_JUDGED_CHANGES:
        return True
    yes = weigher.yes_probabilities(response)
    all_right = [0.0, 1.0, 1.0, yes[-1]]
    # Changes that are right only together become one, so the grade may rise even further.
    fewest = response._replace(changes=response.changes[:1])
    return weigher.grade_if(fewest, all_right) == weigher.best_grade(response).grade_index


def _wrong_alone(analysis: Analysis, evidence: Evidence, weigher: Weigher) -> list[int]:
    """Return the indices of the changes that seem ungrammatical, if the grade would rise without them."""
    if not analysis.changes or analysis.too_little == 1:
        return []
    return _seem_wrong(response_features(analysis, evidence), weigher)


@lru_cache(_MOST_REMEMBERED_RESPONSES)
def _seem_wrong(response: ResponseFeatures, weigher: Weigher) -> list[int]:
    yes = weigher.yes_probabilities(response)
    slips, grammar = (yes[first:-1:QUESTIONS_PER_CHANGE] for first in (0, 1))
    wrong = [index for index, pair in enumerate(zip(slips, grammar, strict=True)) if max(pair) < _EVEN]
    return wrong if wrong and not _is_hopeless(response, weigher) else []


def _as_rebuilt(analysis: Analysis, evidence: Evidence, wrong: Sequence[int], whole: JudgeLogOdds) -> Examined:
    """Regroup the changes of a response that is right as a whole. The new ones take the judgement of the whole."""
    kept, new = regrouped(analysis, wrong)
    changes = [*(analysis.changes[index] for index in kept), *new]
    judged = {place: evidence[index] for place, index in enumerate(kept) if index in evidence}
    return analysis._replace(changes=changes), judged | dict.fromkeys(range(len(kept), len(changes)), whole)


@lru_cache(_MOST_REMEMBERED_RESPONSES)
def _worth_asking(response: ResponseFeatures, weigher: Weigher) -> list[int]:
    """Return the indices of the changes on which the grade may turn."""
    if len(response.changes) > _MOST_JUDGED_CHANGES or response.too_little > _EVEN:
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

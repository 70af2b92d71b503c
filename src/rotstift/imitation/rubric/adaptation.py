"""Adapting: find where a rubric disagrees with the user's raters, and the settings that agree better."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rotstift.errors import InputError
from rotstift.imitation.api import OWN_SCORERS, check_language, score_imitations, stimulus_languages
from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.results import Category, ImitationScore, Pair
from rotstift.imitation.rubric.alternatives import Setting, alternatives, with_settings
from rotstift.imitation.rubric.model import Rubric, load_rubric
from rotstift.imitation.score.distribution import Weigher
from rotstift.imitation.score.features import response_features
from rotstift.imitation.score.pipeline import examine, judge_for
from rotstift.imitation.score.weights import shipped_weights
from rotstift.records import MAX_AUTOMATIC_CHARACTERS, Progress

if TYPE_CHECKING:
    from rotstift.imitation.score.judge_queries import Judge

LEAST_RATED = 20
_FOLDS = 5
_MOST_CHANGES = 6
_SHORTLIST = 8
# Among dozens of alternatives some win by luck. A change must lead by this many standard errors of a sign test.
_LEAST_LEAD = 2.0
# Adapting helps if the cross-validated scores lead by this many.
_LEAST_LEAD_OVERALL = 1.0
# Each takes as much memory as all the responses' alignments.
_MOST_KEPT_ANALYSES = 3


@dataclass(frozen=True, slots=True)
class Agreement:
    """How well scores agree with the raters'. `qwk` is None where it is undefined, as when all scores are the same."""

    accuracy: float
    qwk: float | None


@dataclass(frozen=True, slots=True)
class Disagreement:
    """The responses with a deviation of this category, and how often the raters gave them more or less than we did."""

    category: Category
    responses: int
    raters_higher: int
    raters_lower: int


@dataclass(frozen=True, slots=True)
class Adaptation:
    """The result of comparing a rubric with raters.

    `after` is cross-validated. Unless adapting `helps`, `rubric` is the one given and `changes` is empty.
    """

    responses: int
    disagreements: tuple[Disagreement, ...]
    before: Agreement
    after: Agreement
    helps: bool
    changes: tuple[Setting, ...]
    rubric: Rubric


def compare_with_raters(
    pairs: Sequence[Pair],
    human_scores: Sequence[float],
    items: Sequence[Hashable] | None = None,
    rubric: str | Path | Rubric = "weit",
    language: str | None = None,
    scorer: str = "hybrid",
    *,
    progress: Progress | None = None,
) -> Adaptation:
    """Try the rubric's settings against people's scores. Each fold is judged by settings chosen on the other items."""
    rubric = load_rubric(rubric)
    if rubric.method == "structure":
        raise InputError(
            "The rubric {rubric} has nothing to adapt. Add accepted forms to the items instead.", rubric=rubric.name
        )
    pairs, gold, items = _checked(pairs, human_scores, items, rubric, scorer)
    language = check_language(rubric, language or one_language(stimulus_languages(pairs, rubric).values()))
    results = score_imitations(pairs, rubric, language, scorer)
    trials = _RubricTrials(pairs, gold, rubric, language, scorer)
    candidates = alternatives(rubric, (deviation.category for result in results for deviation in result.deviations))
    for done, candidate in enumerate(candidates, start=1):
        trials.scores((candidate,))
        if progress:
            progress(done, len(candidates))
    before = trials.scores(())
    after = list(before)
    rows = set(range(len(gold)))
    for held_out in _folds(items if len(set(items)) > 1 else pairs):
        scores = trials.scores(_search(candidates, trials, rows - held_out))
        for row in held_out:
            after[row] = scores[row]
    changes = _search(candidates, trials, rows)
    helps = bool(changes) and _lead(_right_rows(after, gold), trials.right_rows(())) >= _LEAST_LEAD_OVERALL
    return Adaptation(
        responses=len(gold),
        disagreements=_disagreements(results, gold),
        before=_agreement(gold, before),
        after=_agreement(gold, after),
        helps=helps,
        changes=changes if helps else (),
        rubric=with_settings(rubric, changes) if helps else rubric,
    )


def one_language(codes: Iterable[str]) -> str:
    """Return the language that all rated items share, or refuse them."""
    distinct = sorted(set(codes))
    if len(distinct) > 1:
        raise InputError("The items are in several languages: {codes}. Adapt one at a time.", codes=", ".join(distinct))
    return distinct[0]


def _checked(
    pairs: Sequence[Pair], scores: Sequence[float], items: Sequence[Hashable] | None, rubric: Rubric, scorer: str
) -> tuple[list[Pair], list[float], list[Hashable]]:
    """Check the request, and return it without the responses that are too long to score."""
    items = [stimulus for stimulus, _ in pairs] if items is None else items
    if scorer not in OWN_SCORERS:
        raise InputError(
            "Only these scorers can be adapted: {names}. Choose one of them.", names=", ".join(OWN_SCORERS)
        )
    if not len(pairs) == len(scores) == len(items):
        raise InputError("Give one score and one item for each response.")
    for score in set(scores) - set(rubric.scale.grades):
        raise InputError(
            "The raters' score {score} is not on the rubric's scale, {scale}. Correct it, or choose another rubric.",
            score=score,
            scale=rubric.scale,
        )
    kept = [index for index, (_, response) in enumerate(pairs) if len(response) <= MAX_AUTOMATIC_CHARACTERS]
    if len(kept) < LEAST_RATED:
        raise InputError(
            "A comparison needs at least {least} responses scored by people. So far: {count}. Score more first.",
            least=LEAST_RATED,
            count=len(kept),
        )
    return [pairs[row] for row in kept], [float(scores[row]) for row in kept], [items[row] for row in kept]


class _RubricTrials:
    """The scores under each set of changed settings. Most settings leave the analysis of a response as it is."""

    def __init__(
        self, pairs: Sequence[Pair], gold: Sequence[float], rubric: Rubric, language: str, scorer: str
    ) -> None:
        self._pairs, self._gold, self._rubric, self._language, self._scorer = pairs, gold, rubric, language, scorer
        self._distinct = sorted({(stimulus, response) for stimulus, response in pairs})
        self._judge: Judge | None = None
        self._scores: dict[frozenset[str], list[float]] = {}
        self._analysed: dict[Hashable, list[Analysis]] = {}

    def scores(self, settings: Sequence[Setting]) -> list[float]:
        key = frozenset(map(str, settings))
        if key not in self._scores:
            self._scores[key] = self._score(with_settings(self._rubric, settings))
        return self._scores[key]

    def right_rows(self, settings: Sequence[Setting]) -> set[int]:
        return _right_rows(self.scores(settings), self._gold)

    def _score(self, rubric: Rubric) -> list[float]:
        if rubric.method == "meaning":
            results = score_imitations(self._pairs, rubric, self._language, self._scorer)
            return [math.nan if result.score is None else result.score for result in results]
        weigher = Weigher(shipped_weights(self._language), rubric)
        # Each rubric has its own questions for the judge, as in scoring. One judge remembers its judgements for all.
        judge = judge_for(rubric, self._language) if self._scorer == "hybrid" else None
        if judge:
            judge = self._judge = self._judge or judge
        grades = {}
        for pair, examined in zip(self._distinct, examine(self._analyses(rubric), judge, weigher), strict=True):
            grades[pair] = rubric.scale.grades[weigher.best_grade(response_features(*examined)).grade_index]
        return [grades[stimulus, response] for stimulus, response in self._pairs]

    def _analyses(self, rubric: Rubric) -> list[Analysis]:
        key = rubric.preparation, rubric.typos, rubric.counting, rubric.loss
        analyses = self._analysed.pop(key, None) or [analyse(*pair, rubric, self._language) for pair in self._distinct]
        self._analysed[key] = analyses
        if len(self._analysed) > _MOST_KEPT_ANALYSES:
            del self._analysed[next(iter(self._analysed))]  # the one that was used longest ago
        return analyses


def _folds(groups: Sequence[Hashable]) -> list[set[int]]:
    """Deal the rows out to folds, so that the rows of a group stay together."""
    numbers = {group: number % _FOLDS for number, group in enumerate(dict.fromkeys(map(str, groups)))}
    folds: list[set[int]] = [set() for _ in set(numbers.values())]
    for row, group in enumerate(groups):
        folds[numbers[str(group)]].add(row)
    return folds


def _right_rows(scores: Sequence[float], gold: Sequence[float]) -> set[int]:
    return {row for row, score in enumerate(scores) if score == gold[row]}


def _lead(right: Set[int], rival: Set[int]) -> float:
    """Return by how many standard errors the first scores are right more often, given the rows where each is right."""
    wins, losses = len(right - rival), len(rival - right)
    return (wins - losses) / math.sqrt(max(wins + losses, 1))


def _search(candidates: Sequence[Setting], trials: _RubricTrials, rows: Set[int]) -> tuple[Setting, ...]:
    """Take the change that leads most clearly on these rows, again and again, while one does."""
    chosen: tuple[Setting, ...] = ()
    right = trials.right_rows(chosen) & rows

    def lead(candidate: Setting) -> float:
        return _lead(trials.right_rows((*chosen, candidate)) & rows, right)

    best_of_line = {(candidate.section, candidate.key): candidate for candidate in sorted(candidates, key=lead)}
    shortlist = sorted(best_of_line.values(), key=lead, reverse=True)[:_SHORTLIST]
    while shortlist and len(chosen) < _MOST_CHANGES:
        best = max(shortlist, key=lead)
        if lead(best) < _LEAST_LEAD:
            break
        chosen = (*chosen, best)
        right = trials.right_rows(chosen) & rows
        shortlist.remove(best)
    return chosen


def _agreement(gold: Sequence[float], predicted: Sequence[float]) -> Agreement:
    from rotstift.stats.agreement import qwk  # It needs NumPy, which scoring by rules does not.

    kappa = qwk(gold, predicted)
    return Agreement(len(_right_rows(predicted, gold)) / len(gold), None if math.isnan(kappa) else kappa)


def _disagreements(results: Sequence[ImitationScore], gold: Sequence[float]) -> tuple[Disagreement, ...]:
    """Count each response under the categories that decided its score: those of its lowest level."""
    responses: Counter[Category] = Counter()
    higher: Counter[Category] = Counter()
    lower: Counter[Category] = Counter()
    for result, human in zip(results, gold, strict=True):
        lowest = min((deviation.level for deviation in result.deviations), default=None)
        deciding = {deviation.category for deviation in result.deviations if deviation.level == lowest}
        responses.update(deciding)
        if result.score is not None and human != result.score:
            (higher if human > result.score else lower).update(deciding)
    rows = [
        Disagreement(category, responses[category], higher[category], lower[category])
        for category in Category
        if responses[category]
    ]
    return tuple(sorted(rows, key=lambda row: -(row.raters_higher + row.raters_lower)))

"""Where a rubric disagrees with the user's raters, and a rubric that agrees better."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rotstift.errors import InputError
from rotstift.imitation.api import OWN_SCORERS, check_language, score_imitations, stimulus_languages
from rotstift.imitation.classify.analysis import Analysis, analyse
from rotstift.imitation.results import Category, ImitationScore, Pair
from rotstift.imitation.rubric.alternatives import Setting, alternatives, with_settings
from rotstift.imitation.rubric.model import Rubric, load_rubric
from rotstift.imitation.score.distribution import Weigher
from rotstift.imitation.score.features import shipped_weights, situation_of
from rotstift.imitation.score.judge_queries import Judge
from rotstift.imitation.score.pipeline import examine, judge_for
from rotstift.records import MAX_AUTOMATIC_CHARACTERS, Progress
from rotstift.stats.agreement import qwk

LEAST_RATED = 20
_FOLDS = 5
_MOST_CHANGES = 6
_SHORTLIST = 8
# Among dozens of alternatives some win by luck. A change must lead by this many standard errors of a sign test.
_LEAST_LEAD = 2.0

Scores = NDArray[np.float64]
Rows = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Agreement:
    """`qwk` is None where it is undefined, as when every score is the same."""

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
    """`after` is cross-validated. Unless adapting `helps`, `rubric` is the one given and `changes` is empty."""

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
    pairs, gold, items = _checked(pairs, human_scores, items, rubric, scorer)
    language = check_language(rubric, language or one_language(stimulus_languages(pairs, rubric).values()))
    results = score_imitations(pairs, rubric, language, scorer)
    trials = _Trials(pairs, rubric, language, scorer)
    candidates = alternatives(rubric, (d.category for result in results for d in result.deviations))
    for done, candidate in enumerate(candidates, start=1):
        trials.scores((candidate,))
        if progress:
            progress(done, len(candidates))
    before = trials.scores(())
    after = before.copy()
    folds = _folds(items if len(set(items)) > 1 else pairs)
    for fold in np.unique(folds):
        held_out = folds == fold
        after[held_out] = trials.scores(_search(candidates, trials.scores, gold, ~held_out))[held_out]
    changes = _search(candidates, trials.scores, gold, np.ones(len(gold), dtype=bool))
    helps = bool(changes) and _lead(after == gold, before == gold) >= 1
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
    """The language that all rated items share."""
    code, *others = distinct = sorted(set(codes))
    if others:
        raise InputError("The items are in several languages: {codes}. Adapt one at a time.", codes=", ".join(distinct))
    return code


def _checked(
    pairs: Sequence[Pair], scores: Sequence[float], items: Sequence[Hashable] | None, rubric: Rubric, scorer: str
) -> tuple[list[Pair], Scores, list[Hashable]]:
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
    return [pairs[i] for i in kept], np.array([scores[i] for i in kept], dtype=float), [items[i] for i in kept]


class _Trials:
    """The scores under each set of changed settings. Most settings leave the analysis of a response as it is."""

    def __init__(self, pairs: Sequence[Pair], rubric: Rubric, language: str, scorer: str) -> None:
        self._pairs, self._rubric, self._language, self._scorer = pairs, rubric, language, scorer
        self._distinct = sorted({(stimulus, response) for stimulus, response in pairs})
        self._judge: Judge | None = None
        self._scores: dict[frozenset[str], Scores] = {}
        self._analysed: dict[Hashable, list[Analysis]] = {}

    def scores(self, settings: Sequence[Setting]) -> Scores:
        key = frozenset(map(str, settings))
        if key not in self._scores:
            self._scores[key] = np.array(self._score(with_settings(self._rubric, settings)), dtype=float)
        return self._scores[key]

    def _score(self, rubric: Rubric) -> list[float | None]:
        if rubric.method == "meaning":
            return [result.score for result in score_imitations(self._pairs, rubric, self._language, self._scorer)]
        weigher = Weigher(shipped_weights(), rubric)
        # Each rubric has its own questions for the judge, as in scoring. One judge remembers the answers for all.
        judge = judge_for(rubric, self._language) if self._scorer == "hybrid" else None
        self._judge = self._judge or judge
        examined = examine(self._analyses(rubric), judge and self._judge, weigher)
        places = (weigher.verdict(situation_of(*case)).place for case in examined)
        place_of = dict(zip(self._distinct, places, strict=True))
        return [rubric.scale.grades[place_of[stimulus, response]] for stimulus, response in self._pairs]

    def _analyses(self, rubric: Rubric) -> list[Analysis]:
        key = rubric.preparation, rubric.typos, rubric.counting, rubric.loss
        if key not in self._analysed:
            if len(self._analysed) > 2:
                self._analysed.clear()
            self._analysed[key] = [analyse(*pair, rubric, self._language) for pair in self._distinct]
        return self._analysed[key]


def _folds(groups: Sequence[Hashable]) -> NDArray[np.int_]:
    numbers = {group: number % _FOLDS for number, group in enumerate(dict.fromkeys(map(str, groups)))}
    return np.array([numbers[str(group)] for group in groups])


def _lead(right: Rows, rival: Rows) -> float:
    """By how many standard errors the first is right more often than the second."""
    wins, losses = int((right & ~rival).sum()), int((rival & ~right).sum())
    return (wins - losses) / math.sqrt(max(wins + losses, 1))


def _search(
    candidates: Sequence[Setting], scores: Callable[[Sequence[Setting]], Scores], gold: Scores, rows: Rows
) -> tuple[Setting, ...]:
    """Take the change that leads most clearly on these rows, again and again, while one does."""
    chosen: tuple[Setting, ...] = ()

    def lead(candidate: Setting) -> float:
        return _lead((scores((*chosen, candidate)) == gold)[rows], (scores(chosen) == gold)[rows])

    best_of_line = {candidate[:2]: candidate for candidate in sorted(candidates, key=lead)}
    shortlist = sorted(best_of_line.values(), key=lead, reverse=True)[:_SHORTLIST]
    while shortlist and len(chosen) < _MOST_CHANGES:
        best = max(shortlist, key=lead)
        if lead(best) < _LEAST_LEAD:
            break
        chosen = (*chosen, best)
        shortlist.remove(best)
    return chosen


def _agreement(gold: Scores, predicted: Scores) -> Agreement:
    kappa = qwk(gold, predicted)
    return Agreement(float((gold == predicted).mean()), None if math.isnan(kappa) else kappa)


def _disagreements(results: Sequence[ImitationScore], gold: Scores) -> tuple[Disagreement, ...]:
    """A response counts under the categories that decided its score: those of its lowest level."""
    counts: Counter[tuple[Category, int]] = Counter()
    for result, human in zip(results, gold, strict=True):
        lowest = min((deviation.level for deviation in result.deviations), default=None)
        for category in {deviation.category for deviation in result.deviations if deviation.level == lowest}:
            counts[category, int(np.sign(human - result.score))] += 1
    rows = [
        Disagreement(category, total, counts[category, 1], counts[category, -1])
        for category in Category
        if (total := sum(counts[category, sign] for sign in (-1, 0, 1)))
    ]
    return tuple(sorted(rows, key=lambda row: -(row.raters_higher + row.raters_lower)))

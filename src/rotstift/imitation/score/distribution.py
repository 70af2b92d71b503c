"""Applying the rubric: from changes whose categories are uncertain to the probability of each grade."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rotstift.imitation.results import DECIMALS, Category
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.features import (
    QUESTIONS_PER_CHANGE,
    ChangeFeatures,
    ResponseFeatures,
    change_questions,
    loss_question,
)
from rotstift.imitation.score.noise import LEAST_UNCERTAINTY, blurred, noise_of
from rotstift.imitation.score.weights import Weights

# The categories that one change may have, each with its probability. None stands for no deviation at all.
Options = list[tuple[Category | None, float]]
# A category for each change, and last MUCH_LOST or None.
Categories = tuple[Category | None, ...]
# All that the rubric needs to know of some deviations: their levels, lowest first, or the sum of their costs.
Tally = tuple[float, ...]
# For each tally: its probability, and the probability and the categories of the likeliest way to it.
Tallies = dict[Tally, tuple[float, float, Categories]]

_MOST_TALLIES = 64
_MOST_REMEMBERED = 1 << 14
_ROUNDING = 1e-9


class Distribution(NamedTuple):
    """The probability of each grade, and by grade index the likeliest categories that lead to it."""

    probabilities: list[float]
    categories: dict[int, Categories]


class BestGrade(NamedTuple):
    """The grade to give, the probabilities of all, and the categories that explain it."""

    grade_index: int
    probabilities: tuple[float, ...]
    categories: Categories
    too_little: bool


class Weigher:
    """Finds the best grades by one set of weights and one rubric. Many responses are alike, so it remembers them."""

    def __init__(self, weights: Weights, rubric: Rubric) -> None:
        self.rubric = rubric
        self._weights = weights
        self._of_change = lru_cache(_MOST_REMEMBERED)(self._change_probabilities)
        self.best_grade = lru_cache(_MOST_REMEMBERED)(self._best_grade)

    def yes_probabilities(self, response: ResponseFeatures) -> list[float]:
        """Return the probability of a yes to each of `features.questions`."""
        yes = [probability for change in response.changes for probability in self._of_change(change)]
        return [*yes, loss_question(response.loss).probability(self._weights, self.rubric.leniency)]

    def grade_if(self, response: ResponseFeatures, yes: Sequence[float]) -> int:
        """Return the index of the best grade under other answers to the questions."""
        return best_grade(response, yes, self.rubric, self._weights["noise"]).grade_index

    def _change_probabilities(self, change: ChangeFeatures) -> list[float]:
        return [question.probability(self._weights, self.rubric.leniency) for question in change_questions(change)]

    def _best_grade(self, response: ResponseFeatures) -> BestGrade:
        best = best_grade(response, self.yes_probabilities(response), self.rubric, self._weights["noise"])
        unit = 10**DECIMALS
        return best._replace(probabilities=tuple([round(exact * unit) / unit for exact in best.probabilities]))


@lru_cache(maxsize=16)
def takes_judgement(rubric: Rubric) -> bool:
    """Tell whether a deviation's category can matter to the grade."""
    return len(set((rubric.levels or rubric.costs).values())) > 1


def best_grade(
    response: ResponseFeatures, yes: Sequence[float], rubric: Rubric, rates: Mapping[str, float]
) -> BestGrade:
    """Return the likeliest grade that the rubric can give a reason for.

    `yes` has the probability of a yes to each of `features.questions`. `rates` is the table [noise] of the weights.
    """
    grades = rubric.scale.grades
    by_rubric = distribution(response, yes, rubric)
    floor = grades.index(rubric.levels[Category.TOO_LITTLE]) if rubric.levels else 0
    barred = []
    if rubric.levels:
        barred.append(floor)  # The count of words is judged apart.
    if response.changes:
        barred.append(len(grades) - 1)  # A response with a word changed is no exact repetition.
    noise = noise_of(response, rates) if takes_judgement(rubric) else LEAST_UNCERTAINTY
    probabilities = blurred(by_rubric.probabilities, noise, barred)
    best = max(by_rubric.categories, key=by_rubric.probabilities.__getitem__)
    falls_short = False
    if response.too_little:
        too_little = min(response.too_little, 1 - LEAST_UNCERTAINTY)
        probabilities = [probability * (1 - too_little) for probability in probabilities]
        probabilities[floor] += too_little
        falls_short = too_little > 0.5 or too_little > (1 - too_little) * by_rubric.probabilities[best]
    return BestGrade(floor if falls_short else best, tuple(probabilities), by_rubric.categories[best], falls_short)


def distribution(response: ResponseFeatures, yes: Sequence[float], rubric: Rubric) -> Distribution:
    """Sum over all the categories that the changes may have, taking the changes as independent."""
    tallies: Tallies = {_tally(response.certain, rubric): (1.0, 1.0, ())}
    for options in _options(response, yes):
        tallies = _with_change(tallies, options, rubric)
    totals = [0.0] * len(rubric.scale.grades)
    likeliest = {}
    for tally, (total, _, categories) in sorted(tallies.items(), key=lambda entry: entry[1][1]):
        grade_index = _grade_index(tally, rubric)
        totals[grade_index] += total
        likeliest[grade_index] = categories
    whole = sum(totals)
    return Distribution([total / whole for total in totals], likeliest)


def grade_of(categories: Iterable[Category], rubric: Rubric) -> float:
    """Return the rubric's grade for deviations whose categories are known."""
    return rubric.scale.grades[_grade_index(_tally(categories, rubric), rubric)]


def _options(response: ResponseFeatures, yes: Sequence[float]) -> list[Options]:
    """Return the options of each change, and last those of whether much is lost."""
    options: list[Options] = []
    for index, change in enumerate(response.changes):
        slip, grammatical, meaningful = yes[QUESTIONS_PER_CHANGE * index : QUESTIONS_PER_CHANGE * (index + 1)]
        right, wrong = change.type.categories
        stands = (1 - slip) * grammatical
        options.append(
            [
                (right, stands * meaningful),
                (wrong, 1 - slip - stands),
                (Category.NOT_MEANINGFUL, stands * (1 - meaningful)),
                (Category.SPELLING, slip),
            ]
        )
    return [*options, [(None, 1 - yes[-1]), (Category.MUCH_LOST, yes[-1])]]


def _with_change(tallies: Tallies, options: Options, rubric: Rubric) -> Tallies:
    """Return the tallies after one more change. Of very many, the likeliest are kept."""
    following: Tallies = {}
    for category, probability in options:
        if probability <= 0:
            continue
        for tally, (total, best, categories) in tallies.items():
            after = _add(tally, category, rubric)
            earlier, rival, rival_categories = following.get(after, (0.0, -1.0, ()))
            if best * probability > rival:
                rival, rival_categories = best * probability, (*categories, category)
            following[after] = earlier + total * probability, rival, rival_categories
    if len(following) > _MOST_TALLIES:
        return dict(sorted(following.items(), key=lambda entry: -entry[1][0])[:_MOST_TALLIES])
    return following


def _tally(categories: Iterable[Category], rubric: Rubric) -> Tally:
    tally: Tally = ()
    for category in categories:
        tally = _add(tally, category, rubric)
    return tally


@lru_cache(_MOST_REMEMBERED)
def _add(tally: Tally, category: Category | None, rubric: Rubric) -> Tally:
    """Return the tally with one more deviation, less what can no longer affect the grade."""
    if category is None:
        return tally
    if rubric.method == "points":
        return (min(sum(tally) + rubric.costs[category], rubric.scale.highest - rubric.scale.lowest),)
    level = rubric.levels[category]
    levels = sorted((*tally, level)) if tally.count(level) < rubric.accumulation.count else tally
    return tuple(other for other in levels if rubric.accumulation.repeatedly or other == levels[0])


@lru_cache(_MOST_REMEMBERED)
def _grade_index(tally: Tally, rubric: Rubric) -> int:
    grades = rubric.scale.grades
    if rubric.method == "points":
        left = max(grades[-1] - sum(tally), grades[0])
        return max(index for index, grade in enumerate(grades) if grade <= left + _ROUNDING)
    # From the top down: enough deviations of one level are carried over as one of the next lower.
    score, carried = grades[-1], False
    for grade in reversed(grades):
        count = tally.count(grade) + carried
        if count:
            score = grade
        carried = count >= rubric.accumulation.count and grade in rubric.accumulation.levels
    return grades.index(score)

"""Step 4, applying the rubric: from deviations, some of them in doubt, to the chance of each grade."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from rotstift.imitation.classify.change_types import categories
from rotstift.imitation.results import Category
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.score.features import PER_CHANGE, Situation, Weights, chances, change_questions, loss_question

# What one deviation may be, each with its chance. None stands for no deviation at all.
Options = tuple[tuple[Category | None, float], ...]
# All that the rubric needs to know of the deviations so far: their levels, lowest first, or the sum of their costs.
Tally = tuple[float, ...]
Categories = tuple[Category | None, ...]
# For each tally: its chance, and the chance and the categories of the likeliest way to it.
States = dict[Tally, tuple[float, float, Categories]]
_MOST_TALLIES = 64
_LEAST_DOUBT = 0.002


class Outcome(NamedTuple):
    """The chance of each grade of the scale, and by its place the likeliest categories that lead to it."""

    probabilities: tuple[float, ...]
    readings: dict[int, Categories]


class Verdict(NamedTuple):
    """`place` indexes the scale. `reading` gives a category for each of `_options`."""

    place: int
    probabilities: tuple[float, ...]
    reading: Categories
    too_little: bool


def outcome(situation: Situation, answers: Sequence[float], rubric: Rubric) -> Outcome:
    """Sum over every reading of the doubtful deviations, taken as independent. `answers` follows `odds.questions`."""
    return _outcome(_tally(situation.findings, rubric), _options(situation, answers), rubric)


def _options(situation: Situation, answers: Sequence[float]) -> tuple[Options, ...]:
    """For each change, and last for whether much is lost."""
    changes = [
        _change_options(doubt.kind, *answers[PER_CHANGE * index : PER_CHANGE * (index + 1)])
        for index, doubt in enumerate(situation.doubts)
    ]
    return (*changes, ((None, 1 - answers[-1]), (Category.MUCH_LOST, answers[-1])))


@lru_cache(maxsize=1 << 12)
def _change_options(kind: str, slip: float, grammatical: float, meaningful: float) -> Options:
    right, wrong = categories(kind)
    stands = (1 - slip) * grammatical
    return (
        (right, stands * meaningful),
        (wrong, 1 - slip - stands),
        (Category.NOT_MEANINGFUL, stands * (1 - meaningful)),
        (Category.SPELLING, slip),
    )


@lru_cache(maxsize=1 << 12)
def _outcome(certain: Tally, doubtful: tuple[Options, ...], rubric: Rubric) -> Outcome:
    states: States = {certain: (1.0, 1.0, ())}
    for choices in doubtful:
        following: States = {}
        for category, chance in choices:
            if chance <= 0:
                continue
            for tally, (total, best, reading) in states.items():
                after = _add(tally, category, rubric)
                earlier, rival, rival_reading = following.get(after, (0.0, -1.0, ()))
                if best * chance > rival:
                    rival, rival_reading = best * chance, (*reading, category)
                following[after] = earlier + total * chance, rival, rival_reading
        states = following
        if len(states) > _MOST_TALLIES:
            states = dict(sorted(states.items(), key=lambda state: -state[1][0])[:_MOST_TALLIES])
    totals = [0.0] * len(rubric.scale.grades)
    readings = {}
    for tally, (total, _, reading) in sorted(states.items(), key=lambda state: state[1][1]):
        place = _place(tally, rubric)
        totals[place] += total
        readings[place] = reading
    whole = sum(totals)
    return Outcome(tuple([total / whole for total in totals]), readings)


def grade_of(found: Iterable[Category], rubric: Rubric) -> float:
    """The rubric's grade for deviations whose categories are known."""
    return rubric.scale.grades[_place(_tally(tuple(found), rubric), rubric)]


@lru_cache(maxsize=1 << 12)
def _tally(found: tuple[Category, ...], rubric: Rubric) -> Tally:
    tally: Tally = ()
    for category in found:
        tally = _add(tally, category, rubric)
    return tally


@lru_cache(maxsize=1 << 14)
def _add(tally: Tally, category: Category | None, rubric: Rubric) -> Tally:
    if category is None:
        return tally
    if rubric.method == "points":
        return (min(sum(tally) + rubric.costs[category], rubric.scale.highest - rubric.scale.lowest),)
    level = rubric.levels[category]
    levels = sorted((*tally, level)) if tally.count(level) < rubric.accumulation.count else tally
    return tuple(other for other in levels if rubric.accumulation.repeatedly or other == levels[0])


@lru_cache(maxsize=1 << 12)
def _place(tally: Tally, rubric: Rubric) -> int:
    grades = rubric.scale.grades
    if rubric.method == "points":
        return max(
            place for place, grade in enumerate(grades) if grade <= max(grades[-1] - sum(tally), grades[0]) + 1e-9
        )
    score, carried = grades[-1], False
    for grade in reversed(grades):
        count = tally.count(grade) + carried
        score = grade if count else score
        carried = count >= rubric.accumulation.count and grade in rubric.accumulation.levels
    return grades.index(score)


def verdict(situation: Situation, answers: Sequence[float], rubric: Rubric, noise: float) -> Verdict:
    """The likeliest grade that the rubric can give a reason for.

    `noise` is the chance, for each deviation, that the response was misread and has a neighbouring grade.
    """
    grades = rubric.scale.grades
    by_rubric = outcome(situation, answers, rubric)
    floor = grades.index(rubric.levels[Category.TOO_LITTLE]) if rubric.levels else 0
    spread = noise * min(len(situation.doubts) + 0.5 * len(situation.findings), 3) + _LEAST_DOUBT
    # A response with a word changed is no exact repetition, and the count of words is judged apart.
    barred = (floor if rubric.levels else -1, len(grades) - 1 if situation.doubts else -1)
    shares = _blurred(by_rubric.probabilities, spread, barred)
    best = max(by_rubric.readings, key=shares.__getitem__)
    reading = by_rubric.readings[best]
    if not situation.too_little:
        return Verdict(best, tuple(shares), reading, False)
    too_little = min(situation.too_little, 1 - _LEAST_DOUBT)
    shares = [share * (1 - too_little) for share in shares]
    shares[floor] += too_little
    falls_short = too_little > 0.5 or shares[floor] > shares[best]
    return Verdict(floor if falls_short else best, tuple(shares), reading, falls_short)


class Weigher:
    """Gives verdicts by one set of weights and one rubric, and works each out once."""

    def __init__(self, weights: Weights, rubric: Rubric) -> None:
        self.rubric = rubric
        self._noise = weights["noise"]["per_deviation"]
        remember = lru_cache(1 << 14)
        self._of_change = remember(lambda doubt: chances(change_questions(doubt), weights, rubric.leniency))
        self._of_loss = remember(lambda loss: chances([loss_question(loss)], weights, rubric.leniency))
        self.verdict = remember(self._verdict)

    def answers(self, situation: Situation) -> list[float]:
        """To `odds.questions`."""
        return [*chain.from_iterable(map(self._of_change, situation.doubts)), *self._of_loss(situation.loss)]

    def _verdict(self, situation: Situation) -> Verdict:
        place, shares, reading, too_little = verdict(situation, self.answers(situation), self.rubric, self._noise)
        return Verdict(place, tuple([round(share * 10_000) / 10_000 for share in shares]), reading, too_little)


def _blurred(shares: Sequence[float], spread: float, barred: tuple[int, int]) -> list[float]:
    blurred = list(shares)
    for place, share in enumerate(shares):
        if share:
            for other in (place - 1, place + 1):
                if 0 <= other < len(shares) and other not in barred:
                    blurred[other] += share * spread / 2
                    blurred[place] -= share * spread / 2
    return blurred

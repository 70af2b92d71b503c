"""Step 4, applying the rubric: from deviations, some of them in doubt, to the chance of each grade."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rotstift.imitation.analysis import Analysis
from rotstift.imitation.kinds import categories
from rotstift.imitation.odds import PER_CHANGE
from rotstift.imitation.results import Category
from rotstift.imitation.rubric import Rubric

# What one deviation may be, each with its chance. None stands for no deviation at all.
Options = tuple[tuple[Category | None, float], ...]
# All that the rubric needs to know of the deviations so far: their levels, lowest first, or the sum of their costs.
Tally = tuple[float, ...]
_MOST_TALLIES = 64


class Outcome(NamedTuple):
    """The chance of each grade of the scale, and for each grade the likeliest categories that lead to it."""

    probabilities: tuple[float, ...]
    readings: dict[float, tuple[Category | None, ...]]


def options(analysis: Analysis, answers: Sequence[float]) -> tuple[Options, ...]:
    """In order: the findings, the changes, and whether much is lost. `answers` follows `odds.questions`."""
    found: list[Options] = [((finding.category, 1.0),) for finding in analysis.findings]
    for index, change in enumerate(analysis.changes):
        slip, grammatical, meaningful = answers[PER_CHANGE * index : PER_CHANGE * (index + 1)]
        right, wrong = categories(change.kind)
        stands = (1 - slip) * grammatical
        found.append(
            (
                (right, stands * meaningful),
                (wrong, 1 - slip - stands),
                (Category.NOT_MEANINGFUL, stands * (1 - meaningful)),
                (Category.SPELLING, slip),
            )
        )
    return (*found, ((None, 1 - answers[-1]), (Category.MUCH_LOST, answers[-1])))


@lru_cache(maxsize=1 << 12)
def outcome(deviations: tuple[Options, ...], rubric: Rubric) -> Outcome:
    """Sum over every reading of the doubtful deviations, taken as independent."""
    states: dict[Tally, tuple[float, float, tuple[Category | None, ...]]] = {(): (1.0, 1.0, ())}
    for choices in deviations:
        following: dict[Tally, tuple[float, float, tuple[Category | None, ...]]] = {}
        for category, chance in choices:
            for tally, (total, best, reading) in states.items() if chance > 0 else ():
                after = _add(tally, category, rubric)
                earlier, rival, rival_reading = following.get(after, (0.0, -1.0, ()))
                if best * chance > rival:
                    rival, rival_reading = best * chance, (*reading, category)
                following[after] = earlier + total * chance, rival, rival_reading
        states = following
        if len(states) > _MOST_TALLIES:
            states = dict(sorted(states.items(), key=lambda state: -state[1][0])[:_MOST_TALLIES])
    totals = dict.fromkeys(rubric.scale.grades, 0.0)
    readings = {}
    for tally, (total, _, reading) in sorted(states.items(), key=lambda state: state[1][1]):
        grade = _grade(tally, rubric)
        totals[grade] += total
        readings[grade] = reading
    whole = sum(totals.values())
    return Outcome(tuple(total / whole for total in totals.values()), readings)


def grade_of(found: Iterable[Category], rubric: Rubric) -> float:
    """The rubric's grade for deviations whose categories are known."""
    tally: Tally = ()
    for category in found:
        tally = _add(tally, category, rubric)
    return _grade(tally, rubric)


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
def _grade(tally: Tally, rubric: Rubric) -> float:
    grades = rubric.scale.grades
    if rubric.method == "points":
        return max(grade for grade in grades if grade <= max(grades[-1] - sum(tally), grades[0]) + 1e-9)
    score, carried = grades[-1], False
    for grade in reversed(grades):
        count = tally.count(grade) + carried
        score = grade if count else score
        carried = count >= rubric.accumulation.count and grade in rubric.accumulation.levels
    return score


def probabilities(analysis: Analysis, by_rubric: Sequence[float], noise: float) -> list[float]:
    """Allow for a misread response, then for too little being repeated.

    `noise` is the chance, for each deviation, that the grade is really a neighbouring one.
    """
    rubric = analysis.stimulus.rubric
    grades = rubric.scale.grades
    floor = grades.index(rubric.levels[Category.TOO_LITTLE]) if rubric.levels else -1
    doubts = len(analysis.changes) + 0.5 * len(analysis.findings)
    spread = noise * min(doubts, 3) + 0.001
    result = [chance * (1 - spread) for chance in by_rubric]
    for index, chance in enumerate(by_rubric):
        # A response with a word changed is no exact repetition, and the count of words is judged apart.
        beside = (
            [
                other
                for other in (index - 1, index + 1)
                if 0 <= other < len(grades) and other != floor and not (other == len(grades) - 1 and analysis.changes)
            ]
            if chance
            else ()
        )
        for other in beside or (index,):
            result[other] += chance * spread / max(len(beside), 1)
    if analysis.too_little:
        too_little = min(analysis.too_little, 0.998)
        result = [chance * (1 - too_little) for chance in result]
        result[floor] += too_little
    return result

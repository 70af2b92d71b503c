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
_LEAST_DOUBT = 0.002


class Outcome(NamedTuple):
    """The chance of each grade of the scale, and by its place the likeliest categories that lead to it."""

    probabilities: tuple[float, ...]
    readings: dict[int, tuple[Category | None, ...]]


class Verdict(NamedTuple):
    """`place` indexes the scale. `reading` gives each deviation's category, in the order of `options`."""

    place: int
    probabilities: list[float]
    reading: tuple[Category | None, ...]
    too_little: bool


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
        readings[rubric.scale.grades.index(grade)] = reading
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


def verdict(analysis: Analysis, answers: Sequence[float], rubric: Rubric, noise: float) -> Verdict:
    """The likeliest grade that the rubric can give a reason for.

    `noise` is the chance, for each deviation, that the response was misread and has a neighbouring grade.
    """
    grades = rubric.scale.grades
    by_rubric = outcome(options(analysis, answers), rubric)
    floor = grades.index(rubric.levels[Category.TOO_LITTLE]) if rubric.levels else 0
    spread = noise * min(len(analysis.changes) + 0.5 * len(analysis.findings), 3) + _LEAST_DOUBT
    # A response with a word changed is no exact repetition, and the count of words is judged apart.
    barred = (floor if rubric.levels else -1, len(grades) - 1 if analysis.changes else -1)
    shares = _blurred(by_rubric.probabilities, spread, barred)
    best = max(by_rubric.readings, key=shares.__getitem__)
    reading = by_rubric.readings[best]
    if not analysis.too_little:
        return Verdict(best, shares, reading, False)
    too_little = min(analysis.too_little, 1 - _LEAST_DOUBT)
    shares = [share * (1 - too_little) for share in shares]
    shares[floor] += too_little
    falls_short = too_little > 0.5 or shares[floor] > shares[best]
    return Verdict(floor if falls_short else best, shares, reading, falls_short)


def _blurred(shares: Sequence[float], spread: float, barred: tuple[int, int]) -> list[float]:
    blurred = list(shares)
    for place, share in enumerate(shares):
        if share:
            for other in (place - 1, place + 1):
                if 0 <= other < len(shares) and other not in barred:
                    blurred[other] += share * spread / 2
                    blurred[place] -= share * spread / 2
    return blurred

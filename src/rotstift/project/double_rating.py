"""A random sample of answers that two raters grade without seeing each other's decision."""

import math
import random
from dataclasses import dataclass

from rotstift.errors import InputError
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision, in_force
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.storage import responses
from rotstift.stats.agreement import kappa

_RATINGS_WANTED = 2


@dataclass(frozen=True, slots=True)
class RaterAgreement:
    """How well the two ratings of the sample agree. `exact` and `kappa` are NaN where they are undefined."""

    drawn: int
    rated_twice: int
    exact: float
    kappa: float


def draw(project: Project, size: int, chance: random.Random | None = None) -> None:
    """Add `size` distinct answers to the sample, or all that are left."""
    if size < 1:
        raise InputError("A sample needs at least one answer.")
    with project.lock:
        drawn = {answer.id for answer in sample(project)}
        others = [answer.id for sheet in project.included for answer in sheet.answers if answer.id not in drawn]
        chosen = (chance or random.SystemRandom()).sample(others, min(size, len(others)))
        responses.mark_to_rate_twice(project.store, chosen)


def sample(project: Project) -> list[Answer]:
    """Return the drawn answers to the included items."""
    found = map(project.find, responses.texts_to_rate_twice(project.store))
    return list(dict.fromkeys(answer for answer in found if answer and project.sheets[answer.item].item.included))


def ratings(sheet: Sheet, answer: Answer) -> list[Decision]:
    """Return the independent ratings of an answer: the first single one, and those that were made blind."""
    by_rater: dict[str, Decision] = {}
    for decision in in_force(sheet.histories.get(answer.index, ())):
        blind = decision.act in (Act.SECOND, Act.AUDIT)
        if decision.terms in sheet.in_force.same and (blind or (decision.act is Act.GRADE and not by_rater)):
            by_rater.setdefault(decision.rater, decision)
    return list(by_rater.values())


def pending(project: Project, rater: str) -> list[Answer]:
    """Return the drawn answers that still need a rating, and that this rater has not graded."""

    def open_to_rater(answer: Answer) -> bool:
        sheet = project.sheets[answer.item]
        log = in_force(sheet.histories.get(answer.index, ()))
        graded_before = any(decision.rater == rater and decision.grade is not None for decision in log)
        return not graded_before and len(ratings(sheet, answer)) < _RATINGS_WANTED

    return list(filter(open_to_rater, sample(project)))


def agreement(project: Project) -> RaterAgreement:
    """Compare the first two ratings of each drawn answer that has two."""
    drawn = sample(project)
    rated = (ratings(project.sheets[answer.item], answer) for answer in drawn)
    twice = [given for given in rated if len(given) >= _RATINGS_WANTED]
    if not twice:
        return RaterAgreement(len(drawn), 0, math.nan, math.nan)
    first = [given[0].grade or 0.0 for given in twice]
    second = [given[1].grade or 0.0 for given in twice]
    same = sum(one == other for one, other in zip(first, second, strict=True))
    return RaterAgreement(len(drawn), len(twice), same / len(twice), float(kappa(first, second)))

"""A random sample of answers that two raters grade without seeing each other's decision."""

import random
from dataclasses import dataclass

from rotstift.errors import InputError
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision, in_force
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.stats.agreement import kappa


@dataclass(frozen=True, slots=True)
class Agreement:
    """`exact` and `kappa` are NaN where they are undefined."""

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
        project.store.write_many("UPDATE texts SET rate_twice = 1 WHERE id = ?", ((text,) for text in chosen))


def sample(project: Project) -> list[Answer]:
    found = (project.find(text) for (text,) in project.store.rows("SELECT id FROM texts WHERE rate_twice ORDER BY id"))
    return list(dict.fromkeys(answer for answer in found if answer and project.sheets[answer.item].item.included))


def ratings(sheet: Sheet, answer: Answer) -> list[Decision]:
    """The independent ratings of an answer: the first single one, and those that were made blind."""
    by_rater: dict[str, Decision] = {}
    for decision in in_force(sheet.histories.get(answer.index, ())):
        blind = decision.act in (Act.SECOND, Act.AUDIT)
        if decision.terms in sheet.in_force.same and (blind or (decision.act is Act.GRADE and not by_rater)):
            by_rater.setdefault(decision.rater, decision)
    return list(by_rater.values())


def pending(project: Project, rater: str) -> list[Answer]:
    def open_to_rater(answer: Answer) -> bool:
        sheet = project.sheets[answer.item]
        seen = any(d.rater == rater and d.grade is not None for d in in_force(sheet.histories.get(answer.index, ())))
        return not seen and len(ratings(sheet, answer)) < 2

    return list(filter(open_to_rater, sample(project)))


def agreement(project: Project) -> Agreement:
    drawn = sample(project)
    rated = (ratings(project.sheets[answer.item], answer) for answer in drawn)
    pairs = [(given[0].grade, given[1].grade) for given in rated if len(given) > 1]
    if not pairs:
        return Agreement(len(drawn), 0, float("nan"), float("nan"))
    first, second = ([float(pair[side] or 0) for pair in pairs] for side in (0, 1))
    return Agreement(len(drawn), len(pairs), sum(a == b for a, b in pairs) / len(pairs), float(kappa(first, second)))

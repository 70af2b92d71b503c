"""A random sample of answers that two raters grade without seeing each other's decision."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision, in_force
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.storage import responses
from rotstift.report.page import Number
from rotstift.stats.agreement import kappa, wilson_interval

_RATINGS_WANTED = 2
_FEWEST_FOR_A_TARGET, _LEAST_FOR_A_TARGET = 10, 0.5


@dataclass(frozen=True, slots=True)
class EqualGrades:
    """The share of equal grades among so many answers, with its 95% interval. Without answers, all three are NaN."""

    answers: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, matches: Sequence[float]) -> "EqualGrades":
        """Sum up each answer's share of equal grades."""
        if not matches:
            return cls(0, math.nan, math.nan, math.nan)
        share = sum(matches) / len(matches)
        return cls(len(matches), share, *wilson_interval(share, len(matches)))

    def figures(self) -> dict[str, Number]:
        named = {"share": self.share, "low": self.low, "high": self.high}
        return {name: Number(share, 0, percent=True) for name, share in named.items()}


@dataclass(frozen=True, slots=True)
class RaterAgreement:
    """How well the two ratings of the sample agree, and the machine with them. `kappa` is NaN where it is undefined."""

    drawn: int
    raters: EqualGrades
    machine: EqualGrades
    kappa: float

    @property
    def rated_twice(self) -> int:
        return self.raters.answers

    @property
    def exact(self) -> float:
        return self.raters.share

    @property
    def target(self) -> float | None:
        """The raters' agreement as a target, in whole percent; None if it rests on few answers or cannot be one."""
        if self.rated_twice < _FEWEST_FOR_A_TARGET or not _LEAST_FOR_A_TARGET <= self.exact < 1:
            return None
        return min(round(self.exact, 2), 0.99)

    def sentences(self) -> Iterator[Message]:
        """Yield the comparison in words."""
        if self.rated_twice:
            yield Message(
                "In the sample rated twice, the raters gave the same grade to {share} of {n} distinct answers "
                "(95% interval: {low} to {high}).",
                n=self.rated_twice,
                **self.raters.figures(),
            )
        if self.machine.answers:
            yield Message(
                "The machine's grade from before these ratings equalled a rater's for {share} of {n} "
                "(95% interval: {low} to {high}).",
                n=self.machine.answers,
                **self.machine.figures(),
            )


def draw(project: Project, size: int, chance: random.Random | None = None) -> None:
    """Add `size` distinct answers to the sample, or all that are left."""
    if size < 1:
        raise InputError("A sample needs at least one answer.")
    with project.lock:
        drawn = {answer.id for answer in sample(project)}
        rated = [sheet for sheet in project.included if not sheet.kind.by_key]
        unkeyed = (one.id for sheet in rated for one in sheet.answers if one.index not in sheet.keyed.answers)
        others = [answer for answer in unkeyed if answer not in drawn]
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
    """Compare the first two ratings of each drawn answer that has two, with each other and with the machine's grade."""
    drawn = sample(project)
    first, second, by_machine = [], [], []
    for answer in drawn:
        sheet = project.sheets[answer.item]
        given = [rating.grade or 0.0 for rating in ratings(sheet, answer)[:_RATINGS_WANTED]]
        if len(given) == _RATINGS_WANTED:
            first.append(given[0])
            second.append(given[1])
            if (machine := sheet.machine_grade(answer)) is not None:
                by_machine.append(given.count(machine) / len(given))
    raters = EqualGrades.of([one == other for one, other in zip(first, second, strict=True)])
    return RaterAgreement(
        len(drawn), raters, EqualGrades.of(by_machine), float(kappa(first, second)) if first else math.nan
    )

"""What the latest audit has drawn, found and still waits for. All of it follows from its design and the log."""

import math
from dataclasses import dataclass

from rotstift.project.derived import derived_from
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import in_force
from rotstift.project.project import Project
from rotstift.project.storage import decision_log
from rotstift.stats.sequential_audit import ROUND

# So many answers wait at a time, whatever was found: enough for several raters, and no hint of how it is going.
AHEAD = 20
# The forecast takes in findings a round at a time, and only once this many more have followed. So it gives away
# no single answer's grade, not even to a rater who takes decisions back to try others.
_DELAY = 5
_REST_STEP = 5


@dataclass(frozen=True, slots=True)
class Draws:
    """The answers drawn so far and those of them that wait for a grade, each by its id.

    `findings` says of each drawn text whether its grade was wrong. It stops at the first that waits, so that the
    order in which raters work makes no difference.
    """

    answers: dict[int, Answer]
    waiting: dict[int, Answer]
    findings: list[bool]


@dataclass(frozen=True, slots=True)
class AuditProgress:
    """The answers that an audit has graded, and roughly how many it still needs; None if it is unlikely to pass."""

    graded: int
    rest: int | None


def _revision(project: Project) -> object:
    return project.revision, project.audits[-1:]


@derived_from(_revision)
def draws(project: Project) -> Draws:
    """Follow the latest audit's order of drawing. An answer that has left the project counts as wrong."""
    design, given = project.audits[-1].design, _grades(project)
    answers: dict[int, Answer] = {}
    waiting: dict[int, Answer] = {}
    rated: list[float | None] = []
    for at, text in enumerate(design.sample):
        if design.sequential and len(waiting) == AHEAD:
            break
        if answer := project.find(text):
            answers[answer.id] = answer
            if answer.id not in given and at >= len(design.findings):
                waiting[answer.id] = answer
        if not waiting:
            rated.append(given.get(answer.id) if answer else None)
    frozen, _ = design.frozen_for(design.sample[: len(rated)])
    findings = [grade != held for grade, held in zip(rated, frozen.tolist(), strict=True)]
    return Draws(answers, waiting, design.findings + findings[len(design.findings) :])


@derived_from(_revision)
def _grades(project: Project) -> dict[int, float | None]:
    """Return the first grade that each answer got in the latest audit, by the answer's id."""
    grades: dict[int, float | None] = {}
    for decision in in_force(decision_log.of_audit(project.store, project.audits[-1].id)):
        for answer in filter(None, map(project.find, decision.texts)):
            grades.setdefault(answer.id, decision.grade)
    return grades


def progress_of(project: Project) -> AuditProgress:
    """Return how far the latest audit is."""
    design, drawn, given = project.audits[-1].design, draws(project), _grades(project)
    if not design.sequential:
        return AuditProgress(len(given), len(drawn.waiting))
    told = max((len(drawn.findings) - _DELAY) // ROUND * ROUND, len(design.findings))
    needed = _needed(project, tuple(drawn.findings[:told]))
    if needed is None:
        return AuditProgress(len(given), None)
    rest = _REST_STEP * max(math.ceil(len(needed - given.keys()) / _REST_STEP), 1)
    return AuditProgress(len(given), rest if len(drawn.waiting) == AHEAD else min(rest, len(drawn.waiting)))


@derived_from(lambda project: (project.audits[-1:], [sheet.merged for sheet in project.sheets.values()]))
def _needed(project: Project, findings: tuple[bool, ...]) -> set[int] | None:
    """Return the ids of the answers that the latest audit is likely to need after these findings."""
    design = project.audits[-1].design
    length = design.test.expected_length(findings)
    if length is None:
        return None
    return {answer.id for answer in map(project.find, design.sample[len(findings) : length]) if answer}

"""All answers to a gap or a closed question at once, and the rater's word on which of them are right."""

import math
from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from rotstift.errors import InputError
from rotstift.project.derived import derived_from
from rotstift.project.grading import decisions
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act
from rotstift.project.grading.groups import key_press
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.raters import OWNER
from rotstift.stats.arrays import Floats, ratio

# A wrong answer is pointed out from so many learners on, if they are above the average by so many standard errors.
_FEWEST_LEARNERS, _STANDARD_ERRORS = 3, 1.28


class Variant(NamedTuple):
    """An answer that is not in the key. `preferred`: it counts as wrong, yet strong learners tend to give it."""

    answer: Answer
    right: bool
    open: bool
    preferred: bool


def variants(project: Project, sheet: Sheet) -> list[Variant]:
    """Return the answers that neither the key nor the platform calls right, the most frequent first."""
    with project.lock:
        grades, best, suggested = sheet.grades, sheet.scale.highest, sheet.inference.estimate.points
        preferred = _preferred(project, sheet)
        found = []
        for answer in sorted(sheet.answers, key=lambda answer: -len(answer.rows)):
            verdict = sheet.verdict(answer)
            right = bool((suggested if verdict.withheld else grades.points)[answer.index] == best)
            if not (right and answer.index in grades.by_key):
                settled = verdict.standing or answer.index in grades.by_key or answer.index in grades.carried_over
                found.append(
                    Variant(answer, right, not settled or verdict.outdated, not right and preferred[answer.index])
                )
        return found


def decide(
    project: Project, sheet: Sheet, right: Mapping[Answer, bool], *, rater: str = OWNER, unseen: Container[Answer] = ()
) -> None:
    """Record which of these answers are right, as one step that one undo takes back.

    A wrong one that nobody had graded counts as confirmed in a group, since the rater only passed over it. The rater
    has not seen the decisions on the answers in `unseen`, and so does not settle those.
    """
    with project.lock:
        if not sheet.kind.by_key or any(answer.item != sheet.number for answer in right):
            raise InputError("Only the answers to one gap or closed question can be graded at once.")
        batch, log = decisions.new_id(), list[decisions.Decision]()
        for answer, is_right in sorted(right.items(), key=lambda entry: not entry[1]):
            verdict = sheet.verdict(answer)
            act = Act.GRADE if is_right or verdict.opinions else Act.GROUP
            if verdict.opinions and answer not in unseen and (rater == OWNER or verdict.outdated):
                act = Act.SETTLE
            grade = sheet.scale.highest if is_right else sheet.scale.lowest
            log += key_press(sheet, project.draft(sheet, answer.id, grade, rater, act, ""), answer, ())
        project.append(made._replace(id=decisions.new_id(), batch=batch) for made in log)


def without_points(project: Project) -> list[Sheet]:
    """Return the closed questions on which some answers have neither the platform's mark nor a key or a grade."""
    return [sheet for sheet in project.included if sheet.ready and sheet.lacks_points]


def _preferred(project: Project, sheet: Sheet) -> list[bool]:
    """Tell of each answer whether its learners are strong on the other items, and no weaker than those with the key."""
    earned, asked = _key_points(project)
    learners, own = sheet.merged.row_people, _row_shares(sheet)
    strength = ratio(earned[learners] - own, asked[learners] - 1)
    known = ~np.isnan(strength)
    if not known.any():
        return [False] * len(sheet.answers)
    with_key = strength[known & (own == 1)]
    average, spread = strength[known].mean(), strength[known].std()
    rows = known & (sheet.merged.row_answers >= 0)
    counts = np.bincount(sheet.merged.row_answers[rows], minlength=len(sheet.answers))
    means = ratio(np.bincount(sheet.merged.row_answers[rows], strength[rows], len(counts)), counts)
    least = np.maximum(
        average + _STANDARD_ERRORS * ratio(spread, np.sqrt(counts)), with_key.mean() if len(with_key) else -math.inf
    )
    return list(((counts >= _FEWEST_LEARNERS) & (means > least)).tolist())


@derived_from(lambda project: project.included)
def _key_points(project: Project) -> tuple[Floats, Floats]:
    """Return, by the learner's number, what keys and platform alone give them, and on how many items.

    No decision changes that, so it need not be worked out again while a rater waits.
    """
    earned, asked = np.zeros((2, max(project.people, default=0) + 1))
    for sheet in project.included:
        if sheet.kind.by_key:
            earned += np.bincount(sheet.merged.row_people, _row_shares(sheet), len(earned))
            asked += np.bincount(sheet.merged.row_people, minlength=len(asked))
    return earned, asked


def _row_shares(sheet: Sheet) -> Floats:
    """Return the share of the item's points that each response gets from the key or the platform."""
    by_answer = np.zeros(len(sheet.answers) + 1)
    by_answer[list(sheet.keyed.answers)] = list(sheet.keyed.answers.values())
    marks = sheet.keyed.marks
    return np.where(np.isnan(marks), by_answer[sheet.merged.row_answers], marks) / sheet.scale.highest

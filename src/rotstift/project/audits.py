"""The blind audit: a random sample of the responses that no one graded singly bounds the accuracy of all."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rotstift.answers.method import Indices, Mask
from rotstift.errors import ProjectError
from rotstift.project.derived import derived_from
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, in_force
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.raters import OWNER
from rotstift.project.storage import audit_log, decision_log
from rotstift.project.storage.audit_log import Audit, AuditDesign, Outcome
from rotstift.stats.audit import AuditPlan, audit_bound, plan_audit

# After a failed audit, an item at fault gets this many more single decisions, or a quarter more if that is more.
MORE_DECISIONS = 10
MORE_DECISIONS_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class AuditProposal:
    """What an audit would take. `answers` is at most `plan.size`: responses that are one answer are graded once."""

    total: int
    unchecked: int
    ungraded: int
    attempt: int
    plan: AuditPlan
    answers: int


@dataclass(frozen=True, slots=True)
class AuditClaim:
    """What an audit that has ended proves: `bound_now` is the least share of today's grades that are right.

    `answers` were graded for its sample, in which one answer may stand for several responses.
    """

    audit: Audit
    bound_now: float
    answers: int


def propose(project: Project, sheets: Sequence[Sheet]) -> AuditProposal:
    """Return the size of an audit of these items, without starting it."""
    unchecked = {sheet: _unchecked_by_answer(sheet) for sheet in sheets}
    total = sum(len(sheet.rows) for sheet in sheets)
    count = sum(int(counts.sum()) for counts in unchecked.values())
    # One counter for the project, given-up audits included, keeps all its claims together at 95%.
    attempt = audit_log.count(project.store) + 1
    expected = sum((1 - sheet.grades.confidences) @ counts for sheet, counts in unchecked.items())
    plan = plan_audit(total, count, project.settings.target, attempt, expected_errors=float(expected))
    ungraded = sum(sheet.grades.ungraded for sheet in sheets)
    answers = sum(int(np.count_nonzero(counts)) for counts in unchecked.values())
    return AuditProposal(total, count, ungraded, attempt, plan, min(plan.size, answers))


def start(project: Project, sheets: Sequence[Sheet], chance: random.Random | None = None) -> None:
    """Draw the sample and freeze the grades. The draw is unseeded, so that no one can foresee it."""
    with project.lock:
        if running(project):
            raise ProjectError("An audit is under way. Finish it or give it up first.")
        proposal = propose(project, sheets)
        if proposal.ungraded:
            raise ProjectError("Some answers have no grade yet. Grade them before the audit.")
        frozen = [entry for sheet in sheets for entry in _frozen_grades(sheet)]
        responses = [text for text, _, count in frozen for _ in range(count)]
        design = AuditDesign(
            items=[sheet.number for sheet in sheets],
            terms=[sheet.terms for sheet in sheets],
            attempt=proposal.attempt,
            target=project.settings.target,
            total=proposal.total,
            unchecked=proposal.unchecked,
            errors_allowed=proposal.plan.errors_allowed,
            sample=(chance or random.SystemRandom()).sample(responses, proposal.plan.size),
            frozen=frozen,
        )
        audit_log.begin(project.store, design)
        project.reload(responses=False)
        conclude(project)


def _frozen_grades(sheet: Sheet) -> Iterator[tuple[int, float, int]]:
    """Yield each unchecked text with its grade and its number of responses.

    It goes by text, so that a spelling which is pulled out during the audit is judged on its own.
    """
    texts, counts = np.unique(sheet.merged.row_texts[_unchecked_rows(sheet)], return_counts=True)
    points = sheet.grades.points.tolist()
    for text, count in zip(texts.tolist(), counts.tolist(), strict=True):
        yield text, points[sheet.by_text[text].index], count


def running(project: Project) -> Audit | None:
    return next((audit for audit in project.audits if audit.outcome is None), None)


@derived_from(lambda project: (project.audits[-1:], [sheet.merged for sheet in project.sheets.values()]))
def sample(project: Project) -> dict[int, Answer]:
    """Return the answers that the latest audit drew, by their ids, in the order of drawing."""
    texts = project.audits[-1].design.sample if project.audits else []
    return {answer.id: answer for answer in map(project.find, texts) if answer}


def pending(project: Project) -> list[Answer]:
    """Return the answers of the running audit that still need a grade."""
    if running(project) is None:
        return []
    graded = _audit_grades(project)
    return [answer for text, answer in sample(project).items() if text not in graded]


def awaits(project: Project, answer: Answer) -> bool:
    """Whether an answer is among the `pending` ones, so that no page may show its grade."""
    return running(project) is not None and drew(project, answer) and answer.id not in _audit_grades(project)


def drew(project: Project, answer: Answer) -> bool:
    """Whether the answer is in the sample of the latest audit."""
    return answer.id in sample(project)


def record(project: Project, answer: Answer, grade: float | None, rater: str = OWNER, comment: str = "") -> None:
    """Record a blind grade for a sampled answer, and end the audit if that was the last."""
    with project.lock:
        audit = running(project)
        # If another rater has just finished the audit, this is still a person's decision, and is kept as one.
        if audit is None or not drew(project, answer):
            project.decide(answer, grade, rater=rater, comment=comment)
            return
        project.decide(answer, grade, rater=rater, act=Act.AUDIT, comment=comment, audit=audit.id)
        conclude(project)
        project.unread_audit = None if running(project) else audit.id


def conclude(project: Project) -> None:
    """End the running audit if its sample is graded. A sampled answer that has left the project counts as wrong."""
    audit = running(project)
    if audit is None or pending(project):
        return
    design, given = audit.design, _audit_grades(project)
    frozen, _ = design.frozen_for(design.sample)
    drawn = zip(map(project.find, design.sample), frozen.tolist(), strict=True)
    wrong = [answer for answer, grade in drawn if answer is None or given[answer.id] != grade]
    bound = audit_bound(design.total, design.unchecked, len(design.sample), len(wrong), design.attempt)
    faulty = {answer.item for answer in wrong if answer} if bound < design.target else set()
    quotas = tuple((item, _quota(project.sheets[item])) for item in sorted(faulty))
    audit_log.end(project.store, Outcome(len(wrong), bound, quotas))
    project.reload(responses=False)


def _quota(sheet: Sheet) -> int:
    """Return the number of single decisions that an item at fault must reach."""
    decided = len(sheet.graded_singly)
    return decided + max(MORE_DECISIONS, int(decided * MORE_DECISIONS_SHARE))


def give_up(project: Project) -> None:
    """End the running audit without a claim. It still counts as an attempt, and its decisions stay."""
    with project.lock:
        audit_log.end(project.store, Outcome())
        project.reload(responses=False)


def claims(project: Project) -> list[AuditClaim]:
    """Return the audits that have ended, the latest first. Their decisions are final from now on."""
    project.unread_audit = None
    graded = audit_log.answers_graded(project.store)
    ended = (audit for audit in reversed(project.audits) if audit.outcome)
    return [AuditClaim(audit, _bound_now(project, audit), graded.get(audit.id, 0)) for audit in ended]


def _bound_now(project: Project, audit: Audit) -> float:
    """Return the audit's bound for today's grades. What has moved or come in unchecked since counts as wrong."""
    design = audit.design
    sheets = [sheet for sheet in project.included if sheet.number in design.items]
    wrong = round((1 - audit.bound) * design.total)
    terms, unchecked = dict(zip(design.items, design.terms, strict=True)), 0
    for sheet in sheets:
        counts = _unchecked_by_answer(sheet)
        grades, audited = design.frozen_for(list(sheet.by_text))
        answers = np.array([answer.index for answer in sheet.by_text.values()], dtype=np.intp)
        unmoved = (sheet.grades.points[answers] == grades) & (terms[sheet.number] in sheet.in_force.same)
        covered = np.bincount(answers, audited * unmoved, len(counts))
        wrong += int(np.maximum(counts - covered, 0).sum())
        unchecked += int(counts.sum())
    total = sum(len(sheet.rows) for sheet in sheets)
    return (total - min(wrong, unchecked)) / total if total else 1.0


def _unchecked_rows(sheet: Sheet) -> Mask:
    """Return whether each response is unchecked: no undisputed single decision was made on its very spelling."""
    checked = np.zeros(len(sheet.answers) + 1, dtype=bool)
    for index, verdict in sheet.verdicts.items():
        checked[index] = verdict.single and not verdict.disputed and not verdict.outdated
    checked[-1] = True  # the blank
    unchecked: Mask = (~checked[sheet.merged.row_answers] | sheet.ledger.unseen_rows()) & sheet.ledger.shared_rows()
    return unchecked


def _unchecked_by_answer(sheet: Sheet) -> Indices:
    """Return the number of unchecked responses of each answer."""
    return np.bincount(sheet.merged.row_answers[_unchecked_rows(sheet)], minlength=len(sheet.answers))


@derived_from(lambda project: project.revision)
def _audit_grades(project: Project) -> dict[int, float | None]:
    """Return the first grade that each answer got in the latest audit, by the answer's id."""
    grades: dict[int, float | None] = {}
    for decision in in_force(decision_log.of_audit(project.store, project.audits[-1].id)):
        for answer in filter(None, map(project.find, decision.texts)):
            grades.setdefault(answer.id, decision.grade)
    return grades

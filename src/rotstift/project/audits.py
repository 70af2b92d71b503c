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
from rotstift.project.storage.audit_log import Audit, Design, Outcome
from rotstift.stats.audit import AuditPlan, audit_bound, plan_audit

# After a failed audit, an item at fault gets this many more single decisions, or a quarter more if that is more.
MORE_DECISIONS = 10


@dataclass(frozen=True, slots=True)
class Proposal:
    """What an audit would take. `answers` is at most `plan.size`: responses that are one answer are graded once."""

    total: int
    unchecked: int
    ungraded: int
    attempt: int
    plan: AuditPlan
    answers: int


@dataclass(frozen=True, slots=True)
class Claim:
    """`answers` were graded for the audit's sample, in which one answer may stand for several responses."""

    audit: Audit
    bound_now: float
    answers: int


def propose(project: Project, sheets: Sequence[Sheet]) -> Proposal:
    unchecked = {sheet: _unchecked_by_answer(sheet) for sheet in sheets}
    total, count = sum(len(sheet.rows) for sheet in sheets), sum(int(counts.sum()) for counts in unchecked.values())
    # One counter for the project, given-up audits included, keeps all its claims together at 95%.
    attempt = project.store.value("SELECT count(*) + 1 FROM audits")
    expected = sum((1 - sheet.grades.confidences) @ counts for sheet, counts in unchecked.items())
    plan = plan_audit(total, count, project.settings.target, attempt, expected_errors=float(expected))
    ungraded = sum(sheet.grades.ungraded for sheet in sheets)
    answers = sum(int(np.count_nonzero(counts)) for counts in unchecked.values())
    return Proposal(total, count, ungraded, attempt, plan, min(plan.size, answers))


def start(project: Project, sheets: Sequence[Sheet], chance: random.Random | None = None) -> None:
    """Draw the sample and freeze the grades. The draw is unseeded, so that no one can foresee it."""
    with project.lock:
        if running(project):
            raise ProjectError("An audit is under way. Finish it or give it up first.")
        proposal = propose(project, sheets)
        if proposal.ungraded:
            raise ProjectError("Some answers have no grade yet. Grade them before the audit.")
        frozen = [entry for sheet in sheets for entry in _frozen(sheet)]
        responses = [text for text, _, count in frozen for _ in range(count)]
        design = Design(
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


def _frozen(sheet: Sheet) -> Iterator[tuple[int, float, int]]:
    """By spelling, so that one which is pulled out during the audit is judged on its own."""
    texts, counts = np.unique(sheet.merged.row_texts[_unchecked(sheet)], return_counts=True)
    points = sheet.grades.points.tolist()
    for text, count in zip(texts.tolist(), counts.tolist(), strict=True):
        yield text, points[sheet.by_text[text].index], count


def running(project: Project) -> Audit | None:
    return next((audit for audit in project.audits if audit.outcome is None), None)


@derived_from(lambda project: (project.audits[-1:], [sheet.merged for sheet in project.sheets.values()]))
def sample(project: Project) -> dict[int, Answer]:
    """Return the answers that the latest audit drew, by their ids, in the order of drawing."""
    found = (project.find(text) for audit in project.audits[-1:] for text in audit.design.sample)
    return {answer.id: answer for answer in found if answer}


def pending(project: Project) -> list[Answer]:
    """The answers of the running audit that still need a grade."""
    audit = running(project)
    if audit is None:
        return []
    found = _findings(project, audit)
    return [answer for text, answer in sample(project).items() if text not in found]


def drew(project: Project, answer: Answer) -> bool:
    """Whether the answer is in the sample of the latest audit."""
    return answer.id in sample(project)


def record(project: Project, answer: Answer, grade: float | None, rater: str = OWNER, comment: str = "") -> None:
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
    design, findings = audit.design, _findings(project, audit)
    drawn = zip(map(project.find, design.sample), design.frozen_for(design.sample)[0].tolist(), strict=True)
    wrong = [answer for answer, grade in drawn if answer is None or findings[answer.id] != grade]
    bound = audit_bound(design.total, design.unchecked, len(design.sample), len(wrong), design.attempt)
    faulty = {answer.item for answer in wrong if answer} if bound < design.target else set()
    decided = {item: len(project.sheets[item].graded_singly) for item in sorted(faulty)}
    quotas = tuple((item, count + max(MORE_DECISIONS, count // 4)) for item, count in decided.items())
    audit_log.end(project.store, Outcome(len(wrong), bound, quotas))
    project.reload(responses=False)


def give_up(project: Project) -> None:
    """End the running audit without a claim. It still counts as an attempt, and its decisions stay."""
    with project.lock:
        audit_log.end(project.store, Outcome())
        project.reload(responses=False)


def claims(project: Project) -> list[Claim]:
    """The audits that have ended, the latest first. Their decisions are final from now on."""
    project.unread_audit = None
    graded = dict(
        project.store.rows("SELECT audit, count(DISTINCT text) FROM decisions WHERE act = ? GROUP BY 1", Act.AUDIT)
    )
    ended = (audit for audit in reversed(project.audits) if audit.outcome)
    return [Claim(audit, _bound_now(project, audit), graded.get(audit.id, 0)) for audit in ended]


def _bound_now(project: Project, audit: Audit) -> float:
    """The audit's bound for today's grades: whatever has moved or come in unchecked since then counts as wrong."""
    design = audit.design
    sheets = [sheet for sheet in project.included if sheet.number in design.items]
    wrong = round((1 - (audit.outcome.bound or 0 if audit.outcome else 0)) * design.total)
    terms, unchecked = dict(zip(design.items, design.terms, strict=True)), 0
    for sheet in sheets:
        counts = _unchecked_by_answer(sheet)
        grades, audited = design.frozen_for(list(sheet.by_text))
        answers = np.array([answer.index for answer in sheet.by_text.values()], dtype=np.intp)
        unmoved = (sheet.grades.points[answers] == grades) & (terms[sheet.number] in sheet.in_force.same)
        wrong += int(np.maximum(counts - np.bincount(answers, audited * unmoved, len(counts)), 0).sum())
        unchecked += int(counts.sum())
    total = sum(len(sheet.rows) for sheet in sheets)
    return (total - min(wrong, unchecked)) / total if total else 1.0


def _unchecked(sheet: Sheet) -> Mask:
    """Per response, whether it takes an answer's grade that is not an undisputed single one on this very spelling."""
    checked = np.zeros(len(sheet.answers) + 1, dtype=bool)
    checked[[index for index, v in sheet.verdicts.items() if v.single and not v.disputed and not v.outdated]] = True
    checked[-1] = True  # the blank
    unchecked: Mask = (~checked[sheet.merged.row_answers] | sheet.ledger.unseen_rows()) & sheet.ledger.shared_rows()
    return unchecked


def _unchecked_by_answer(sheet: Sheet) -> Indices:
    return np.bincount(sheet.merged.row_answers[_unchecked(sheet)], minlength=len(sheet.answers))


def _findings(project: Project, audit: Audit) -> dict[int, float | None]:
    """The first grade that each answer got in this audit, by the answer's id."""
    log = in_force(decision_log.of_audit(project.store, audit.id))
    return {answer.id: made.grade for made in reversed(log) for text in made.texts if (answer := project.find(text))}

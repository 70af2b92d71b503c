"""The blind audit: random answers that no one graded singly are checked until they bound the accuracy of all."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rotstift.answers.method import Mask
from rotstift.errors import ProjectError
from rotstift.project.audit_draws import AuditProgress, draws, progress_of
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.raters import OWNER
from rotstift.project.storage import audit_log
from rotstift.project.storage.audit_log import Audit, AuditDesign, Outcome
from rotstift.project.storage.store import fingerprint
from rotstift.stats.audit import audit_bound, tolerated_errors
from rotstift.stats.sequential_audit import drawing_order, risk_of_next

# After a failed audit, an item at fault gets this many more single decisions, or a quarter more if that is more.
MORE_DECISIONS = 10
MORE_DECISIONS_SHARE = 0.25
_DOUBT_DIGITS = 3


@dataclass(frozen=True, slots=True)
class AuditProposal:
    """What an audit would take. `answers` is a forecast, and None if the grades look too poor to pass.

    The least work is to grade `reviews` of the most doubtful answers first. The audit then takes `answers_after`.
    """

    total: int
    unchecked: int
    ungraded: int
    attempt: int
    answers: int | None
    expected_accuracy: float
    reviews: int
    answers_after: int


@dataclass(frozen=True, slots=True)
class AuditClaim:
    """What an audit that has ended proves: `bound_now` is the least share of today's grades that are right.

    `answers` were graded for its sample, in which one answer may stand for several responses.
    """

    audit: Audit
    bound_now: float
    answers: int


def propose(project: Project, sheets: Sequence[Sheet]) -> AuditProposal:
    """Return what an audit of these items is likely to take, without starting it."""
    sheets = _auditable(sheets)
    design = _design(project, sheets, random.Random(0))
    length = design.test.expected_length()
    in_reach = length is not None and length <= design.test.longest
    answers = len(set(map(project.find, design.sample[:length]))) if in_reach else None
    _, counts = design.frozen_for(design.sample)
    accuracy = 1 - float(counts @ design.doubts) / max(design.total, 1)
    ungraded = sum(sheet.grades.ungraded for sheet in sheets)
    return AuditProposal(
        design.total, design.unchecked, ungraded, design.attempt, answers, accuracy, *design.test.best_reviews()
    )


def start(project: Project, sheets: Sequence[Sheet], chance: random.Random | None = None) -> None:
    """Freeze the grades and fix the order of drawing. It is unseeded, so that no one can foresee it."""
    with project.lock:
        sheets = _auditable(sheets)
        if running(project):
            raise ProjectError("An audit is under way. Finish it or give it up first.")
        if not sheets:
            raise ProjectError("Keys and the platform have graded these items, so there is nothing to audit.")
        if any(sheet.grades.ungraded for sheet in sheets):
            raise ProjectError("Some answers have no grade yet. Grade them before the audit.")
        audit_log.begin(project.store, _design(project, sheets, chance or random.SystemRandom()))
        project.reload(responses=False)
        conclude(project)


def _auditable(sheets: Sequence[Sheet]) -> list[Sheet]:
    return [sheet for sheet in sheets if not sheet.kind.by_key]


def _size(sheet: Sheet) -> int:
    """Return the number of responses that a bound is a share of."""
    return int(sheet.audited_rows.sum())


def _design(project: Project, sheets: Sequence[Sheet], chance: random.Random) -> AuditDesign:
    unchecked = [entry for sheet in sheets for entry in _unchecked_texts(sheet)]
    counts, doubts = [count for _, _, count, _ in unchecked], [doubt for *_, doubt in unchecked]
    order = drawing_order(counts, doubts, np.random.default_rng(chance.getrandbits(128))).tolist()
    total, target = sum(map(_size, sheets)), project.settings.target
    return AuditDesign(
        items=[sheet.number for sheet in sheets],
        terms=[sheet.terms for sheet in sheets],
        attempt=len(project.audits) + 1,
        target=target,
        total=total,
        unchecked=sum(counts),
        errors_allowed=tolerated_errors(total, target),
        sample=[unchecked[at][0] for at in order],
        frozen=[entry[:3] for entry in unchecked],
        doubts=[doubts[at] for at in order],
        # One budget for the project, given-up audits included, keeps all its claims together at 95%.
        risk=risk_of_next([audit.design.risk_taken for audit in project.audits]),
    )


def _unchecked_texts(sheet: Sheet) -> Iterator[tuple[int, float, int, float]]:
    """Yield each unchecked text with its grade, its number of responses and the chance that the grade is wrong.

    It goes by text, so that a spelling which is pulled out during the audit is judged on its own.
    """
    texts, counts = np.unique(sheet.merged.row_texts[_unchecked_rows(sheet)], return_counts=True)
    points, doubts = sheet.grades.points.tolist(), (1 - sheet.grades.confidences).round(_DOUBT_DIGITS).tolist()
    for text, count in zip(texts.tolist(), counts.tolist(), strict=True):
        index = sheet.by_text[text].index
        yield text, points[index], count, doubts[index]


def running(project: Project) -> Audit | None:
    return next((audit for audit in project.audits if audit.outcome is None), None)


def sample(project: Project) -> dict[int, Answer]:
    """Return the answers that the latest audit has drawn so far, by their ids, in the order of drawing."""
    return draws(project).answers if project.audits else {}


class _Pending(list[Answer]):
    """The answers that an audit waits for now. A loop over them follows the audit, for as long as that needs more."""

    def __init__(self, project: Project) -> None:
        self._project = project
        super().__init__(self._waiting())

    def _waiting(self) -> list[Answer]:
        return list(draws(self._project).waiting.values()) if running(self._project) else []

    def __iter__(self) -> Iterator[Answer]:
        met: set[int] = set()
        while fresh := [answer for answer in self._waiting() if answer.id not in met]:
            met.update(answer.id for answer in fresh)
            yield from (answer for answer in fresh if awaits(self._project, answer))


def pending(project: Project) -> list[Answer]:
    """Return the next answers of the running audit. A loop that grades each goes on until the audit ends."""
    return _Pending(project)


def awaits(project: Project, answer: Answer) -> bool:
    """Whether an answer is among the `pending` ones, so that no page may show its grade."""
    return running(project) is not None and answer.id in draws(project).waiting


def drew(project: Project, answer: Answer) -> bool:
    """Whether the latest audit has drawn the answer."""
    return answer.id in sample(project)


def progress(project: Project) -> AuditProgress | None:
    """Return how far the running audit is. A blind rater may see this."""
    return progress_of(project) if running(project) else None


def record(project: Project, answer: Answer, grade: float | None, rater: str = OWNER, comment: str = "") -> None:
    """Record a blind grade for a drawn answer, and end the audit if that settles it."""
    with project.lock:
        audit = running(project)
        # If another rater has just finished the audit, this is still a person's decision, and is kept as one.
        if audit is None or not audit.design.frozen_for([row.text for row in answer.rows])[1].any():
            project.decide(answer, grade, rater=rater, comment=comment)
            return
        project.decide(answer, grade, rater=rater, act=Act.AUDIT, comment=comment, audit=audit.id)
        conclude(project)
        project.unread_audit = None if running(project) else audit.id


def conclude(project: Project) -> None:
    """End the running audit if its findings settle it."""
    audit = running(project)
    if audit is None:
        return
    design, findings = audit.design, draws(project).findings
    if design.sequential:
        end = design.test.end(findings, patient=design.patient, earliest=len(design.findings))
    else:
        end = len(findings) if len(findings) == len(design.sample) else None
    if end is None:
        return
    findings = findings[:end]
    wrong = [text for text, found in zip(design.sample, findings, strict=False) if found]
    if design.sequential:
        errors, bound = int(design.frozen_for(wrong)[1].sum()), design.test.bound(findings)
    else:
        errors, bound = len(wrong), audit_bound(design.total, design.unchecked, end, len(wrong), design.attempt)
    faulty = {answer.item for answer in map(project.find, wrong) if answer} if bound < design.target else set()
    quotas = tuple((item, _quota(project.sheets[item])) for item in sorted(faulty))
    audit_log.end(project.store, Outcome(errors, bound, quotas, findings, _state(project, design)))
    project.reload(responses=False)


def _quota(sheet: Sheet) -> int:
    """Return the number of single decisions that an item at fault must reach."""
    decided = len(sheet.graded_singly)
    return decided + max(MORE_DECISIONS, int(decided * MORE_DECISIONS_SHARE))


def _state(project: Project, design: AuditDesign) -> str:
    """Return a hash that changes with the responses, terms and decisions of an audit's items."""
    sheets = (sheet for sheet in project.included if sheet.number in design.items)
    state = [(sheet.number, sheet.terms, len(sheet.rows), list(sheet.texts), len(sheet.log)) for sheet in sheets]
    return fingerprint(json.dumps(state))


def give_up(project: Project) -> None:
    """End the running audit without a claim. It still counts as an attempt, and its decisions stay."""
    with project.lock:
        if audit := running(project):
            outcome = Outcome(findings=draws(project).findings, state=_state(project, audit.design))
            audit_log.end(project.store, outcome)
            project.reload(responses=False)


def can_go_on(project: Project) -> bool:
    """Whether the latest audit has ended without proving today's target, but still could."""
    audit = project.audits[-1] if project.audits else None
    if audit is None or audit.outcome is None or not audit.design.sequential:
        return False
    design, target = audit.design, project.settings.target
    if (audit.passed and audit.bound >= target) or audit.outcome.state != _state(project, design):
        return False
    _, counts = design.frozen_for(design.sample[: len(audit.outcome.findings)])
    return bool(counts @ audit.outcome.findings <= tolerated_errors(design.total, target))


def go_on(project: Project) -> None:
    """Take up the latest audit where it ended, for today's target. That is no new attempt, and takes no more risk."""
    with project.lock:
        if not can_go_on(project):
            raise ProjectError("No audit can go on: it is settled, or its items have changed. Start a new one.")
        audit = project.audits[-1]
        assert audit.outcome
        gave_up_hope = audit.failed and audit.outcome.bound is not None
        findings = list(audit.outcome.findings)
        _resume(project, replace(audit.design, findings=findings, patient=audit.design.patient or gave_up_hope))


def follow_target(project: Project) -> None:
    """Make the running audit test today's target. Its evidence holds for every target at once."""
    with project.lock:
        if (audit := running(project)) and audit.design.sequential:
            _resume(project, audit.design)


def _resume(project: Project, design: AuditDesign) -> None:
    target = project.settings.target
    design = replace(design, target=target, errors_allowed=tolerated_errors(design.total, target))
    audit_log.resume(project.store, project.audits[-1].id, design)
    project.audits = project.audits[:-1]  # so that its design is read again
    project.reload(responses=False)
    conclude(project)


def claims(project: Project) -> list[AuditClaim]:
    """Return the audits that have ended, the latest first. Their decisions are final from now on."""
    project.unread_audit = None
    graded = audit_log.answers_graded(project.store)
    ended = (audit for audit in reversed(project.audits) if audit.outcome)
    return [AuditClaim(audit, _bound_now(project, audit), graded.get(audit.id, 0)) for audit in ended]


def not_checked(project: Project) -> list[Sheet]:
    """Return the items that are scored automatically, while no blind check supports the target for them.

    A scorer's confidence was learnt elsewhere, so unlike a grader's it cannot call an item done.
    """
    return [
        sheet for sheet in project.included if sheet.ready and sheet.kind.has_rubric and not _checked(project, sheet)
    ]


def _checked(project: Project, sheet: Sheet) -> bool:
    """Whether raters, and the item's latest audit if it met the target, leave out no more than the target tolerates."""
    target = project.settings.target
    # A result that no one has seen must not show here, since its last decision can still be taken back.
    ended = [audit for audit in project.audits if audit.bound and audit.id != project.unread_audit]
    latest = next((audit for audit in reversed(ended) if sheet.number in audit.design.items), None)
    left_out = _uncovered(sheet, latest.design) if latest and latest.bound >= target else _unchecked_rows(sheet).sum()
    return bool(left_out <= tolerated_errors(_size(sheet), target))


def _bound_now(project: Project, audit: Audit) -> float:
    """Return the audit's bound for today's grades. What has moved or come in unchecked since counts as wrong."""
    design = audit.design
    sheets = [sheet for sheet in project.included if sheet.number in design.items]
    wrong = round((1 - audit.bound) * design.total) + sum(_uncovered(sheet, design) for sheet in sheets)
    unchecked = sum(int(_unchecked_rows(sheet).sum()) for sheet in sheets)
    total = sum(map(_size, sheets))
    return (total - min(wrong, unchecked)) / total if total else 1.0


def _uncovered(sheet: Sheet, design: AuditDesign) -> int:
    """Return the number of unchecked responses that did not have today's grade in an audit of their item."""
    counts = np.bincount(sheet.merged.row_answers[_unchecked_rows(sheet)], minlength=len(sheet.answers))
    grades, audited = design.frozen_for(list(sheet.by_text))
    answers = np.array([answer.index for answer in sheet.by_text.values()], dtype=np.intp)
    same_terms = design.terms[design.items.index(sheet.number)] in sheet.in_force.same
    covered = np.bincount(answers, audited * (sheet.grades.points[answers] == grades) * same_terms, len(counts))
    return int(np.maximum(counts - covered, 0).sum())


def _unchecked_rows(sheet: Sheet) -> Mask:
    """Return whether each response is unchecked: no undisputed single decision was made on its very spelling."""
    checked = np.zeros(len(sheet.answers) + 1, dtype=bool)
    for index, verdict in sheet.verdicts.items():
        checked[index] = verdict.single and not verdict.disputed and not verdict.outdated
    checked[-1] = True  # the blank
    unchecked: Mask = (~checked[sheet.merged.row_answers] | sheet.ledger.unseen_rows()) & sheet.ledger.shared_rows()
    return unchecked & sheet.audited_rows

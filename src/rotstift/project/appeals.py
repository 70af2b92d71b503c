"""One learner's record: each grade, who gave it or what it was inferred from, and what was sent out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rotstift.project import acceptance, audits, guides
from rotstift.project.grading import memory
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Decision
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.storage import responses, snapshots
from rotstift.project.storage.acceptances import Acceptance
from rotstift.project.storage.bank import Precedent
from rotstift.project.storage.responses import OwnResponse
from rotstift.project.storage.snapshots import SentGrade
from rotstift.records import Grade, Source
from rotstift.tables import EXPORTS


class SentTotal(NamedTuple):
    """A learner's total and course level in one export."""

    time: str
    points: float | None
    level: str


class Delivery(NamedTuple):
    """The last total that went to a destination, and whether its level was marked as provisional."""

    layout: str
    total: SentTotal
    provisional: bool


@dataclass(frozen=True, slots=True)
class ResponseRecord:
    """How one response got its grade, and what each export said about it, the oldest first.

    `grade` is None for a response that a later import replaced. `acceptances` are the item's, where they bear on it.
    """

    sheet: Sheet
    response: int
    text: int
    answer: Answer | None
    grade: Grade | None
    basis: Sequence[tuple[Answer, Grade]] | None
    history: Sequence[Decision]
    sent: Sequence[SentGrade]
    acceptances: Sequence[Acceptance]
    precedent: Precedent | None  # the earlier sitting's decision that it takes its grade from
    earlier_basis: Sequence[Precedent]
    guide: guides.GuideQuote | None

    @property
    def has_own_grade(self) -> bool:
        return self.grade is not None and self.response in self.sheet.splits

    @property
    def moved(self) -> bool:
        """Whether any destination last got another grade than the one that counts now."""
        latest = {sent.layout: sent.grade for sent in self.sent}.values()
        return self.grade is not None and any(self.grade.counted not in (sent.value, sent.counted) for sent in latest)


def under_audit(project: Project) -> set[int]:
    """Return the learners with an answer that the running audit waits for. Their totals would give its grade away."""
    return {row.person for answer in audits.pending(project) for row in answer.rows}


def deliveries(project: Project, learner: int) -> list[Delivery]:
    """Return the learner's total and level as each destination last got them, the latest first."""
    found = []
    for _, time, layout, outcome in snapshots.latest_by_layout(project.store, learner):
        holds = EXPORTS[layout]
        if holds.totals:
            total = SentTotal(time, outcome.points, outcome.level if holds.levels else "")
            found.append(Delivery(layout, total, holds.levels and outcome.provisional))
    return found


def sent_total(project: Project, learner: int) -> SentTotal | None:
    """Return the learner's total and level in the latest export that held them."""
    return next((delivery.total for delivery in deliveries(project, learner)), None)


def record(project: Project, learner: int, *, wake: bool = True, language: str = "en") -> list[ResponseRecord]:
    """Return the record of each of the learner's responses to the included items.

    Without `wake`, the `basis` of an inferred grade is None where the item's grader sleeps.
    """
    own, names = responses.of_learner(project.store, learner), project.raters.names(language)
    included = {sheet.number for sheet in project.included}
    return [_record_of(project, response, wake, names) for response in own if response.item in included]


def _record_of(project: Project, response: OwnResponse, wake: bool, names: Mapping[str, str]) -> ResponseRecord:
    sheet, row = project.sheets[response.item], response.row
    answer = sheet.by_text.get(row.text)
    grade = None if response.replaced else next(sheet.grades.of_rows([row], names))
    if answer:
        history = [*sheet.histories.get(answer.index, ()), *sheet.ledger.split_histories.get(row.id, ())]
        history += sheet.ledger.corrections.get(row.text, ())
    else:
        history = [made for made in sheet.log if made.text == row.text and made.response in (None, row.id)]
    sent = snapshots.grades_of_response(project.store, row)
    inferred = grade is not None and grade.source is Source.INFERRED
    once_inferred = inferred or any(earlier.grade.source is Source.INFERRED for earlier in sent)
    accepted = acceptance.history(project, sheet) if once_inferred else []
    basis = _basis(project, sheet, answer, wake, names) if answer and inferred else []
    shared = answer if grade and row.id not in sheet.splits else None
    return ResponseRecord(
        sheet=sheet,
        response=row.id,
        text=row.text,
        answer=answer,
        grade=grade,
        basis=basis,
        history=sorted(history, key=lambda decision: decision.time),
        sent=sent,
        acceptances=[entry for entry in accepted if row.text <= entry.last_text],
        precedent=sheet.grades.carried_over.get(shared.index) if shared else None,
        earlier_basis=sheet.earlier_basis(answer) if answer and inferred and basis is not None else [],
        guide=guides.quote(sheet, row, grade) if grade else None,
    )


def _basis(
    project: Project, sheet: Sheet, answer: Answer, wake: bool, names: Mapping[str, str]
) -> list[tuple[Answer, Grade]] | None:
    """Return the decided answers that an inferred grade rests on, with their grades."""
    if not (wake or sheet.awake):
        return None
    others = sheet.basis(answer)
    if wake:
        memory.make_room(project.sheets.values(), sheet)
    return [(other, sheet.grades.of_answer(other, names)) for other in others]

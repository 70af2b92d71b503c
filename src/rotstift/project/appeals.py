"""One learner's record: each grade, who gave it or what it was inferred from, and what was sent out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rotstift.project import acceptance, audits
from rotstift.project.grading import memory
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Decision
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.sending.snapshots import IN_THE_FILE
from rotstift.project.storage.acceptances import Acceptance
from rotstift.project.storage.items import Row
from rotstift.records import Grade, Source
from rotstift.tables import EXPORTS


class Sent(NamedTuple):
    time: str
    grade: Grade
    layout: str


class SentTotal(NamedTuple):
    time: str
    points: float | None
    level: str


class Delivery(NamedTuple):
    """The last total that went to a destination, and whether its level was marked as provisional."""

    layout: str
    total: SentTotal
    provisional: bool


@dataclass(frozen=True, slots=True)
class Entry:
    """`grade` is None for an answer that a later import replaced. `sent` has one entry per export, oldest first.

    `acceptances` are the item's, where they bear on this grade.
    """

    sheet: Sheet
    response: int
    text: int
    answer: Answer | None
    grade: Grade | None
    basis: Sequence[tuple[Answer, Grade]] | None
    history: Sequence[Decision]
    sent: Sequence[Sent]
    acceptances: Sequence[Acceptance]

    @property
    def has_own_grade(self) -> bool:
        return self.grade is not None and self.response in self.sheet.splits

    @property
    def moved(self) -> bool:
        """Whether any destination last got another grade than the one that counts now."""
        latest = {sent.layout: sent.grade for sent in self.sent}.values()
        return self.grade is not None and any(self.grade.counted not in (sent.value, sent.counted) for sent in latest)


def under_audit(project: Project) -> set[int]:
    """The learners with an answer that the running audit waits for. Their totals would give its grade away."""
    return {row.person for answer in audits.pending(project) for row in answer.rows}


def deliveries(project: Project, person: int) -> list[Delivery]:
    """The learner's total and level as each destination last got them, the latest first."""
    # Beside max(), SQLite takes the other columns from the same row.
    query = f"""SELECT max(snapshot), layout, time, points, level, provisional
                FROM sent_totals JOIN snapshots ON snapshots.id = snapshot
                WHERE person = ? AND {IN_THE_FILE} GROUP BY layout ORDER BY 1 DESC"""
    return [
        Delivery(layout, SentTotal(time, points, level if holds.levels else ""), holds.levels and bool(provisional))
        for _, layout, time, points, level, provisional in project.store.rows(query, person)
        if (holds := EXPORTS[layout]).totals
    ]


def sent_total(project: Project, person: int) -> SentTotal | None:
    """The learner's total and level in the latest export that held them."""
    return next((delivery.total for delivery in deliveries(project, person)), None)


def record(project: Project, person: int, *, wake: bool = True, language: str = "en") -> list[Entry]:
    """Without `wake`, the `basis` of an inferred grade is None where the item's grader sleeps."""
    query = """SELECT item, replaced, responses.id, person, responses.text, repeat, gold FROM responses
               JOIN texts ON texts.id = responses.text WHERE person = ? ORDER BY item, repeat, responses.id"""
    rows, names = project.store.rows(query, person), project.raters.names(language)
    found = ((project.sheets[item], Row(*row), replaced) for item, replaced, *row in rows)
    return [_entry(project, sheet, row, replaced, wake, names) for sheet, row, replaced in found if sheet.item.included]


def _entry(project: Project, sheet: Sheet, row: Row, replaced: bool, wake: bool, names: Mapping[str, str]) -> Entry:
    answer = sheet.by_text.get(row.text)
    grade = None if replaced else next(sheet.grades.of_rows([row], names))
    if answer:
        history = [*sheet.histories.get(answer.index, ()), *sheet.ledger.split_histories.get(row.id, ())]
    else:
        history = [made for made in sheet.log if made.text == row.text and made.response in (None, row.id)]
    sent = _sent(project, row)
    inferred = grade is not None and grade.source is Source.INFERRED
    once_inferred = inferred or any(earlier.grade.source is Source.INFERRED for earlier in sent)
    accepted = acceptance.history(project, sheet) if once_inferred else []
    return Entry(
        sheet,
        row.id,
        row.text,
        answer,
        grade,
        _basis(project, sheet, answer, wake, names) if answer and inferred else [],
        sorted(history, key=lambda decision: decision.time),
        sent,
        [entry for entry in accepted if row.text <= entry.last_text],
    )


def _sent(project: Project, row: Row) -> list[Sent]:
    query = f"""SELECT time, grade, source, rater, suggested, layout FROM sent_grades
                JOIN sent_totals USING (snapshot) JOIN snapshots ON snapshots.id = snapshot
                WHERE response = ? AND person = ? AND {IN_THE_FILE} ORDER BY snapshot"""
    return [
        Sent(time, Grade(value, Source(source), rater=rater, suggested=bool(suggested)), layout)
        for time, value, source, rater, suggested, layout in project.store.rows(query, row.id, row.person)
    ]


def _basis(
    project: Project, sheet: Sheet, answer: Answer, wake: bool, names: Mapping[str, str]
) -> list[tuple[Answer, Grade]] | None:
    if not (wake or sheet.awake):
        return None
    others = sheet.basis(answer)
    if wake:
        memory.make_room(project.sheets.values(), sheet)
    return [(other, sheet.grades.of_answer(other, names)) for other in others]

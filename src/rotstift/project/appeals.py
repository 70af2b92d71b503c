"""One learner's record: each grade, who gave it or what it was inferred from, and what was sent out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rotstift.project import decisions, room
from rotstift.project.decisions import Decision
from rotstift.project.given import Answer, Row
from rotstift.project.project import Project
from rotstift.project.sheet import Sheet
from rotstift.records import Grade, Source


class Sent(NamedTuple):
    time: str
    grade: Grade
    layout: str


class SentTotal(NamedTuple):
    time: str
    points: float | None
    level: str


@dataclass(frozen=True, slots=True)
class Entry:
    """`grade` is None for an answer that a later import replaced. `sent` has one entry per export, oldest first."""

    sheet: Sheet
    response: int
    text: int
    answer: Answer | None
    grade: Grade | None
    basis: Sequence[tuple[Answer, Grade]] | None
    history: Sequence[Decision]
    sent: Sequence[Sent]


def sent_total(project: Project, person: int) -> SentTotal | None:
    """The learner's total and level in the latest export."""
    query = """SELECT time, points, level FROM sent_totals JOIN snapshots ON snapshots.id = snapshot
               WHERE person = ? ORDER BY snapshot DESC LIMIT 1"""
    return next(map(SentTotal._make, project.store.rows(query, person)), None)


def record(project: Project, person: int, *, wake: bool = True) -> list[Entry]:
    """Without `wake`, the `basis` of an inferred grade is None where the item's grader sleeps."""
    query = """SELECT item, replaced, responses.id, person, responses.text, repeat, gold FROM responses
               JOIN texts ON texts.id = responses.text WHERE person = ? ORDER BY item, repeat, responses.id"""
    rows = project.store.rows(query, person)
    found = ((project.sheets[item], Row(*row), replaced) for item, replaced, *row in rows)
    return [_entry(project, sheet, row, replaced, wake) for sheet, row, replaced in found if sheet.item.included]


def _entry(project: Project, sheet: Sheet, row: Row, replaced: bool, wake: bool) -> Entry:
    names, answer = project.raters.names(), sheet.by_text.get(row.text)
    grade = None if replaced else next(sheet.row_grades([row], names))
    if answer:
        history = [*sheet.histories.get(answer.index, ()), *sheet.ledger.split_histories.get(row.id, ())]
    else:
        query = f"SELECT {decisions.COLUMNS} FROM decisions WHERE text = ? AND coalesce(response, ?2) = ?2"
        history = list(map(Decision.from_row, project.store.rows(query, row.text, row.id)))
    sent = project.store.rows(
        """SELECT time, grade, source, rater, layout FROM sent_grades JOIN snapshots ON snapshots.id = snapshot
           WHERE response = ? ORDER BY snapshot""",
        row.id,
    )
    return Entry(
        sheet,
        row.id,
        row.text,
        answer,
        grade,
        _basis(project, sheet, answer, wake) if answer and grade and grade.source is Source.INFERRED else [],
        sorted(history, key=lambda decision: decision.time),
        [Sent(time, Grade(value, Source(source), rater=rater), layout) for time, value, source, rater, layout in sent],
    )


def _basis(project: Project, sheet: Sheet, answer: Answer, wake: bool) -> list[tuple[Answer, Grade]] | None:
    if not (wake or sheet.awake):
        return None
    others, names = sheet.basis(answer), project.raters.names()
    if wake:
        room.make(project.sheets.values(), sheet)
    return [(other, sheet.grade(other, names)) for other in others]

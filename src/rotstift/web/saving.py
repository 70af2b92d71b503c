"""Telling a rater what their last key press saved, which is also what Undo would take back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rotstift.messages import Message
from rotstift.project import Project, audits
from rotstift.project.grading import groups
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.grading.sheet import Sheet

if TYPE_CHECKING:
    from rotstift.web.routing import Visit


@dataclass(frozen=True, slots=True)
class Saved:
    """A batch of decisions, as the page shows it."""

    first: Decision
    text: str
    others: int  # answers that were confirmed with it
    rejoined: int  # learners who gave up a grade of their own for it
    passed_over: int  # learners with these answers who keep a grade of their own
    concealed: bool  # an audit waits for one of these answers
    standing: Decision | None  # the answer's grade now
    left_behind: list[Answer]  # graded in one group with it before, and still at that other grade


def record(visit: "Visit", decide: Callable[[], object]) -> str:
    """Make a decision, and return what the next page's address needs as `saved` in order to show it."""
    before = visit.project.last_batch(visit.rater)
    decide()
    after = visit.project.last_batch(visit.rater)
    if after == before:
        visit.tell(Message("That was saved already, so nothing has changed."))
    return after[0].batch if after and after != before else ""


def last_saved(project: Project, rater: str) -> Saved | None:
    batch = project.last_batch(rater)
    if not batch:
        return None
    first = batch[0]
    sheet = sheet_of(project, first)
    answer = None if first.response else sheet.by_text.get(first.text)
    answers = {sheet.by_text[made.text] for made in batch if made.text in sheet.by_text}
    graded = answers if answer and first.grade is not None and sheet.splits else ()
    earlier_group = groups.graded_with(sheet, answer) if answer and first.grade is not None else []
    return Saved(
        first=first,
        text=answer.spellings[0].text if answer else sheet.texts[first.text],
        others=sum(decision.act is Act.GROUP for decision in batch[1:]),
        rejoined=sum(decision.act is Act.REJOIN for decision in batch[1:]),
        passed_over=sum(row.id in sheet.splits for other in graded for row in other.rows),
        concealed=not answers.isdisjoint(audits.pending(project)),
        standing=sheet.verdict(answer).standing if answer else None,
        left_behind=[
            other
            for other in earlier_group
            if (standing := sheet.verdict(other).standing) and standing.grade != first.grade
        ],
    )


def sheet_of(project: Project, decision: Decision) -> Sheet:
    """The item of a decision, also of one on a blank."""
    return next(sheet for sheet in project.sheets.values() if decision.text in sheet.texts)

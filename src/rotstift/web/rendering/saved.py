"""What a rater's last key press saved, which is also what Undo would take back."""

from dataclasses import dataclass

from rotstift.project import Project, audits
from rotstift.project.grading import groups
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds.spoken import SpokenResponse


@dataclass(frozen=True, slots=True)
class Saved:
    """A batch of decisions, as the page shows it."""

    first: Decision
    text: str
    spoken: SpokenResponse | None
    others: int  # answers that got the same grade with it
    wrong: int  # answers that were passed over as wrong, on a screen where it was ticked as right
    rejoined: int  # learners who gave up a grade of their own for it
    passed_over: int  # learners with these answers who keep a grade of their own
    concealed: bool  # an audit waits for one of these answers
    standing: Decision | None  # the answer's grade now
    left_behind: list[Answer]  # graded in one group with it before, and still at that other grade


def last_saved(project: Project, rater: str) -> Saved | None:
    """Return the rater's latest batch of decisions that can still be undone."""
    batch = project.last_batch(rater)
    if not batch:
        return None
    first = batch[0]
    sheet = sheet_of(project, first)
    answer = None if first.response else sheet.by_text.get(first.text)
    answers = {sheet.by_text[made.text] for made in batch if made.text in sheet.by_text}
    earlier_group, passed_over = [], 0
    if answer and first.grade is not None:
        earlier_group = groups.graded_with(sheet, answer)
        passed_over = sum(row.id in sheet.splits for graded in answers for row in graded.rows)
    standing_grades = {other: sheet.verdict(other).standing for other in earlier_group}
    further = [made.grade for made in batch[1:] if made.grade is not None and made.response is None]
    return Saved(
        first=first,
        text=answer.spellings[0].text if answer else sheet.texts[first.text],
        spoken=sheet.spoken.get(first.text),
        others=sum(grade == first.grade for grade in further),
        wrong=sum(grade != first.grade for grade in further),
        rejoined=sum(decision.act is Act.REJOIN for decision in batch[1:]),
        passed_over=passed_over,
        concealed=any(audits.awaits(project, other) for other in answers),
        standing=sheet.verdict(answer).standing if answer else None,
        left_behind=[other for other, made in standing_grades.items() if made and made.grade != first.grade],
    )


def sheet_of(project: Project, decision: Decision) -> Sheet:
    """Return the sheet of a decision, also of one on a blank."""
    return next(sheet for sheet in project.sheets.values() if decision.text in sheet.texts)

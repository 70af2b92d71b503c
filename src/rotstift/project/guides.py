"""What an item's marking guide said of a grade at the time when it was given."""

from typing import NamedTuple

from rotstift.project.grading.sheet import Sheet
from rotstift.project.storage.items import Row
from rotstift.records import Grade, Source


class GuideQuote(NamedTuple):
    """What earned a grade `then`, and what earns it `today`. Each is empty where the guide says nothing of it."""

    then: str
    today: str


def quote(sheet: Sheet, row: Row, grade: Grade) -> GuideQuote:
    """Return the guide's words on a response's grade.

    An inferred grade follows from decisions, so it takes the words of the latest that gave the same grade.
    """
    today = sheet.item.earns(grade.value)
    answer = sheet.by_text.get(row.text)
    verdict = sheet.splits.get(row.id) or (answer and sheet.verdict(answer))
    if verdict and verdict.standing:
        return GuideQuote(verdict.standing.guide, today)
    if answer and (precedent := sheet.grades.carried_over.get(answer.index)):
        return GuideQuote(precedent.guide, today)
    if grade.source is not Source.INFERRED:
        return GuideQuote("", today)
    own = (found.standing for found in sheet.verdicts.values() if found.standing)
    given = [(made.time, made.guide) for made in own if made.grade == grade.value]
    earlier = [(old.time, old.guide) for old in sheet.carried.standing if old.grade == grade.value]
    return GuideQuote(max(given or earlier, default=("", ""))[1], today)

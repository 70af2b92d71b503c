"""The answers that one key press graded together, for correcting them together."""

from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision, in_force
from rotstift.project.grading.sheet import Sheet


def graded_with(sheet: Sheet, answer: Answer) -> list[Answer]:
    """The other answers whose grade still comes from a key press that also graded this one."""
    batches = {decision.batch for decision in in_force(sheet.histories.get(answer.index, ()))}
    return [
        sheet.answers[index]
        for index, verdict in (sheet.verdicts.items() if batches else ())
        if index != answer.index and verdict.standing and verdict.standing.batch in batches
    ]


def taken_back(sheet: Sheet, answer: Answer, rater: str) -> Decision | None:
    """The rater's decision on this answer that they have undone, if nothing has followed that."""
    history = sheet.histories.get(answer.index)
    if not history or history[-1].act is not Act.UNDO or history[-1].rater != rater:
        return None
    return next((decision for decision in history if decision.batch == history[-1].batch), None)


def taken_back_with(sheet: Sheet, answer: Answer, rater: str) -> list[Answer]:
    """The other answers of that decision's group that are still undecided."""
    undone = taken_back(sheet, answer, rater)
    if undone is None:
        return []
    group = (sheet.answers[index] for index, log in sheet.histories.items() if log and log[-1].batch == undone.batch)
    return [other for other in group if other != answer and not sheet.verdict(other).opinions]

"""Groups: the answers that one key press grades together."""

from collections.abc import Iterator, Sequence

from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision, Verdict, in_force, repeats
from rotstift.project.grading.sheet import Sheet
from rotstift.project.raters import OWNER


def key_press(sheet: Sheet, draft: Decision, answer: Answer, group: Sequence[Answer]) -> Iterator[Decision]:
    """Yield the drafted decision on an answer, and on each member of its group as a confirmation.

    A glance never replaces what the same rater decided about an answer on its own. Where the owner settles a matter, it
    does replace what others had confirmed at a glance.
    """
    members = [other for other in group if other != answer and not sheet.verdict(other).given_singly_by(draft.rater)]
    settles = draft.act is Act.SETTLE and draft.rater == OWNER
    for decided in [answer, *members]:
        # Every text looks like one of the spellings shown, and after a merge of items two may be the very same.
        made = draft.on(decided.id, (row.text for row in decided.rows))
        made = made._replace(act=draft.act if decided is answer else Act.GROUP, suggested=sheet.machine_grade(decided))
        if repeats(made, sheet.histories.get(decided.index, ())):
            continue
        if settles and decided is not answer and _only_in_raters_groups(sheet.verdict(decided)):
            yield made._replace(act=Act.OVERRULE, grade=None, comment="")
        yield made


def _only_in_raters_groups(verdict: Verdict) -> bool:
    at_a_glance = all(opinion.act is Act.GROUP for opinion in verdict.opinions)
    return at_a_glance and not verdict.outdated and any(opinion.rater != OWNER for opinion in verdict.opinions)


def graded_with(sheet: Sheet, answer: Answer) -> list[Answer]:
    """Return the other answers whose grade still comes from a key press that also graded this one."""
    batches = {decision.batch for decision in in_force(sheet.histories.get(answer.index, ()))}
    return [
        sheet.answers[index]
        for index, verdict in (sheet.verdicts.items() if batches else ())
        if index != answer.index and verdict.standing and verdict.standing.batch in batches
    ]


def taken_back(sheet: Sheet, answer: Answer, rater: str) -> Decision | None:
    """Return the rater's decision on this answer that they have undone, if nothing has followed that."""
    history = sheet.histories.get(answer.index)
    if not history or history[-1].act is not Act.UNDO or history[-1].rater != rater:
        return None
    return next((decision for decision in history if decision.batch == history[-1].batch), None)


def taken_back_with(sheet: Sheet, answer: Answer, rater: str) -> list[Answer]:
    """Return the other answers of that decision's group that are still undecided."""
    undone = taken_back(sheet, answer, rater)
    if undone is None:
        return []
    group = (sheet.answers[index] for index, log in sheet.histories.items() if log and log[-1].batch == undone.batch)
    return [other for other in group if other != answer and not sheet.verdict(other).opinions]

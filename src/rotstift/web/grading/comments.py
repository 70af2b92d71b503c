"""Which earlier comments the grading page offers or puts into its field, and when that goes to the learners again."""

from collections.abc import Sequence
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.project import Project, audits
from rotstift.project.grading import groups
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, Decision, in_force
from rotstift.project.grading.sheet import Sheet
from rotstift.web.grading.place import Place
from rotstift.web.routing.visit import Visit

COMMENTS_OFFERED = 20


class Prefilled(NamedTuple):
    """The text in the comment field. `source` is the decision that it belongs to, unless that was taken back.

    A key puts the `earlier` comments on the item's other answers there.
    """

    text: str = ""
    source: Decision | None = None
    earlier: Sequence[str] = ()


def notes(sheet: Sheet, answer: Answer) -> list[Decision]:
    """Return the times that the answer was put off since its last grade: each different note once, the latest last."""
    found: dict[tuple[str, str], Decision] = {}
    for decision in in_force(sheet.histories.get(answer.index, ())):
        if decision.act is Act.UNSURE:
            found.pop((decision.rater, decision.comment), None)
            found[decision.rater, decision.comment] = decision
        elif decision.grade is not None:
            found.clear()
    return list(found.values())


def prefilled(project: Project, place: Place, answer: Answer, rater: str) -> Prefilled:
    earlier = _on_other_answers(project.sheets[answer.item], answer)
    return _own_comment(project, place, answer, rater)._replace(earlier=earlier)


def _on_other_answers(sheet: Sheet, answer: Answer) -> list[str]:
    """Return the comments that went with grades on the item, here or in earlier sittings, the latest first.

    Those that were made on this answer, also along with others, would give its grade away on a blind page.
    """
    batches = {made.batch for made in sheet.histories.get(answer.index, ())}
    opinions = (made for verdict in sheet.verdicts.values() for made in verdict.opinions)
    dated = [(made.time, made.comment) for made in opinions if made.comment and made.batch not in batches]
    own = sheet.carried.by_answer.get(answer.index)
    dated += (
        (old.time, old.comment) for old in sheet.carried.standing if old.comment and not (own and own.time == old.time)
    )
    return list(dict.fromkeys(comment for _, comment in sorted(dated, reverse=True)))[:COMMENTS_OFFERED]


def _own_comment(project: Project, place: Place, answer: Answer, rater: str) -> Prefilled:
    """Return the rater's own last comment. A blind page gets only that of a blind decision just taken back."""
    sheet = project.sheets[answer.item]
    undone = groups.taken_back(sheet, answer, rater)
    if place.blind_act:
        if undone is None or undone.act is not place.blind_act:
            return Prefilled()
        running = audits.running(project)
        return Prefilled(undone.comment if undone.audit in (None, running.id if running else None) else "")
    own = [made for made in (*sheet.verdict(answer).opinions, *notes(sheet, answer)) if made.rater == rater]
    source = own[-1] if own and own[-1].comment else None
    if undone and undone.comment and not (source and source.comment == undone.comment):
        return Prefilled(undone.comment)
    return Prefilled(source.comment, source) if source else Prefilled()


def for_grade(visit: Visit, sheet: Sheet, answer: Answer, grade: float) -> str:
    """Return the form's comment, unless it was left as it had been written for another grade or as a note."""
    comment = visit.text("comment").strip()
    source = next((made for made in sheet.histories.get(answer.index, ()) if made.id == visit.text("prefilled")), None)
    if source is None or source.comment != comment or source.grade == grade or visit.text("keep-comment"):
        return comment
    visit.tell(Message("“{comment}” was not written for this grade, so the learners do not get it.", comment=comment))
    return ""

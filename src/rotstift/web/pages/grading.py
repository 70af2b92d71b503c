"""The grading page: one answer from a queue, and the decision on it."""

from collections.abc import Iterable
from functools import partial

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.language.text import answer_key
from rotstift.messages import Message
from rotstift.project import Project, audits, double_rating, queues
from rotstift.project.grading import groups
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act, in_force
from rotstift.project.grading.sheet import Sheet
from rotstift.project.queues import Queue
from rotstift.web.grading import comments, saving, screens
from rotstift.web.grading.place import BLIND_ACTS, Place
from rotstift.web.rendering.saved import sheet_of
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Forbidden, Visit, decimal_number, go, whole_number
from rotstift.web.state import background

routes = Routes()


def allowed(visit: Visit, place: Place, text: int) -> tuple[Sheet, Answer]:
    """Return the sheet and answer of a text, if it is in one of the rater's items or in the queue's blind sample."""
    project = visit.project
    answer = project.answer(text)
    if place.queue is Queue.SECOND:
        if not _in_sample(answer, double_rating.sample(project)):
            raise Forbidden("This answer is not in the sample. Go back to the overview.")
    elif not (place.queue is Queue.AUDIT and _audited(project, answer)):
        visit.sheet(answer.item)
    return project.sheets[answer.item], answer


def _audited(project: Project, answer: Answer) -> bool:
    return audits.drew(project, answer) or _in_sample(answer, audits.sample(project).values())


def _in_sample(answer: Answer, sample: Iterable[Answer]) -> bool:
    """Return whether an answer was drawn. Other spellings count too, since the rater may have pulled them out."""
    if answer.spoken:
        return any(drawn.id == answer.id for drawn in sample)
    keys = {answer_key(drawn.text, fold_sharp_s=True) for drawn in sample if drawn.item == answer.item}
    return answer_key(answer.text, fold_sharp_s=True) in keys


@routes.get("/grade", Access.RATER)
def show(visit: Visit) -> Response:
    """Show the answer that is asked for, or else the next one of the queue or item."""
    place, project = Place.of(visit), visit.project
    if place.item is not None and visit.sheet(place.item).kind.by_key:
        return go("/variants", item=place.item, saved=visit.text("saved"))
    held = _held_by_others(visit)
    waiting = _waiting(visit, place, held)
    sheet, answer = None, None
    wanted = visit.whole("answer", 0) or next(filter(project.find, place.then), None)
    if wanted:
        answer = allowed(visit, place, wanted)[1]
    elif waiting is not None:
        ahead = [answer for answer in waiting if answer.id not in place.passed]
        free = (answer for answer in ahead if answer not in held)
        answer = next(free, ahead[0] if ahead else None)
    elif place.item is not None:
        sheet = visit.sheet(place.item)
        visit.wake(sheet)
        others = [answer for answer in (*held, *audits.pending(project)) if answer.item == sheet.number]
        if place.past_target or not sheet.status.resting:
            answer = sheet.next(others) or sheet.next()
    else:
        return go("/next")
    if answer is None:
        return screens.pause(visit, place, sheet, waiting or [])
    if not place.blind_act and audits.awaits(project, answer):
        visit.tell(Message("The audit is waiting for this answer, so it is shown without its grade."))
        return go("/grade", queue=Queue.AUDIT, answer=answer.id)
    return screens.answer(visit, place, answer, waiting)


def _held_by_others(visit: Visit) -> list[Answer]:
    """Return the answers that other raters have on their screens."""
    found = (visit.project.find(seen.id) for seen in visit.desk.presence(but=visit.rater).values())
    return [answer for answer in found if answer]


def _waiting(visit: Visit, place: Place, held: list[Answer]) -> list[Answer] | None:
    """Return what the queue holds, if it runs across items."""
    if place.queue is Queue.PLACEMENT:
        fresh = queues.PlacementRound(visit.graded, visit.rater, partial(background.start, "placement"))
        return visit.desk.rounds.setdefault(visit.rater, fresh).waiting(held)
    if place.queue and place.queue is not Queue.ITEM:
        return queues.waiting(visit.project, place.queue, visit.rater)
    return None


@routes.post("/decide", Access.RATER)
def decide(visit: Visit) -> Response:
    """Record the decision on the answer on the screen, or pull something out of it, or put it off."""
    place = Place.of(visit)
    sheet, answer = allowed(visit, place, visit.whole("answer"))
    if visit.text("terms", sheet.terms) != sheet.terms:
        raise InputError("The scale or rubric of this item has just been changed. Reload the page and decide again.")
    if visit.text("pull"):
        return _pull_out(visit, place, answer)
    if visit.text("apart"):
        return _pull_apart(visit, place, answer)
    if news := _missed(visit, sheet, answer):
        visit.tell(news)
        return place.go(answer=answer.id, unsaved=1)
    if visit.text("unsure") and not place.blind_act:
        return _put_off(visit, place, sheet, answer)
    return _grade(visit, place, sheet, answer)


def _missed(visit: Visit, sheet: Sheet, answer: Answer) -> Message | None:
    """Return what has happened since the page was drawn that the rater must see before they decide."""
    if not _all_spellings_shown(visit, answer):
        return Message("A new spelling of this answer has come in. Look at it, then decide again.")
    history = sheet.histories.get(answer.index, [])
    since = [made for made in in_force(history[visit.whole("seen", len(history)) :]) if made.rater == visit.rater]
    if since and since[-1].comment not in ("", visit.text("comment").strip()):
        return Message("You have commented on this answer in another tab. Look at that, then decide again.")
    return None


def _all_spellings_shown(visit: Visit, answer: Answer) -> bool:
    shown = visit.text("spellings").split()
    return not shown or all(str(spelling.id) in shown for spelling in answer.spellings)


def _pull_out(visit: Visit, place: Place, answer: Answer) -> Response:
    """Take an answer out of the group on the screen."""
    sheet, stray = allowed(visit, place, visit.whole("pull"))
    page = visit.whole("page", 1)
    # One that has its grade already keeps it until the rater gives it another.
    if sheet.verdict(stray).standing:
        return place.followed_by(stray.id).go(answer=answer.id, page=page)
    saved = saving.record(visit, lambda: visit.project.decide(stray, None, rater=visit.rater, act=Act.PULL_OUT))
    return place.go(answer=answer.id, page=page, saved=saved)


def _pull_apart(visit: Visit, place: Place, answer: Answer) -> Response:
    """Make a spelling an answer of its own, and show it next: at once if the answer on the screen has its grade."""
    project, spelling = visit.project, visit.whole("apart")
    sheet, source = allowed(visit, place, spelling)
    decided = source == answer and not place.blind_act and sheet.verdict(answer).standing
    spellings = [other.id for other in answer.spellings]
    saved = saving.record(visit, lambda: project.pull_apart(spelling, rater=visit.rater))
    pulled = project.answer(spelling)
    rest = next((other for other in map(project.answer, spellings) if other != pulled), None)
    if decided or rest is None:
        return place.go(answer=pulled.id, saved=saved)
    return place.followed_by(pulled.id).go(answer=rest.id, page=visit.whole("page", 1), saved=saved)


def _put_off(visit: Visit, place: Place, sheet: Sheet, answer: Answer) -> Response:
    """Note that the rater is unsure of the answer, and go on."""
    project, note, unsure = visit.project, visit.text("comment"), sheet.verdict(answer).unsure
    onward = place.without(sheet, answer).passing(answer.id)
    if unsure and unsure.rater == visit.rater and note.strip() in ("", unsure.comment):
        visit.tell(Message("That answer stays put off."))
        return onward.go_on("")
    return onward.go_on(
        saving.record(visit, lambda: project.decide(answer, None, rater=visit.rater, act=Act.UNSURE, comment=note))
    )


def _grade(visit: Visit, place: Place, sheet: Sheet, answer: Answer) -> Response:
    """Record the grade of the answer, and of its group if that was confirmed, and go on."""
    project, rater, was_exact = visit.project, visit.rater, sheet.exact_spelling
    confirming = "" if place.blind_act else visit.text("confirm")
    grade = decimal_number(confirming or visit.text("grade"))
    followers = [project.answer(whole_number(text)) for text in visit.texts("follower")] if confirming else []
    group = [other for other in followers if _all_spellings_shown(visit, other)]
    # A group's key leaves alone the answer that was graded singly with that group, so that one comes next.
    earlier_group = groups.graded_with(sheet, answer) if confirming else []
    leaders = [
        other.id for other in earlier_group if sheet.verdict(other).single and sheet.grades.value(other) != grade
    ]
    onward = place.without(sheet, answer).followed_by(*leaders)
    comment, act = comments.for_grade(visit, sheet, answer, grade), _act(visit, place, sheet, answer)
    rejoin = set(map(whole_number, visit.text("rejoin").split())) if visit.visitor.is_owner else set()

    def write() -> None:
        if act is Act.AUDIT:
            audits.record(project, answer, grade, rater, comment)
        else:
            project.decide(answer, grade, rater=rater, act=act, comment=comment, group=group, rejoin=rejoin)

    saved = saving.record(visit, write)
    sheet = project.sheets[sheet.number]  # the end of an audit makes new sheets
    if not place.blind_act and any(sheet.verdict(sheet.by_text[other.id]).disputed for other in (answer, *group)):
        visit.tell(Message("Another rater decided otherwise. Both decisions are kept until the owner settles it."))
    if len(group) < len(followers):
        visit.tell(Message("Left out, since a new spelling has come in: {n}.", n=len(followers) - len(group)))
    if sheet.exact_spelling and not was_exact:
        visit.tell(
            Message(
                "Two spellings now have different grades, so capitals and punctuation count for all of item {item}.",
                item=sheet.item.id,
            )
        )
    return onward.go_on(saved)


def _act(visit: Visit, place: Place, sheet: Sheet, answer: Answer) -> Act:
    """Return what a grade is recorded as. It settles others only if its rater saw them all, and has the say."""
    if place.blind_act:
        return place.blind_act
    verdict = sheet.verdict(answer)
    saw_all = visit.whole("seen", 0) == len(sheet.histories.get(answer.index, ()))
    return Act.SETTLE if verdict.opinions and saw_all and (visit.visitor.is_owner or verdict.outdated) else Act.GRADE


@routes.post("/undo", Access.RATER)
def undo(visit: Visit) -> Response:
    """Take back the rater's last decision, and return to where it was made."""
    place, project = Place.of(visit), visit.project
    last = screens.undoable(visit, place)
    # The page names what it offers to undo, so that a request sent twice takes back one decision.
    if not last or visit.text("batch", last.first.batch) != last.first.batch:
        raise InputError("This page is out of date, so nothing was undone. Reload it.")
    first, sheet = last.first, sheet_of(project, last.first)
    blind = next((queue for queue, act in BLIND_ACTS.items() if act is first.act), None)
    if not (blind or place.blind_act) and project.find(first.text):
        visit.sheet(sheet.number)
    project.undo(visit.rater)
    visit.tell(Message("Your last decision was taken back."))
    sheet = project.sheets[sheet.number]  # reopening an audit makes new sheets
    answer = sheet.by_text.get(first.text)
    place = place.without(sheet, answer)
    if first.response:
        learner = next((row.person for row in sheet.rows if row.id == first.response), None)
        if place.back:
            return go(place.back)
        return go("/learner", person=learner) if learner else go("/learners")
    if sheet.kind.by_key and place.queue in (None, Queue.ITEM) and not place.back:
        return go("/variants", item=sheet.number)
    if answer is None or (first.act in (Act.PULL_OUT, Act.APART) and visit.text("answer")):
        return place.go(answer=visit.text("answer"))
    if blind and blind is not place.queue:
        return go("/grade", queue=blind, answer=answer.id)
    if place.item in (None, answer.item):
        return place.go(answer=answer.id)
    return go("/grade", item=answer.item, answer=answer.id)

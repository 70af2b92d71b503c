"""The grading page: one answer from a queue, and the decision on it."""

from dataclasses import dataclass
from itertools import chain, filterfalse

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import audits, double_rating, queues
from rotstift.project.decisions import Act
from rotstift.project.given import Answer
from rotstift.project.queues import BLIND, Queue
from rotstift.project.sheet import Sheet
from rotstift.web.routing import Access, Forbidden, Routes, Visit, decimal_number, go, whole_number

FOLLOWERS_PER_PAGE = 8
# A guess on the screen pulls the rater towards it, so a doubtful one is not shown.
SUGGESTED_FROM = 0.75

routes = Routes()


@dataclass(frozen=True, slots=True)
class Place:
    """Where a rater is working. Without a queue, on one answer that they picked from the list at `back`."""

    queue: Queue | None
    item: int | None
    past_target: bool
    back: str

    @classmethod
    def of(cls, visit: Visit) -> "Place":
        item = visit.whole("item") if visit.text("item") else None
        queue = next((queue for queue in Queue if queue == visit.text("queue")), None)
        back = visit.text("back")
        return cls(
            Queue.ITEM if item is not None else None if queue is Queue.ITEM else queue,
            item,
            bool(visit.text("more")),
            back if back.startswith(("/answers?", "/search?", "/contradictions", "/learner?")) else "",
        )

    def fields(self) -> dict[str, object]:
        queue = None if self.queue is Queue.ITEM else self.queue
        fields = {"queue": queue, "item": self.item, "more": 1 if self.past_target else None, "back": self.back}
        return {name: value for name, value in fields.items() if value}


def _allowed(visit: Visit, place: Place, text: int) -> tuple[Sheet, Answer]:
    """Beside their own items, a rater may grade what a blind sample holds."""
    project = visit.project
    answer = project.answer(text)
    if place.queue is Queue.SECOND:
        if answer not in double_rating.sample(project):
            raise Forbidden("This answer is not in the sample. Go back to the overview.")
    elif not (place.queue is Queue.AUDIT and audits.drew(project, answer)):
        visit.sheet(answer.item)
    return project.sheets[answer.item], answer


@routes.get("/grade", Access.RATER)
def show(visit: Visit) -> Response:
    place, project = Place.of(visit), visit.project
    held = [found for seen in visit.desk.presence(but=visit.rater).values() if (found := project.find(seen.id))]
    waiting = None
    if place.queue is Queue.PLACEMENT:
        own = visit.desk.rounds.setdefault(visit.rater, queues.PlacementRound(visit.graded, visit.rater))
        waiting = own.waiting(held)
    elif place.queue and place.queue is not Queue.ITEM:
        waiting = queues.waiting(project, place.queue, visit.rater)
    if visit.text("answer"):
        return _answer_page(visit, place, *_allowed(visit, place, visit.whole("answer")), waiting)
    if waiting is not None:
        sheet, answer = None, next(chain(filterfalse(held.__contains__, waiting), waiting), None)
    elif place.item is not None:
        sheet = visit.sheet(place.item)
        visit.wake(sheet)
        others = [answer for answer in held if answer.item == sheet.number]
        answer = None if sheet.status.resting and not place.past_target else sheet.next(others) or sheet.next()
    else:
        return go("/next")
    if answer is None:
        project.save_caches()
        return visit.render("pause.html", place=place, sheet=sheet, undoable=project.last_batch(visit.rater))
    return _answer_page(visit, place, project.sheets[answer.item], answer, waiting)


def _answer_page(visit: Visit, place: Place, sheet: Sheet, answer: Answer, waiting: list[Answer] | None) -> Response:
    blind, verdict = place.queue in BLIND, sheet.verdict(answer)
    if not (blind and sheet.ready):
        visit.wake(sheet)
    visit.desk.show(visit.rater, answer)
    own = next((opinion for opinion in verdict.opinions if opinion.rater == visit.rater), None)
    confident = not blind and (sheet.is_imitation or sheet.confidences[answer.index] >= SUGGESTED_FROM)
    commented = own if blind else own or verdict.standing
    return visit.render(
        "grade.html",
        place=place,
        sheet=sheet,
        answer=answer,
        blind=blind,
        verdict=verdict,
        scored=sheet.inference.scores[answer.id] if sheet.is_imitation else None,
        suggested=sheet.value(answer) if confident and not verdict.opinions else None,
        comment=commented.comment if commented else "",
        seen=len(sheet.histories.get(answer.index, ())),
        followers=visit.page(
            [] if blind or place.queue is Queue.PLACEMENT else sheet.followers(answer), FOLLOWERS_PER_PAGE
        ),
        waiting=None if waiting is None or place.queue is Queue.PLACEMENT else len(waiting),
        undoable=visit.project.last_batch(visit.rater),
    )


@routes.post("/decide", Access.RATER)
def decide(visit: Visit) -> Response:
    place, project = Place.of(visit), visit.project
    sheet, answer = _allowed(visit, place, visit.whole("answer"))
    if visit.text("terms", sheet.terms) != sheet.terms:
        raise InputError("The scale or rubric of this item has just been changed. Reload the page and decide again.")
    if visit.text("pull"):
        project.decide(_allowed(visit, place, visit.whole("pull"))[1], None, rater=visit.rater, act=Act.PULL_OUT)
        return go("/grade", **place.fields(), answer=answer.id, page=visit.whole("page", 1))
    comment = visit.text("comment")
    if visit.text("unsure") and place.queue not in BLIND:
        project.decide(answer, None, rater=visit.rater, act=Act.UNSURE, comment=comment)
    elif place.queue is Queue.AUDIT:
        audits.record(project, answer, visit.number("grade"), visit.rater, comment)
    else:
        confirming = visit.text("confirm") if place.queue not in BLIND else ""
        group = [project.answer(whole_number(text)) for text in visit.texts("follower")] if confirming else []
        grade, act = decimal_number(confirming or visit.text("grade")), _act(visit, place, sheet, answer)
        project.decide(answer, grade, rater=visit.rater, act=act, comment=comment, group=group)
    if place.queue not in BLIND and not visit.text("unsure") and sheet.verdict(answer).disputed:
        visit.tell(Message("Another rater decided otherwise. Both decisions are kept until the owner settles it."))
    return go("/grade", **place.fields()) if place.queue else go(place.back or "/")


def _act(visit: Visit, place: Place, sheet: Sheet, answer: Answer) -> Act:
    """A decision supersedes others only if its rater had them all on the screen, and has the say."""
    if place.queue is Queue.SECOND:
        return Act.SECOND
    verdict = sheet.verdict(answer)
    saw_all = visit.whole("seen", 0) == len(sheet.histories.get(answer.index, ()))
    return Act.SETTLE if verdict.opinions and saw_all and (visit.visitor.is_owner or verdict.outdated) else Act.GRADE


@routes.post("/undo", Access.RATER)
def undo(visit: Visit) -> Response:
    place, project = Place.of(visit), visit.project
    last = project.last_batch(visit.rater)
    # The page names what it offers to undo, so that a request sent twice takes back one decision.
    if not last or visit.text("batch", last[0].batch) != last[0].batch:
        raise InputError("This page is out of date, so nothing was undone. Reload it.")
    first = last[0]
    answer, blind = project.find(first.text), {Act.AUDIT: Queue.AUDIT, Act.SECOND: Queue.SECOND}.get(first.act)
    if answer and not blind:
        visit.sheet(answer.item)
    project.undo(visit.rater)
    visit.tell(Message("Your last decision was taken back."))
    if first.response:
        return go("/learner", person=project.store.value("SELECT person FROM responses WHERE id = ?", first.response))
    if first.act is Act.PULL_OUT or answer is None:
        return go("/grade", **place.fields(), answer=visit.text("answer"))
    if blind:
        return go("/grade", queue=blind, answer=answer.id)
    stays = place.queue not in BLIND and place.item in (None, answer.item)
    return go("/grade", **(place.fields() if stays else {"item": answer.item}), answer=answer.id)

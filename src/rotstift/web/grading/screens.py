"""What the grading page shows: an answer with those that go with it, or that nothing is left."""

from collections.abc import Sequence
from itertools import islice

from starlette.responses import Response

from rotstift.project import audits
from rotstift.project.grading import groups
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.provisional import open_checks
from rotstift.project.queues import Queue
from rotstift.records import Source
from rotstift.web.grading import comments
from rotstift.web.grading.place import Place
from rotstift.web.rendering.saved import Saved, last_saved
from rotstift.web.routing.visit import Visit
from rotstift.web.state.lookahead import Screen

FOLLOWERS_PER_PAGE = 8
UNSEEN_ON_A_SCREEN = 12
# A guess on the screen pulls the rater towards it, so a doubtful one is not shown.
SUGGESTED_FROM = 0.75


def answer(visit: Visit, place: Place, shown: Answer, waiting: list[Answer] | None) -> Response:
    """Render the page that asks for a decision on an answer. `waiting` is the queue, if it runs across items."""
    project = visit.project
    sheet, blind = project.sheets[shown.item], bool(place.blind_act)
    if not (blind and sheet.ready):
        visit.wake(sheet)
    visit.desk.show(visit.rater, shown)
    verdict = sheet.verdict(shown)
    # A spot check must not show the grade that it checks.
    hidden = blind or shown.index in sheet.carried.by_answer
    confident = not hidden and (sheet.kind.has_rubric or sheet.grades.confidences[shown.index] >= SUGGESTED_FROM)
    alone = blind or place.queue is Queue.PLACEMENT
    coming = set(map(project.find, place.then))

    def may_show(other: Answer) -> bool:
        return other not in coming and not audits.awaits(project, other)

    earlier_group = [] if alone else list(filter(may_show, groups.graded_with(sheet, shown)))
    members = [other for other in earlier_group if not sheet.verdict(other).single]
    followers = [] if alone else members or _followers(sheet, shown, visit.rater)
    page = visit.page(list(filter(may_show, followers)), FOLLOWERS_PER_PAGE)
    saved = undoable(visit, place)
    reply = visit.render(
        "grade.html",
        place=place,
        sheet=sheet,
        answer=shown,
        blind=blind,
        verdict=verdict,
        notes=comments.notes(sheet, shown),
        view=sheet.kind.page(sheet.item, project.settings, sheet.inference, shown.id, shown.text),
        suggested=sheet.grades.value(shown) if confident and not verdict.opinions else None,
        comment=comments.prefilled(project, place, shown, visit.rater),
        seen="" if blind else len(sheet.histories.get(shown.index, ())),
        followers=page,
        spellings=[spelling.id for other in (shown, *page.rows) for spelling in other.spellings],
        own_grades={} if blind else {row.id: sheet.splits[row.id] for row in shown.rows if row.id in sheet.splits},
        correcting=bool(members),
        leader=next((other for other in earlier_group if other not in members), None),
        waiting=None if waiting is None or place.queue is Queue.PLACEMENT else len(waiting),
        audit_progress=audits.progress(project) if place.queue is Queue.AUDIT else None,
        saved=saved,
    )
    screen = Screen(shown, _likely_groups(page.rows, saved), in_item=waiting is None)
    # An audit's grades and a second rating teach the grader nothing.
    _look_ahead(visit, screen if sheet.kind.learns and not blind else None)
    return reply


def _likely_groups(followers: Sequence[Answer], saved: Saved | None) -> list[Sequence[Answer]]:
    """Return what a key may grade with an answer: nothing, all these rows, or as many as were in view last time."""
    sizes = [saved.others, len(followers), 0] if saved and saved.others else [0, len(followers)]
    return list(dict.fromkeys(tuple(followers[:size]) for size in sizes))


def _look_ahead(visit: Visit, screen: Screen | None) -> None:
    visit.desk.lookahead.expect(visit.project, visit.rater, screen, visit.desk.presence())


def _followers(sheet: Sheet, shown: Answer, rater: str) -> list[Answer]:
    """Return the answers that may be confirmed with this one. After an undo, the group taken back comes first."""
    return list(dict.fromkeys([*groups.taken_back_with(sheet, shown, rater), *sheet.followers(shown)]))


def pause(visit: Visit, place: Place, sheet: Sheet | None, passed: list[Answer]) -> Response:
    """Render the page that says that the item or queue has nothing more for now."""
    visit.project.save_caches()
    _look_ahead(visit, None)
    return visit.render(
        "pause.html",
        place=place,
        sheet=sheet,
        passed=len(passed),
        unseen=_unseen(visit, sheet) if sheet else [],
        not_checked=sheet is not None and sheet in audits.not_checked(visit.project),
        open_checks=open_checks(visit.graded) if place.queue is Queue.PLACEMENT else None,
        saved=undoable(visit, place),
    )


def _unseen(visit: Visit, sheet: Sheet) -> list[Answer]:
    """Return the answers whose grade is only inferred, the least certain first, if they fit on one screen."""
    if not sheet.kind.learns or not sheet.status.done:
        return []
    grades, names = sheet.grades, visit.project.raters.names(visit.language)
    inferred = (answer for answer in sheet.answers if grades.of_answer(answer, names).source is Source.INFERRED)
    found = list(islice(inferred, UNSEEN_ON_A_SCREEN + 1))
    if len(found) > UNSEEN_ON_A_SCREEN:
        return []
    shown = (answer for answer in found if not audits.awaits(visit.project, answer))
    return sorted(shown, key=lambda answer: grades.confidences[answer.index])


def undoable(visit: Visit, place: Place) -> Saved | None:
    """Return the rater's last decision. A blind queue knows only its own, and the one that led to this page."""
    saved = last_saved(visit.project, visit.rater)
    if saved is None or not place.blind_act or saved.first.batch == visit.text("saved"):
        return saved
    latest_audit = [audit.id for audit in visit.project.audits[-1:]]
    return saved if saved.first.act is place.blind_act and saved.first.audit in (None, *latest_audit) else None

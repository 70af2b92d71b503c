"""Giving a test: opening it, handing out codes, watching the learners, and helping one of them."""

from collections import Counter
from contextlib import ExitStack

import segno
from markupsafe import Markup
from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.giving import codes
from rotstift.project.giving.codes import LearnerProgress, Stage
from rotstift.project.giving.preparing import given_test
from rotstift.project.storage import arrivals, recordings
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go, whole_number
from rotstift.web.serving.open_test import OpenTest
from rotstift.web.serving.sockets import own_address
from rotstift.web.state.uploads import Upload

routes = Routes()

STAGES = {
    Stage.STUCK: Message("stuck"),
    Stage.WORKING: Message("at work"),
    Stage.NOT_STARTED: Message("not started"),
    Stage.FINISHED: Message("finished"),
}
_LEARNERS_ON_A_PAGE = 300


def qr_code(link: str) -> Markup:
    return Markup(segno.make_qr(link, error="m").svg_inline(omitsize=True, light="#fff"))


@routes.get("/give", Access.OWNER)
def watch(visit: Visit) -> Response:
    with visit.unlocked():
        host = own_address()
    project = visit.project
    learners = sorted(codes.progress(project), key=lambda learner: learner.stage is not Stage.STUCK)
    test = given_test(project)
    responses = sum(len(sheet.rows) for sheet in project.included)
    ready = sum(len(sheet.rows) for sheet in project.included if sheet.ready)
    scored = min(ready, recordings.counts(project.store).done) if test.oral else ready
    return visit.render(
        "giving/watch.html",
        test=test,
        learners=visit.page(learners, _LEARNERS_ON_A_PAGE),
        counts=Counter(learner.stage for learner in learners),
        stages=STAGES,
        any_lost=any(learner.lost for learner in learners),
        scored=scored,
        unscored=arrivals.count_waiting(project.store) + responses - scored,
        host=host,
        qr_code=qr_code,
    )


@routes.post("/give/open", Access.OWNER)
def open_test(visit: Visit) -> Response:
    """Open the test on this machine, or with the field `network` under the given host."""
    desk, host = visit.desk, visit.text("host") if visit.text("network") else ""
    if visit.text("network") and not host.strip():
        raise InputError("Give the name or address under which learners reach this machine.")
    if desk.open_test and desk.open_test.host != host.strip().lower():
        raise InputError("The test is open already. Close it first.")
    with ExitStack() as stack:
        given = [*visit.files("certificate"), *visit.files("key")][:2]
        files = stack.enter_context(Upload(given)).paths if given else []
        port, hear = visit.whole("port", 0), desk.hearing.resume
        desk.open_test = desk.open_test or OpenTest(visit.project, port, host, *files, hear=hear)
    return go("/give")


@routes.post("/give/close", Access.OWNER)
def close_test(visit: Visit) -> Response:
    opened, visit.desk.open_test = visit.desk.open_test, None
    if opened:
        opened.close()
    return go("/give")


@routes.post("/give/codes", Access.OWNER)
def add_codes(visit: Visit) -> Response:
    named, nameless = codes.parse_learners(visit.text("learners").splitlines()), visit.text("number").strip()
    if not named and not nameless:
        raise InputError("List the learners, or say how many codes you need.")
    number = whole_number(nameless or "0")
    new = codes.add_codes(visit.project, named) | codes.add_codes(visit.project, number)
    visit.tell(Message("New codes: {n}.", n=len(new)))
    if known := len(named) + number - len(new):
        visit.tell(Message("Learners who had a code already, and keep it: {n}.", n=known))
    return go("/give")


@routes.get("/give/codes", Access.OWNER)
def code_slips(visit: Visit) -> Response:
    learners = visit.page(codes.progress(visit.project), _LEARNERS_ON_A_PAGE)
    return visit.render("giving/codes.html", learners=learners, qr_code=qr_code)


@routes.get("/give/board", Access.OWNER)
def board(visit: Visit) -> Response:
    return visit.render("giving/board.html", qr_code=qr_code) if visit.desk.open_test else go("/give")


def _learner(visit: Visit) -> LearnerProgress:
    number = visit.whole("learner")
    if found := next((learner for learner in codes.progress(visit.project) if learner.number == number), None):
        return found
    raise InputError("This project has no such learner.")


@routes.get("/give/learner", Access.OWNER)
def taker(visit: Visit) -> Response:
    return visit.render("giving/learner.html", learner=_learner(visit), test=given_test(visit.project), stages=STAGES)


@routes.post("/give/extra-time", Access.OWNER)
def extra_time(visit: Visit) -> Response:
    learner = _learner(visit)
    codes.give_extra_time(visit.project, learner.number, whole_number(visit.text("percent").strip(" %") or "0"))
    visit.tell(Message("Saved."))
    return go("/give/learner", learner=learner.number)


@routes.post("/give/reopen", Access.OWNER)
def reopen_code(visit: Visit) -> Response:
    learner = _learner(visit)
    codes.reopen(visit.project, learner.number, whole=bool(visit.text("whole")))
    visit.tell(Message("The code {code} can be entered again.", code=learner.code))
    return go("/give/learner", learner=learner.number)

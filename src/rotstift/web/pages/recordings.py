"""Recordings: playing one, correcting its transcript or its cut, and how far the machine has come."""

from starlette.responses import Response

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.models.catalogue import SPEECH_MODELS
from rotstift.project import audits
from rotstift.project.recordings import cuts, hearing, status, transcripts
from rotstift.project.storage import recordings
from rotstift.speech.whisper import DEFAULT_MODEL
from rotstift.web.grading.place import Place
from rotstift.web.pages.grading import allowed
from rotstift.web.rendering.html import render
from rotstift.web.rendering.sound import sound
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go

routes = Routes()


def _play(visit: Visit, text: int, *, whole: bool = False) -> Response:
    store = visit.project.store
    row = recordings.find(store, text)
    if row is None or (digest := row.whole if whole else row.clip) is None:
        raise InputError("This recording is not in the project.")
    return sound(visit.request, store, digest)


@routes.get("/audio", Access.RATER)
def play(visit: Visit) -> Response:
    """Play one response to a rater who may grade it, and nothing else of the recording that it is cut from."""
    _, answer = allowed(visit, Place.of(visit), visit.whole("answer"))
    return _play(visit, answer.id)


@routes.get("/recordings/clip", Access.OWNER)
def play_any(visit: Visit) -> Response:
    """Play a response for an appeal, even one that has been replaced."""
    return _play(visit, visit.whole("text"))


@routes.get("/recordings/whole", Access.OWNER)
def play_whole(visit: Visit) -> Response:
    return _play(visit, visit.whole("text"), whole=True)


@routes.post("/transcript", Access.RATER)
def correct(visit: Visit) -> Response:
    """Record what the rater hears, and show the answer again with its new score."""
    project, place, rater = visit.project, Place.of(visit), visit.rater
    answer = project.answer(visit.whole("answer"))
    sheet, transcript = visit.sheet(answer.item), visit.text("other") or visit.text("transcript")
    if audits.awaits(project, answer):
        raise InputError("The audit is waiting for this answer. Reload the page.")
    since = sheet.ledger.corrections.get(answer.id, [])[visit.whole("corrections", 0) :]
    if since and answer.text != transcript.strip():
        visit.tell(
            Message("The transcript has just been changed to “{text}”. Save again to replace it.", text=answer.text)
        )
        return place.go(answer=answer.id, unsaved=1)
    before = project.last_batch(rater)
    with visit.unlocked():
        transcripts.correct(project, answer, transcript, rater=rater)
    after = visit.project.last_batch(rater)
    if (grade := project.sheets[answer.item].verdict(answer).grade) is not None:
        visit.tell(Message("A rater's score of {grade} stands, whatever the transcript says.", grade=grade))
    return place.go(answer=answer.id, saved=after[0].batch if after and after != before else "")


@routes.get("/recordings/status", Access.RATER)
def how_far(visit: Visit) -> Response:
    """Reply with the card that says how far hearing is, for the page's script."""
    return Response(render(visit.request, "recordings/status.html", visit=visit), media_type="text/html")


@routes.get("/recordings", Access.OWNER)
def show(visit: Visit) -> Response:
    project = visit.project
    return visit.render(
        "recordings/page.html",
        unusable=visit.page(status.unusable(project)),
        silent=visit.page([answer for answer in status.silent(project) if not audits.awaits(project, answer)]),
        long_ones=recordings.long_ones(project.store),
        heard_by=recordings.models(project.store),
        model=project.settings.speech_model or DEFAULT_MODEL,
        models=SPEECH_MODELS,
    )


@routes.post("/recordings/model", Access.OWNER)
def choose_model(visit: Visit) -> Response:
    folder = visit.text("folder").strip().strip('"')  # Windows copies a path in quotes
    hearing.choose_model(visit.project, folder or visit.text("model"), again=bool(visit.text("again")))
    visit.tell(Message("Saved."))
    return retry(visit)


@routes.post("/recordings/retry", Access.OWNER)
def retry(visit: Visit) -> Response:
    visit.desk.hearing.retry()
    return go("/recordings")


@routes.get("/recordings/cuts", Access.OWNER)
def show_cuts(visit: Visit) -> Response:
    project = visit.project
    placed = cuts.beside(project, project.answer(visit.whole("answer")))
    if not placed:
        return go("/recordings")
    return visit.render(
        "recordings/cuts.html",
        learner=placed[0].learner,
        rows=[(project.sheets[item], project.answer(row.text), row) for _, item, row in placed],
        concealed={answer.id for answer in audits.pending(project)},
    )


@routes.post("/recordings/cuts", Access.OWNER)
def move_cut(visit: Visit) -> Response:
    project = visit.project
    answer = project.answer(visit.whole("answer"))
    start, end, to = visit.number("start"), visit.number("end"), project.answer(visit.whole("to", answer.id))
    row = recordings.find(project.store, answer.id)
    # Sent twice, an exchange of two cuts would take itself back.
    if row and visit.text("cut_time") != row.cut_time:
        raise InputError("This cut has been changed since the page was shown. Reload it.")
    with visit.unlocked():
        cuts.move(project, answer, start, end, to=to)
    visit.tell(Message("Saved. The machine hears it again, and a person's score stays on record."))
    return go("/recordings/cuts", answer=answer.id)

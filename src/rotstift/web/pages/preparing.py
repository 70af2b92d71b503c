"""Preparing an imitation test: its sentences and times, the teacher's own try, and the static folder."""

from starlette.responses import HTMLResponse, JSONResponse, Response

from rotstift.errors import InputError
from rotstift.language.items import stored_languages
from rotstift.messages import Message
from rotstift.project import SUFFIX
from rotstift.project.giving import feedback, preparing, sentences, stimuli
from rotstift.project.giving.cut_off import Typed
from rotstift.project.giving.design import ImitationTest
from rotstift.project.giving.turns import MAX_ANSWER_CHARACTERS
from rotstift.project.raters import UNNAMED_OWNER
from rotstift.project.storage import giving
from rotstift.web.forms import giving_fields
from rotstift.web.rendering.sound import sound
from rotstift.web.routing.routes import Access, Routes
from rotstift.web.routing.visit import Visit, go
from rotstift.web.state import recent
from rotstift.web.state.uploads import Upload, safe_name
from rotstift.web.taking import folder
from rotstift.web.taking.page import standalone_page
from rotstift.web.taking.texts import MICROPHONE_PROBLEMS

routes = Routes()


@routes.get("/give/new", Access.LOCAL)
def new_test(visit: Visit) -> Response:
    if visit.opened:
        return go("/")
    sample = sentences.as_lines(sentences.read_sentences(sentences.SAMPLE)) if visit.text("sample") else ""
    return visit.render("giving/new.html", sample=sample)


@routes.post("/give/new", Access.OWNER)
def create_test(visit: Visit) -> Response:
    desk = visit.desk
    if visit.opened:
        raise InputError("A project is open. Close it first.")
    title = visit.text("title").strip() or Message("Sentence repetition").text(visit.language)
    path = desk.new_project or recent.free_path(safe_name(title).removesuffix(SUFFIX))
    settings = desk.settings | {"title": title, "owner": UNNAMED_OWNER.text()}
    with giving_fields.posted_list(visit) as listed:
        oral = visit.text("form") == "oral" or listed.names_recordings
        test = ImitationTest(listed.sentences, visit.text("language"), oral=oral)
        project = preparing.create(path, test, listed.recordings, **settings)
    desk.new_project = None
    desk.open(project)
    desk.tell(visit.rater, [Message("The project is saved as {file}.", file=project.path)], about=project)
    return go("/give/prepare")


@routes.get("/give/prepare", Access.OWNER)
def prepare(visit: Visit) -> Response:
    test, rubric = preparing.given_test(visit.project), visit.project.settings.load_rubric()
    with visit.unlocked():  # the first time, this reads a dictionary
        profiles = [sentences.profile(sentence, rubric, test.language) for sentence in test.sentences]
    sample = {sentence.text for sentence in sentences.read_sentences(sentences.SAMPLE)}
    recordings = giving.stimulus_recordings(visit.project.store)
    played = {text: recording.milliseconds for text, recording in recordings.items()}
    times = {own.sentence: test.times(own.syllables, 0, played.get(own.sentence.text, 0)) for own in profiles}
    return visit.render(
        "giving/prepare.html",
        recordings=recordings,
        unrecorded=stimuli.unrecorded(visit.project.store, test),
        times=times,
        microphone_problems={name: text.text(visit.language) for name, text in MICROPHONE_PROBLEMS.items()},
        most_seconds=stimuli.MAX_STIMULUS_SECONDS,
        not_for_oral=folder.NOT_FOR_ORAL,
        test=test,
        languages=stored_languages((sheet.item for sheet in visit.project.included), visit.project.settings.language),
        lines=sentences.as_lines(test.sentences),
        profiles=profiles,
        spread=sentences.LengthSpread.of(profiles),
        length_groups=sentences.LENGTH_GROUPS,
        short_syllables=rubric.loss.short_syllables,
        minutes=max(1, round(sum(map(sum, times.values())) / 60_000)),
        from_sample=any(sentence.text in sample for sentence in test.counted),
        begun=giving.has_begun(visit.project.store),
        form=giving_fields,
        where_data_goes=folder.WHERE_THE_DATA_GOES,
    )


@routes.post("/give/prepare", Access.OWNER)
def save_test(visit: Visit) -> Response:
    project = visit.project
    with giving_fields.posted_list(visit) as listed, visit.unlocked():
        sounds = {text: stimuli.playable(file) for text, file in listed.recordings.items()}
    test = giving_fields.posted_test(visit, preparing.given_test(project), listed)
    if sounds and not test.oral:
        raise InputError("Only an oral test has recordings. Prepare one on the start page.")
    preparing.save(project, test)
    if sounds:
        stimuli.store_sounds(project, sounds)
    visit.tell(Message("Saved."))
    return go("/give/prepare")


@routes.post("/give/recordings", Access.OWNER)
def add_recordings(visit: Visit) -> Response:
    """Take the recording of one `sentence`, or files that are called after their items."""
    project, sentence = visit.project, visit.text("sentence")
    listed = preparing.given_test(project).sentences
    with Upload(visit.files("file")) as upload, visit.unlocked():  # the first time, this installs the decoder
        files = {sentence: upload.paths[0]} if sentence else giving_fields.matched_files(upload.paths, listed, {})
        sounds = {text: stimuli.playable(file) for text, file in files.items()}
    stimuli.store_sounds(project, sounds)
    visit.tell(Message("Recordings saved: {n}.", n=len(sounds)))
    return go("/give/prepare")


@routes.get("/give/recording", Access.OWNER)
def play_recording(visit: Visit) -> Response:
    store, digest = visit.project.store, visit.text("digest")
    if all(own.digest != digest for own in giving.stimulus_recordings(store).values()):
        raise InputError("This recording has been replaced. Reload the page.")
    return sound(visit.request, store, digest)


@routes.get("/give/try", Access.OWNER)
def try_test(visit: Visit) -> Response:
    return HTMLResponse(standalone_page(visit.project, visit.language, stamp=visit.desk.stamp(visit.rater)))


@routes.post("/give/try", Access.OWNER)
def score_try(visit: Visit) -> Response:
    test, sheets = preparing.given_test(visit.project), {sheet.item.id: sheet for sheet in visit.project.included}
    posted = zip(visit.texts("item"), visit.texts("typed"), visit.texts("cut_off"), strict=False)
    answers = {item: Typed(text[:MAX_ANSWER_CHARACTERS], bool(cut_off)) for item, text, cut_off in posted}
    tried, language = [(sheets[item], typed) for item, typed in answers.items() if item in sheets], visit.language
    with visit.unlocked():
        return JSONResponse(feedback.for_a_try(test, tried, language))


@routes.post("/give/static", Access.OWNER)
def export_static(visit: Visit) -> Response:
    project, language = visit.project, visit.language
    return visit.download(f"{project.path.stem}.zip", lambda path: folder.write_static(project, path, language))

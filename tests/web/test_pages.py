import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
from sittings import PLACE, SENTENCE, WITHOUT_MODELS, answer, grade_until_done, grades, sitting

from rotstift.errors import ModelError
from rotstift.models import sentence_encoder
from rotstift.project import Project, audits, export
from rotstift.records import Item, Scale
from rotstift.tables import EXPORTS
from rotstift.web.rendering import marking
from rotstift.web.serving.server import ROUTES

SAMPLES = Path(__file__).parents[1] / "tables" / "samples"


def when_ready(client, path):
    for _ in range(1200):
        if "data-refresh" not in (page := client.get(path)).text:
            return page
        time.sleep(0.1)
    pytest.fail(f"{path} was never ready")


def test_learners_text_is_never_markup(desk, owner, tmp_path):
    evil = '<img src=x onerror="alert(1)">{{ 7*7 }}{n}'
    items = [replace(PLACE, id=evil, question=evil, references=(evil,)), replace(SENTENCE, stimulus=f"Zug {evil}")]
    rows = [(evil, evil, evil), ("b", evil, f"{evil} a"), (evil, "sentence", f"Zug {evil} x")]
    settings = WITHOUT_MODELS | {"title": evil, "language": "de"}
    project = Project.create(tmp_path / "evil.rotstift", sitting(*rows, items=items), **settings)
    project.prepare()
    project.configure(levels=(evil, "b"), cuts=(1,))
    project.raters.add(evil)
    export(project, tmp_path / "sent.csv")
    project.decide(answer(project, evil, evil), 0.5, comment=evil)
    desk.open(project)
    # These need a recording, a gap or a test to give.
    elsewhere = ("/audio", "/recordings/", "/variants", "/give")
    for route in ROUTES:
        if "GET" in route.methods and not route.path.startswith(elsewhere):
            page = owner.get(route.path, params={"item": 1, "person": 1, "q": evil, "name": evil, "more": 1})
            assert (page.status_code, "<img src=x" in page.text) == (200, False), route.path
    assert "&lt;img" in (page := owner.get("/grade?item=2&more=1").text) and "<img src=x" not in page
    download = owner.post("/export", data={"layout": "long"})
    assert not set('<>"') & set(download.headers["content-disposition"].split("filename")[1].strip('="'))


@pytest.mark.parametrize("value", ["", "-1", "9" * 30, "NaN", "1", "\0", "²"])
def test_any_field_gives_a_page_or_a_clear_refusal(desk, owner, value):
    names = (
        "item answer page person queue grade confirm follower pull seen batch back rater name size snapshot response"
    )
    names += " level cut target method scorer rubric layout format host port path kind-1 weight-1 scale-1"
    names += " language language-1 best-1 turn new_name title owner budget threshold"
    fields = dict.fromkeys(names.split(), value)
    desk.project.configure(rubric="weit")
    for route in ROUTES:
        if route.path in ("/close", "/share", "/report", "/adapt"):
            continue
        method = "POST" if "POST" in route.methods else "GET"
        response = owner.request(method, route.path, **{"data" if method == "POST" else "params": fields})
        assert response.status_code in (200, 400, 403, 409), route.path


def test_decision_under_a_changed_scale_is_refused(desk, owner):
    sheet = desk.project.sheet("Grund")
    desk.project.define([replace(sheet.item, scale=Scale.of([0, 1, 2]))])
    response = owner.post("/decide", data={"answer": sheet.answers[0].id, "grade": 1, "terms": sheet.terms})
    assert (response.status_code, desk.project.last_batch()) == (400, [])


@pytest.mark.parametrize(("seen", "disputed"), [(0, True), (1, False)])
def test_owner_supersedes_only_what_was_on_the_screen(desk, owner, seen, disputed):
    found = answer(desk.project, "Fahrrad", "Grund")
    desk.project.decide(found, 0.5, rater=desk.project.raters.add("B"))
    page = owner.post("/decide", data={"answer": found.id, "grade": 1, "seen": seen})
    assert desk.project.sheet("Grund").verdict(found).disputed == disputed == ("Both decisions are kept" in page.text)


def test_undo_sent_twice_takes_back_one_decision(desk, owner):
    for found in desk.project.sheet("Grund").answers[:2]:
        desk.project.decide(found, 1)
    form = {"batch": desk.project.last_batch()[0].batch}
    assert [owner.post("/undo", data=form).status_code for _ in range(2)] == [200, 400]
    assert len(desk.project.sheet("Grund").decided) == 1


def test_tab_of_another_project_cannot_write(desk, owner):
    response = owner.post("/decide", data={"answer": 1, "grade": 1}, headers={"x-rotstift-project": "another"})
    assert (response.status_code, desk.project.last_batch()) == (409, [])


def test_two_raters_on_one_item_get_different_answers(desk, client, owner):
    rater = client(desk.project.raters.new_link(desk.project.raters.add("B")))
    shown = {re.search(r'name="answer" value="(\d+)"', c.get("/grade?item=1").text)[1] for c in (owner, rater)}
    assert len(shown) == 2
    assert "B is here" in owner.get("/").text


def test_two_raters_in_placement_get_different_answers(desk, client, owner):
    project = desk.project
    project.configure(target=0.7, levels=("A", "B", "C"), cuts=(6, 11))
    grade_until_done(project)
    rater = client(project.raters.new_link(project.raters.add("B")))
    pages = [tab.get("/grade?queue=placement").text for tab in (owner, rater)]
    assert len({re.search(r'name="answer" value="(\d+)"', page)[1] for page in pages}) == 2


def test_blind_page_shows_no_grade(desk, owner):
    grade_until_done(desk.project)
    audits.start(desk.project, desk.project.included)
    for found in audits.pending(desk.project):
        page = owner.get("/grade", params={"queue": "audit", "answer": found.id}).text
        assert not re.search("suggested|Automatic score|level [0-4]|Likely to follow", page)


@pytest.mark.parametrize("layout", EXPORTS)
def test_every_export_is_a_button(desk, owner, layout):
    desk.close()
    owner.post("/upload", files={"files": ("moodle_de.csv", (SAMPLES / "moodle_de.csv").read_bytes())})
    desk.settings = WITHOUT_MODELS
    owner.post("/import")
    desk.project.prepare()
    grade_until_done(desk.project, lambda *_: 1)
    assert f'value="{layout}"' in owner.get("/finish").text
    response = owner.post("/export", data={"layout": layout, "format": "xlsx"})
    assert re.search(rf'filename="moodle_de-{layout}\.(xlsx|csv|zip|html)"', response.headers["content-disposition"])
    assert len(response.content) > 100


def test_unknown_columns_are_picked_on_the_page(desk, owner):
    desk.close()
    desk.settings = WITHOUT_MODELS
    file = {"files": ("odd.csv", b"item;wer;was\n1;a;Bonn\n1;b;Ulm\n")}
    assert 'name="role-0-2"' in owner.post("/upload", files=file).text
    assert desk.project is None
    owner.post("/import/options", data={"role-0-1": "student", "role-0-2": "response"})
    owner.post("/import")
    assert set(grades(desk.project)) == {("a", "1"), ("b", "1")}


def test_closed_project_is_offered_again(desk, owner):
    path = desk.project.path
    assert path.stem in owner.post("/close").text
    assert owner.post("/open", data={"path": __file__}).status_code == 400
    owner.post("/open", data={"path": str(path.resolve())})
    assert desk.project.path == path.resolve()


def test_package_is_graded_under_its_raters_name_and_merged(desk, client, owner):
    path, rater = desk.project.path, desk.project.raters.add("B")
    package = owner.post("/raters/package", data={"rater": rater}).content
    owner.post("/close")
    owner.post("/upload", files={"files": ("package.rotstift", package)})
    when_ready(owner, "/")
    assert owner.get("/learners").status_code == 403
    owner.post("/decide", data={"answer": answer(desk.project, "Fahrrad", "Grund").id, "grade": "0,5"})
    returned = owner.post("/send-back").content

    desk.open(Project(path))
    assert "Decisions added: 1." in owner.post("/raters/merge", files={"files": ("back.rotstift", returned)}).text
    assert (0.5, "B") in {(grade.value, grade.rater) for grade in grades(desk.project).values()}


def test_missing_model_is_shown_and_the_way_out_is_a_choice(desk, owner, monkeypatch):
    def offline(*_):
        raise ModelError("The model could not be fetched.")

    monkeypatch.setattr(type(sentence_encoder()), "encode", offline)
    desk.project.configure(embeddings=True)
    assert "The model could not be fetched." in when_ready(owner, "/grade?item=1").text
    assert desk.project.settings.embeddings
    owner.post("/without-models")
    assert 'id="decide"' in when_ready(owner, "/grade?item=1").text
    assert not desk.project.settings.embeddings


def test_large_item_that_sleeps_is_woken_in_the_background(desk, owner, monkeypatch):
    for name in (
        "project.grading.memory.AWAKE_ANSWERS",
        "web.routing.visit.QUICK_TO_WAKE",
        "web.pages.learners.QUICK_TO_WAKE",
    ):
        monkeypatch.setattr(f"rotstift.{name}", 1)
    project = desk.project
    grade_until_done(project)
    sheet = project.sheet("Wohnort")
    person = next(found for found in sheet.answers if not sheet.verdict(found).standing).rows[0].person
    page = owner.get(f"/learner?person={person}").text
    assert (f"explain={sheet.number}" in page, "Inferred mainly from" in page, sheet.awake) == (True, False, False)
    assert "One moment" in owner.get(f"/learner?person={person}&explain={sheet.number}").text
    assert "Inferred mainly from" in when_ready(owner, f"/learner?person={person}&explain={sheet.number}").text
    assert 'id="decide"' in when_ready(owner, f"/grade?item={project.sheet('Grund').number}&more=1").text
    assert sheet.awake, "two people would put each other's item to sleep"


def test_rubric_is_compared_with_the_raters(owner):
    assert "Adapted, cross-validated" in owner.post("/adapt").text


def test_no_page_sends_more_rows_than_a_person_can_read(desk, owner, tmp_path):
    items = [Item(str(number)) for number in range(60)]
    rows = [(f"p{n}", "0", f"Antwort {n}") for n in range(400)] + [("p0", item.id, "x") for item in items[1:]]
    desk.open(Project.create(tmp_path / "large.rotstift", sitting(*rows, items=items), **WITHOUT_MODELS))
    for path in (
        "/",
        "/items",
        "/learners",
        "/answers?item=1",
        "/search?q=antwort",
        "/grade?item=1",
        "/learner?person=1",
    ):
        assert (
            0
            < len(re.findall("<tr|<li|<section", re.sub("(?s)<details.*?</details>", "", when_ready(owner, path).text)))
            <= 57
        )


@pytest.mark.parametrize(
    ("accepted", "word"), [("de-AT,en;q=0.5", "Übersicht"), ("fr,de", "Übersicht"), ("fr", "Overview")]
)
def test_language_follows_the_browser(owner, accepted, word):
    assert f"<title>{word}" in owner.get("/", headers={"accept-language": accepted}).text


def test_differences_mark_what_the_other_answer_lacks():
    pieces = marking.differences("Nicht in KÖLN, sondern Bonn.", "in Köln")
    assert [piece.text for piece in pieces if piece.marked] == ["Nicht", "sondern Bonn"]


@pytest.mark.parametrize(
    ("scale", "keys"), [("0; 0.5; 1", "051"), ("0; 0.25; 0.5; 0.75; 1", "02571"), ("0; 0.5; 5; 10", "0q5w")]
)
def test_grade_keys_are_unique_and_in_order(scale, keys):
    assert "".join(marking.grade_keys(Scale.parse(scale)).values()) == keys


def test_thirds_can_be_given(desk, owner):
    desk.project.define([replace(desk.project.sheet("Grund").item, scale=Scale.of([0, 1 / 3, 1]))])
    page = when_ready(owner, "/grade?item=2").text
    found, third = re.search(r'name="answer" value="(\d+)"', page)[1], re.findall('name="grade" value="(.*?)"', page)[1]
    owner.post("/decide", data={"answer": found, "grade": third})
    assert desk.project.last_batch()[0].grade == 1 / 3


def test_notice_outlasts_the_reload_into_another_project(desk, owner):
    content = desk.project.path.read_bytes()
    desk.close()
    owner.post("/upload", files={"files": ("old.rotstift", content)}, headers={"x-rotstift-project": "none"})
    assert "You are working on a copy" in owner.get("/").text


@pytest.mark.parametrize(
    ("typed", "found"), [("lukasz muller", True), ("Mueller, Łukasz", True), ("MÜLLER", True), ("lukasz meier", False)]
)
def test_learner_is_found_as_people_type_names(desk, owner, tmp_path, typed, found):
    desk.open(Project.create(tmp_path / "n.rotstift", sitting(("Łukasz Müller", "place", "x")), **WITHOUT_MODELS))
    assert ("/learner?person=1" in when_ready(owner, f"/learners?name={typed}").text) == found


def test_doubtful_scores_can_be_reviewed_across_items_but_are_not_demanded(desk, owner):
    project = desk.project
    project.configure(target=0.5)
    grade_until_done(project)
    assert owner.get("/next").url.path == "/finish"
    seen = []
    while shown := re.search(r'name="answer" value="(\d+)"', owner.get("/grade?queue=doubtful").text):
        found = project.answer(int(shown[1]))
        least = min(sheet.grades.confidences.min() for sheet in project.included if sheet.kind.has_rubric)
        assert project.sheets[found.item].grades.confidences[found.index] == least < 0.8
        seen.append(found.item)
        owner.post("/decide", data={"answer": found.id, "grade": 2, "queue": "doubtful"})
    assert len(set(seen)) > 1


def test_finish_names_what_the_totals_leave_out(desk, owner):
    desk.project.define([replace(desk.project.sheet("Grund").item, included=False)])
    assert re.search("at most 14 points. Totals do not count .*Grund", owner.get("/finish").text)

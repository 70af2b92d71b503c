"""A teacher and her learners in real browsers."""

import re
import threading
import zipfile
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sittings import WITHOUT_MODELS, read_csv
from tabs import WCAG_AA, Tab
from voices import ToneRecogniser, recording, tone

from rotstift.project import results
from rotstift.project.giving import codes, preparing
from rotstift.project.giving.design import Duration, ImitationTest
from rotstift.project.giving.sentences import parse_sentences
from rotstift.project.storage import giving
from rotstift.tables import read_sitting
from rotstift.web import Desk, OpenTest, write_static
from rotstift.web.serving.server import listening

PRACTICE, FIRST, SECOND = "Heute scheint die Sonne.", "Der Zug fährt um acht Uhr ab.", "Wir kochen heute eine Suppe."
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=60_000)


class Learner:
    def __init__(self, context, link):
        self.page, self.problems = context.new_page(), []
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", self.problems.append)
        self.page.on("console", lambda message: "Policy" in message.text and self.problems.append(message.text))
        self.page.on("request", lambda request: "//127.0.0.1:" in request.url or self.problems.append(request.url))
        self.page.goto(link)

    def enter(self, field, value):
        self.page.fill(field, value)
        self.page.press(field, "Enter")

    def ask(self):
        self.page.wait_for_selector("button[aria-keyshortcuts=Enter]:enabled")
        self.page.keyboard.press("Enter")

    def type(self, text):
        self.page.wait_for_selector("#answer:focus")
        self.page.keyboard.insert_text(text)

    def repeat(self, text):
        self.ask()
        self.type(text)
        self.page.keyboard.press("Enter")

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text)

    def check_accessible(self):
        found = Axe().run(self.page, options=WCAG_AA)
        assert found.violations_count == 0, found.generate_report()
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def learner(chromium):
    made = []

    def open_link(link, **options):
        made.append(Learner(chromium.new_context(**{"locale": "en"} | options), link))
        return made[-1]

    yield open_link
    for own in made:
        own.page.context.close()
    assert [problem for own in made for problem in own.problems] == []


def prepare_and_open(teacher):
    teacher.follow("Prepare a test")
    teacher.page.fill("[name=sentences]", f"* {PRACTICE}\n{FIRST}\n{SECOND}")
    with teacher.page.expect_navigation(url="**/give/prepare"):
        teacher.page.get_by_role("button", name="Check the sentences").click()
    assert "do not spread over all lengths" in teacher.text
    times = {"display": "0,3", "pause": "0.1", "answer": "300", "display-more": "0", "pause-more": "0"}
    for name, value in times.items():
        teacher.page.fill(f"[name={name}]", value)
    teacher.page.select_option("[name=ending]", "sentences")
    teacher.click("Save")
    teacher.check_accessible()
    teacher.follow("Go on to give it")
    teacher.page.fill("[name=learners]", "Ana\nBo; 4711")
    teacher.click("Make codes")
    teacher.click("Open on this machine only")
    link = teacher.page.inner_text("#learners-link")
    teacher.follow("Print the codes")
    return link, *teacher.page.locator(".slips code").all_inner_texts()


def test_a_class_goes_from_sentences_to_exported_scores(chromium, learner, tmp_path):
    with closing(Desk(settings=WITHOUT_MODELS)) as desk, listening(desk) as listener, chromium.new_context() as own:
        teacher = Tab(own.new_page(), listener.link(desk.secret))
        link, anas, bos = prepare_and_open(teacher)

        # Ana scans her slip with a German phone, reloads while she types, and loses the network.
        ana = learner(f"{link}/#{anas}", locale="de", **PHONE)
        ana.page.tap("form button")
        ana.repeat("Heute")
        ana.ask()
        ana.type("Der Zug f")
        ana.page.get_by_role("button", name="ä", exact=True).tap()
        ana.page.clock.install()
        ana.page.reload()
        ana.type("hrt um acht Uhr ab.")
        ana.check_accessible()
        ana.page.context.set_offline(True)
        ana.page.keyboard.press("Enter")
        expect(ana.page.locator("#connection")).not_to_be_empty()
        ana.page.context.set_offline(False)
        ana.ask()
        ana.type("Wir kochen heute eine Sup")
        ana.page.clock.fast_forward("10:00")
        expect(ana.page.locator(".feedback > li")).to_have_count(2)
        assert ana.page.locator(".feedback .tag").count() == 1
        assert "timeout" not in ana.page.inner_text("main")

        # Bo tries to paste, looks at another window, and reloads while a sentence is shown.
        bo = learner(link)
        bo.enter("#code", "AAAA-AAAA")
        bo.sees("This code is not known")
        bo.enter("#code", bos.lower())
        bo.repeat("Sonne")
        bo.ask()
        bo.type("Der Zug")
        for keys in ("ControlOrMeta+a", "ControlOrMeta+c", "End", "ControlOrMeta+v"):
            bo.page.keyboard.press(keys)
        bo.page.evaluate("['blur', 'focus'].forEach((name) => dispatchEvent(new Event(name)))")
        preparing.save(desk.project, replace(preparing.given_test(desk.project), display=Duration(60)))
        bo.page.keyboard.press("Enter")
        bo.ask()
        bo.sees(SECOND)
        bo.page.reload()
        bo.sees("cannot be shown again")
        bo.ask()
        bo.sees("0 of 4 points")
        bo.sees("This score is automatic")

        teacher.go("/give")
        rows = [row.split() for row in teacher.page.locator("#watch tbody tr").all_inner_texts()]
        assert rows[1] == ["Bo", "4711", "finished", "1", "/", "2", "1", "1"]
        teacher.click("Close the test")
        teacher.go("/search?q=Sup")
        assert "cut off at the time limit" in teacher.text
        assert "timeout" not in teacher.text
        exports = {}
        for layout in ("tidy", "totals"):
            teacher.go("/finish")
            exports[layout] = read_csv(teacher.download(f"[name=layout][value={layout}]", tmp_path / f"{layout}.csv"))
        assert teacher.problems == []

    columns = ("student", "response", "score", "cut_off", "reloads")
    assert [tuple(row[name] for name in columns) for row in exports["tidy"]] == [
        ("Ana", FIRST, "4", "0", "1"),
        ("Ana", "Wir kochen heute eine Sup", "3", "1", "0"),
        ("4711", "Der Zug", "0", "0", "0"),
    ]
    assert exports["tidy"][2]["window_leavings"] == "1"
    assert all(row["planned_display_ms"] == "300" and int(row["display_ms"]) >= 290 for row in exports["tidy"])
    assert [(row["total"], row["missing"]) for row in exports["totals"]] == [("7", ""), ("", "2")]


class Parrot(ToneRecogniser):
    """Hears the first sentence in any sound."""

    def find_speech(self, samples, faint=False):
        return [(0, len(samples))] if samples.any() else []

    def take_in(self, samples, language):
        return super().take_in(tone(FIRST), language)


# The fake microphone, with a switch on its cable.
MUTABLE = """
window.muted = false;
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  [window.track] = (window.stream = await open(wanted)).getTracks();
  track.enabled = !muted;
  return stream;
};
"""


def test_an_oral_test_goes_from_the_microphones_check_to_a_scored_recording(chromium, learner, tmp_path, monkeypatch):
    monkeypatch.setattr("rotstift.project.recordings.hearing.speech_model", lambda _: Parrot())
    (tmp_path / "first.wav").write_bytes(recording(FIRST))
    test = ImitationTest(parse_sentences([FIRST, SECOND]), "de", pause=Duration(0.2), answer=Duration(90))
    project = preparing.create(tmp_path / "test.rotstift", test, {FIRST: tmp_path / "first.wav"}, **WITHOUT_MODELS)
    own = chromium.new_context(permissions=["microphone"])
    with closing(Desk(project)) as desk, listening(desk) as listener, own:
        teacher = Tab(own.new_page(), listener.link(desk.secret))
        teacher.go("/give/prepare")
        teacher.click("Record")
        teacher.page.wait_for_function("() => document.querySelector('meter')?.value > 0.2")
        teacher.page.wait_for_timeout(300)
        teacher.click("Stop and save")
        expect(teacher.page.locator("#stimuli h2")).to_have_text("Every sentence has its recording")
        teacher.check_accessible()
        desk.open_test = OpenTest(project, hear=desk.hearing.resume)

        ana = learner(f"{desk.open_test.address}/#{codes.add_codes(project, ['Ana'])['Ana']}", permissions=[])
        ana.page.evaluate(f"() => {{{MUTABLE}}}")
        ana.page.click("form button")
        ana.press("Check the microphone")
        ana.sees("Allow it with the icon")
        ana.page.context.grant_permissions(["microphone"])
        ana.page.evaluate("muted = true")
        ana.press("Check the microphone")
        ana.sees("Check that it is not muted")
        assert not giving.has_begun(project.store)
        ana.page.evaluate("muted = false")
        ana.press("Check the microphone")
        ana.press("Yes, go on")
        ana.ask()
        ana.sees("Speak now")
        ana.page.wait_for_function("() => document.querySelector('meter').value > 0.2")
        ana.check_accessible()
        ana.sees(re.compile(r"[1-8][0-8] s left"))
        ana.page.route("**/recording", lambda route: route.abort())
        ana.press("Hand in")
        ana.sees("No connection")
        ana.page.reload()
        ana.sees("No connection")
        ana.page.unroute("**/recording")
        ana.sees("Your answer is saved")
        ana.page.evaluate(f"() => {{{MUTABLE}}}")
        ana.press("Check the microphone")
        ana.press("Yes, go on")
        ana.ask()
        ana.sees("Speak now")
        ana.page.evaluate("track.stop()")
        ana.sees("the last sentence has no answer")
        ana.ask()
        ana.sees("The test is over")

        teacher.go("/give")
        expect(teacher.page.locator("#watch .figures")).to_contain_text(re.compile(r"answers scored\s*1"))
        found = results(project)
        assert teacher.problems == []
        assert [(said.text, grade.value) for said, grade in zip(found.responses, found.grades, strict=True)] == [
            (FIRST, 4)
        ]
        assert found.missing == {"Ana": ["2"]}


# What our page uses of jatos.js. A reload begins a new result, as it does on JATOS.
JATOS = """
const results = JSON.parse(sessionStorage.results ?? "[]").concat("");
const write = async (text) => { results[results.length - 1] = text; sessionStorage.results = JSON.stringify(results); };
window.jatos = {
  studyResultId: 7, urlQueryParameters: {}, onLoad: (run) => setTimeout(run),
  endStudy: () => (document.title = "ended"),
  appendResultData: (text) => write(results.at(-1) + text), submitResultData: write,
};
"""


@contextmanager
def web_server(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def test_the_static_folders_data_is_read_with_no_option(learner, tmp_path):
    test = ImitationTest(parse_sentences([FIRST, SECOND]), display=Duration(0.1), pause=Duration(0))
    with preparing.create(tmp_path / "test.rotstift", test, **WITHOUT_MODELS) as project:
        write_static(project, tmp_path / "site")
    with web_server(tmp_path / "site") as link:
        ana = learner(link)
        ana.enter("#name", "Ana")
        ana.repeat('= Der "Zug", fährt')
        ana.repeat(SECOND)
        ana.sees("Your answers have not been sent")
        with ana.page.expect_download() as download:
            ana.page.click("a[download]")
        download.value.save_as(tmp_path / "ana.csv")

        (tmp_path / "site" / "jatos.js").write_text(JATOS)
        bo = learner(link)
        bo.repeat(FIRST)
        bo.sees("Sentence 2 of 2")
        bo.page.reload()
        bo.repeat("Wir kochen")
        expect(bo.page).to_have_title("ended")
        results = bo.page.evaluate("JSON.parse(sessionStorage.results)")

    (tmp_path / "jatos_results.txt").write_text("\n".join(results), encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "jatos_results.jrzip", "w") as archive:
        archive.writestr("metadata.json", "{}")
        for number, result in enumerate(results):
            archive.writestr(f"study_result_7/comp-result_{number}/data.txt", result)
        archive.extractall(tmp_path / "unpacked")
    for export in ("jatos_results.txt", "jatos_results.jrzip", "unpacked"):
        sitting = read_sitting(tmp_path / "ana.csv", tmp_path / export)
        assert [(own.student, own.stimulus, own.text) for own in sitting.responses] == [
            ("Ana", FIRST, '= Der "Zug", fährt'),
            ("Ana", SECOND, SECOND),
            ("jatos-7", FIRST, FIRST),
            ("jatos-7", SECOND, "Wir kochen"),
        ]

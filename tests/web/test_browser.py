"""The product in Chromium, used as people use it."""

import re
from dataclasses import replace

import pytest
from running import serving
from sittings import PLACE, WITHOUT_MODELS, answer, demo_scores, grades, places, read_csv, sitting, true_grade

from rotstift.cli import demo
from rotstift.project import Project
from rotstift.project.kinds import KINDS
from rotstift.records import Source
from rotstift.web import Listener

TABLET = {"viewport": {"width": 768, "height": 1024}}


def test_demo_is_graded_by_keyboard_survives_a_crash_and_is_exported(tmp_path, browse, cli):
    def grade_item(tab, most=100):
        for _ in range(most):
            if tab.answer is None:
                break
            item = tab.page.inner_text("h1").removeprefix("Item ")
            tab.grade(demo_scores()[item, tab.page.text_content(".answer .text, .typed .written")])

    with serving(tmp_path, "demo") as (_, link):
        tab = browse(link)
        assert "Simulated data" in tab.text
        tab.follow("Go to the next work")
        grade_item(tab, most=3)
        stopped_at = tab.answer
    with serving(tmp_path, "demo") as (_, link):
        tab = browse(link)
        tab.follow("Go to the next work")
        assert (tab.answer, "3 of 33 decided" in tab.text) == (stopped_at, True)
        for _ in range(30):
            if "/variants" in tab.page.url:
                tab.press("g")
            elif tab.answer is not None:
                grade_item(tab)
            elif "/finish" not in tab.page.url:
                tab.go("/next")
        rows = read_csv(tab.download("[value=long]", tmp_path / "button.csv"))

    assert len(rows) == 1440
    assert {row["source"] for row in rows if row["part"] == "Grammatik"} == {"platform"}
    assert {row["source"] for row in rows if row["part"] == "C-Test"} == {"key", "confirmed as a group", "blank"}
    typed = [row for row in rows if row["part"] in ("Hören", "Nachsprechen")]
    assert {row["source"] for row in typed} == {"rater", "inferred", "scored automatically", "blank"}
    assert sum(float(row["score"]) == demo_scores()[row["item"], row["response"]] for row in typed) / 360 > 0.93
    assert cli("export", tmp_path / "demo.rotstift", "-o", tmp_path / "command.csv").exit_code == 0
    assert read_csv(tmp_path / "command.csv") == rows


def test_keys_pull_out_comment_confirm_and_undo(desk, tab, tmp_path):
    texts = ["Sie wohnt in Köln"] * 5 + [
        f"Sie wohnt in Köln {word}" for word in ["ab", "am", "an", "bei", "da", "doch", "eh", "ja", "so", "wo", "zu"]
    ]
    settings = WITHOUT_MODELS | {"method": "paper", "threshold": 0}
    desk.open(Project.create(tmp_path / "keys.rotstift", places(*texts), **settings))
    tab.page.set_viewport_size({"width": 1280, "height": 1000})
    tab.go("/grade?item=1")
    first = tab.answer
    assert "Likely to follow: 11" in tab.text
    assert tab.page.locator(".followers mark").count() == 8
    stray = tab.page.locator(".followers .written").nth(1).inner_text()

    tab.page.fill("[name=comment]", "typed early")
    tab.page.keyboard.press("Enter")
    tab.press("ArrowDown", "x", "n", "p")
    assert tab.page.input_value("[name=comment]") == "typed early"
    assert (tab.answer, "Likely to follow: 10" in tab.text) == (first, True)
    on_screen = tab.page.locator(".followers .written").all_inner_texts()
    tab.press("c")
    tab.page.keyboard.type("1 Punkt?")
    tab.press("Enter", "Shift+Digit1")

    found = dict(zip(texts, grades(desk.project).values(), strict=True))
    assert sorted(text for text, grade in found.items() if grade.source is Source.GROUP) == sorted(on_screen)
    assert (found[desk.project.answer(first).text].comment, found[stray].source) == ("1 Punkt?", Source.UNGRADED)
    assert desk.project.answer(tab.answer).text == stray
    tab.press("u")
    assert (tab.answer, desk.project.sheet("place").decided) == (first, [])
    tab.press("Shift+?")
    assert [put_off.id for put_off in desk.project.sheet("place").put_off] == [first]


def test_failed_save_shows_as_failed_and_can_be_repeated(desk, tab, listener):
    tab.go("/grade?item=1")
    shown = tab.answer
    tab.page.fill("[name=comment]", "bleibt")
    desk.project.store.rows("PRAGMA query_only = ON")
    tab.press("Escape", "1")
    assert tab.failure.startswith("Not saved.")
    assert (tab.answer, tab.page.input_value("[name=comment]"), desk.project.last_batch()) == (shown, "bleibt", [])

    desk.project.store.rows("PRAGMA query_only = OFF")
    tab.press("1")
    assert (tab.failure, desk.project.last_batch()[0].comment) == ("", "bleibt")

    listener.stop()
    tab.press("1")
    assert tab.failure.startswith("Rotstift does not answer, so it is not known whether this was saved.")


def test_imitation_is_aligned_explained_in_german_and_corrected(desk, listener, browse):
    tab = browse(listener.link(desk.secret), locale="de")
    wrong = answer(desk.project, "Das Zug nach Hamburg fährt heute später ab.", "Satz 1")
    tab.go(f"/grade?answer={wrong.id}")
    assert tab.page.locator(".deviates").all_inner_texts() == ["Der\nDas1"]
    assert re.fullmatch("„Das“ statt „Der“.*Stufe 2", tab.page.inner_text(".deviations"))
    tab.press("3")
    assert desk.project.sheet("Satz 1").grades.values[wrong.index] == 3


def test_right_to_left_answer_runs_from_the_right(desk, tab, tmp_path):
    arabic = sitting(("a", "place", "في المدرسة."), items=[replace(PLACE, language="ar")])
    desk.open(Project.create(tmp_path / "rtl.rotstift", arabic, **WITHOUT_MODELS))
    tab.go("/grade?item=1")
    assert tab.page.eval_on_selector(".answer .text", "text => getComputedStyle(text).direction") == "rtl"


@pytest.fixture
def served_empty(empty_desk):
    listener = Listener(empty_desk)
    yield empty_desk, listener
    listener.stop()


def test_whole_day_with_two_raters(served_empty, browse, tmp_path):
    desk, listener = served_empty
    head = browse(listener.link(desk.secret), **TABLET)
    start_project(head, tmp_path)
    raters = invite(head, browse)
    grade_side_by_side(desk, raters)
    disagree_and_settle(desk, head, raters)
    add_latecomers(desk, head)
    place_and_audit(desk, head)
    export_appeal_and_erase(desk, head, tmp_path)
    for path in ("/", "/settings", "/adapt", "/contradictions", "/answers?item=2", "/search?q=kaputt", "/nowhere"):
        head.go(path)
        head.check_accessible()


def work_through(desk, tab):
    while tab.answer:
        tab.grade(true_grade(desk.project, desk.project.answer(tab.answer)))


def start_project(head, tmp_path):
    early = tmp_path / "sitting.csv"
    early.write_bytes(b"".join(demo.RESPONSES.read_bytes().splitlines(keepends=True)[: 1 + 55 * 6]))
    head.check_accessible()
    head.page.set_input_files("[name=files]", early)
    head.page.set_input_files("[name=items]", demo.ITEMS)
    head.click("Read the file")
    assert re.search(r"People\s+55\s+Items\s+6\s+Answers\s+330", head.text)
    head.check_accessible()
    head.page.fill("[name=owner]", "Head")
    head.click("Create the project")
    head.page.wait_for_url("**/items")
    head.settle()
    head.check_accessible()
    head.page.fill("[name=weight-2]", "2")
    head.page.fill("[name=references-1]", "in Leipzig\nin Leipzich")
    head.page.uncheck("[name=included-6]")
    head.click("Save and go on")
    assert "Items done" in head.text and "Satz 3" not in head.text
    head.go("/items")
    assert head.page.input_value("[name=references-1]") == "in Leipzig\nin Leipzich"


def invite(head, browse):
    head.go("/raters")
    head.page.fill("[name=host]", "127.0.0.1")
    head.page.fill("[name=port]", "0")
    head.click("Put the project on the network")
    raters = []
    for name in ("Rater A", "Rater B"):
        head.page.fill("[name=name]", name)
        head.click("Add rater")
        raters.append(browse(head.page.input_value("#invitation"), ignore_https_errors=True, **TABLET))
    head.page.select_option("[name=rater-1]", label="Rater A")
    head.page.select_option("[name=rater-2]", label="Rater B")
    head.click("Save")
    head.page.fill("[name=size]", "6")
    head.click("Draw a sample")
    head.check_accessible()
    return raters


def grade_side_by_side(desk, raters):
    for rater in raters:
        rater.go("/grade?queue=second")
        work_through(desk, rater)
        rater.go("/next")
        rater.check_accessible()
    assert [rater.page.inner_text("h1") for rater in raters] == ["Item Wohnort", "Item Grund"]
    while working := [rater for rater in raters if "Nothing is waiting for you" not in rater.text]:
        for rater in working:
            assert "Demo " not in rater.page.content()
            if rater.answer:
                rater.grade(true_grade(desk.project, desk.project.answer(rater.answer)))
            else:
                rater.go("/next")
    assert all(sheet.status.done for sheet in desk.project.included)


def disagree_and_settle(desk, head, raters):
    head.go("/raters")
    assert re.search(r"Rated twice\s+6 / 6.*Rater against rater\s+100%", head.text, re.S)
    disputed = answer(desk.project, "Der Zug zu Hamburg fährt heute später ab.", "Satz 1")
    for rater in raters:
        rater.go(f"/grade?answer={disputed.id}")
    raters[0].check_accessible()
    raters[0].grade(3)
    raters[1].grade(1)
    head.go("/")
    head.follow("Raters disagree")
    assert re.search(r"3\s+Rater A", head.text) and re.search(r"1\s+Rater B", head.text)
    head.check_accessible()
    head.grade(2)
    assert "Nothing more is waiting" in head.text
    head.check_accessible()


def add_latecomers(desk, head):
    decided = desk.project.store.rows("SELECT * FROM decisions")
    head.go("/settings")
    head.page.set_input_files("[name=files]", demo.RESPONSES)
    head.click("Read the file")
    assert "New people: 5." in head.text
    head.click("Add to the project")
    assert ("People: 60" in head.text, desk.project.store.rows("SELECT * FROM decisions")) == (True, decided)
    head.go("/next")
    while "/finish" not in head.page.url:
        work_through(desk, head)
        head.go("/next")


def place_and_audit(desk, head):
    head.go("/placement")
    for field, cut in zip(head.page.locator("[name=cut]").all(), ("3", "6", "8,5", "11"), strict=False):
        field.fill(cut)
    head.click("Save")
    head.check_accessible()
    head.follow("Grade the answers that could move someone")
    while "/finish" not in head.page.url:  # a check can put a finished item in doubt again
        work_through(desk, head)
        head.go("/next")
    head.go("/placement")
    assert "No further check is needed" in head.text
    head.go("/audit")
    head.check_accessible()
    head.click("Start the audit")
    while head.answer:
        found = desk.project.answer(head.answer)
        head.grade(desk.project.sheets[found.item].grades.values[found.index])
    head.go("/finish")
    assert re.search(r"Passed\. With 95% confidence, at least (9[5-9]|100)", head.text)


def export_appeal_and_erase(desk, head, tmp_path):
    assert "<svg" in head.download("[action='/report'] button", tmp_path / "report.html").read_text(encoding="utf-8")
    totals = read_csv(head.download("[value=totals]", tmp_path / "totals.csv"))
    assert len(totals) == 60 and {row["level"] for row in totals} == {"A1", "A2", "B1", "B2", "C1"}

    head.go("/learners")
    head.check_accessible()
    head.follow("Demo 01")
    head.page.locator("summary").first.click()
    head.page.locator("select").first.select_option("0")
    head.click("Change for this learner only")
    assert "moved since" in head.text
    assert re.search("Grade 0 · this learner only\\s+Undo", head.page.inner_text(".saved"))
    head.check_accessible()
    head.go("/finish")
    assert "What has moved since each export" in head.text
    head.check_accessible()
    again = read_csv(head.download("[value=totals]", tmp_path / "again.csv"))
    assert float(again[0]["total"]) == float(totals[0]["total"]) - 1
    assert re.search(r"What moved: [23]", head.text)

    head.go("/learner?person=1")
    head.page.get_by_text("Erase this learner").click()
    head.page.check("[name=sure]")
    head.click("Erase for good")
    assert "Demo 01" not in head.text and b"Demo 01" not in desk.project.path.read_bytes()


def test_an_item_shows_the_fields_of_the_kind_that_is_chosen(tab):
    tab.go("/items")
    fields = ("references", "keywords", "scale", "exact_spelling")
    for name, kind in KINDS.items():
        tab.page.select_option("[name=kind-1]", name.value)
        assert {field for field in fields if tab.page.is_visible(f"[name={field}-1]")} == kind.fields - {"target"}

"""The page's scripts in Chromium: a key press is one decision, on what was on the screen, and typed text is kept."""

from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from sittings import WITHOUT_MODELS, grades, places

from rotstift.project import Project
from rotstift.project.grading.decisions import Act
from rotstift.records import Scale, Source

TOWNS = ["Bonn", "Ulm", "Kiel", "Trier", "Essen", "Jena", "Mainz", "Gera"]
ONE_CLUSTER = {"method": "paper", "threshold": 0}
GROUP = ["Sie wohnt in Köln"] * 5 + [
    f"Sie wohnt in Köln {word}" for word in ["ab", "am", "an", "bei", "da", "doch", "eh", "ja", "so", "wo", "zu"]
]
SMALL_LAPTOP = {"width": 1024, "height": 690}
SHIFT, CAPS, ALT_GR = {"shiftKey": True}, {"modifierCapsLock": True}, {"modifierAltGraph": True}


@pytest.fixture
def desk(empty_desk):
    return empty_desk


@pytest.fixture
def grading(start, tab):
    """Open the grading page on these answers."""

    def open_page(*texts, **settings):
        project = start(*texts, **settings)
        tab.go("/grade?item=1&more=1")
        return project

    return open_page


def stop_clock(tab):
    tab.page.clock.pause_at(tab.page.evaluate("Date.now()") / 1000 + 30)


def strike(tab, key, code, modifiers):
    """A key as some keyboard sends it."""
    tab.read()
    tab.page.dispatch_event("main", "keydown", {"key": key, "code": code, **modifiers})
    tab.settle()


def decided(project):
    return sum(len(sheet.decided) for sheet in project.included)


@contextmanager
def reply_withheld(tab, desk):
    """The server hangs until the block ends."""
    tab.read()
    with desk.lock:
        yield
    tab.settle()


@pytest.mark.parametrize("by", ["key", "click"])
def test_double_tap_is_one_decision_but_a_quick_rater_is_not_slowed(grading, tab, by):
    def tap(after):
        tab.page.clock.run_for(after)
        if by == "key":
            tab.page.keyboard.press("1")
        else:
            tab.page.locator(".grade[value='1']").click(force=True)
        tab.settle()
        return decided(project), tab.hint.startswith("Ignored")

    project = grading(*TOWNS)
    stop_clock(tab)
    assert [tap(after) for after in (0, 120, 300)] == [(1, False), (1, True), (1, True)]
    assert [tap(after) for after in (420, 420, 300)] == [(2, False), (3, False), (3, True)]


def test_other_key_counts_once_it_can_be_a_reaction_and_undo_at_once(grading, tab):
    def tap(key, after):
        tab.page.clock.run_for(after)
        tab.page.keyboard.press(key)
        tab.settle()
        return decided(project), tab.hint.startswith("Ignored")

    project = grading(*TOWNS)
    stop_clock(tab)
    assert [tap("1", 0), tap("0", 250), tap("5", 50)] == [(1, False), (2, False), (2, True)]
    assert [tap("u", 0), tap("u", 150)] == [(1, False), (1, True)]


def test_keys_mean_the_same_on_every_keyboard(grading, tab):
    project = grading(*GROUP, **ONE_CLUSTER)
    project.define([replace(project.sheet("place").item, scale=Scale.parse("0; 0.25; 0.5; 0.75; 1"))])
    tab.go("/grade?item=1")
    s, capital_s = ("s", "KeyS", {}), ("S", "KeyS", CAPS)
    strokes = {
        "US 1": ([("1", "Digit1", {})], (1, "single")),
        "US Shift 1": ([("!", "Digit1", SHIFT)], (1, "group")),
        "UK Shift 2": ([('"', "Digit2", SHIFT)], (0.25, "group")),
        "German Shift 7": ([("/", "Digit7", SHIFT)], (0.75, "group")),
        "German 7 with Caps Lock": ([("/", "Digit7", CAPS)], (0.75, "single")),
        "German AltGr 7": ([("{", "Digit7", ALT_GR)], None),
        "German AltGr 7 on Windows": ([("{", "Digit7", {"ctrlKey": True, "altKey": True})], None),
        "German ?": ([("?", "Minus", SHIFT)], (None, "single")),
        "French 1": ([("1", "Digit1", SHIFT)], (1, "single")),
        "French 7 without Shift": ([("è", "Digit7", {})], (0.75, "single")),
        "French 1 with Caps Lock too": ([("&", "Digit1", SHIFT | CAPS)], (1, "single")),
        "French S, 0": ([s, ("Shift", "ShiftLeft", SHIFT), ("0", "Digit0", SHIFT)], (0, "group")),
        "French ?": ([("?", "KeyM", SHIFT)], (None, "single")),
        "number pad": ([("5", "Numpad5", {})], (0.5, "single")),
        "Caps Lock S, number pad": ([capital_s, ("1", "Numpad1", CAPS)], (1, "group")),
        "S taken back": ([s, ("Escape", "Escape", {}), ("1", "Digit1", {})], (1, "single")),
        "End on the number pad": ([("End", "Numpad1", {})], None),
    }
    for name, (keys, expected) in strokes.items():
        for key in keys:
            strike(tab, *key)
        batch = project.last_batch()
        found = (batch[0].grade, "group" if batch[-1].act is Act.GROUP else "single") if batch else None
        assert found == expected, name
        if batch:
            strike(tab, "U", "KeyU", CAPS)
    assert "Num Lock" in tab.hint
    for key in [("f", "KeyF", {}), ("/", "Period", SHIFT), ("/", "NumpadDivide", {})]:
        strike(tab, *key)
        expect(tab.page.locator("#search")).to_be_focused()
        tab.press("Escape")


def test_group_key_without_a_group_neither_grades_nor_searches(grading, tab):
    project = grading("Bonn")
    project.define([replace(project.sheet("place").item, scale=Scale.parse("0; 0.75; 1"))])
    tab.go("/grade?item=1")
    strike(tab, "/", "Digit7", SHIFT)
    assert (decided(project), tab.hint.startswith("There is no group")) == (0, True)
    expect(tab.page.locator("#search")).not_to_be_focused()


def test_comment_typed_during_a_slow_reply_stays_a_comment(grading, tab, desk):
    project = grading(*GROUP, **ONE_CLUSTER)
    tab.press("ArrowDown", "ArrowDown")
    third, fourth = tab.page.locator(".follower .written").all_inner_texts()[2:4]
    with reply_withheld(tab, desk):
        tab.page.keyboard.type("x1")
        assert tab.hint.startswith("Ignored")
        tab.page.keyboard.type("cnur ")
    tab.read()
    tab.page.keyboard.type("1 Punkt, aus")
    assert (tab.page.input_value("#comment"), decided(project)) == ("nur 1 Punkt, aus", 0)
    assert (tab.page.inner_text("[aria-current] > .written"), third in tab.page.inner_text(".saved")) == (fourth, True)


@pytest.mark.parametrize("towns", [TOWNS, TOWNS[:1]], ids=["an answer follows", "none follows"])
def test_comment_typed_after_a_grade_is_kept(grading, tab, desk, towns):
    project = grading(*towns)
    with reply_withheld(tab, desk):
        tab.page.keyboard.type("1cg")
    tab.read()
    tab.page.keyboard.type("ut 0")
    assert (tab.page.input_value("#comment"), decided(project)) == ("gut 0", 1)
    assert tab.hint.startswith("The last decision was saved without what you typed")


def test_group_key_confirms_only_the_rows_in_view(grading, tab):
    tab.page.set_viewport_size(SMALL_LAPTOP)
    project = grading(*GROUP, **ONE_CLUSTER)
    project.define([replace(project.sheet("place").item, question="Lesen Sie den Text.\n" * 30)])
    tab.go("/grade?item=1")
    tab.press("x")
    for control in tab.page.locator(".together button, [form=undo]").all():
        expect(control).to_be_in_viewport(ratio=1)
    uncovered = """rows => rows.filter((row) => {
        const box = row.getBoundingClientRect();
        return row.contains(document.elementFromPoint(box.left + 30, box.bottom - 2));
    }).map((row) => row.querySelector(".written").textContent)"""
    in_view = tab.page.eval_on_selector_all(".followers > li", uncovered)
    assert 2 <= len(in_view) < 8
    assert tab.page.inner_text("#on-screen") == str(len(in_view) + 1)
    tab.check_accessible()
    tab.press("s", "1")
    found = zip(GROUP, grades(project).values(), strict=True)
    assert sorted(text for text, grade in found if grade.source is Source.GROUP) == sorted(in_view)


def test_comments_survive_an_undo_and_the_skip_link(grading, tab):
    grading(*TOWNS)
    first = tab.answer
    tab.page.fill("#comment", "first")
    tab.press("Enter", "1")
    second = tab.answer
    assert tab.page.input_value("#comment") == ""
    tab.page.fill("#comment", "second")
    tab.page.focus(".skip")
    tab.press("Enter", "u")
    assert (tab.answer, tab.page.input_value("#comment")) == (first, "first")
    tab.press("1")
    assert (tab.answer, tab.page.input_value("#comment")) == (second, "second")


def test_browser_asks_before_a_link_loses_typing_and_only_then(grading, tab):
    asked = []
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    grading(*TOWNS)
    tab.press("c", "a")
    tab.page.get_by_role("link", name="Overview").click(no_wait_after=True)
    tab.page.wait_for_function("true")
    assert (asked, tab.page.input_value("#comment")) == (["beforeunload"], "a")
    tab.press("Escape")
    tab.click("Unsure")
    tab.follow("Overview")
    assert asked == ["beforeunload"]


def test_typing_outlasts_the_saving_of_another_form(grading, tab):
    grading(*TOWNS).raters.add("B")
    tab.go("/raters")
    tab.page.fill("[name=size]", "7")
    tab.page.fill("form[action='/raters'] [name=name]", "Kim")
    tab.click("Add rater")
    assert (tab.page.input_value("[name=size]"), tab.page.input_value("form[action='/raters'] [name=name]")) == (
        "7",
        "",
    )


def test_stale_settings_tab_is_refused_and_keeps_its_text(grading, tab, desk, tmp_path):
    grading(*TOWNS)
    tab.go("/settings")
    tab.page.fill("[name=title]", "typed")
    tab.page.fill("[name=target]", "many")
    tab.click("Save")
    assert tab.failure.startswith("Not saved.")
    tab.page.fill("[name=target]", "90")
    desk.open(Project.create(tmp_path / "other.rotstift", places("Ulm"), **WITHOUT_MODELS))
    tab.click("Save")
    assert "Another project or link has been opened" in tab.failure
    assert (desk.project.settings.title, tab.page.input_value("[name=title]")) == ("other", "typed")


def test_comment_is_kept_when_another_tab_was_quicker(grading, tab):
    project = grading(*TOWNS)
    found = project.answer(tab.answer)
    project.decide(found, 0, comment="from the other tab")
    tab.page.fill("#comment", "from this tab")
    tab.press("Enter", "1")
    assert (tab.failure, tab.answer, tab.page.input_value("#comment")) == ("Not saved.", found.id, "from this tab")
    assert "from the other tab" in tab.text


def test_hung_server_is_reported_and_the_decision_can_be_sent_again(grading, tab, desk):
    project = grading(*TOWNS)
    shown = tab.answer
    tab.page.fill("#comment", "bleibt")
    tab.press("Enter")
    with reply_withheld(tab, desk):
        tab.page.keyboard.press("1")
        tab.page.clock.fast_forward(6000)
        assert tab.failure.startswith("Rotstift has not answered yet, so it is not known whether this was saved.")
        tab.page.clock.fast_forward(20_000)
        tab.settle()
        assert tab.failure.startswith("Rotstift does not answer, so it is not known whether this was saved.")
    tab.press("1")
    assert [(made.text, made.comment) for made in project.sheet("place").log] == [(shown, "bleibt")]
    assert tab.failure == ""


def test_slow_export_is_not_cut_off(grading, tab, desk):
    project = grading("Bonn")
    tab.press("1")
    tab.go("/finish")
    with tab.page.expect_download() as download, project.lock:
        tab.page.click("[value=long]")
        tab.page.clock.fast_forward(600_000)
        assert tab.failure == "Rotstift has not answered yet. The page is still waiting."
    assert "Bonn" in download.value.path().read_text(encoding="utf-8")


def test_spelling_is_chosen_and_graded_apart_by_keyboard(grading, tab):
    project = grading("der Weg", "der Weg", "der Weg", "Der Weg.", "Der Weg.", "der weg")
    tab.check_accessible()
    tab.press("ArrowDown", "x", "1", "0")
    assert [grade.value for grade in grades(project).values()] == [1, 1, 1, 1, 1, 0]


def test_search_field_has_room_for_its_german_label(start, desk, listener, browse):
    start(*TOWNS)
    tab = browse(listener.link(desk.secret), locale="de")
    field = tab.page.locator("#search")
    field.fill(field.get_attribute("placeholder"))
    assert field.evaluate("field => field.scrollWidth <= field.clientWidth")

"""Two tabs on the same form, and the pagers within forms."""

import re
from dataclasses import replace

import pytest
from filling import Form, words
from sittings import WITHOUT_MODELS, sitting

from rotstift.project import Project
from rotstift.records import Item, Scale


def by_script(desk):
    return {"x-rotstift-project": desk.stamp("owner")}


def choice(question, name, side):
    return {f"keep-{name}": re.search(rf'name="keep-{name}" value="({side} \w+)"', question.text)[1]}


@pytest.fixture
def many_items(desk, tmp_path):
    items = [Item(str(number), language="de") for number in range(1, 61)]
    rows = [("p", item.id, "ja") for item in items]
    desk.open(Project.create(tmp_path / "many.rotstift", sitting(*rows, items=items), **WITHOUT_MODELS))
    return desk.project


@pytest.mark.parametrize("language", ["en", "de"])
def test_saving_untouched_forms_changes_nothing(desk, owner, language):
    project = desk.project
    odd = {"references": ("two\nlines",), "scale": Scale((1 / 3, 1, 6), True), "weight": 1 / 7, "language": "fr"}
    project.define([replace(project.sheets[1].item, **odd), replace(project.sheets[2].item, scale=None)])
    project.configure(target=0.995)
    before = [sheet.item for sheet in project.sheets.values()], project.settings, project.raters.all()
    for path in ("/items", "/settings"):
        assert Form(owner, path, **{"accept-language": language}).send().status_code == 200
    assert ([sheet.item for sheet in project.sheets.values()], project.settings, project.raters.all()) == before


def test_older_items_tab_saves_only_what_it_changed(desk, owner):
    older, newer = Form(owner, "/items"), Form(owner, "/items")
    newer.send({"references-1": "in Leipzig\r\nin Leipzich", "included-3": None})
    older.send({"weight-1": "2", "included-2": None})
    first, second, third = (desk.project.sheets[number].item for number in (1, 2, 3))
    assert (first.references, first.weight) == (("in Leipzig", "in Leipzich"), 2)
    assert (first.included, second.included, third.included) == (True, False, False)


def test_older_settings_tab_saves_only_what_it_changed(desk, owner):
    older, newer = Form(owner, "/settings"), Form(owner, "/settings")
    newer.send({"target": "99,5", "rubric": "binary", "owner": "Ada", "fold_sharp_s": "on"})
    older.send({"title": "Winter"})
    found = desk.project.settings
    assert (found.title, found.target, found.rubric, found.fold_sharp_s) == ("Winter", 0.995, "binary", True)
    assert desk.project.raters.names()["owner"] == "Ada"


def test_older_tab_of_assignments_saves_only_what_it_changed(desk, owner):
    first, second = map(desk.project.raters.add, "AB")
    older, newer = (Form(owner, "/raters", "/raters/assign") for _ in range(2))
    newer.send({"rater-1": first})
    older.send({"rater-2": second})
    assert [desk.project.sheets[number].assignee for number in (1, 2, 3)] == [first, second, None]
    refused = older.send({"rater-1": second})
    assert (refused.status_code, "Item Wohnort: you typed “B”, but “A” was saved" in words(refused)) == (409, True)


@pytest.mark.parametrize(("side", "kept"), [("stored", "in Halle"), ("typed", "in Jena")])
def test_clash_saves_nothing_until_a_value_is_chosen(desk, owner, side, kept):
    older = Form(owner, "/items", **by_script(desk))
    Form(owner, "/items").send({"references-1": "in Halle"})
    typed = {"references-1": "in Jena", "weight-2": "3"}
    for _ in range(2):
        question = older.send(typed)
        assert question.status_code == 409
        assert "Item Wohnort, Reference answers Saved meanwhile in Halle Yours in Jena" in words(question)
        assert (desk.project.sheets[1].item.references, desk.project.sheets[2].item.weight) == (("in Halle",), 1)
    older.send(typed | choice(question, "references-1", side))
    assert (desk.project.sheets[1].item.references, desk.project.sheets[2].item.weight) == ((kept,), 3)


def test_choice_does_not_overwrite_a_value_that_came_after_it(desk, owner):
    older = Form(owner, "/settings", **by_script(desk))
    desk.project.configure(title="second")
    question = older.send({"title": "mine"})
    desk.project.configure(title="<b>third</b>")
    again = older.send({"title": "mine"} | choice(question, "title", "typed"))
    assert (again.status_code, "&lt;b&gt;third" in again.text) == (409, True)
    assert desk.project.settings.title == "<b>third</b>"


def test_second_question_keeps_the_answer_to_the_first(desk, owner):
    older, typed = Form(owner, "/settings", **by_script(desk)), {"title": "mine", "target": "90"}
    desk.project.configure(title="theirs")
    chosen = choice(older.send(typed), "title", "typed")
    desk.project.configure(target=0.8)
    question = older.send(typed | chosen)
    assert re.findall(r'value="(\w+ \w+)" required checked', question.text) == [chosen["keep-title"]]
    older.send(typed | chosen | choice(question, "target", "stored"))
    assert (desk.project.settings.title, desk.project.settings.target) == ("mine", 0.8)


def test_same_change_in_two_tabs_is_no_clash(desk, owner):
    tabs = [Form(owner, "/items") for _ in range(2)]
    assert [tab.send({"weight-1": "2"}).status_code for tab in tabs] == [200, 200]


@pytest.mark.parametrize("shown", ["{", "7", "[1]", "null", '"ab"'])
def test_damaged_form_is_refused(desk, owner, shown):
    response = Form(owner, "/items").send({"shown": shown, "weight-1": "2"})
    assert (response.status_code, desk.project.sheets[1].item.weight) == (400, 1)


def test_turning_the_page_saves_it(many_items, tab):
    tab.go("/items")
    tab.page.fill("[name=references-2]", "doch")
    tab.click("Next ›")
    tab.page.fill("[name=weight-60]", "2")
    tab.click("‹ Previous")
    assert (tab.page.input_value("[name=references-2]"), many_items.sheets[60].item.weight) == ("doch", 2)

    rater = many_items.raters.add("B")
    tab.go("/raters")
    tab.page.select_option("[name=rater-3]", label="B")
    tab.click("Next ›")
    assert (many_items.sheets[3].assignee, "Page 2 of 2" in tab.text) == (rater, True)


def test_turning_an_untouched_page_claims_no_save(many_items, owner):
    page = Form(owner, "/items").send({"turn": "2"})
    assert ("Page 2 of 2" in page.text, "Saved." in words(page)) == (True, False)


def test_clash_is_settled_in_the_form_that_keeps_what_was_typed(desk, tab):
    tab.go("/items")
    desk.project.define([replace(desk.project.sheets[1].item, references=("in Halle",))])
    tab.page.fill("[name=references-1]", "in Jena")
    tab.page.fill("[name=weight-2]", "3")
    tab.click("Save and go on")
    assert (tab.failure.strip(), tab.page.input_value("[name=references-1]")) == ("Not saved.", "in Jena")
    tab.check_accessible()
    tab.page.get_by_role("radio", name="in Halle").check()
    tab.click("Save and go on")
    assert (desk.project.sheets[1].item.references, desk.project.sheets[2].item.weight) == (("in Halle",), 3)


def test_typo_in_settings_is_named_above_the_kept_form(desk, tab):
    tab.go("/settings")
    tab.page.fill("[name=title]", "Winter")
    tab.page.fill("[name=target]", "9o")
    tab.click("Save")
    assert tab.failure == "Not saved. Target accuracy in percent: “9o” is not a number."
    assert (tab.page.input_value("[name=title]"), desk.project.settings.title) == ("Winter", "demo")

"""The page Items."""

from dataclasses import replace
from itertools import combinations

import pytest
from filling import Form, words
from sittings import PLACE, WITHOUT_MODELS, answer, grade_until_done, grades, places, sitting

from rotstift.project import Project, acceptance, audits
from rotstift.records import Item, Kind, Scale


@pytest.fixture
def opened(desk, tmp_path):
    def open_project(given):
        desk.open(Project.create(tmp_path / "own.rotstift", given, **WITHOUT_MODELS))
        return desk.project

    return open_project


@pytest.fixture
def marks(opened):
    item = replace(PLACE, scale=Scale.parse("1-6"))
    return opened(sitting(("a", "place", "in Köln"), ("b", "place", ""), items=[item]))


@pytest.mark.parametrize(
    ("field", "typed", "problem"),
    [("scale", "0,5,1", "is not a scale"), ("weight", "x", "is not a number"), ("language", "Kölle", "not a language")],
)
def test_faulty_item_names_itself_and_saves_nothing(desk, owner, field, typed, problem):
    response = Form(owner, "/items").send({"weight-1": "2", f"{field}-2": typed})
    assert (response.status_code, f"Item Grund: “{typed}”" in response.text) == (400, True)
    assert (problem in response.text, desk.project.sheets[1].item.weight) == (True, 1)


@pytest.mark.parametrize(
    ("typed", "code"), [("Deutsch", "de"), ("de-DE", "de"), ("German", "de"), (" englisch ", "en"), ("Türkçe", "tr")]
)
def test_language_is_typed_by_name_or_code(desk, owner, typed, code):
    desk.project.define([replace(desk.project.sheets[1].item, language="fr")])
    Form(owner, "/items").send({"language-1": typed})
    assert desk.project.sheets[1].item.language == code


def test_found_language_is_named_and_can_be_returned_to(opened, owner):
    item = Item("place", question="Where does Mara live?", references=("She lives in Boston.",))
    project = opened(sitting(("a", "place", "she does not live there"), items=[item]))
    assert "Found from the texts: English." in words(owner.get("/items"))
    Form(owner, "/items").send({"language-1": "de"})
    form = Form(owner, "/items")
    assert (form.values["language-1"], "The texts look like English." in words(form.page)) == ("German", True)
    form.send({"language-1": ""})
    assert (project.sheets[1].item.language, project.sheets[1].language) == ("", "en")


def test_unclear_language_is_asked_for(opened, owner):
    opened(sitting(("a", "1", "17"), items=[Item("1")]))
    form, question = Form(owner, "/items"), "The texts do not show the language of these items. Please enter it: 1"
    assert question in words(form.page)
    form.send({"language-1": "Spanish"})
    assert question not in words(owner.get("/items"))


@pytest.mark.parametrize(("best", "blank"), [("lowest", 6), ("highest", 1)])
def test_best_mark_is_asked_for_and_outlasts_other_changes(marks, owner, best, blank):
    form, question = Form(owner, "/items"), "These scales look like school marks."
    assert (form.values["best-1"], question in words(form.page)) == ("", True)
    form.send({"best-1": best})
    form.send({"weight-1": "2"})
    Form(owner, "/items").send({"scale-1": "1; 1,5; 2; 3; 4; 5; 6"})
    assert (grades(marks)["b", "place"].value, question in words(owner.get("/items"))) == (blank, False)


def test_new_scale_of_marks_leads_to_the_question_unless_it_answers_it(desk, owner):
    assert Form(owner, "/items").send({"scale-1": "1-6"}).url.path == "/items"
    assert Form(owner, "/items").send({"scale-2": "6-1"}).url.path == "/"
    assert [desk.project.sheets[number].scale.worst for number in (1, 2)] == [None, 6]


def test_points_from_zero_do_not_inherit_the_direction_of_marks(marks, owner):
    Form(owner, "/items").send({"best-1": "lowest"})
    page = Form(owner, "/items").send({"scale-1": "0-10"})
    assert (marks.sheets[1].scale.worst, "the highest grade is the best" in words(page)) == (0, True)


def test_change_of_kind_takes_the_prompt_along(opened, owner):
    project = opened(places("in Köln"))
    Form(owner, "/items").send({"kind-1": "imitation"})
    assert (project.sheets[1].item.kind, project.sheets[1].item.stimulus) == (Kind.IMITATION, PLACE.question)


def test_capitals_and_punctuation_can_be_made_to_count(opened, owner):
    project = opened(places("der Weg", "der weg"))
    Form(owner, "/items").send({"exact_spelling-1": "on"})
    assert len(project.sheets[1].answers) == 2
    Form(owner, "/items").send({"exact_spelling-1": None})
    assert len(project.sheets[1].answers) == 1


def test_page_says_that_a_raters_grades_made_capitals_count(opened, owner):
    project, note = opened(places("der Weg", "der weg")), "a rater graded two spellings differently"
    project.pull_apart(answer(project, "der Weg").spellings[1].id)
    project.decide(answer(project, "der Weg"), 1)
    assert note not in words(owner.get("/items"))
    project.decide(answer(project, "der weg"), 0)
    assert note in words(owner.get("/items"))


def test_page_says_what_a_new_scale_did_to_grades(opened, owner):
    project = opened(places("in Köln", "Bonn"))
    project.decide(answer(project, "in Köln"), 1)
    assert "mean the same" not in words(Form(owner, "/items").send({"weight-1": "2"}))
    page = Form(owner, "/items").send({"scale-1": "0-4"})
    assert "do not mean the same now: 1. They stay on record, but do not count" in words(page)
    project.prepare()
    assert grades(project)["p0", "place"].value is None
    assert "now count again: 1." in words(Form(owner, "/items").send({"scale-1": "0; 0.5; 1"}))
    page = Form(owner, "/items").send({"scale-1": "0; 0.25; 0.5; 1"})
    project.prepare()
    assert ("still count: 1." in words(page), grades(project)["p0", "place"].value) == (True, 1)


def test_page_says_that_an_acceptance_has_lapsed(desk, owner):
    project = desk.project
    project.decide(answer(project, "Fahrrad", "Grund"), 0.5)
    acceptance.accept(project, project.sheet("Grund"))
    assert "no longer holds" not in words(Form(owner, "/items").send({"weight-2": "2"}))
    page = Form(owner, "/items").send({"references-2": "Das Rad ist platt."})
    assert ("item Grund no longer holds" in words(page), project.sheets[2].acceptance) == (True, None)


def test_page_says_that_an_audit_was_given_up(desk, owner):
    grade_until_done(desk.project)
    audits.start(desk.project, desk.project.included)
    assert "audit was given up" not in words(Form(owner, "/items").send({"weight-1": "2"}))
    assert "The running audit was given up" in words(Form(owner, "/items").send({"included-1": None}))


def test_fields_do_not_overlap_at_any_width(desk, listener, browse):
    desk.project.define([replace(desk.project.sheets[1].item, scale=Scale.parse("1-6"))])
    tab = browse(listener.link(desk.secret), locale="de")
    tab.go("/items")
    for width in (360, 768, 1024, 1440):
        tab.page.set_viewport_size({"width": width, "height": 800})
        boxes = tab.page.locator("#item-1 :is(input, select, textarea)").evaluate_all(
            "fields => fields.map(field => field.getBoundingClientRect().toJSON())"
        )
        assert all(box["left"] >= 0 and box["right"] <= width for box in boxes)
        for a, b in combinations(boxes, 2):
            assert (
                a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
            )
    tab.check_accessible()

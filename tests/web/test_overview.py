"""What the overview says and asks: suggestions, the language, the best mark, and the scorer's version."""

from dataclasses import replace

import pytest
from sittings import PLACE, WITHOUT_MODELS, answer, places, sitting

from rotstift.project import Project
from rotstift.records import Item, Scale


@pytest.fixture
def opened(desk, tmp_path):
    def open_project(given, **settings):
        project = Project.create(tmp_path / "own.rotstift", given, **WITHOUT_MODELS | settings)
        project.prepare()
        desk.open(project)
        return project

    return open_project


def test_only_the_owner_accepts_an_item_and_takes_that_back(opened, owner, client):
    project = opened(places("in Köln", "Bonn", "nicht in Köln"))
    project.decide(answer(project, "in Köln"), 1)
    rater = project.raters.add("B")
    assert client(project.raters.new_link(rater)).post("/accept", data={"item": 1}).status_code == 403
    assert "Suggestions: 2" in owner.get("/").text
    assert "accepted on" in owner.post("/accept", data={"item": 1}).text
    assert "Suggestions: 2" in owner.post("/accept/withdraw", data={"item": 1}).text


def test_overview_names_the_language_and_the_exact_target(opened, owner):
    opened(places("She lives in Boston", "I do not know where she lives"), target=0.995)
    page = owner.get("/").text
    assert "English (en), found from the texts" in page
    assert "Target: 99.5%" in page


@pytest.mark.parametrize(
    ("item", "question"),
    [(Item("place"), "Which language"), (replace(PLACE, scale=Scale.parse("1-6")), "Which end of the scale")],
)
def test_overview_asks_what_is_unclear(opened, owner, item, question):
    opened(sitting(("a", "place", "17"), items=[item]))
    assert question in owner.get("/").text


def test_item_of_two_scorer_versions_is_marked_and_can_be_scored_again(opened, owner):
    project = opened(sitting(("a", "sentence", "Der Zug kommt.")))
    with project.lock:
        project.store.write("UPDATE scores SET version = '1-2'")
        project.add(sitting(("b", "sentence", "Die Zug kommt.")))
        project.prepare()
    assert "newer version of the scorer" in owner.get("/").text
    owner.post("/rescore", data={"item": 1})
    project.prepare()
    assert "newer version of the scorer" not in owner.get("/").text

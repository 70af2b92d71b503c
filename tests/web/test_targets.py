"""Target structures in a project: marking them, reviewing, and exporting."""

from dataclasses import replace

import pytest
from filling import Form
from sittings import WITHOUT_MODELS, answer, grades, read_csv, sitting

from rotstift.project import Project
from rotstift.project.sending.exports import export
from rotstift.records import Item, Kind

COMICS = Item("comics", Kind.IMITATION, stimulus="Everyone love comic books.", language="en")
MARKED = {"span-1": "love", "accepted-1": "loves", "structure-1": "third person", "grammatical-1": "no"}
SAID = {"a": "Everyone loves comics", "b": "Everyone loved comics", "c": "comic books", "d": ""}


@pytest.fixture
def project(desk, tmp_path):
    given = sitting(*((name, "comics", text) for name, text in SAID.items()), items=[COMICS])
    desk.open(Project.create(tmp_path / "own.rotstift", given, rubric="structure", **WITHOUT_MODELS))
    return desk.project


def values(project):
    project.prepare()
    return [grade.value for grade in grades(project).values()]


def test_an_item_is_ungraded_until_its_target_is_marked(project, owner):
    assert values(project)[:3] == [None] * 3
    assert "Without a span, this item is not scored." in owner.get("/items").text
    refused = Form(owner, "/items").send(MARKED | {"span-1": "loves"})
    assert (refused.status_code, "Item comics: The span “loves” is not in" in refused.text) == (400, True)
    Form(owner, "/items").send(MARKED)
    assert values(project) == [1, 0, 0, 0]
    page = owner.get("/grade", params={"item": 1, "more": 1}).text
    assert ("<mark>love</mark>" in page, "Accuracy is unmeasured" in page) == (True, True)


def test_a_changed_target_scores_again_and_asks_for_another_look(project, owner):
    Form(owner, "/items").send(MARKED)
    project.prepare()
    project.decide(answer(project, SAID["c"], "comics"), 1)
    project.define([replace(project.sheet("comics").item, structure="agreement")])
    assert (values(project), project.outdated) == ([1, 0, 1, 0], 0)
    Form(owner, "/items").send({"accepted-1": "loves | loved"})
    assert (values(project), project.outdated) == ([1, 1, None, 0], 1)


def test_the_outcome_in_the_table_for_r_follows_the_rater(project, owner, tmp_path):
    Form(owner, "/items").send(MARKED)
    project.prepare()
    project.decide(answer(project, SAID["a"], "comics"), 0)
    project.decide(answer(project, SAID["b"], "comics"), 1)
    export(project, tmp_path / "r.csv", "tidy")
    rows = read_csv(tmp_path / "r.csv")
    assert [row["outcome"] for row in rows] == ["wrong or no context", "right", "no context", "no context"]
    assert {(row["structure"], row["grammatical"]) for row in rows} == {("third person", "FALSE")}

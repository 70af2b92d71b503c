"""The page Settings."""

import sqlite3
from contextlib import contextmanager

import pytest
from filling import Form, words
from sittings import WITHOUT_MODELS, answer, grades, places

from rotstift.imitation import load_rubric
from rotstift.project import Project
from rotstift.project.storage.settings import read_settings

GERMAN = {"accept-language": "de"}


def test_language_is_set_by_name_and_can_go_back_to_the_found_one(desk, owner, tmp_path):
    desk.open(Project.create(tmp_path / "own.rotstift", places("Sie wohnt seit Jahren in Köln"), **WITHOUT_MODELS))
    assert "Found from the texts: German." in words(owner.get("/settings"))
    assert Form(owner, "/settings").send({"language": "Kölle"}).status_code == 400
    Form(owner, "/settings").send({"language": "Englisch"})
    assert (desk.project.settings.language, desk.project.sheets[1].language) == ("en", "en")
    assert "As in Settings: English. The texts look like German." in words(owner.get("/items"))
    Form(owner, "/settings").send({"language": ""})
    assert (desk.project.settings.language, desk.project.sheets[1].language) == ("", "de")


@pytest.mark.parametrize("path", ["/items", "/settings"])
def test_languages_are_offered_under_their_names(owner, path):
    assert '<option value="es">Spanisch</option>' in owner.get(path, headers=GERMAN).text


@pytest.mark.parametrize("typed", ["99,5", "99.5", "99,5 %"])
def test_target_keeps_its_decimals(desk, owner, typed):
    Form(owner, "/settings").send({"target": typed})
    assert (desk.project.settings.target, Form(owner, "/settings", **GERMAN).values["target"]) == (0.995, "99,5")


def test_own_rubric_is_checked_and_kept_in_the_project(desk, owner):
    form, text = Form(owner, "/settings"), load_rubric("binary").text
    refused = form.send({"owner": "A"}, files={"rubric_file": ("mine.toml", b"[levels")})
    assert (refused.status_code, "mine.toml" in refused.text) == (400, True)
    assert desk.project.raters.names()["owner"] == "Owner"
    form.send(files={"rubric_file": ("mine.toml", text.encode())})
    Form(owner, "/settings").send({"title": "Winter"})
    assert (desk.project.settings.rubric, desk.project.settings.rubric_text) == ("mine.toml", text)
    assert desk.project.sheet("Satz 1").scale.grades == (0, 1)


def test_refused_setting_takes_the_new_name_back_too(desk, owner):
    response = Form(owner, "/settings").send({"owner": "A", "target": "7"})
    assert (response.status_code, desk.project.raters.names()["owner"]) == (400, "Owner")


def test_setting_that_the_disk_refused_is_saved_by_the_next_try(desk, owner, monkeypatch):
    project = desk.project
    form, transaction = Form(owner, "/settings"), project.store.transaction

    @contextmanager
    def whose_commit_fails():
        outermost = not project.store._connection.in_transaction
        with transaction():
            yield
            if outermost:
                raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(project.store, "transaction", whose_commit_fails)
        assert form.send({"title": "Winter", "owner": "A"}).status_code == 409
    assert (project.settings.title, project.raters.names()["owner"]) == ("demo", "Owner")
    form.send({"title": "Winter"})
    assert read_settings(project.store).title == "Winter"


def test_earlier_edition_of_a_shipped_rubric_stays_until_another_is_chosen(desk, owner):
    earlier = f"# An earlier edition.\n{load_rubric('weit').text}"
    desk.project.configure(rubric="weit", rubric_text=earlier)
    form = Form(owner, "/settings")
    assert {"weit, as in this project" in words(form.page), "weit, as it comes with" in words(form.page)} == {True}
    form.send({"target": "97"})
    assert desk.project.settings.rubric_text == earlier
    form.send({"rubric": "weit"})
    assert desk.project.settings.load_rubric().text == load_rubric("weit").text
    assert "as in this project" not in words(owner.get("/settings"))


def test_page_says_what_a_new_rubric_did_to_grades(desk, owner):
    project, text = desk.project, "Das Zug nach Hamburg fährt heute später ab."
    project.decide(answer(project, text, "Satz 1"), 1)
    page = Form(owner, "/settings").send({"rubric": "binary"})
    project.prepare()
    assert "do not mean the same now: 1." in words(page)
    assert not any(grade.rater for grade in grades(project).values() if grade.value is not None)


@pytest.mark.parametrize("path", ["/", "/raters", "/settings", "/answers?item=2", "/learner?person=1"])
def test_unnamed_owner_has_a_name_in_the_readers_language(desk, owner, path):
    project = desk.project
    project.raters.add("B")
    project.define([], {"Grund": "owner"})
    for found in project.sheet("Grund").answers:
        project.decide(found, 1)
    page = owner.get(path, headers=GERMAN).text
    assert ("Owner" in page, "Leitung" in page) == (False, True)


def test_saving_in_german_does_not_store_the_translated_name(desk, owner):
    form = Form(owner, "/settings", **GERMAN)
    assert form.values["owner"] == "Leitung"
    form.send({"title": "Winter"})
    assert desk.project.raters.names()["owner"] == "Owner"

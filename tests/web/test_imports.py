"""The import page, the list of imports, and the projects on the start page."""

import html
import re
from io import BytesIO
from pathlib import Path

import pytest
from sittings import WITHOUT_MODELS, answer
from tabs import Tab
from xlsxwriter import Workbook

from rotstift.web import Desk

EXPORTS = Path(__file__).parents[1] / "project" / "exports"
PLAIN = "student,item,response\nann,1,in Köln\nben,1,in Bonn\n"


@pytest.fixture
def desk():
    desk = Desk(settings=WITHOUT_MODELS)
    yield desk
    desk.close()


def upload(owner, content, items=None):
    content = (EXPORTS / content).read_bytes() if str(content).endswith(".csv") else content
    files = {"files": ("export.csv", content)} | ({"items": ("items.csv", items)} if items else {})
    return html.unescape(owner.post("/upload", files=files).text)


def create(owner, content, **fields):
    upload(owner, content)
    assert owner.post("/import", data={"language": "de"} | fields).status_code == 200


def written(project):
    return [[found.text for found in sheet.answers] for sheet in project.sheets.values()]


def counts(page):
    return [int(count) for count in re.findall(r'id="count-\w+">(\d+)', page)]


def drop(tab, path):
    tab.page.set_input_files("[name=files]", path)
    tab.click("Read the file")


def role(tab, header):
    return tab.page.get_by_label(f"Role of the column “{header}”", exact=True)


def choose(tab, field, value):
    field.focus()
    field.select_option(value)
    tab.settle()


@pytest.mark.browser
def test_a_reading_is_corrected_in_one_tab_while_another_waits_and_a_wrong_file_is_undone(desk, listener, tab):
    drop(tab, EXPORTS / "form.csv")
    other = Tab(tab.page.context.new_page(), f"{tab.address}/start")
    drop(other, EXPORTS / "week1.csv")
    assert "In Koeln" in tab.page.inner_text("#columns") and "Raum sieben" in tab.page.inner_text("#as-read")
    tab.page.fill("#owner", "Kim")
    tab.page.select_option("#language", "nl")
    room = role(tab, "Welche Nummer hat der Raum?")
    choose(tab, room, "email")  # as the arrow keys do on their way
    choose(tab, room, "ignore")
    assert counts(tab.page.content())[:3] == [12, 2, 24]
    assert role(tab, "E-Mail-Adresse").input_value() == "email"
    assert tab.page.evaluate("document.activeElement.id") == room.get_attribute("id")
    tab.check_accessible()
    tab.click("Create the project")
    tab.page.wait_for_url("**/items")
    assert (len(desk.project.people), desk.project.settings.language) == (12, "nl")
    assert list(desk.project.raters.names().values()) == ["Kim"]

    tab.go("/imports")
    drop(tab, EXPORTS / "form_reworded.csv")
    assert counts(tab.page.content())[:2] == [14, 2]
    tab.click("Add to the project")
    assert len(desk.project.sheets) == 2

    other.page.reload()
    other.page.select_option("#language", "de")
    other.click("Create the project")
    other.page.wait_for_url("**/items")
    before = written(desk.project)
    assert before[0] == ["in Bonn", "in Köln"]
    other.go("/imports")
    drop(other, EXPORTS / "week2.csv")
    assert "This looks like another test" in other.text
    other.click("Add it to this project all the same")
    assert written(desk.project) != before
    other.go("/imports")
    other.check_accessible()
    other.click("Undo")
    assert (written(desk.project), other.problems) == (before, [])


@pytest.mark.parametrize("later", ["week2.csv", "form.csv"])
def test_another_test_becomes_a_project_of_its_own(desk, owner, later):
    create(owner, "week1.csv")
    first = desk.project.path
    assert "This looks like another test" in upload(owner, later)
    assert "Create the project" in owner.post("/import/apart").text
    owner.post("/import", data={"title": "WS 2025/26"})
    assert (desk.project.path != first, desk.project.settings.title) == (True, "WS 2025/26")


def test_only_the_reading_that_was_shown_is_imported(desk, owner):
    mark = re.search(r'name="mark" value="(\w+)"', upload(owner, "form.csv"))[1]
    owner.post("/import/options", data={"role-0-4": "ignore"})
    assert "read again" in owner.post("/import", data={"mark": mark}).text
    assert counts(owner.post("/import/options", data={"afresh": "1"}).text)[1] == 3
    upload(owner, "week1.csv")
    assert (owner.post("/import").status_code, desk.project) == (400, None)


def test_an_items_table_shows_the_references_and_scales_that_it_replaces(desk, owner):
    upload(owner, PLAIN, items="item,reference,scale\n1,in Köln,0-1\n")
    owner.post("/import", data={"language": "de"})
    before = desk.project.sheet("1").item
    page = upload(owner, PLAIN, items="item,reference,scale\n1,in Kiel,0-2\n")
    cells = re.findall(r'<td class="written" dir="auto">(.*?)</td>', page)
    assert cells == ["reference answers", "in Köln", "in Kiel", "scale", "0; 1", "0; 1; 2"]
    assert "Items that changed: 1." in owner.post("/import").text
    owner.post("/imports/undo", data={"entry": 2})
    assert desk.project.sheet("1").item == before


def test_the_choice_of_attempt_counts_and_is_offered_only_where_there_are_attempts(desk, owner):
    assert 'name="attempts"' not in upload(owner, PLAIN)
    owner.post("/import/cancel")
    assert 'name="attempts"' in upload(owner, "attempts.csv")
    owner.post("/import/options", data={"attempts": "first"})
    owner.post("/import", data={"language": "de"})
    assert len(desk.project.sheet("1").rows) == 2
    assert written(desk.project) == [["Berlin", "in Köln"], ["Stau"]]


def test_the_learners_first_languages_are_not_the_tests(owner):
    lists = re.findall(r'<select name="language".*?</select>', upload(owner, "first_languages.csv"), re.DOTALL)
    assert [re.findall(r'value="(\w+)" selected', options) for options in lists] == [["de"]]


@pytest.mark.parametrize(("choice", "people"), [(0, 2), (1, 4)])
def test_an_ambiguous_file_is_asked_about_and_either_answer_is_taken(owner, choice, people):
    page = upload(owner, "subj,age,list,recalled\ns1,21,A,oak elm\ns1,21,B,cup jug\ns2,24,A,oak\ns2,24,B,jug mug\n")
    assert "How is this file meant?" in page and "oak elm" in page and "disabled>Create the project" in page
    mark = re.search(r'name="mark" value="(\w+)"', page)[1]
    assert counts(owner.post("/import/options", data={"choice": choice, "mark": mark}).text)[0] == people


def test_sheets_and_rows_can_be_picked(owner):
    file = BytesIO()
    with Workbook(file) as book:
        for name, learners in (("Pilot", "ab"), ("Main", "cde")):
            sheet = book.add_worksheet(name)
            for at, row in enumerate([("student", "item", "response"), *((who, "1", f"in {who}") for who in learners)]):
                sheet.write_row(at, 0, row)
    assert "Sheets to read" in owner.post("/upload", files={"files": ("book.xlsx", file.getvalue())}).text
    for picked, people in (
        ({"worksheets": ["", "1"]}, 2),
        ({"worksheets": ["", "2"]}, 3),
        ({"rows-0": "student=c"}, 1),
    ):
        assert counts(owner.post("/import/options", data=picked).text)[0] == people


def test_the_encoding_can_be_set(owner):
    upload(owner, "student,item,response\nann,1,žlutý kůň\n".encode("cp1250"))
    assert "žlutý kůň" in owner.post("/import/options", data={"encoding": "cp1250"}).text
    assert "žlutý kůň" not in owner.post("/import/options", data={"encoding": "cp1251"}).text


def test_an_erased_learner_is_passed_over_and_counted(desk, owner):
    create(owner, "form.csv")
    owner.post("/learner/erase", data={"person": 2, "sure": "on"})
    assert "since their learners were erased: 1." in upload(owner, "form_reworded.csv")
    owner.post("/import")
    assert len(desk.project.people) == 13


def test_learners_and_items_are_merged_and_every_page_survives_an_empty_project(desk, owner):
    create(owner, "week1.csv")
    desk.project.decide(answer(desk.project, "um 7", "2"), 1)
    assert "names no single learner" in owner.post("/imports/merge-learners", data={"keep": "x", "other": "y"}).text
    owner.post("/imports/merge-learners", data={"keep": "Anna Li <a@x.org>", "other": "ben ott"})
    owner.post("/imports/merge-items", data={"keep": "2", "other": "1"})
    assert written(desk.project) == [["um 7"]]
    assert "still in the project" in owner.post("/imports/undo", data={"entry": 1}).text
    for path in ("/", "/items", "/raters", "/placement", "/learners", "/analysis", "/finish", "/settings", "/next"):
        assert owner.get(path).status_code == 200, path
    owner.post("/imports/restore", data={"entry": 1})
    assert desk.project.sheet("2").decided


def test_the_start_page_lists_progress_and_recognises_an_export(desk, owner, monkeypatch):
    create(owner, "form.csv", title="Listening")
    path = desk.project.path.resolve()
    desk.project.prepare()
    for found in desk.project.included[0].answers:
        desk.project.decide(found, 1)
    with monkeypatch.context() as patch:
        owner.post("/close")
        patch.setattr("rotstift.project.Project.__init__", None)
        page = owner.get("/start").text
    assert all(words in page for words in ("Listening", "Learners: 12", "Items done: 1 of 3"))

    assert "has a project already" not in upload(owner, "week1.csv")
    owner.post("/import/cancel")
    assert "has a project already" in upload(owner, "form.csv")
    assert "imported before" in owner.post("/import/into", data={"path": str(path)}).text
    owner.post("/close")
    assert "has a project already" in upload(owner, "form_reworded.csv")
    assert "New people: 2." in owner.post("/import/into", data={"path": str(path)}).text
    assert list(path.parent.glob("*.rotstift")) == [path]

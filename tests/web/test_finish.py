"""Finish and the command `export`: the steps for a gradebook, occasions, and the choice of own columns."""

from dataclasses import replace

import pytest
from outcomes import PASS_FROM_TWO, class_of, grade_all
from sittings import WITHOUT_MODELS, read_csv

from rotstift.project import Project, privacy
from rotstift.project.imports.occasions import on_occasion


@pytest.fixture
def project(desk, tmp_path):
    pre = class_of()
    pre = replace(pre, people=[replace(who, own={"L1": "Xhosa", "age": "31"}) for who in pre.people])
    project = Project.create(tmp_path / "T.rotstift", on_occasion(pre, "pre"), **WITHOUT_MODELS | PASS_FROM_TWO)
    project.add(on_occasion(class_of({"a": ("Bonn", "nie")}), "post"))
    desk.open(grade_all(project))
    return project


def test_the_page_has_the_steps_and_the_file_of_the_chosen_occasion(project, owner):
    assert "“T [post]: Total”: grade type Value, maximum grade 3" in owner.get("/finish").text
    page = owner.get("/finish", params={"occasion": "pre"}).text
    assert "“Points” → “T [pre]: Total”" in page
    assert 'name="occasion" value="pre"' in page
    lines = owner.post("/export", data={"layout": "moodle", "occasion": "pre"}).text.splitlines()
    assert (len(lines), lines[1]) == (5, "a@x.de,3,pass,Total: 3 / 3. Level: pass")


def test_the_owner_sees_own_columns_and_ticks_those_for_the_pseudonyms(project, owner, tmp_path):
    page = owner.get("/learner", params={"person": 1}).text
    assert "Xhosa" in page
    assert "a [post]" in page
    assert 'name="keep" value="age"' in owner.get("/finish").text
    (tmp_path / "copy.rotstift").write_bytes(owner.post("/export/pseudonyms", data={"keep": "age"}).content)
    with Project(tmp_path / "copy.rotstift") as copy:
        assert privacy.own_headers(copy) == ["age"]


def test_the_command_prints_the_steps_and_keeps_the_named_columns(project, cli, tmp_path):
    file, copy = tmp_path / "up.csv", tmp_path / "copy.rotstift"
    result = cli("export", str(project.path), "-o", str(file), "--layout", "moodle", "--occasion", "pre")
    assert "“Level” → “T [pre]: Level”" in result.stdout
    assert len(read_csv(file)) == 4
    result = cli("export", str(project.path), "-o", str(copy), "--layout", "pseudonyms", "--keep", "age")
    assert "lacks your own columns “L1”" in result.stderr
    assert b"Xhosa" not in copy.read_bytes()


def test_a_post_test_is_added_on_the_import_page(desk, owner, start):
    project = start("in Köln", "Bonn", "Ulm")
    rows = "student,item,response\np0,place,nach Kiel\np1,place,in Köln\np2,place,am Rhein\n"
    page = owner.post("/upload", files={"files": ("post.csv", rows.encode())}).text
    assert "looks like another test" in page
    assert 'action="/import/occasion"' in page
    assert "looks like another test" not in owner.post("/import/occasion", data={"occasion": "post"}).text
    owner.post("/import")
    assert [learner.id for learner in project.people.values()][2:4] == ["p2", "p0 [post]"]
    assert len(project.sheet("place").rows) == 6

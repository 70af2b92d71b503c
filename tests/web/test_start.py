"""Making a project from a dropped export, and opening a dropped project."""

import re
import shutil

import pytest
from sittings import WITHOUT_MODELS, places

from rotstift.files import projects_folder
from rotstift.project import Project
from rotstift.web import Desk
from rotstift.web.state import recent

GERMAN = "ann,1,Sie wohnt nicht mehr in Köln"
ENGLISH = "ann,2,she does not live in Boston"
THIN = "ann,3,42"


@pytest.fixture
def desk():
    desk = Desk(settings=WITHOUT_MODELS)
    yield desk
    desk.close()


def upload(owner, *rows, header="student,item,response"):
    return owner.post("/upload", files={"files": ("quiz.csv", "\n".join([header, *rows]).encode())}).text


def selected(page):
    lists = re.findall(r'<select name="language" required.*?</select>', page, re.DOTALL)
    return ["".join(re.findall(r'value="(\w+)" selected', options)) for options in lists]


def languages(desk):
    return [sheet.language for sheet in desk.project.included]


def test_the_language_that_was_found_is_shown_and_stays_a_guess(desk, owner):
    page = upload(owner, ENGLISH)
    assert (selected(page), "Found from the texts" in page) == (["en"], True)
    owner.post("/import", data={"language": "en"})
    assert (languages(desk), desk.project.settings.language, desk.project.included[0].item.language) == (["en"], "", "")


def test_a_corrected_language_holds_for_the_project(desk, owner):
    upload(owner, ENGLISH)
    owner.post("/import", data={"language": "nl"})
    assert (languages(desk), desk.project.settings.language) == (["nl"], "nl")


def test_an_unclear_item_is_asked_about_and_the_choice_touches_no_other(desk, owner):
    page = upload(owner, GERMAN, ENGLISH, THIN)
    assert (selected(page), page.count("Please choose")) == (["de", "en", ""], 1)
    owner.post("/import", data={"language": ["de", "en", "fr"]})
    assert languages(desk) == ["de", "en", "fr"]


def test_an_unclear_stimulus_is_never_scored_as_german(desk, owner):
    upload(owner, "ann,12 34,12", header="student,stimulus,response")
    assert "is unclear" in owner.post("/import", data={"language": ""}).text
    assert desk.project is None
    owner.post("/import", data={"language": "es"})
    assert languages(desk) == ["es"]


def test_a_language_from_the_file_can_be_corrected_too(desk, owner):
    assert selected(upload(owner, "1,1,evet,Türkisch", header="student,item,response,language")) == ["tr"]
    owner.post("/import", data={"language": "de"})
    assert languages(desk) == ["de"]


def test_an_owner_without_a_name_is_not_stored_in_one_readers_language(desk, client):
    owner = client(desk.secret, **{"accept-language": "de"})
    assert ">Deutsch</option>" in upload(owner, GERMAN)
    owner.post("/import")
    assert [rater.name for rater in desk.project.raters.all().values()] == ["Owner"]


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Project.create(path, places("in Köln", "Bonn"), **WITHOUT_MODELS).close()
    return path.resolve()


def drop(owner, path):
    return owner.post("/upload", files={"files": (path.name, path.read_bytes())}).text


@pytest.mark.parametrize("place", ["own folder", "a folder in it", "recent"])
def test_a_project_whose_place_is_known_is_opened_and_not_copied(desk, owner, tmp_path, place):
    folder = {"own folder": projects_folder(), "a folder in it": projects_folder() / "2025", "recent": tmp_path}[place]
    path = made(folder / "exam.rotstift")
    if place == "recent":
        recent.remember(path)
    assert "a copy" not in drop(owner, path)
    assert (desk.project.path, desk.project.settings.copied_from) == (path, "")
    assert set(projects_folder().resolve().rglob("*.rotstift")) <= {path}


def test_any_other_project_is_copied_once_and_remembers_its_original(desk, owner, tmp_path):
    namesake, path = made(projects_folder() / "exam.rotstift"), made(tmp_path / "exam.rotstift")
    for _ in range(2):
        assert "working on a copy" in drop(owner, path)
        assert (desk.project.path.name, desk.project.settings.copied_from) == ("exam (2).rotstift", "exam.rotstift")
        owner.post("/close")
    assert sorted(file.name for file in namesake.parent.glob("*.rotstift")) == ["exam (2).rotstift", "exam.rotstift"]


def test_a_duplicate_under_another_name_is_named_as_holding_the_learners_too(desk, owner, tmp_path):
    path = made(projects_folder() / "exam.rotstift")
    drop(owner, shutil.copyfile(path, tmp_path / "backup.rotstift"))
    assert (desk.project.path, desk.project.settings.copied_from) == (path, "backup.rotstift")

"""The names of files that come and go through the page."""

from io import BytesIO
from urllib.parse import unquote

import pytest
from starlette.datastructures import UploadFile

from rotstift.errors import InputError, ProjectError
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.web.state.uploads import Upload, safe_name


def upload(*names):
    return Upload([UploadFile(BytesIO(b"\0"), filename=name) for name in names])


@pytest.mark.parametrize(
    ("name", "safe"), [("../../a.csv", "a.csv"), (r"C:\x\b.csv", "b.csv"), ("..", "file"), ("NUL.csv", "_NUL.csv")]
)
def test_an_uploaded_name_stays_in_its_folder(name, safe):
    with upload(name) as received:
        assert (received.paths[0].name, received.paths[0].parent.name) == (safe, "0")


def test_errors_name_files_as_the_user_knows_them():
    with pytest.raises(ProjectError) as refusal, upload("a.rotstift", "Ben: Teil 2?.rotstift") as received:
        Project(received.paths[1])
    assert str(refusal.value).startswith("Ben: Teil 2?.rotstift is not a Rotstift project.")
    inner = Message("{file}, row 2", file=received.paths[0])
    error = InputError("{place}: {cause}", place=inner, cause=OSError(f"no {received.paths[1]}"))
    assert str(received.explain(error)) == "a.rotstift, row 2: no Ben: Teil 2?.rotstift"


@pytest.mark.parametrize(("path", "field"), [("/raters/merge", "files"), ("/seed", "file"), ("/upload", "files")])
def test_no_page_shows_a_temporary_path(owner, path, field):
    page = owner.post(path, files={field: ("Paket Ben.rotstift", b"SQLite format 3\0 and no more")}).text
    assert "Paket Ben.rotstift" in page
    assert not any(part in page for part in ("/Paket Ben", "\\Paket Ben"))


@pytest.mark.parametrize(
    ("title", "name"),
    [("WS 2025/26", "WS 2025-26"), (r"A1\A2: Test", "A1-A2_ Test"), ("../x", "-x")],
)
def test_a_download_is_named_after_the_whole_title(desk, owner, title, name):
    desk.project.configure(title=title)
    disposition = unquote(owner.post("/export/pseudonyms").headers["content-disposition"])
    assert disposition.rstrip('"').endswith((f"'{name}-pseudonyms.rotstift", f'"{name}-pseudonyms.rotstift'))


def test_a_long_name_keeps_its_start_and_its_end_and_can_be_written(tmp_path):
    name = safe_name("परीक्षा " * 40 + "-moodle.csv")
    (tmp_path / name).touch()
    assert (name[:7], name[-11:]) == ("परीक्षा", "-moodle.csv")

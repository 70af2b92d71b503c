"""Pages and work that began on one project, while another is opened."""

import threading

import pytest
from sittings import WITHOUT_MODELS, places

from rotstift.errors import ModelError
from rotstift.messages import Message
from rotstift.project import Project, transfer, validity
from rotstift.web import guard


@pytest.fixture
def other(tmp_path):
    with Project.create(tmp_path / "other.rotstift", places("in Köln"), **WITHOUT_MODELS) as project:
        project.prepare()
    return tmp_path / "other.rotstift"


def test_stamp_tells_apart_projects_without_origin_at_one_path(desk, owner, tmp_path):
    path, stamps = tmp_path / "old.rotstift", []
    for text in ("in Köln", "Bonn"):
        desk.close()
        path.unlink(missing_ok=True)
        desk.open(Project.create(path, places(text), **WITHOUT_MODELS))
        desk.project.configure(origin="")
        stamps.append(desk.stamp("owner"))
    sent = [owner.post("/settings", data={"title": stamp}, headers={"x-rotstift-project": stamp}) for stamp in stamps]
    assert ([response.status_code for response in sent], desk.project.settings.title) == ([409, 200], stamps[1])


def test_stamp_outlasts_reopening_the_same_project(desk):
    path, stamp = desk.project.path, desk.stamp("owner")
    desk.close()
    desk.open(Project(path))
    assert desk.stamp("owner") == stamp


def test_rater_admitted_to_one_project_does_not_see_the_next(desk, client, other, monkeypatch):
    rater, invited = client(desk.project.raters.new_link(desk.project.raters.add("B"))), guard.Guard._invited

    def then_another_is_opened(*arguments):
        visitor = invited(*arguments)
        desk.open(Project(other))
        return visitor

    monkeypatch.setattr(guard.Guard, "_invited", then_another_is_opened)
    page = rater.get("/answers?item=1")
    assert (page.status_code, "Köln" in page.text) == (409, False)


@pytest.mark.parametrize(
    ("path", "module", "work"), [("/adapt", validity, "adapt"), ("/raters/package", transfer, "pack")]
)
@pytest.mark.parametrize("first", ["work", "opening"])
def test_slow_work_gives_no_page_of_a_closed_project(desk, owner, other, monkeypatch, path, module, work, first):
    real = getattr(module, work)

    def interrupted(*arguments):
        result = real(*arguments) if first == "work" else None
        desk.open(Project(other))
        return result if first == "work" else real(*arguments)

    monkeypatch.setattr(module, work, interrupted)
    response = owner.post(path, data={"rater": desk.project.raters.add("B")})
    finished_download = work == "pack" and first == "work"
    assert response.status_code == (200 if finished_download else 409)


def test_notice_about_a_closed_project_is_not_shown_in_the_next(desk, owner, other):
    closed = desk.project
    desk.open(Project(other))
    desk.notices_about(closed)["owner"].append(Message("Saved."))
    assert "Saved." not in owner.get("/").text


@pytest.mark.parametrize("error", [ModelError("The model could not be fetched."), RuntimeError()])
def test_preparation_of_a_closed_project_ends_unseen(desk, owner, other, monkeypatch, caplog, error):
    began, closed, workers = threading.Event(), threading.Event(), []

    def fail_late(*_, **__):
        workers.append(threading.current_thread())
        began.set()
        closed.wait()
        raise error

    first = desk.project
    monkeypatch.setattr(first, "prepare_sheet", fail_late)
    first.configure(fold_sharp_s=True)
    desk.preparation.resume(first)
    began.wait()
    desk.open(Project(other))
    closed.set()
    workers[0].join()
    desk.preparation.resume(first)  # as a slow request of the closed project does
    assert (len(workers), desk.preparation.failure(desk.project), caplog.records) == (1, None, [])
    assert "could not be" not in owner.get("/").text

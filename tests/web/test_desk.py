"""Pages and work that began on one project, while another is opened."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sittings import WITHOUT_MODELS, places

from rotstift.errors import ModelError
from rotstift.messages import Message
from rotstift.project import Project, transfer, validity
from rotstift.web.routing import guard
from rotstift.web.routing.visit import Visit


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

    def interrupted(*arguments, **options):
        result = real(*arguments, **options) if first == "work" else None
        desk.open(Project(other))
        return result if first == "work" else real(*arguments, **options)

    monkeypatch.setattr(module, work, interrupted)
    response = owner.post(path, data={"rater": desk.project.raters.add("B")})
    finished_download = work == "pack" and first == "work"
    assert response.status_code == (200 if finished_download else 409)


def held(desk):
    """Whether another thread would have to wait for the desk's lock, and for the project's."""

    def taken(lock):
        free = lock.acquire(blocking=False)
        if free:
            lock.release()
        return not free

    with ThreadPoolExecutor(1) as another:
        return list(another.map(taken, (desk.lock, desk.project.lock)))


def test_a_handler_holds_both_locks_except_during_slow_work(desk, owner, monkeypatch):
    seen, adapt, render = [], validity.adapt, Visit.render
    desk.preparation.stop()  # its thread takes the project's lock too
    for thread in threading.enumerate():
        if thread.name == "preparation":
            thread.join()
    monkeypatch.setattr(validity, "adapt", lambda project: seen.append(held(desk)) or adapt(project))
    monkeypatch.setattr(Visit, "render", lambda *given, **named: seen.append(held(desk)) or render(*given, **named))
    assert owner.post("/adapt").status_code == 200
    assert (seen, held(desk)) == ([[False, False], [True, True]], [False, False])


@pytest.mark.parametrize("reach", [lambda visit: visit.desk, lambda visit: visit.project])
def test_slow_work_cannot_reach_the_desk_or_the_project_through_the_visit(owner, monkeypatch, reach):
    download = Visit.download
    monkeypatch.setattr(Visit, "download", lambda visit, name, _: download(visit, name, lambda _: reach(visit)))
    with pytest.raises(RuntimeError, match="inside `unlocked`"):
        owner.post("/rubric")


def test_notice_about_a_closed_project_is_not_shown_in_the_next(desk, owner, other):
    closed = desk.project
    desk.open(Project(other))
    desk.tell("owner", [Message("Saved.")], about=closed)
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
    preparation = desk.preparation
    preparation.resume()
    began.wait()
    desk.open(Project(other))
    closed.set()
    workers[0].join()
    preparation.resume()
    assert (len(workers), desk.preparation.failure(), caplog.records) == (1, None, [])
    assert "could not be" not in owner.get("/").text

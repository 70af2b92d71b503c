import shutil
import sqlite3
from contextlib import closing

import pytest
from sittings import answer, grades, places

from rotstift.errors import ProjectError
from rotstift.project import Project, appeals, export


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_closed_project_is_one_file(create, tmp_path):
    project = create(places("in Köln"))
    project.decide(answer(project, "in Köln"), 1)
    project.close()
    assert list(tmp_path.iterdir()) == [project.path]


def test_decision_is_in_the_file_when_the_call_returns(create, tmp_path):
    project = create(places("in Köln"))
    project.decide(answer(project, "in Köln"), 0.5)
    with Project(shutil.copy(project.path, tmp_path / "copy")) as copy:
        assert grades(copy)["p0", "place"].value == 0.5


def test_second_program_may_report_but_not_grade(create, tmp_path):
    project = create(places("in Köln"))
    with pytest.raises(ProjectError, match="open in another Rotstift"):
        Project(project.path)
    with Project(project.path, shared=True) as beside:
        export(beside, tmp_path / "out.csv")
    project.decide(answer(project, "in Köln"), 1)
    assert len(appeals.record(project, 1)[0].sent) == 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "newer Rotstift"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "not a Rotstift project"),
        (lambda path: path.write_bytes(b"student,item\n"), "not a Rotstift project"),
        (lambda path: path.write_bytes(b""), "not a Rotstift project"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
    ],
)
def test_file_that_cannot_be_opened_is_refused_untouched(create, tmp_path, spoil, cause):
    project = create(places("in Köln"))
    project.close()
    spoil(project.path)
    before = project.path.read_bytes()
    with pytest.raises(ProjectError, match=cause):
        Project(project.path)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(project.path, before)]


def test_existing_file_is_never_replaced_by_a_new_project(create):
    with pytest.raises(ProjectError, match="exists already"):
        Project.create(create(places("a")).path, places("b"))

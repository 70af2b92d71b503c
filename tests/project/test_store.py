import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sittings import WITHOUT_MODELS, answer, grades, places

from rotstift.errors import ProjectError
from rotstift.project import Project, appeals, audits, double_rating, export, importing, store
from rotstift.records import Grade, Source

FORMAT_1 = Path(__file__).parent / "samples" / "format-1.rotstift"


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


@pytest.mark.parametrize("fault", ["PRAGMA max_page_count = 1", "PRAGMA query_only = ON"], ids=["full", "read-only"])
def test_failed_save_says_so_and_changes_nothing(create, fault):
    project = create(places("in Köln", *map(str, range(9))))
    project.decide(answer(project, "in Köln"), 1)
    project.store.rows(fault)
    with pytest.raises(ProjectError, match="could not be read or saved"):
        for number in range(9):
            before = grades(project)
            project.decide(answer(project, str(number)), 0, comment="x" * 2000)
    assert grades(project) == before
    project.close()
    with Project(project.path) as reopened:
        assert grades(reopened) == before


def test_folder_that_cannot_be_written_is_refused_at_once(create, monkeypatch):
    project = create(places("in Köln"))
    project.close()
    project.path.with_name(f".{project.path.name}.lock").mkdir()
    with pytest.raises(ProjectError, match="folder that you may write to"):
        Project(project.path)


def interrupt(*_, **__):
    raise KeyboardInterrupt


def test_interrupted_import_leaves_the_earlier_state(create, tmp_path, monkeypatch):
    project = create(places("in Köln"))
    before = grades(project), project.path.read_bytes()
    monkeypatch.setattr(importing, "_text_ids", interrupt)
    with pytest.raises(KeyboardInterrupt):
        project.add(places("in Köln", "Bonn"))
    with pytest.raises(KeyboardInterrupt):
        Project.create(tmp_path / "new.rotstift", places("Bonn"), **WITHOUT_MODELS)
    assert (grades(project), project.path.read_bytes()) == before
    project.close()
    assert list(tmp_path.iterdir()) == [project.path]


@pytest.mark.parametrize(
    "step", ["rotstift.tables.exports.write_table", "rotstift.project.exports._freeze", "pathlib.Path.replace"]
)
def test_interrupted_export_leaves_the_earlier_file_and_no_snapshot(create, tmp_path, monkeypatch, step):
    project, path = create(places("in Köln")), tmp_path / "grades.csv"
    path.write_bytes(b"earlier")
    monkeypatch.setattr(step, interrupt)
    with pytest.raises(KeyboardInterrupt):
        export(project, path)
    assert (path.read_bytes(), project.store.value("SELECT count(*) FROM snapshots")) == (b"earlier", 0)


@pytest.mark.parametrize("script", ["CREATE TABLE later (x);", "CREATE TABLE later (x); no such statement;"])
def test_migration_is_whole_or_nothing_and_follows_a_backup(create, monkeypatch, script):
    project = create(places("in Köln"))
    project.decide(answer(project, "in Köln"), 1)
    project.close()
    with monkeypatch.context() as later:
        later.setattr(store, "MIGRATIONS", [*store.MIGRATIONS, script])
        if "no such" in script:
            with pytest.raises(ProjectError):
                Project(project.path)
        else:
            with Project(project.path) as migrated:
                assert migrated.store.rows("SELECT * FROM later") == []
    for path in project.store.backups() + [project.path] * ("no such" in script):
        with Project(path) as earlier:
            assert grades(earlier)["p0", "place"].value == 1
    assert len(project.store.backups()) == 1


def test_project_of_format_1_opens_whole(tmp_path):
    with Project(shutil.copy(FORMAT_1, tmp_path)) as project:
        found = grades(project)
        assert (len(found), len(project.people), project.settings.cuts) == (360, 60, (6, 11))
        assert list(project.raters.names().values()) == ["Owner", "Rater B"]
        assert found["Demo 01", "Wohnort"] == Grade(0.5, Source.RATER, rater="Owner", comment="On appeal.")
        assert {grade.source for grade in found.values()} == set(Source)
        assert [disputed.text for disputed in project.sheet("Grund").having("disputed")] == ["Fahrrad"]
        assert appeals.record(project, 1)[0].sent[0].grade.value == 1
        assert audits.claims(project)[0].audit.passed
        assert double_rating.agreement(project).drawn == 5

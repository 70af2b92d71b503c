"""A full disk, Ctrl-C and crashes: a clear message, and the earlier state is intact."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from sittings import WITHOUT_MODELS, answer, grades, places

from rotstift.errors import ProjectError, RotstiftError
from rotstift.project import Project, export
from rotstift.project.imports import importing

PAGE = 4096
KILLED_IMPORT = """
import os, sys
from sittings import places
from rotstift.project import Project
from rotstift.project.imports import importing

saved = importing._text_ids
importing._text_ids = lambda *arguments: (saved(*arguments), os._exit(9))
Project(sys.argv[1]).add(places("in Köln", *(f"{number} " * 100 for number in range(20_000))))
"""


@contextmanager
def no_file_beyond(size):
    """The system refuses the write itself, as on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "work",
    [
        lambda project: [project.decide(answer(project, "Bonn"), 0, comment=f"{n:02}" * 1000) for n in range(9)],
        lambda project: project.add(places("in Köln", "Bonn", *map(str, range(2000)))),
        lambda project: Project.create(project.path.with_name("new"), places(*map(str, range(2000)))),
    ],
    ids=["decide", "add", "create"],
)
def test_full_disk_is_explained_and_work_goes_on_once_there_is_room(create, tmp_path, work):
    project = create(places("in Köln", "Bonn"))
    project.decide(answer(project, "in Köln"), 1)
    with no_file_beyond(project.path.stat().st_size), pytest.raises(RotstiftError, match="disk has room"):
        work(project)
    project.decide(answer(project, "Bonn"), 0.5)
    project.close()
    with Project(project.path) as reopened:
        assert [grade.value for grade in grades(reopened).values()] == [1, 0.5]
    assert list(tmp_path.iterdir()) == [project.path]


def test_grades_can_be_read_on_a_full_disk(create):
    project = create(places("in Köln", *map(str, range(500))))
    with no_file_beyond(project.path.stat().st_size):
        assert len(grades(project)) == 501
        project.close()


def test_migration_without_room_for_its_backup_leaves_the_project(tmp_path):
    path = Path(shutil.copy(Path(__file__).parent / "samples" / "format-1.rotstift", tmp_path))
    before = path.read_bytes()
    with no_file_beyond(len(before) // 2), pytest.raises(RotstiftError, match="disk has room"):
        Project(path)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, before)]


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
    "step",
    [
        "rotstift.tables.writing.layouts.write_table",
        "rotstift.project.sending.exports._record_snapshot",
        "pathlib.Path.replace",
    ],
)
def test_interrupted_export_leaves_the_earlier_file_and_no_snapshot(create, tmp_path, monkeypatch, step):
    project, path = create(places("in Köln")), tmp_path / "grades.csv"
    path.write_bytes(b"earlier")
    monkeypatch.setattr(step, interrupt)
    with pytest.raises(KeyboardInterrupt):
        export(project, path)
    assert (path.read_bytes(), project.store.value("SELECT count(*) FROM snapshots")) == (b"earlier", 0)


def test_crash_during_a_long_import_leaves_the_file_alone_whole(create):
    project = create(places("in Köln"))
    project.close()
    before, tests = project.path.read_bytes(), Path(__file__).parents[1]
    killed = subprocess.run([sys.executable, "-c", KILLED_IMPORT, project.path], cwd=tests, check=False)
    assert (killed.returncode, project.path.read_bytes() == before) == (9, True)


def test_copy_from_within_a_commit_has_every_earlier_decision_or_is_refused(create, tmp_path):
    project, torn, refused = create(places(*map(str, range(8)))), tmp_path / "torn", set()
    grown = set()
    for made in range(8):
        found = answer(project, str(made))
        before = project.path.read_bytes()
        project.decide(found, 1, comment="x" * 1000)
        after = project.path.read_bytes()
        grown |= {made} if len(after) > len(before) else set()
        # SQLite writes a commit's pages in rising order.
        for image in {after[:end] + before[end:] for end in range(0, len(after), PAGE)}:
            torn.write_bytes(image)
            try:
                with Project(torn) as copy:
                    assert len(copy.sheet("place").graded_singly) in (made, made + 1)
            except ProjectError as error:
                assert ("open the original once" in str(error), torn.read_bytes() == image) == (True, True)
                refused.add(made)
    # Only a commit that adds a page can leave more than the indexes wrong.
    assert refused == grown != set()

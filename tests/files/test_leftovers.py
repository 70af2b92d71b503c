"""Runs that are ended or killed in earnest, each in a process of its own, and what they leave."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from running import entered, serving
from sittings import WITHOUT_MODELS, sitting

from rotstift.files import clear_leftovers, scratch_folder
from rotstift.project import Project, privacy

NAME = "Wilhelmine Beispiel"
TABLE = f"student,item,question,response\n{NAME},1,Wo wohnt Mara?,Sie wohnt bei {NAME}\n"
# Runs a command, and stands still just before it calls a function for the first time.
PAUSED = """
import pkgutil, sys, time
from rotstift.cli import main

owner, _, name = sys.argv[1].rpartition(".")
def pause(*_, **__):
    print("paused", flush=True)
    while True:
        time.sleep(0.01)
setattr(pkgutil.resolve_name(owner), name, pause)
main(sys.argv[2:])
"""
EXPORT = "export class.rotstift -o ../out/grades"
MOMENTS = {
    "csv": ("pathlib.Path.replace", f"{EXPORT}.csv"),
    "xlsx": ("xlsxwriter.workbook.ZipFile.write", f"{EXPORT}.xlsx"),
    "feedback": ("pathlib.Path.replace", f"{EXPORT}.zip --layout feedback"),
    "pseudonyms": ("pathlib.Path.replace", f"{EXPORT}.rotstift --layout pseudonyms"),
    "import": (
        "rotstift.project.imports.importing._text_ids",
        "grade ../in.csv --project ../out/new.rotstift --no-browser",
    ),
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows has no such signal")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A project in `work`, an empty folder `out`, and a temporary folder of its own."""
    for name in ("work", "out", "temp"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "in.csv").write_text(TABLE, encoding="utf-8")
    answers = sitting((NAME, "place", "in Köln"), ("b", "place", "Bonn"))
    Project.create("class.rotstift", answers, **WITHOUT_MODELS).close()
    return tmp_path


@pytest.fixture(autouse=True)
def hangup():
    """The signal of a closed terminal. Under nohup, the tests' processes would inherit that it is ignored."""
    number = signal.SIGHUP if os.name == "posix" else signal.SIGBREAK
    before = signal.signal(number, lambda *_: pytest.fail("The command did not take the signal."))
    yield number
    signal.signal(number, before)


def strays(machine):
    notes = Path(os.environ["ROTSTIFT_HOME"], "scratch")
    return sorted(path for folder in (machine / "out", machine / "temp", notes) for path in folder.rglob("*"))


@contextmanager
def paused(function, command):
    arguments = [sys.executable, "-c", PAUSED, function, *command.split()]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            assert "paused\n" in process.stdout
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("moment", MOMENTS)
def test_the_next_command_clears_up_after_a_kill_and_spares_a_running_one(machine, cli, moment):
    with paused(*MOMENTS[moment]):
        in_use = strays(machine)
        assert any(path.parent.name == "new" and path.is_relative_to(machine / "out") for path in in_use)
        assert cli("rubric", "--help").exit_code == 0
        assert strays(machine) == in_use
    assert strays(machine) == in_use
    assert cli("rubric", "--help").exit_code == 0
    assert strays(machine) == []


def test_opening_a_project_and_erasing_clear_up(machine):
    with paused(*MOMENTS["import"]):
        pass
    with Project("class.rotstift") as project:
        assert strays(machine) == []
        with paused(*MOMENTS["csv"]):
            pass
        assert any(NAME.encode() in path.read_bytes() for path in (machine / "out").rglob("*.csv"))
        privacy.erase(project, min(project.people))
        assert strays(machine) == []


def test_a_leftover_that_was_moved_with_its_folder_is_found_beside_the_project(machine):
    with paused(*MOMENTS["import"]):
        pass
    moved = (machine / "out").rename(machine / "last term")
    assert clear_leftovers(moved / "other.rotstift") == []
    assert list(moved.iterdir()) == []


def test_a_leftover_on_an_unplugged_drive_is_cleared_once_that_is_back(machine):
    with paused(*MOMENTS["csv"]):
        pass
    away = (machine / "out").rename(machine / "away")
    clear_leftovers()
    away.rename(machine / "out")
    clear_leftovers()
    assert strays(machine) == []


def test_a_leftover_that_cannot_be_deleted_is_named_and_tried_again(machine, cli, monkeypatch):
    with paused(*MOMENTS["csv"]):
        pass
    [leftover] = (machine / "out").iterdir()
    with monkeypatch.context() as held_open:
        held_open.setattr(shutil, "rmtree", lambda *_, **__: None)
        assert f"{leftover.name}, which may hold learners' data" in cli("rubric", "--help").stderr
    assert (clear_leftovers(), strays(machine)) == ([], [])


@posix_only
@pytest.mark.parametrize(("moment", "name"), [("pseudonyms", "SIGHUP"), ("xlsx", "SIGHUP"), ("import", "SIGTERM")])
def test_a_request_to_end_leaves_nothing(machine, moment, name):
    with paused(*MOMENTS[moment]) as process:
        process.send_signal(signal.Signals[name])
        assert process.wait() == 1
    assert strays(machine) == []


@pytest.mark.parametrize("ignored", [False, True], ids=["twice", "as under nohup"])
def test_a_closed_terminal_ends_a_command_once(machine, cli, monkeypatch, hangup, ignored):
    remove, replace = shutil.rmtree, Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (signal.raise_signal(hangup), replace(*paths)))
    monkeypatch.setattr(shutil, "rmtree", lambda *path, **how: (signal.raise_signal(hangup), remove(*path, **how)))
    if ignored:
        signal.signal(hangup, signal.SIG_IGN)
    assert cli(*f"{EXPORT}.csv".split()).stderr.splitlines()[-1].startswith("Wrote" if ignored else "Aborted")
    assert [path.name for path in strays(machine)] == ["grades.csv"] * ignored


@pytest.mark.parametrize("end", ["kill", pytest.param("SIGHUP", marks=posix_only)])
def test_an_upload_does_not_outlast_its_server(machine, end):
    # More than Starlette keeps in memory.
    table = TABLE + "".join(f"p{number},1,Wo wohnt Mara?,{'in Köln ' * 100}\n" for number in range(1500))
    with serving(".", "grade") as (server, link), entered(link) as browser:
        browser.post("/upload", files={"files": ("export.csv", table.encode())})
        assert [path.name for path in (machine / "temp").rglob("*.csv")] == ["export.csv"]
        if end == "SIGHUP":
            server.send_signal(signal.SIGHUP)
            assert (server.wait(), strays(machine)) == (0, [])
    clear_leftovers()
    assert strays(machine) == []


def test_a_half_written_word_index_is_removed(machine, monkeypatch):
    monkeypatch.setenv("ROTSTIFT_CACHE", str(machine / "out"))
    index = "from rotstift.language.word_index import WordIndex; WordIndex('list', lambda: {'a': 'b'})"
    killed = subprocess.run([sys.executable, "-c", f"import os; os.replace = lambda *_: os._exit(9); {index}"])
    assert (killed.returncode, len(list((machine / "out").rglob("new/list.trie")))) == (9, 1)
    subprocess.run([sys.executable, "-c", index], check=True)
    assert [path.name for path in strays(machine)] == ["list.trie"]


def test_the_scratch_of_this_very_process_is_spared(machine):
    with scratch_folder() as folder:
        (folder / "a.csv").write_bytes(b"a")
        clear_leftovers()
        assert (folder / "a.csv").read_bytes() == b"a"


def aged(folder):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 3 * 86_400,) * 2)
    return sorted(folder.rglob("*"))


def test_what_version_0_2_left_is_cleared(machine):
    before = aged(machine)
    for name in (
        ".class-0a1b2c3d.rotstift",
        ".class-pseudonyms-12345678.rotstift",
        ".class.rotstift-ffe0a1b2.backup-1",
    ):
        shutil.copy("class.rotstift", name)
    Path(".new-0a1b2c3d.rotstift").write_bytes(bytes(4096) + NAME.encode())
    Path(".new-0a1b2c3d.rotstift-journal").write_bytes(b"")
    Path("..grades-0a1b2c3d-4e5f6a7b.csv").write_text(TABLE, encoding="utf-8")
    (machine / "temp/rotstift-k3_x9a0b/0").mkdir(parents=True)
    shutil.copy(machine / "in.csv", machine / "temp/rotstift-k3_x9a0b/0")
    aged(machine)
    assert clear_leftovers(Path("class.rotstift")) == []
    assert sorted(machine.rglob("*")) == before


def test_the_files_of_users_and_of_a_running_version_0_2_stay(machine):
    for name in ("class-0a1b2c3d", ".class", ".class-20260131", ".open-0a1b2c3d", ".importing-0a1b2c3d"):
        shutil.copy("class.rotstift", f"{name}.rotstift")
    for name in (".results-0a1b2c3d.csv", ".notes-0a1b2c3d.rotstift", ".rotstift-0a1b2c3d"):
        Path(name).write_text(TABLE, encoding="utf-8")
    for name in ("work/.rotstift-4e5f6a7b/mine", "work/.rotstift-projects/new", "temp/rotstift-projects/2026"):
        (machine / name).mkdir(parents=True)
        shutil.copy(machine / "in.csv", machine / name)
    aged(machine)
    shutil.copy("class.rotstift", ".begun-0a1b2c3d.rotstift")
    before = sorted(machine.rglob("*"))
    with closing(sqlite3.connect(".importing-0a1b2c3d.rotstift")) as importing:
        importing.execute("BEGIN IMMEDIATE")
        assert clear_leftovers(Path(".open-0a1b2c3d.rotstift")) == []
    assert sorted(machine.rglob("*")) == before

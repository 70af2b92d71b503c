"""Every writer under real faults. Each fault is set up in a process of its own, after one good write."""

import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from rotstift.errors import OutputError
from rotstift.files import check_output, replacing
from rotstift.records import Grade, Item, Person, Response, Results, Source
from rotstift.tables import export, write_table

WRITE_TWICE = """
import os, sys
from pathlib import Path
from rotstift.cli.reporting import write_report
from rotstift.errors import OutputError
from rotstift.records import Grade, Item, Person, Response, Results, Source
from rotstift.tables import export

def write(path):
    responses = [Response(str(number // 20), "1", os.urandom(40).hex()) for number in range(2000)]
    results = Results([Person(str(n)) for n in range(100)], [Item("1")], responses, [Grade(1, Source.RATER)] * 2000)
    if path.suffix == ".html":
        write_report(path, str(responses), [])
    else:
        export(results, path, "feedback" if path.suffix == ".zip" else "long")

def limit_size(share):
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * len(before)),) * 2)

def leave_root():
    if os.name == "posix" and os.geteuid() == 0:
        os.setuid(65534)

write(path := Path(sys.argv[2]))
before = path.read_bytes()
os.chmod(".", 0o777), path.chmod(0o666)
exec(sys.argv[1])
try:
    write(path)
except OutputError as error:
    print(error, "intact" * (path.read_bytes() == before))
"""
UNWRITTEN = "could not be written"
FAULTS = {"protected file": ("path.chmod(0o444); leave_root()", "is write-protected")}
if os.name == "posix":
    FAULTS |= {
        "no room at all": ("limit_size(0)", UNWRITTEN),
        "no room for the middle": ("limit_size(0.5)", UNWRITTEN),
        "no room for the end": ("limit_size(0.98)", UNWRITTEN),
        "protected folder": ("os.chmod('.', 0o555); leave_root()", "is write-protected"),
    }
    if os.geteuid() == 0:
        FAULTS["locked by its owner"] = ("os.chmod('.', 0o1777); leave_root()", UNWRITTEN)
else:
    FAULTS["open in another program"] = ("held = path.open('rb')", UNWRITTEN)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.zip", "out.html"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_leaves_the_earlier_file_and_nothing_else(tmp_path, name, fault):
    setup, message = FAULTS[fault]
    command = [sys.executable, "-B", "-c", WRITE_TWICE, setup, name]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    tmp_path.chmod(0o700)
    assert (ran.stderr, ran.stdout.split()[-1:]) == ("", ["intact"])
    assert message in ran.stdout
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(("name", "layout"), [("out.csv", "long"), ("out.xlsx", "long"), ("out.zip", "feedback")])
def test_ctrl_c_at_any_moment_leaves_a_whole_file_and_nothing_else(tmp_path, name, layout):
    results = Results([Person("a")], [Item("1")], [Response("a", "1", "x")], [Grade(1, Source.RATER)])
    path, writers = tmp_path / name, ("zipfile", "rotstift.tables.writing.table_files", "rotstift.tables.writing.xlsx")
    export(results, path, layout)
    size = path.stat().st_size
    for moment in count():
        calls = count()

        def press(frame, event, argument, moment=moment, calls=calls):
            if event == "call" and frame.f_globals.get("__name__") in writers and next(calls) == moment:
                signal.raise_signal(signal.SIGINT)

        path.write_bytes(b"earlier")
        sys.setprofile(press)
        try:
            export(results, path, layout)
        except KeyboardInterrupt:
            assert path.read_bytes() == b"earlier"
        else:
            assert path.stat().st_size == pytest.approx(size, abs=20)  # a workbook holds the time
        finally:
            sys.setprofile(None)
        assert list(tmp_path.iterdir()) == [path]
        if next(calls) <= moment:
            break
    assert moment > 5


@pytest.mark.parametrize(
    ("name", "message"), [("no/a.csv", "does not exist"), ("in.csv", "is a folder"), ("a" * 300 + ".csv", UNWRITTEN)]
)
def test_an_impossible_name_is_refused(tmp_path, name, message):
    (tmp_path / "in.csv").mkdir()
    with pytest.raises(OutputError, match=message):
        check_output(tmp_path / name)
        write_table(tmp_path / name, ["a"], [])


def test_an_error_never_names_the_scratch_file(tmp_path):
    with pytest.raises(OutputError, match=r"^out\.xlsx, row 2"), replacing(tmp_path / "out.xlsx") as scratch:
        write_table(scratch, ["a"], [["x" * 40_000]])


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes, and links only for administrators")
def test_a_private_file_stays_private_and_a_link_a_link(tmp_path):
    (tmp_path / "real.csv").touch(mode=0o600)
    (tmp_path / "link.csv").symlink_to(Path("real.csv"))
    write_table(tmp_path / "link.csv", ["a"], [])
    assert ((tmp_path / "real.csv").read_bytes(), (tmp_path / "real.csv").stat().st_mode & 0o777) == (b"a\r\n", 0o600)

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "fuzz.py"


def test_damaged_inputs_give_a_result_or_our_error(tmp_path):
    command = [sys.executable, SCRIPT, "--cases", "400", "--slow", "600", "--out", tmp_path]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert ran.stdout.endswith("\n400 cases, 0 failed\n"), ran.stdout + ran.stderr


def test_a_foreign_exception_is_reported_and_its_input_kept(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("rotstift.tables.formats.opening._bytes", lambda path: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["fuzz.py", "--cases", "2", "--only", "file", "--out", str(tmp_path)])
    with pytest.raises(SystemExit, match="1"):
        runpy.run_path(str(SCRIPT), run_name="__main__")
    assert capfd.readouterr().out.count("ZeroDivisionError") == 2
    assert [any(folder.iterdir()) for folder in tmp_path.iterdir()] == [True, True]

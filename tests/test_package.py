"""The package as it is installed: its wheel, the bounds of its dependencies, run.py and the credits."""

import runpy
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from running import entered, serving
from sittings import read_csv

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path, monkeypatch):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    sources = [file for file in (ROOT / "src").rglob("*") if file.is_file() and "__pycache__" not in file.parts]
    assert [file for file in sources if not (tmp_path / "site" / file.relative_to(ROOT / "src")).exists()] == []

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    (tmp_path / "in.csv").write_text("item,stimulus,response\n1,Der Zug kommt.,Der Zug kommt\n", encoding="utf-8")
    code = "import rotstift.cli; print(rotstift.__file__); rotstift.cli.main('score in.csv -o out.csv'.split())"
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, errors="replace", check=True)
    assert Path(ran.stdout.splitlines()[0]).is_relative_to(tmp_path)
    assert read_csv(tmp_path / "out.csv")[0]["score"] == "4"
    with serving(tmp_path, "demo") as (_, link), entered(link) as browser:
        assert "Simulierte Daten" in browser.get(link, headers={"accept-language": "de"}).text


def allowed(package, version, system="linux", processor="x86_64"):
    machine = {"sys_platform": system, "platform_machine": processor}
    asked = [found for found in map(Requirement, PROJECT["dependencies"]) if found.name == package]
    return all(version in found.specifier for found in asked if not found.marker or found.marker.evaluate(machine))


@pytest.mark.parametrize(
    ("package", "too_old"),
    [("click", "8.3.1"), ("huggingface-hub", "1.0.1"), ("scipy", "1.14.1"), ("tomlkit", "0.13.2")],
)
def test_versions_that_lack_what_the_code_uses_are_excluded(package, too_old):
    """scripts/lowest_versions.py finds such versions."""
    assert not allowed(package, too_old)


def test_only_intel_macs_are_held_to_the_last_cryptography_with_a_wheel_for_them():
    machines = [("darwin", "x86_64"), ("darwin", "arm64"), ("linux", "x86_64"), ("win32", "AMD64")]
    assert [allowed("cryptography", "49.0.0", *machine) for machine in machines] == [False, True, True, True]
    assert allowed("cryptography", "48.0.1", *machines[0])


def test_a_failed_installation_is_not_blamed_on_the_network_alone(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").touch()
    install = runpy.run_path(shutil.copy(ROOT / "run.py", tmp_path))["install"]
    commands = []
    monkeypatch.setattr("venv.create", lambda *_, **__: None)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command) or 1)
    with pytest.raises(SystemExit, match=r"(?s)pip gives the cause.*could not build one.*Python 3\.\d+"):
        install("")
    assert "--prefer-binary" in commands[0]


def test_licences_name_the_share_alike_data():
    rows = (ROOT / "docs" / "licences.md").read_text(encoding="utf-8").splitlines()
    assert ["CC BY-SA" in row for row in rows if row.startswith(("| simplemma", "| wordfreq"))] == [True, True]


def test_the_citation_has_the_version_of_the_package():
    assert f"\nversion: {PROJECT['version']}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")

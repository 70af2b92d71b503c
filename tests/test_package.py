import subprocess
import sys
import zipfile
from pathlib import Path

import httpx2
from hatchling.builders.wheel import WheelBuilder
from running import serving
from sittings import read_csv

ROOT = Path(__file__).parents[1]


def test_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path, monkeypatch):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    sources = [file for file in (ROOT / "src").rglob("*") if file.is_file() and "__pycache__" not in file.parts]
    assert [file for file in sources if not (tmp_path / "site" / file.relative_to(ROOT / "src")).exists()] == []

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    (tmp_path / "in.csv").write_text("item,stimulus,response\n1,Der Zug kommt.,Der Zug kommt\n", encoding="utf-8")
    code = "import rotstift.cli; print(rotstift.__file__); rotstift.cli.main('score in.csv -o out.csv'.split())"
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert Path(ran.stdout.splitlines()[0]).is_relative_to(tmp_path)
    assert read_csv(tmp_path / "out.csv")[0]["score"] == "4"
    with serving(tmp_path, "demo") as (_, link), httpx2.Client(follow_redirects=True, trust_env=False) as browser:
        assert "Simulierte Daten" in browser.get(link, headers={"accept-language": "de"}).text

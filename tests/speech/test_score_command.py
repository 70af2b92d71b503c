import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sittings import read_csv
from voices import recording

from rotstift.errors import ModelError
from rotstift.speech import extra

ONE, TWO, THREE = "The dog barks at night.", "We walk to the old station.", "She has never seen snow."


@pytest.fixture
def score(cli, tmp_path, recogniser):
    (tmp_path / "in").mkdir()
    (tmp_path / "items.csv").write_text(f"item,stimulus\n1,{ONE}\n2,{TWO}\n3,{THREE}\n")
    options = ["--items", tmp_path / "items.csv", "--scorer", "rules", "--language", "en", "-o", tmp_path / "out.csv"]
    return lambda *more: cli("score", tmp_path / "in", *options, *more)


def column(folder, *names):
    return [tuple(row[name] for name in names) for row in read_csv(folder / "out.csv")]


def test_recordings_are_scored_by_the_oral_rubric_and_bad_files_stay_ungraded(score, tmp_path):
    files = {"A_1": recording(ONE), "A_2": recording("We walk to old station"), "A_3": recording(2), "B_1": b"RIFF"}
    for name, data in files.items():
        (tmp_path / "in" / f"{name}.wav").write_bytes(data)
    result = score()
    assert column(tmp_path, "response", "score", "source", "transcribed_by") == [
        (ONE, "4", "scored automatically", "machine (tones)"),
        ("We walk to old station.", "3", "scored automatically", "machine (tones)"),
        ("", "0", "blank", "machine (tones)"),
        *[("", "", "ungraded", "")] * 3,
    ]
    for expected in ("rubric ortega", "B_1.wav is damaged", "B_3", "left without a score: 3"):
        assert expected in result.stderr
    assert "rubric ortega" not in score("--rubric", "binary").stderr
    assert column(tmp_path, "score")[:2] == [("1",), ("0",)]


def test_a_persons_transcript_is_not_replaced(score, tmp_path, recogniser):
    (tmp_path / "in" / "a.wav").write_bytes(recording(ONE))
    (tmp_path / "in" / "t.csv").write_text("student,item,audio,response\nA,1,b.wav,The dog\nB,1,a.wav,\n")
    score()
    assert column(tmp_path, "response", "transcribed_by") == [("The dog", "person"), (ONE, "machine (tones)")]


def test_a_long_recording_is_cut(score, tmp_path):
    (tmp_path / "in" / "Ana.wav").write_bytes(recording(ONE, 2, "The dog bark", 4, THREE, 2, THREE, 1))
    (tmp_path / "in" / "Ben.wav").write_bytes(b"nothing")
    assert "Ben.wav is damaged" in score().stderr
    assert column(tmp_path, "response", "source", "audio_start", "audio_end") == [
        ("The dog bark.", "scored automatically", "3", "4"),
        ("", "ungraded", "", ""),
        (THREE, "scored automatically", "11", "12"),
        *[("", "ungraded", "", "")] * 3,
    ]


def test_an_interrupted_run_goes_on_and_leaves_no_transcript_behind(score, tmp_path, recogniser, monkeypatch):
    for item, stimulus in enumerate((ONE, TWO, THREE), 1):
        (tmp_path / "in" / f"A_{item}.wav").write_bytes(recording(stimulus))
    take_in = recogniser.take_in

    def two_only(*arguments):
        if recogniser.clips == 2:
            raise KeyboardInterrupt
        return take_in(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(recogniser, "take_in", two_only)
        assert score().exit_code == 1
    with (tmp_path / "out.csv.unfinished").open("a") as journal:
        journal.write('\nabc\t["half a li')
    (tmp_path / "in" / "A_2.wav").write_bytes(recording("We walk", 1))
    assert "Going on" in score().stderr
    assert recogniser.clips == 4  # the one that was left, and the one that changed
    assert column(tmp_path, "response") == [(ONE,), ("We walk.",), (THREE,)]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in", "items.csv", "out.csv"]


def test_the_extra_is_installed_through_run_py_and_else_named(monkeypatch):
    calls = []
    monkeypatch.setattr(extra, "has_extra", lambda: bool(calls))
    monkeypatch.setattr(subprocess, "call", lambda command, **_: calls.append(command))
    monkeypatch.delenv(extra.INSTALLER_VARIABLE, raising=False)
    with pytest.raises(ModelError, match="extra “speech”"):
        extra.require_extra()
    monkeypatch.setenv(extra.INSTALLER_VARIABLE, "run.py")
    extra.require_extra()
    extra.require_extra()
    assert calls == [[sys.executable, "run.py", "install-speech"]]


def test_run_py_installs_the_extra_once(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").touch()
    main = runpy.run_path(shutil.copy(Path(__file__).parents[2] / "run.py", tmp_path))["main"]
    installed = []
    monkeypatch.setattr("venv.create", lambda folder, **_: folder.mkdir())
    monkeypatch.setattr(subprocess, "call", lambda command, **_: installed.append(command[-1]))
    assert (main(["install-speech"]), main(["install-speech"]), installed) == (0, 0, [".[speech]"])

"""The oral form: the teacher's recordings, and the learners' own."""

import base64
import json
from contextlib import closing

import pytest
from click.testing import CliRunner
from rooms import LINES, MEASURED
from sittings import WITHOUT_MODELS
from starlette.testclient import TestClient
from voices import ToneRecogniser, recording

from rotstift.cli.commands.give import command
from rotstift.errors import InputError
from rotstift.project import Project, privacy, transfer
from rotstift.project.giving import preparing, scoring, sentences, stimuli
from rotstift.project.giving.design import Ending, ImitationTest
from rotstift.project.giving.turns import MAX_RECORDING_BYTES
from rotstift.project.recordings.hearing import hear_waiting
from rotstift.project.storage import giving
from rotstift.web import Desk, OpenTest, create_app, write_static

PRACTICE = "Heute scheint die Sonne."


@pytest.fixture
def spoken(tmp_path):
    """Files of the sentences. Each has a second of silence at both ends, and its text in a tag."""
    files = {text: tmp_path / f"{number}.wav" for number, text in enumerate([PRACTICE, *LINES])}
    for text, file in files.items():
        file.write_bytes(recording(1, text, 1) + b"note\x40\0\0\0" + text.encode().ljust(64))
    return files


@pytest.fixture
def oral_room(room, spoken):
    return room([f"* {PRACTICE}", *LINES], recordings=spoken)


def say(browser, turn, sound, **measured):
    values = {"session": browser.session, "trial": turn["trial"], "measured": MEASURED | measured}
    values["request"] = f"{browser.session}{browser.requests + 1}"
    return browser.client.post("/recording", content=sound, headers={"X-Rotstift-Answer": json.dumps(values)})


def test_a_learner_gets_sound_and_no_text_and_their_recordings_are_scored(oral_room):
    ana, project, turns = oral_room.enter(), oral_room.project, []
    for said in (recording("Geheimprobe"), recording(LINES[0]), recording("Wir"), recording(1)):
        turns.append(ana.next())
        assert ana.next(again=True) == turns[-1]
        say(ana, turns[-1], said, cut_off=True).raise_for_status()
        say(ana, turns[-1], recording("sent again")).raise_for_status()
    sounds = [base64.b64decode(turn.pop("sound")) for turn in turns]
    assert sounds[1] == recording(0.25 - 1 / 16_000, LINES[0], 0.25)
    assert turns[1]["times"] == {"display_ms": 1500, "pause_ms": 2350, "answer_ms": 9500}
    assert "Zug" not in str([turns, sounds, ana.standpoint, oral_room.client.get("/").text])
    assert ana.post("/feedback").text == "This test shows no scores."
    assert [score for *_, score in oral_room.grades()] == [None] * 3
    hear_waiting(project, ToneRecogniser())
    assert project.settings.rubric == "ortega"
    assert oral_room.grades() == [("1", LINES[0], 4), ("2", "Wir.", 0), ("3", "", 0)]
    assert project.store.value("SELECT count(DISTINCT digest) FROM audio") == 4 + 3


def test_only_a_learners_own_recording_of_a_fitting_size_is_taken(oral_room):
    ana, bo = oral_room.enter(), oral_room.enter("Bo")
    turn, sound = ana.next(), recording(1)
    assert say(bo, turn, sound).status_code == ana.answer(turn, "typed").status_code == 400
    assert {say(ana, turn, wrong).status_code for wrong in (b"", b"<html>")} == {400}
    assert ana.client.post("/recording", content=sound).status_code == 400
    assert oral_room.announce("/recording", MAX_RECORDING_BYTES + 1) == b"HTTP/1.1 413"
    bo.session = "unknown"
    assert say(bo, turn, sound).status_code == 403
    for start in (b"\0\0\0\x1cftypiso5", b"OggS", b"\x1aE\xdf\xa3"):  # Safari, Firefox, Chromium
        assert say(ana, turn, start + bytes(20_000)).json()["awaited"] is None
        turn = ana.next()


def test_no_voice_outlasts_an_erasure_or_gets_into_a_copy(room, spoken, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "_LEAST_REST_SECONDS", 1000)
    room = room(LINES, recordings={text: spoken[text] for text in LINES})
    ana, project, voice = room.enter(), room.project, b"OggS the voice of Anastasia"
    say(ana, ana.next(), voice).raise_for_status()
    project.prepare()
    privacy.pseudonymise(project, tmp_path / "copy.rotstift")
    transfer.pack(project, project.raters.add("B"), tmp_path / "package.rotstift")
    for copy in ("copy.rotstift", "package.rotstift"):
        assert [mark for mark in (voice, b"WAVEfmt") if mark in (tmp_path / copy).read_bytes()] == []
    say(ana, ana.next(), voice + b", just in time").raise_for_status()
    monkeypatch.setattr(project, "prepare", lambda: None)  # as if that had come during the erasure
    privacy.erase(project, 1)
    assert voice not in project.path.read_bytes()
    assert stimuli.unrecorded(project.store, preparing.given_test(project)) == []


def test_a_test_needs_all_its_recordings_and_keeps_them_once_it_has_begun(room, spoken, tmp_path):
    test = ImitationTest(sentences.parse_sentences(LINES), "de")
    (tmp_path / "silent.wav").write_bytes(recording(2))
    (tmp_path / "long.wav").write_bytes(recording(LINES[0], 29, LINES[1]))
    (tmp_path / "text.mp3").write_text("no sound")
    with preparing.create(tmp_path / "a.rotstift", test, {LINES[0]: spoken[LINES[0]]}, **WITHOUT_MODELS) as project:
        for name, problem in {"silent.wav": "silent", "long.wav": "longer", "text.mp3": "damaged"}.items():
            with pytest.raises(InputError, match=f"{name} is {problem}"):
                stimuli.add_recordings(project, {LINES[1]: spoken[LINES[1]], LINES[2]: tmp_path / name})
        with pytest.raises(InputError, match="without a recording: 2, the first being “Wir kochen"):
            OpenTest(project)
        with pytest.raises(InputError, match="no static folder"):
            write_static(project, tmp_path / "site")
    with pytest.raises(InputError, match="no scores"):
        ImitationTest(test.sentences, ending=Ending.TOTAL, oral=True)
    room = room([f"* {PRACTICE}", *LINES], recordings=spoken)
    room.enter().next()
    with pytest.raises(InputError, match="recordings stay"):
        stimuli.add_recordings(room.project, {LINES[0]: spoken[LINES[1]]})


def test_a_table_names_the_recordings_on_the_command_line_and_on_the_page(spoken, tmp_path):
    table, path = tmp_path / "items.csv", tmp_path / "a.rotstift"
    table.write_text(f"item;stimulus;audio\na;{LINES[0]};1.wav\nb;{LINES[1]};.\\2.wav\n07;{LINES[2]};", "utf-8")
    arguments = [str(table), "--project", str(path), "--scorer", "rules", "--static", str(tmp_path / "site")]
    assert "no static folder" in str(CliRunner().invoke(command, arguments).exception)
    with Project(path) as project:
        recorded = giving.stimulus_recordings(project.store)
    assert sorted(recorded) == LINES[:2]
    (tmp_path / "later.csv").write_text(table.read_text("utf-8") + "3.wav", "utf-8")
    CliRunner().invoke(command, [str(tmp_path / "later.csv"), *arguments[1:]])
    with Project(path) as project:
        assert giving.stimulus_recordings(project.store).keys() - recorded.keys() == {LINES[2]}

    def dropped(*files):
        return [("file", (name, file.read_bytes())) for name, file in files]

    with closing(Desk(settings=WITHOUT_MODELS)) as desk:
        teacher = TestClient(create_app(desk, 8000), "http://127.0.0.1:8000")
        teacher.get(f"/?key={desk.secret}")
        files = dropped(("items.csv", table), ("2.WAV", spoken[LINES[1]]), ("1.wav", spoken[LINES[0]]))
        assert "Sentences without a recording: 1" in teacher.post("/give/new", files=files).text
        assert giving.stimulus_recordings(desk.project.store) == recorded
        assert "unclear which" in teacher.post("/give/recordings", files=dropped(("x.wav", table))).text
        assert "Every sentence has" in teacher.post("/give/recordings", files=dropped(("7.wav", spoken[LINES[2]]))).text

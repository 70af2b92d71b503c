"""Every way in which recordings come gives responses that refer to their audio."""

import base64
import json
from pathlib import Path

import pytest

from rotstift import read_sitting
from rotstift.errors import InputError
from rotstift.records import Audio

ONE, TWO = "The dog barks at night.", "We walk to the old station."


@pytest.fixture
def write(tmp_path):
    def write(name, text=""):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def items(write):
    return write("items.csv", f"item,stimulus\n1,{ONE}\n2,{TWO}\n")


def found(sitting, folder):
    return [(one.student, one.item, Path(one.audio.file).relative_to(folder).as_posix()) for one in sitting.responses]


def said(sitting):
    return " ".join(map(str, sitting.summary.lines()))


def test_a_column_names_files_beside_its_table_and_a_missing_one_keeps_its_response(write, tmp_path):
    write("in/sound/a.wav")
    rows = [f"P1,{item},{ONE},sound\\{name}.wav" for item, name in enumerate("abcde")]
    sitting = read_sitting(write("in/t.csv", "\n".join(["student,item,stimulus,audio", *rows])))
    assert found(sitting, tmp_path)[:2] == [("P1", "0", "in/sound/a.wav"), ("P1", "1", "in/sound/b.wav")]
    assert {(one.text, one.stimulus, one.audio.uncut) for one in sitting.responses} == {("", ONE, False)}
    assert "b.wav" in said(sitting)
    assert "a.wav" not in said(sitting)
    assert sitting.summary.blanks == 0
    assert read_sitting(tmp_path / "in/t.csv", plan=sitting.plan).responses == sitting.responses


def test_dropped_files_are_found_by_name_but_never_in_another_learners_folder(write, tmp_path, items):
    table = write("0/t.csv", "student,item,audio\nP1,1,P1/1.wav\nP2,1,P2/1.wav\nP1,2,C:\\rec\\other.mp3\n")
    sitting = read_sitting(table, write("1/P1/1.wav"), write("2/other.mp3"), write("3/spare.ogg"), items=items)
    assert [file for *_, file in found(sitting, tmp_path)] == ["1/P1/1.wav", "0/P2/1.wav", "2/other.mp3"]
    assert "Left out spare.ogg" in said(sitting)


def test_a_transcript_stays_with_its_recording_and_the_stimulis_audio_is_no_response(write):
    head = "student,item,stimulus,audio,response\n"
    own = read_sitting(write("a.csv", f"{head}P1,1,{ONE},a.wav,The dog\nP2,1,{ONE},b.wav,\n"))
    assert [(one.text, Path(one.audio.file).name) for one in own.responses] == [("The dog", "a.wav"), ("", "b.wav")]
    typed = read_sitting(write("b.csv", f"{head}P1,1,{ONE},s.wav,The dog bark\nP2,1,{ONE},s.wav,\n"))
    assert [(one.text, one.audio) for one in typed.responses] == [("The dog bark", None), ("", None)]


@pytest.mark.parametrize("pattern", ["{who}_{item}", "{who}/0{item}", "item{item}-{who}", "{item}/{who}"])
def test_files_are_named_by_learner_and_item(write, tmp_path, items, pattern):
    names = {
        (who, item): f"in/{pattern.format(who=who, item=item)}.mp3" for who in ("VP_7", "VP_8") for item in ("1", "2")
    }
    for name in list(names.values())[:3]:
        write(name)
    sitting = read_sitting(tmp_path / "in", items=items)
    assert sorted(found(sitting, tmp_path))[:3] == [(*key, name) for key, name in names.items()][:3]
    assert sitting.responses[-1].stimulus == TWO
    assert "VP_8_2" in said(sitting)


def test_files_without_an_item_are_whole_tests_and_the_items_table_may_lie_among_them(write, tmp_path, items):
    files = [write("P01.m4a"), write("P02.m4a")]
    expected = [(file.stem, item, Audio(str(file), uncut=True)) for file in files for item in "12"]
    assert [(one.student, one.item, one.audio) for one in read_sitting(tmp_path).responses] == expected
    table = write("t.csv", "student,audio\nP01,P01.m4a\nP02,P02.m4a\n")
    assert [(one.student, one.item, one.audio) for one in read_sitting(table, items=items).responses] == expected
    with pytest.raises(InputError, match="need a table of the items"):
        read_sitting(*files)


def test_a_table_gives_the_cuts(write, items):
    head = "student,item,audio,audio_start,audio_end\n"
    sitting = read_sitting(write("t.csv", f"{head}P1,1,p.wav,1.5,4\nP1,2,p.wav,9,12\n"), items=items)
    audios = [one.audio for one in sitting.responses]
    assert [(one.start, one.end, one.uncut) for one in audios] == [(1.5, 4, False), (9, 12, False)]
    with pytest.raises(InputError, match="row 2: the recording must start"):
        read_sitting(write("t.csv", f"{head}P1,1,p.wav,5,4\n"), items=items)


@pytest.mark.parametrize("with_sentence", [True, False])
def test_jspsych_holds_its_recordings_in_base64(write, with_sentence):
    trials = [{"trial_type": "survey-text", "response": {"participant": "P9"}}]
    for number, sentence in enumerate([ONE, TWO, "She has never seen snow."]):
        sound = base64.b64encode(bytes([number]) * 300).decode() if number < 2 else None
        trials += [
            {"trial_type": "audio-keyboard-response", "stimulus": f"s{number}.mp3", "response": None},
            {"trial_type": "html-audio-response", "stimulus": "<p>Repeat it now</p>", "response": sound}
            | ({"sentence": sentence} if with_sentence else {}),
        ]
    log = [trial | {"trial_index": at, "time_elapsed": at, "rt": 1} for at, trial in enumerate(trials)]
    responses = read_sitting(write("run.json", json.dumps(log))).responses
    assert [(one.student, one.text, one.audio.data) for one in responses] == [
        ("P9", "", bytes([0]) * 300),
        ("P9", "", bytes([1]) * 300),
        ("P9", "", b""),
    ]
    assert (responses[1].stimulus if with_sentence else responses[1].item) == (TWO if with_sentence else "s1.mp3")

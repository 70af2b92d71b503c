import csv
import random
import shutil
import tracemalloc

import pytest
from oral_sittings import FLAWED, STIMULI, answer_of, oral_project, oral_sitting, outcomes, said, whole_test
from voices import ToneRecogniser, recording

from rotstift.errors import InputError
from rotstift.project import Project, appeals, bank, export, history, privacy, transfer
from rotstift.project.recordings import cuts, status
from rotstift.project.recordings.hearing import choose_model, hear_waiting
from rotstift.project.recordings.receiving import receive
from rotstift.project.recordings.transcripts import correct
from rotstift.project.storage import audio
from rotstift.records import Audio

RIGHT = STIMULI["1"]
AUTOMATIC = "scored automatically"
UNHEARD = ("", "none", None, "ungraded")


@pytest.fixture
def project(tmp_path):
    rows = [("ann", "1", said(RIGHT)), ("ben", "1", said(FLAWED)), ("cem", "1", said(0.5, FLAWED, name="cem-1.wav"))]
    with oral_project(tmp_path / "oral.rotstift", rows) as project:
        hear_waiting(project, ToneRecogniser())
        yield project


def stored_bytes(project):
    return project.store.value("SELECT total(length(piece)) FROM audio")


def number_of(project, learner):
    return next(number for number, person in project.people.items() if person.id == learner)


def test_only_silence_is_a_blank_and_the_rest_is_named(tmp_path):
    rows = [
        ("ann", "1", said(RIGHT)),
        ("mute", "1", said(2)),
        ("lost", "1", Audio(str(tmp_path / "gone.wav"))),
        ("noise", "1", Audio("bad.mp3", data=b"no sound at all" * 99)),
        ("empty", "1", Audio("empty.wav", data=b"")),
    ]
    with oral_project(tmp_path / "oral.rotstift", rows) as project:
        assert project.settings.rubric == "ortega"
        assert set(outcomes(project).values()) == {UNHEARD}
        assert "“ann: 1”, “mute: 1”, “noise: 1”" in " ".join(map(str, export(project, tmp_path / "early.csv").notes))
        hear_waiting(project, ToneRecogniser())
        assert outcomes(project) == {
            "ann": (RIGHT, "machine", 4, AUTOMATIC),
            "mute": ("", "machine", 0, "blank"),
            **dict.fromkeys(["lost", "noise", "empty"], UNHEARD),
        }
        named = sorted(str(found.problem).split(",")[0].split(". ")[0] for found in status.unusable(project))
        assert named == ["bad.mp3 is damaged", "empty.wav is empty", "gone.wav is missing"]
        correct(project, answer_of(project, "mute"), RIGHT)
        project.decide(answer_of(project, "noise"), 2)
        assert [outcomes(project)[learner][2:] for learner in ("mute", "noise")] == [(4, AUTOMATIC), (2, "rater")]
        assert len(status.unusable(project)) == 2


def test_a_moved_project_goes_on_where_hearing_stopped(tmp_path):
    rows = []
    for number in range(6):
        (file := tmp_path / f"{number}.wav").write_bytes(recording(number / 10, RIGHT))
        rows.append((f"L{number}", "1", Audio(str(file))))

    def interrupt(done, total):
        if (done, total) == (5, 6):
            raise KeyboardInterrupt

    with oral_project(tmp_path / "oral.rotstift", rows) as project, pytest.raises(KeyboardInterrupt):
        hear_waiting(project, ToneRecogniser(), interrupt)
    for _, _, sound in rows:
        (tmp_path / sound.file).unlink()
    with Project(shutil.move(tmp_path / "oral.rotstift", tmp_path / "moved.rotstift")) as project:
        hear_waiting(project, recogniser := ToneRecogniser())
        assert recogniser.clips == 2
        assert set(outcomes(project).values()) == {(RIGHT, "machine", 4, AUTOMATIC)}


def test_a_correction_is_logged_rescored_and_undone(project, tmp_path):
    before = outcomes(project)
    for _ in range(2):
        correct(project, answer_of(project, "ben"), f" {RIGHT} ")
    assert outcomes(project) == before | {"ben": (RIGHT, "person", 4, AUTOMATIC)}
    [record] = appeals.record(project, number_of(project, "ben"))
    assert [(made.act, made.rater, made.transcript) for made in record.history] == [("transcribe", "owner", RIGHT)]
    for layout in ("long", "tidy"):
        export(project, tmp_path / "out.csv", layout)
        with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
            assert [row["transcribed_by"] for row in csv.DictReader(file)] == ["machine", "person", "machine"]
    with Project(project.path, shared=True) as reopened:
        assert outcomes(reopened) == outcomes(project)
    project.undo()
    assert outcomes(project) == before
    assert before["ben"] == (FLAWED, "machine", 1, AUTOMATIC)


def test_a_persons_score_outlasts_corrections_and_other_models(project):
    project.decide(answer_of(project, "ben"), 2)
    correct(project, answer_of(project, "ben"), RIGHT)
    choose_model(project, "tiny", again=True)
    hear_waiting(project, recogniser := ToneRecogniser())
    assert recogniser.clips == 3
    assert outcomes(project)["ben"] == (RIGHT, "person", 2, "rater")


def test_equal_transcripts_share_no_grade_here_in_the_bank_or_by_erasure(project, tmp_path):
    untouched = outcomes(project)["cem"]
    project.decide(answer_of(project, "ben"), 3)
    assert outcomes(project)["cem"] == untouched
    with oral_project(tmp_path / "next.rotstift", [("dan", "1", said(FLAWED))]) as later:
        hear_waiting(later, ToneRecogniser())
        bank.reuse(later, project.path)
        assert outcomes(later)["dan"] == untouched
        assert later.store.value("SELECT count(*) FROM precedents") == 0
    privacy.erase(project, number_of(project, "ben"))
    assert outcomes(project)["cem"] == untouched


def test_doubt_comes_first_and_the_unheard_last(tmp_path):
    unclear = "The old man is reading a long cook."
    rows = [("sure", "1", said(RIGHT)), ("unsure", "1", said(unclear, clarity=6.0))]
    with oral_project(tmp_path / "oral.rotstift", rows) as project:
        hear_waiting(project, ToneRecogniser())
        project.add(oral_sitting([("late", "1", said(RIGHT))]))
        order = []
        while answer := project.sheet("1").next(order):
            order.append(answer)
        assert order == [answer_of(project, learner) for learner in ("unsure", "sure", "late")]


def test_an_import_of_recordings_is_undone_and_a_missing_file_replaces_nothing(project):
    before = outcomes(project)
    later = [("ann", "1", Audio("not-dropped-again.wav")), ("ben", "1", said(1, RIGHT)), ("dan", "1", said(RIGHT))]
    changes = project.add(oral_sitting(later))
    assert (changes.responses, [change.student for change in changes.changed]) == (1, ["ben"])
    assert project.add(oral_sitting(later)).repeated
    hear_waiting(project, ToneRecogniser())
    assert outcomes(project) == before | dict.fromkeys(["ben", "dan"], before["ann"])
    history.undo(project, history.entries(project)[-1].number)
    assert outcomes(project) == before


def test_a_recording_that_arrives_replaces_the_earlier_one(project):
    for _ in range(2):
        receive(project, "ben", "1", recording(0.3, RIGHT))
    assert outcomes(project)["ben"] == UNHEARD
    hear_waiting(project, ToneRecogniser())
    assert outcomes(project)["ben"] == (RIGHT, "machine", 4, AUTOMATIC)
    assert len(appeals.record(project, number_of(project, "ben"))) == 2


def test_a_long_recording_is_cut_corrected_and_erased(tmp_path):
    rows = whole_test("ann", 1, RIGHT, 2, "The old man is reading a book.", 2, STIMULI["2"], 2, STIMULI["2"], 1)
    with oral_project(tmp_path / "oral.rotstift", rows) as project:
        hear_waiting(project, ToneRecogniser())
        first, second = (answer_of(project, "ann", item) for item in "12")
        assert [(row.cut_start, row.cut_end) for *_, row in cuts.beside(project, first)] == [(4, 5), (10, 11)]
        correct(project, first, FLAWED)
        project.decide(second, 3)
        cuts.move(project, first, 3.8, 5.2)
        hear_waiting(project, ToneRecogniser())
        assert outcomes(project)["ann"][:2] == (FLAWED, "person")
        cuts.move(project, first, 3.8, 5.2, to=second)
        hear_waiting(project, ToneRecogniser())
        assert outcomes(project)["ann"][:2] == (STIMULI["2"], "machine")
        assert outcomes(project, "2")["ann"] == ("The old man is reading a book.", "machine", None, "ungraded")
        assert project.sheet("2").put_off == [answer_of(project, "ann", "2")]
        with pytest.raises(InputError, match="must end after it starts"):
            cuts.move(project, first, 5, 4)
        privacy.erase(project, number_of(project, "ann"))
        assert stored_bytes(project) == 0
        assert b"WAVEfmt" not in project.path.read_bytes()


def test_copies_hold_voices_only_when_asked_and_corrections_merge_back(project, tmp_path):
    project.add(oral_sitting(whole_test("dan", 1, RIGHT, 6, STIMULI["2"], 1)))
    hear_waiting(project, ToneRecogniser())
    rater = project.raters.add("Rita")
    project.define([], {"2": "owner"})
    project.decide(answer_of(project, "cem"), 2)
    privacy.pseudonymise(project, coded := tmp_path / "coded.rotstift")
    transfer.pack(project, rater, silent := tmp_path / "silent.rotstift")
    transfer.pack(project, rater, voiced := tmp_path / "voiced.rotstift", with_audio=True)
    for copy in (coded, silent, voiced):
        assert (b"WAVEfmt" in copy.read_bytes()) == (copy == voiced)
        assert b".wav" not in copy.read_bytes()
    with Project(coded) as copy:
        assert sorted(outcomes(copy).values()) == sorted(outcomes(project).values())
    with Project(voiced) as package:
        assert package.store.value("SELECT count(DISTINCT digest) FROM audio") == 4 - 1  # ann and dan sound the same
        correct(package, package.answer(answer_of(project, "ben").id), RIGHT, rater=rater)
    assert [transfer.merge(project, voiced).added for _ in range(2)] == [1, 0]
    assert outcomes(project)["ben"] == (RIGHT, "person", 4, AUTOMATIC)


def test_no_step_holds_all_audio_in_memory(tmp_path):
    chance, rows = random.Random(1), []
    for number in range(30):
        (file := tmp_path / f"{number}.wav").write_bytes(chance.randbytes(2**20))
        rows.append((f"L{number}", "1", Audio(str(file))))
    oral_project(tmp_path / "warm.rotstift", rows[:1]).close()
    tracemalloc.start()
    with oral_project(tmp_path / "oral.rotstift", rows) as project:
        transfer.pack(project, project.raters.add("Rita"), tmp_path / "voiced.rotstift", with_audio=True)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 20 * 2**20
        with project.store.copy_in_memory() as copy:
            assert copy.value("PRAGMA page_count") * copy.value("PRAGMA page_size") < 2**20
        digest = project.store.value("SELECT clip FROM recordings WHERE name = '7.wav'")
        assert b"".join(piece for *_, piece in audio.read(project.store, digest)) == (tmp_path / "7.wav").read_bytes()

import random
import threading

import pytest
from oral_sittings import FLAWED, STIMULI, answer_of, oral_project, outcomes, said, whole_test
from voices import ToneRecogniser, recording

from rotstift.project import audits, double_rating
from rotstift.project.recordings import hearing
from rotstift.speech import extra

RIGHT = STIMULI["1"]


@pytest.fixture
def desk(empty_desk, monkeypatch):
    monkeypatch.setattr(hearing, "speech_model", lambda model: ToneRecogniser())
    return empty_desk


def wait_for_hearing():
    for thread in threading.enumerate():
        if thread.name == "hearing":
            thread.join()


@pytest.fixture
def project(desk, tmp_path):
    rows = [(learner, item, said(pause, FLAWED)) for pause, learner in enumerate(["ann", "ben"]) for item in "12"]
    desk.open(oral_project(tmp_path / "oral.rotstift", [*rows, *whole_test("cem", RIGHT, 6, STIMULI["2"])]))
    wait_for_hearing()
    return desk.project


def test_a_rater_hears_only_what_they_may_grade(project, client, owner):
    rita = project.raters.add("Rita")
    project.define([], {"2": "owner"})
    rater = client(project.raters.new_link(rita, "http://127.0.0.1:8000"))
    own, cut = (answer_of(project, learner).id for learner in ("ben", "cem"))
    assert rater.get("/audio", params={"answer": own}).content == recording(1, FLAWED)
    assert rater.get("/audio", params={"answer": cut}).content == recording(RIGHT)
    part = rater.get("/audio", params={"answer": own}, headers={"Range": "bytes=40000-40009"})
    assert (part.status_code, part.content) == (206, recording(1, FLAWED)[40000:40010])
    for path in ("/recordings/whole", "/recordings/clip", "/recordings", "/recordings/cuts"):
        statuses = [who.get(path, params={"text": cut, "answer": cut}).status_code for who in (rater, owner)]
        assert statuses == [403, 200]

    class OnlyAnn(random.Random):
        def sample(self, population, k):
            return [drawn]

    drawn, twin = (answer_of(project, learner, "2").id for learner in ("ann", "ben"))
    double_rating.draw(project, 1, OnlyAnn())
    asked = [(drawn, ""), (drawn, "second"), (twin, "second"), (twin, "audit")]
    statuses = [rater.get("/audio", params={"answer": text, "queue": queue}).status_code for text, queue in asked]
    assert statuses == [403, 200, 403, 403]
    assert rater.post("/transcript", data={"answer": drawn, "transcript": "x", "queue": "second"}).status_code == 403


def test_blind_pages_play_the_audio_and_hide_the_transcript(project, owner):
    ann = answer_of(project, "ann", "2")
    assert "old man" in owner.get("/grade", params={"answer": ann.id}).text
    double_rating.draw(project, 6)
    audits.start(project, [project.sheet("2")])
    for queue in ("second", "audit"):
        page = owner.get("/grade", params={"answer": ann.id, "queue": queue}).text
        assert "<audio" in page
        assert "old man" not in page
    assert "old man" not in owner.get("/answers", params={"item": ann.item}).text
    assert "old man" not in owner.post("/decide", data={"answer": ann.id, "queue": "audit", "grade": 0}).text


def test_a_second_tab_does_not_replace_a_transcript_unseen(project, owner):
    form = {"answer": answer_of(project, "ann").id, "corrections": 0}
    owner.post("/transcript", data=form | {"transcript": RIGHT})
    assert "has just been changed" in owner.post("/transcript", data=form | {"transcript": "An old man."}).text
    assert outcomes(project)["ann"][:3] == (RIGHT, "person", 4)


def test_without_the_extra_a_person_listens_and_scores(desk, client, tmp_path, monkeypatch):
    monkeypatch.setattr(extra, "has_extra", lambda: False)
    desk.open(project := oral_project(tmp_path / "oral.rotstift", [("ann", "1", said(RIGHT))]))
    wait_for_hearing()
    owner, answer = client(desk.secret), answer_of(project, "ann").id
    assert "pip install" in owner.get("/").text
    assert "<audio" in owner.get("/next").text
    assert owner.get("/audio", params={"answer": answer}).content == recording(RIGHT)
    owner.post("/decide", data={"answer": answer, "grade": 3})
    assert outcomes(project)["ann"] == ("", "none", 3, "rater")


def test_a_cut_is_corrected_on_the_page_once(project, owner):
    first, second = (answer_of(project, "cem", item).id for item in "12")
    form = {"answer": first, "start": "0", "end": "1,0", "to": second, "cut_time": ""}
    assert [owner.post("/recordings/cuts", data=form).status_code for _ in range(2)] == [200, 400]
    wait_for_hearing()
    assert [outcomes(project, item)["cem"][0].rstrip(".") for item in "21"] == [text[:-1] for text in STIMULI.values()]
    owner.post("/recordings/cuts", data={"answer": second, "start": 2, "end": 4, "cut_time": cut_time(project, second)})
    wait_for_hearing()
    assert "Silent recordings: 1" in owner.get("/recordings").text


def cut_time(project, text):
    return project.store.value("SELECT cut_time FROM recordings WHERE text = ?", text)


def test_recordings_arrive_in_parts_and_keep_only_harmless_folders(desk, client):
    owner, token = client(desk.secret), ""
    for name in ("../../ann_1.wav", "ann_2.wav"):
        token = owner.post("/upload/part", data={"upload": token}, files={"files": (name, recording(RIGHT))}).text
    items = "item,stimulus\n" + "".join(f"{item},{text}\n" for item, text in STIMULI.items())
    owner.post("/upload", data={"upload": token}, files={"items": ("items.csv", items)})
    waiting = desk.waiting.find(token)
    assert all(path.resolve().is_relative_to(waiting.upload.items.parents[1]) for path in waiting.upload.paths)
    assert [(one.student, one.item) for one in waiting.reading.sitting.responses] == [("ann", "1"), ("ann", "2")]
    twice = [("files", ("1.wav", b"a")), ("files", ("1.wav", b"b"))]
    assert "Two files are named 1.wav" in owner.post("/upload", files=twice).text
    assert "broken off" in owner.post("/upload", data={"upload": "gone"}).text

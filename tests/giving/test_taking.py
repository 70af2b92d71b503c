"""The learners' port, as their page uses it and as it should not be used."""

import select
import selectors
import socket
import ssl
import time
from contextlib import ExitStack, closing

import httpx2
import pytest
from rooms import LINES, MEASURED, TIMES, Browser
from sittings import WITHOUT_MODELS, read_csv

from rotstift.errors import InputError
from rotstift.project import Project, export, privacy, results, transfer
from rotstift.project.giving import codes, preparing, scoring
from rotstift.project.giving.design import Ending, ImitationTest, Measured
from rotstift.project.giving.sentences import parse_sentences
from rotstift.project.giving.turns import Proctor
from rotstift.project.storage.store import Store
from rotstift.web import Desk, OpenTest
from rotstift.web.serving import capacity, certificates, open_test
from rotstift.web.serving.server import ROUTES, listening
from rotstift.web.taking.app import WRONG_CODES


def eventually(ask):
    deadline = time.monotonic() + 30
    while not (found := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.15)
    return found


def test_a_sentence_comes_once_and_a_lost_one_is_no_blank(room):
    room = room()
    ana = room.enter()
    first = ana.next()
    assert ana.next(again=True) == first
    second = ana.next()
    ana.requests -= 1
    assert [first["sentence"], second["sentence"], ana.next(again=True)["sentence"]] == LINES
    ana.answer(second, " ")
    ana.answer(second, "sent again")
    assert room.grades() == [("2", "", 0)]
    assert results(room.project).missing == {"Anastasia": ["1", "3"]}


def test_a_sentence_comes_without_the_file_once_the_answer_before_it_is_saved(room):
    room = room()
    ana = room.enter()
    assert "Suppe" not in ana.answer(ana.next(), "Der Zug").text
    with room.project.lock, Store(room.project.path) as other, other.transaction():
        second = ana.next()
    assert second["sentence"] == LINES[1]
    assert ana.next(again=True) == second
    ana.answer(second, "Wir kochen")
    codes.give_extra_time(room.project, 1, 100)
    assert ana.next()["times"]["answer_ms"] == 2 * (15_000 + 10 * 1500)


@pytest.mark.parametrize("end", ["none", "close", "crash"])
@pytest.mark.parametrize("fetched", [False, True])
def test_a_reserved_sentence_goes_to_another_device_only_if_it_was_surely_not_sent(tmp_path, end, fetched):
    def run(step, *arguments):
        return proctor.together([lambda: step(*arguments)])[0]

    test = ImitationTest(parse_sentences(LINES), "de")
    with preparing.create(tmp_path / "test.rotstift", test, **WITHOUT_MODELS) as project:
        code, proctor = codes.add_codes(project, ["Ana"])["Ana"], Proctor(project)
        session = run(proctor.enter_code, code)
        run(proctor.answer, session, run(proctor.next, session, "a").trial, "Der Zug", Measured(**MEASURED), "b")
        assert proctor.fetch(session, "other") is None
        if fetched:
            assert proctor.fetch(session, "b").sentence.text == LINES[1]
        if end != "none":
            (proctor if end == "close" else proctor._store).close()
            proctor = Proctor(project)
        if end == "crash":
            assert run(proctor.next, session, "b").sentence.text == LINES[1]
        elsewhere = run(proctor.enter_code, code)
        assert proctor.fetch(session, "b") is None
        assert run(proctor.next, elsewhere, "c").sentence.text == LINES[2 if fetched or end == "crash" else 1]
        proctor.close()


def test_more_sockets_are_watched_than_one_call_of_windows_takes(monkeypatch):
    def limited(*lists, unlimited=select.select):
        assert max(map(len, lists[:3])) <= 3
        return unlimited(*lists)

    monkeypatch.setattr(capacity, "MOST_IN_ONE_SELECT", 3)
    monkeypatch.setattr(select, "select", limited)
    with ExitStack() as stack, capacity.GroupedSelector() as selector:
        pairs = [tuple(map(stack.enter_context, socket.socketpair())) for _ in range(8)]
        for number, (own, _) in enumerate(pairs):
            selector.register(own, selectors.EVENT_READ, number)
        assert selector.select(0) == []
        pairs[7][1].send(b"x")
        selector.modify(pairs[1][0], selectors.EVENT_WRITE, 1)
        found = sorted((key.data, events) for key, events in selector.select())
        assert found == [(1, selectors.EVENT_WRITE), (7, selectors.EVENT_READ)]


def test_the_port_has_no_way_to_the_project_to_others_or_to_the_sentences(room):
    room = room(ending=Ending.SENTENCES)
    ana, bo = room.enter(), room.enter("Bo")
    paths = {route.path for route in ROUTES} - {"/"} | {"/static/forms.js", "/taking/standalone.js", "/taking/%2e%2e/"}
    assert {room.client.get(path, headers={"connection": "close"}).status_code for path in paths} <= {404, 405}
    assert [word for word in ("Zug", "Suppe", "Bo") if word in room.client.get("/").text + str(ana.standpoint)] == []
    assert ana.answer(bo.next(), "for Bo").status_code == ana.post("/feedback").status_code == 400
    assert room.client.post("/enter", json={"name": "Cem"}).status_code == 403
    assert room.client.get("/", headers={"host": "other.example"}).status_code == 400
    assert room.client.post("/enter", json={}, headers={"origin": "http://other.example"}).status_code == 403
    room.opened.close()
    with pytest.raises(httpx2.TransportError):
        room.client.get("/")


def test_guesses_floods_and_nonsense_are_refused_while_a_learner_goes_on(room):
    room = room()
    ana = room.enter()
    turn = ana.next()
    nonsense = [b"", b"[]", b"[" * 5000, b'{"session": 1}', b"\xff", b'{"session": "\\ud800"}']
    assert {room.client.post("/next", content=body).status_code for body in nonsense} == {400}
    assert {ana.answer(turn, "x", answer_ms=wrong).status_code for wrong in (-1, 10**30, "1", True, None)} == {400}
    assert room.announce("/answer", 8193) == b"HTTP/1.1 413"
    guesses = [ana.post("/enter", code=f"AAAA{number:04}").status_code for number in range(2 * WRONG_CODES[0])]
    assert guesses[0] == 403
    assert 429 in guesses
    assert ana.answer(turn, "Der Zug").status_code == 200
    assert any(room.client.get("/nothing").status_code == 429 for _ in range(1000))


def test_a_code_serves_one_attempt_on_one_device_until_it_is_reopened(room):
    room = room()
    phone = room.enter()
    phone.next()
    laptop = room.enter()
    assert phone.post("/next", request="x").status_code == 403
    assert laptop.repeat(2) == LINES[1:]
    assert "has been used" in laptop.post("/enter", code=room.codes["Anastasia"]).text
    codes.reopen(room.project, 1)
    assert room.enter().repeat(1) == LINES[:1]
    codes.reopen(room.project, 1, whole=True)
    assert [score for _, _, score in room.grades()] == [4, 4, 4]
    room.enter().repeat(1, "Der")
    assert room.grades() == [("1", "Der", 0)]


def test_a_name_never_opens_another_learners_attempt(room):
    room = room(names=True)
    room.enter().repeat(1)
    assert Browser(room.client, name=" Anastasia\n").repeat(1) == LINES[:1]
    assert [person.id for person in results(room.project).people] == ["Anastasia", "Bo", "Anastasia (2)"]


def test_order_and_extra_time_are_each_learners_own(room, monkeypatch):
    lines = [f"Der Zug fährt um {hour} Uhr ab." for hour in range(10, 22)]
    room = room(["* Wir kochen heute.", *lines], shuffled=True)
    codes.give_extra_time(room.project, 2, 50)
    ana, bo = room.enter(), room.enter("Bo")
    assert ana.next()["times"] == {"display_ms": 2750, "pause_ms": 2250, "answer_ms": 22500}
    assert bo.next()["times"] == {"display_ms": 4125, "pause_ms": 2250, "answer_ms": 33750}
    anas, bos = ana.repeat(12), bo.repeat(11)
    assert sorted(anas) == lines
    assert anas[:11] != bos
    assert [own.stage for own in codes.progress(room.project)] == ["finished", "working"]
    monkeypatch.setattr(codes, "_STUCK_AFTER_SECONDS", -1000)
    assert [own.stage for own in codes.progress(room.project)] == ["finished", "stuck"]


def test_learners_wait_neither_for_the_teacher_nor_for_scoring(room):
    room = room(ending=Ending.TOTAL)
    with room.project.lock:
        ana = room.enter()
        ana.repeat()
        assert ana.post("/feedback").json() is None
    feedback = eventually(lambda: ana.post("/feedback").json())
    assert (feedback["total"], feedback["sentences"]) == ("12 of 12 points", [])
    assert room.project.unprepared == []


def test_only_the_time_limit_cuts_an_answer_off(room, tmp_path):
    room = room()
    ana, bo = room.enter(), room.enter("Bo")
    ana.answer(ana.next(), "Der Zug fährt um acht Uh", cut_off=True)
    bo.answer(bo.next(), "Der Zug fährt um acht Uh;timeout")
    ana.answer(ana.next(), "", cut_off=True)
    assert [text for _, text, _ in room.grades()] == [
        "Der Zug fährt um acht Uh;timeout",
        "",
        "Der Zug fährt um acht Uh; timeout",
    ]
    export(room.project, tmp_path / "r.csv", "tidy")
    rows = read_csv(tmp_path / "r.csv")
    assert [(row["response"][-2:], row["cut_off"]) for row in rows] == [("Uh", "1"), ("", "1"), ("ut", "0")]
    assert {name: int(rows[1][name]) for name in (*TIMES, "position")} == TIMES | {"position": 2}


def test_erasure_and_copies_cover_all_that_is_stored(room, tmp_path):
    room = room(["* Heute scheint die Sonne.", *LINES])
    ana, project = room.enter(), room.project
    ana.repeat(1, "Geheimprobe")
    ana.repeat(1, "Geheimwort")
    room.enter("Bo").repeat(2)
    project.prepare()
    personal = [b"Anastasia", b"Geheimprobe", codes.plain_code(room.codes["Anastasia"]).encode()]

    def traces(path):
        return [trace for trace in (*personal, b"Geheimwort") if trace in path.read_bytes()]

    privacy.pseudonymise(project, tmp_path / "copy.rotstift")
    transfer.pack(project, project.raters.add("B"), tmp_path / "package.rotstift")
    assert traces(tmp_path / "copy.rotstift") == traces(tmp_path / "package.rotstift") == [b"Geheimwort"]
    with Project(tmp_path / "copy.rotstift") as copy:
        export(copy, tmp_path / "r.csv", "tidy")
        assert list(results(copy).missing.values()) == [["2", "3"]] * 2
    assert [row["answer_ms"] for row in read_csv(tmp_path / "r.csv")] == ["4321"] * 2
    ana.repeat(1, "Geheimwort zwei")
    assert len(traces(project.path)) == 4
    privacy.erase(project, 1)
    assert traces(project.path) == []
    assert project.store.value("SELECT count(*) FROM timings") == 1
    assert ana.post("/next", request="x").status_code == 403


def test_answers_that_a_crash_left_waiting_are_in_the_next_export(room, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "_LEAST_REST_SECONDS", 1000)
    room = room()
    room.enter().repeat()
    room.project.copy_to(tmp_path / "crashed.rotstift")
    with Project(tmp_path / "crashed.rotstift", shared=True) as project:
        assert results(project).totals()["Anastasia"].points == 12


def test_the_sentences_stay_once_one_has_been_sent(room):
    room = room()
    preparing.save(room.project, ImitationTest(parse_sentences(LINES[1:]), "de"))
    assert room.enter().next()["sentence"] == LINES[1]
    with pytest.raises(InputError, match="has begun"):
        preparing.save(room.project, ImitationTest(parse_sentences(LINES), "de"))


def test_only_a_test_that_was_left_open_lately_opens_with_its_project(tmp_path, monkeypatch):
    def reopened(path, close=False):
        with closing(Desk(Project(path))) as desk, listening(desk):
            address = desk.open_test and desk.open_test.address
            if close:
                desk.open_test.close()
            return address

    path, (certificate, _) = tmp_path / "test.rotstift", certificates.self_signed("localhost")
    with preparing.create(path, ImitationTest(parse_sentences(LINES), "de"), **WITHOUT_MODELS) as project:
        opened = OpenTest(project, host="localhost", certificate=certificate)
        trusting = ssl.create_default_context(cafile=certificate)
        assert httpx2.get(opened.address, verify=trusting, trust_env=False).status_code == 200
        opened.stop()
        project.copy_to(tmp_path / "copy.rotstift")
    assert reopened(tmp_path / "copy.rotstift") is None
    assert reopened(path, close=True) == opened.address
    assert reopened(path) is None
    with Project(path) as project:
        OpenTest(project).stop()
    monkeypatch.setattr(open_test, "RESUMED_WITHIN_SECONDS", 0)
    assert reopened(path) is None

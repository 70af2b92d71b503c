"""Working out the next step while the rater reads saves time, and changes nothing."""

import random
import re
import subprocess
import sys
import threading
from dataclasses import replace
from itertools import product

import pytest
from sittings import PLACE, WITHOUT_MODELS, grades, sitting

from rotstift.answers import Grader
from rotstift.project import Project
from rotstift.web.state.lookahead import Lookahead

TEXTS = [
    " ".join(words)
    for words in product(
        ("Sie wohnt", "Mara lebt", "Er arbeitet", "Die Frau ist"),
        ("jetzt", "schon lange", "gern", "nicht", "wohl"),
        ("in Köln", "in Bonn", "am Rhein", "in der Stadt Köln"),
    )
]
PATIENCE = 30


@pytest.fixture
def desk(empty_desk):
    return empty_desk


def fields(page):
    sent = {}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text.partition('"/undo"')[0]):
        sent.setdefault(name, []).append(value)
    return sent


def press(client, page, grade, key="grade"):
    page = client.post("/decide", data=fields(page) | {key: grade})
    assert page.status_code == 200
    return page


def state(project):
    sheet = project.sheet("place")
    estimate = sheet.inference.estimate
    return grades(project), estimate.probabilities.tobytes(), sheet.status, sheet.next().index


@pytest.fixture
def asked(monkeypatch):
    """The names of the threads that put a question to a grader."""
    threads = []

    def spying(real):
        return lambda *arguments: threads.append(threading.current_thread().name) or real(*arguments)

    for name in ("next", "followers", "grades"):
        monkeypatch.setattr(Grader, name, spying(getattr(Grader, name)))
    return threads


def test_hits_misses_races_and_reopening_give_three_raters_the_same_day(desk, start, client, monkeypatch):
    def day(between):
        project, chance, seen = start(*TEXTS), random.Random(1), []
        raters = [client(desk.secret), *(client(project.raters.new_link(project.raters.add(name))) for name in "BC")]
        pages = [rater.get("/grade?item=1&more=1") for rater in raters]
        for turn in range(13):
            between()
            at, key = chance.randrange(3), chance.choice(["grade", "grade", "grade", "confirm"])
            right = "Köln" in project.answer(int(fields(pages[at])["answer"][0])).text
            pages[at] = press(raters[at], pages[at], int(right), "unsure" if turn == 9 and right else key)
            seen.append((fields(pages[at])["answer"], fields(pages[at]).get("follower"), state(project)))
        desk.close()
        with Project(project.path) as reopened:
            reopened.prepare_sheet(reopened.sheets[1], wake=True)
            reopened.sheet("place").inference.sleep()
            assert state(reopened) == seen[-1][-1]
        project.path.unlink()
        return seen

    hits, races = day(lambda: desk.lookahead.wait()), day(lambda: None)
    monkeypatch.setattr(Lookahead, "expect", lambda *_: None)
    assert hits == races == day(lambda: None)


@pytest.mark.parametrize(("method", "key", "turns"), [("adaptive", "grade", "00101"), ("paper", "confirm", "000")])
def test_a_foreseen_key_press_asks_no_grader(desk, start, client, asked, method, key, turns):
    project = start(*TEXTS, method=method)
    raters = [client(desk.secret), client(project.raters.new_link(project.raters.add("B")))]
    pages = [rater.get("/grade?item=1&more=1") for rater in raters]
    for turn, at in enumerate(map(int, turns)):
        desk.lookahead.wait()
        asked.clear()
        pages[at] = press(raters[at], pages[at], turn % 2, key)
        desk.lookahead.wait()
        assert set(asked) == {"lookahead"}
    assert (len(project.sheet("place").decided) > len(turns)) == (key == "confirm")


def test_a_key_press_does_not_wait_for_another_guess_and_closing_ends_the_work(desk, start, client, monkeypatch):
    begun, go_on, real, worked_out = threading.Event(), threading.Event(), Grader.grades, []

    def stuck(grader):
        if threading.current_thread().name == "lookahead":
            worked_out.append(real(grader))
            begun.set()
            assert go_on.wait(PATIENCE)
        return real(grader)

    monkeypatch.setattr(Grader, "grades", stuck)
    project, owner = start(*TEXTS), client(desk.secret)
    page, lookahead = owner.get("/grade?item=1"), desk.lookahead
    assert begun.wait(PATIENCE)
    shown = project.answer(int(fields(page)["answer"][0]))
    page = press(owner, page, int(1 - worked_out[0][shown.index]))
    assert fields(page)["answer"] != [str(shown.id)]
    desk.close()
    go_on.set()
    lookahead.wait()
    assert len(worked_out) == 1


def test_the_second_grader_goes_when_nobody_looks_at_the_item(desk, client, tmp_path):
    rows = [(f"p{number}", item, text) for item in ("place", "other") for number, text in enumerate(TEXTS[:9])]
    both = sitting(*rows, items=[PLACE, replace(PLACE, id="other")])
    project = Project.create(tmp_path / "two.rotstift", both, **WITHOUT_MODELS)
    project.prepare()
    desk.open(project)
    owner, (first, second) = client(desk.secret), project.included
    for sheet in first, second:
        owner.get("/grade", params={"item": sheet.number})
        desk.lookahead.wait()
    kept = [sheet.inference._foresight for sheet in (first, second)]
    assert [(len(one._idle), bool(one._steps)) for one in kept] == [(1, False), (2, True)]


def test_python_stops_background_work_and_waits_for_it():
    program = """
import threading, time
from rotstift.web.state import background
stopped = threading.Event()
background.start("work", lambda: (stopped.wait(), time.sleep(0.05), print("ended")), stopped.set)
"""
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "ended\n"
    )

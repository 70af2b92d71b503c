"""The page Raters: links, renaming and removing, and packages that come back."""

import re
import tempfile

import pytest
from filling import words
from sittings import answer, grades

from rotstift.project import Project, transfer
from rotstift.web import share


@pytest.fixture
def rater(desk):
    """B, who has the item Grund."""
    rater = desk.project.raters.add("B")
    desk.project.define([], {"Grund": rater, "Wohnort": "owner"})
    return rater


@pytest.fixture
def package(desk, rater, tmp_path):
    path = tmp_path / "package.rotstift"
    transfer.pack(desk.project, rater, path)
    with Project(path) as offline:
        offline.decide(answer(offline, "Fahrrad", "Grund"), 0.5, rater=rater)
    return path.read_bytes()


@pytest.mark.parametrize("action", ["revoke", "remove"])
def test_rater_who_is_shut_out_leaves_their_items_to_the_others(desk, client, owner, rater, action):
    raters = desk.project.raters
    theirs, other = client(raters.new_link(rater)), client(raters.new_link(raters.add("C")))
    assert other.get("/answers?item=2").status_code == 403
    theirs.get("/grade?item=2")
    assert list(desk.presence()) == [rater]
    page = owner.post(f"/raters/{action}", data={"rater": rater})
    assert ("now open to anyone: 1." in words(page), desk.presence()) == (True, {})
    assert theirs.get("/").status_code == 403
    assert [other.get(f"/answers?item={number}").status_code for number in (1, 2)] == [403, 200]


def test_renamed_and_removed_rater_stays_beside_their_grades(desk, owner, rater):
    desk.project.decide(answer(desk.project, "Fahrrad", "Grund"), 0.5, rater=rater)
    owner.post("/raters/rename", data={"rater": rater, "new_name": "Berta"})
    page = owner.post("/raters/remove", data={"rater": rater})
    assert (0.5, "Berta") in {(grade.value, grade.rater) for grade in grades(desk.project).values()}
    assert (f'<option value="{rater}"' in page.text, "Berta removed Bring back" in words(page)) == (False, True)


@pytest.mark.parametrize(
    ("address", "state"),
    [
        ("http://127.0.0.1:8000", "B link works on this machine"),
        ("http://127.0.0.1:8001", "B link does not work now"),
        ("https://lab.example:9443", "Put the project on the network under that name and port"),
        ("", "B old link"),
    ],
)
def test_link_is_shown_as_working_only_where_rotstift_listens(desk, owner, rater, address, state):
    desk.project.raters.new_link(rater, address)
    page = words(owner.get("/raters"))
    assert (state in page, "link works" in page) == (True, "link works" in state)


def test_link_for_the_network_stops_with_sharing_and_the_form_offers_its_address(desk, owner, rater):
    listener = share(desk, "127.0.0.1", 0).listener
    assert "B link works Revoke" in words(owner.post("/raters", data={"rater": rater}))
    page = owner.post("/share/stop")
    listener.stop()
    host, port = (re.search(f'name="{name}" value="(.*?)"', page.text)[1] for name in ("host", "port"))
    assert ("B link does not work now" in words(page), f"https://{host}:{port}") == (True, listener.address)


@pytest.mark.parametrize("order", [1, -1])
def test_each_package_has_its_own_result(desk, owner, package, order):
    files = [("files", ("good.rotstift", package)), ("files", ("bad.rotstift", b"no project"))][::order]
    page = owner.post("/raters/merge", files=files)
    assert (page.status_code, sum(len(sheet.decided) for sheet in desk.project.included)) == (200, 1)
    assert "good.rotstift was merged. Decisions added: 1." in words(page)
    assert "bad.rotstift was not merged. bad.rotstift is not a Rotstift project." in words(page)
    assert tempfile.gettempdir() not in page.text


def test_package_of_a_removed_rater_is_merged_once_they_are_back(desk, owner, rater, package):
    files = {"files": ("b.rotstift", package)}
    owner.post("/raters/remove", data={"rater": rater})
    assert "b.rotstift was not merged. B was removed" in words(owner.post("/raters/merge", files=files))
    owner.post("/raters/bring-back", data={"rater": rater})
    assert "Decisions added: 1." in words(owner.post("/raters/merge", files=files))

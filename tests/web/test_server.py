"""The sockets: raters' links outlast a restart, and clients that drop do no harm."""

import asyncio
import re
import socket
import struct
import sys
from contextlib import contextmanager
from html import unescape
from urllib.parse import urlsplit

import pytest
import uvicorn
from running import entered, serving
from sittings import WITHOUT_MODELS, places

from rotstift.project import Project
from rotstift.web import Desk, Listener
from rotstift.web.serving.server import listening


@pytest.fixture
def path(tmp_path):
    Project.create(tmp_path / "class.rotstift", places("in Köln", "Bonn"), **WITHOUT_MODELS).close()
    return tmp_path / "class.rotstift"


@contextmanager
def started(path=None):
    """Yield the desk and the owner's link, as after `rotstift grade` with a project or without one."""
    desk = Desk(path and Project(path))
    try:
        with listening(desk) as listener:
            yield desk, listener.link(desk.secret)
    finally:
        desk.close()


def invite(owners_link, name="Ben"):
    with entered(owners_link) as owner:
        return unescape(re.search(r"http://[\w.:]+/\?key=[\w-]+", owner.post("/raters", data={"name": name}).text)[0])


def reopen(owners_link, path):
    with entered(owners_link) as owner:
        assert owner.post("/open", data={"path": str(path.resolve())}).status_code == 200


def may_grade(link):
    with entered(link) as rater:
        return "/grade" in rater.get("/").text and rater.get("/raters").status_code == 403


def test_a_project_comes_back_on_its_port_after_a_crash(path):
    with serving(path.parent, "grade", path) as (_, first):
        link = invite(first)
    with serving(path.parent, "grade", path) as (_, second):
        assert (urlsplit(second).port, may_grade(link)) == (urlsplit(first).port, True)


def test_a_project_without_raters_keeps_its_port_too(path):
    with started(path) as (_, first):
        pass
    with started(path) as (_, second):
        assert urlsplit(second).port == urlsplit(first).port


def test_links_from_several_days_work_when_the_project_is_opened_from_the_start_page(path):
    with started(path) as (_, owners):
        links = [invite(owners)]
    with started() as (_, owners):
        reopen(owners, path)
        links.append(invite(owners.replace("127.0.0.1", "localhost"), "Cem"))
    with started() as (desk, owners):
        reopen(owners, path)
        assert all(map(may_grade, links))
        assert {link.partition("/?")[0] for link in links} <= desk.addresses
    assert desk.addresses == set()


def test_a_port_that_another_program_has_is_not_counted_as_ours(path):
    with started(path) as (_, owners):
        link = invite(owners)
    with socket.create_server(("127.0.0.1", urlsplit(link).port)), started(path) as (desk, owners):
        assert link.partition("/?")[0] not in desk.addresses
        assert may_grade(invite(owners, "Cem"))


def test_clients_that_drop_while_being_accepted_do_not_end_the_listening(desk, monkeypatch):
    """The loop that uvicorn would take on Windows does that (CPython issue 93821), so it must not be ours."""
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: pytest.fail("uvicorn chose the loop"))
    monkeypatch.setattr(asyncio.events, "new_event_loop", lambda: pytest.fail("the system chose the loop"))
    listener = Listener(desk)
    try:
        for _ in range(20):
            with socket.create_connection(("127.0.0.1", listener.port)) as client:
                linger = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)  # closes with a reset
        with entered(listener.link(desk.secret)) as owner:
            assert "Rotstift" in owner.get("/").text
    finally:
        listener.stop()

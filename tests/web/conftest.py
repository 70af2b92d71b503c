from contextlib import ExitStack

import pytest
from sittings import demo_project
from starlette.testclient import TestClient
from tabs import Tab

from rotstift.web import Desk, Listener, create_app

PORT = 8000


@pytest.fixture
def desk(tmp_path):
    desk = Desk(demo_project(tmp_path / "demo.rotstift"))
    yield desk
    desk.close()


@pytest.fixture
def client(desk):
    """A client that has come through the link with this secret, or through none."""

    def enter(secret=None, **headers):
        client = TestClient(create_app(desk, PORT), base_url=f"http://127.0.0.1:{PORT}", headers=headers)
        if secret:
            assert client.get("/", params={"key": secret}).status_code == 200
        return client

    return enter


@pytest.fixture
def owner(desk, client):
    return client(desk.secret)


@pytest.fixture
def browse(chromium):
    """Open a link in a browser of its own."""
    with ExitStack() as stack:
        tabs = []

        def open_tab(link, **options):
            context = stack.enter_context(chromium.new_context(**{"locale": "en"} | options))
            tabs.append(Tab(context.new_page(), link))
            return tabs[-1]

        yield open_tab
        assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture
def listener(desk):
    listener = Listener(desk)
    yield listener
    listener.stop()


@pytest.fixture
def tab(desk, listener, browse):
    """The owner's browser."""
    return browse(listener.link(desk.secret))

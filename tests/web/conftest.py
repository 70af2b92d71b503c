from contextlib import ExitStack

import pytest
from sittings import WITHOUT_MODELS, demo_project, places
from starlette.testclient import TestClient
from tabs import Tab

from rotstift.project import Project
from rotstift.web import Desk, Listener, create_app

PORT = 8000


@pytest.fixture
def desk(tmp_path):
    desk = Desk(demo_project(tmp_path / "demo.rotstift"))
    yield desk
    desk.close()


@pytest.fixture
def empty_desk():
    desk = Desk(settings=WITHOUT_MODELS)
    yield desk
    desk.close()


@pytest.fixture
def start(desk, tmp_path):
    """Open a project with these answers to one question."""

    def open_project(*texts, **settings):
        project = Project.create(tmp_path / "own.rotstift", places(*texts), **WITHOUT_MODELS | settings)
        project.prepare()
        desk.open(project)
        return project

    return open_project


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

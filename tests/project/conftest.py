from contextlib import ExitStack
from itertools import count

import pytest
from sittings import WITHOUT_MODELS, demo_project

from rotstift.project import Project


@pytest.fixture
def create(tmp_path):
    numbers = count()
    with ExitStack() as stack:
        yield lambda sitting, **settings: stack.enter_context(
            Project.create(tmp_path / f"{next(numbers)}.rotstift", sitting, **WITHOUT_MODELS | settings)
        )


@pytest.fixture
def demo(tmp_path):
    with demo_project(tmp_path / "demo.rotstift") as project:
        yield project

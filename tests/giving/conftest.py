from contextlib import ExitStack

import pytest
from rooms import Room


@pytest.fixture
def room(tmp_path):
    with ExitStack() as stack:
        yield lambda *lines, **design: Room(stack, tmp_path / "test.rotstift", *lines, **design)

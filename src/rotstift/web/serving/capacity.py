"""Making room for a hall's connections. Windows watches only 512 sockets at once, and macOS opens only 256."""

import asyncio
import select
import selectors
import sys
import time
from contextlib import suppress

MOST_IN_ONE_SELECT = 500
_TURN_SECONDS = 0.002
_OPEN_FILES = 10_240  # the most that macOS grants

Ready = list[tuple[selectors.SelectorKey, int]]


class GroupedSelector(selectors.SelectSelector):
    """Watches any number of sockets, by asking about a group at a time when there are too many for one call."""

    def select(self, timeout: float | None = None) -> Ready:
        keys = list(self.get_map().values())
        if len(keys) <= MOST_IN_ONE_SELECT:
            return super().select(timeout)
        groups = [keys[at : at + MOST_IN_ONE_SELECT] for at in range(0, len(keys), MOST_IN_ONE_SELECT)]
        ready = [found for group in groups for found in _ready(group)]
        if not ready:  # the loop asks again
            time.sleep(_TURN_SECONDS if timeout is None else max(0, min(timeout, _TURN_SECONDS)))
        return ready


def _ready(keys: list[selectors.SelectorKey]) -> Ready:
    readers = [key.fd for key in keys if key.events & selectors.EVENT_READ]
    writers = [key.fd for key in keys if key.events & selectors.EVENT_WRITE]
    readable, writable, failed = map(set, select.select(readers, writers, writers, 0))
    writable |= failed
    events = (
        selectors.EVENT_READ * (key.fd in readable) | selectors.EVENT_WRITE * (key.fd in writable) for key in keys
    )
    return [(key, event) for key, event in zip(keys, events, strict=True) if event]


def roomy_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        # Windows' usual loop closes the listening socket for good when a client drops while it is being accepted.
        return asyncio.SelectorEventLoop(GroupedSelector())
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return asyncio.SelectorEventLoop()

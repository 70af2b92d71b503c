"""Threads that work beside the requests, and that end before Python does."""

import atexit
import threading
from collections.abc import Callable

# Work looks up from its task within seconds. Only a stalled download takes longer, and that is safe to cut off.
PATIENCE_SECONDS = 20

_running: dict[threading.Thread, Callable[[], None]] = {}


def start(name: str, work: Callable[[], object], stop: Callable[[], None] = lambda: None) -> None:
    """Do the work in a thread. If Python exits meanwhile, it calls `stop` and waits for the work to return."""

    def run() -> None:
        try:
            work()
        finally:
            del _running[thread]

    # Python would wait for any other kind of thread before telling it to stop.
    thread = threading.Thread(target=run, name=name, daemon=True)
    _running[thread] = stop
    thread.start()


@atexit.register
def _end_all() -> None:
    """Stop all work. A Python that exits while a thread is inside a model aborts."""
    running = _running.copy()
    for stop in running.values():
        stop()
    for thread in running:
        thread.join(PATIENCE_SECONDS)

"""A progress bar for long work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rotstift.records import Progress

_QUIET_SECONDS = 1


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yield a function of (done, total). The bar goes to standard error, and only once the work has taken a second."""
    start, bar = time.monotonic(), None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.total = total
            bar.update(done - bar.n)
        elif time.monotonic() - start >= _QUIET_SECONDS:
            from tqdm import tqdm  # here, since its import would be a large part of a short run

            bar = tqdm(desc=label, initial=done, total=total, leave=False, unit="", disable=None)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()

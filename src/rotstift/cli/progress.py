"""A progress bar for long work."""

from collections.abc import Iterator
from contextlib import contextmanager

from rotstift.records import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Yield a function of (done, total). The bar goes to standard error, and only once the work has taken a second."""
    from tqdm import tqdm

    with tqdm(desc=label, delay=1, leave=False, unit="", disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance

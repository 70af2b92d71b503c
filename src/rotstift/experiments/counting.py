"""Progress through a corpus, in answers, so that it also moves within one large question."""

from collections.abc import Callable

from rotstift.records import Progress

Advance = Callable[[float], None]


def counter(total: int, progress: Progress | None) -> Advance:
    """A function that takes how many more answers are done, and reports the sum."""
    done = 0.0

    def advance(answers: float) -> None:
        nonlocal done
        done += answers
        if progress:
            progress(round(done), total)

    return advance

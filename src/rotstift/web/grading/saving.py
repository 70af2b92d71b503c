"""Saving a decision so that the next page can show it."""

from collections.abc import Callable

from rotstift.messages import Message
from rotstift.web.routing.visit import Visit


def record(visit: Visit, decide: Callable[[], object]) -> str:
    """Make a decision, and return its batch, which the next page's address needs as `saved`."""
    before = visit.project.last_batch(visit.rater)
    decide()
    after = visit.project.last_batch(visit.rater)
    if after == before:
        visit.tell(Message("That was saved already, so nothing has changed."))
        return ""
    return after[0].batch if after else ""

"""Where a rater is working. The grading page carries it from one request to the next."""

from dataclasses import dataclass, replace
from typing import Self

from starlette.responses import Response

from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act
from rotstift.project.grading.sheet import Sheet
from rotstift.project.queues import Queue
from rotstift.web.routing.visit import Visit, go, whole_number

BLIND_ACTS = {Queue.AUDIT: Act.AUDIT, Queue.SECOND: Act.SECOND}
_LISTS = ("/answers?", "/search?", "/contradictions", "/learner?")


@dataclass(frozen=True, slots=True)
class Place:
    """The queue or item that a rater works through. Without a queue, they are on one answer from a list."""

    queue: Queue | None
    item: int | None
    past_target: bool  # the rater goes on with an item that is done
    back: str  # the address of the list from which they picked one answer
    then: tuple[int, ...]  # the ids of answers that come before the queue's next one
    passed: tuple[int, ...]  # those of answers that the rater has put off on this way through the queue

    @classmethod
    def of(cls, visit: Visit) -> Self:
        """Read the place from the form or the address."""
        item = visit.whole("item") if visit.text("item") else None
        queue = next((queue for queue in Queue if queue == visit.text("queue")), None)
        back = visit.text("back")
        if item is not None:
            queue = Queue.ITEM
        elif queue is Queue.ITEM:
            queue = None
        return cls(
            queue=queue,
            item=item,
            past_target=bool(visit.text("more")),
            back=back if back.startswith(_LISTS) else "",
            then=tuple(map(whole_number, visit.text("then").split())),
            passed=tuple(map(whole_number, visit.text("passed").split())),
        )

    @property
    def blind_act(self) -> Act | None:
        """What a grade is recorded as, if the queue is a blind one."""
        return BLIND_ACTS.get(self.queue) if self.queue else None

    def fields(self) -> dict[str, object]:
        """Return the parameters that `of` reads."""
        fields = {
            "queue": None if self.queue is Queue.ITEM else self.queue,
            "item": self.item,
            "more": 1 if self.past_target else None,
            "back": self.back,
            "then": " ".join(map(str, self.then)),
            "passed": " ".join(map(str, self.passed)),
        }
        return {name: value for name, value in fields.items() if value}

    def followed_by(self, *answers: int) -> Self:
        """Return the place with these answers to come before the queue's next one."""
        return replace(self, then=tuple(dict.fromkeys((*self.then, *answers))))

    def without(self, sheet: Sheet, answer: Answer | None) -> Self:
        """Return the place with this answer no longer to come."""
        return replace(self, then=tuple(text for text in self.then if not answer or sheet.by_text.get(text) != answer))

    def passing(self, answer: int) -> Self:
        """Return the place with this answer put off until the queue's end."""
        return self if self.queue in (None, Queue.ITEM) else replace(self, passed=(*self.passed, answer))

    def go(self, **parameters: object) -> Response:
        """Redirect to the grading page at this place."""
        return go("/grade", **self.fields(), **parameters)

    def go_on(self, saved: str) -> Response:
        """Redirect to the next answer, or back to the list, after the decision with this batch."""
        return self.go(saved=saved) if self.queue or self.then else go(self.back or "/", saved=saved)

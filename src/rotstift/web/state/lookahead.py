"""Working out the next step in the background, while the raters read."""

import heapq
import logging
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, count, zip_longest
from typing import NamedTuple

from rotstift.project import Project, audits
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.sheet import Sheet
from rotstift.project.kinds.inference import Guess
from rotstift.web.state import background
from rotstift.web.state.guesses import guesses


class Screen(NamedTuple):
    """An answer with the groups that a key may grade along with it. `in_item`: the grader chooses the next one."""

    answer: Answer
    groups: Sequence[Sequence[Answer]]
    in_item: bool


class Lookahead:
    """The raters' screens in one open project, and the thread that prepares for their next key presses.

    The thread takes neither the desk's lock nor the project's.
    """

    def __init__(self) -> None:
        self._screens: dict[str, Screen] = {}  # by rater
        self._changed = threading.Condition()  # guards the rest
        self._tasks: list[tuple[int, int, Callable[[], None]]] = []  # a heap, by rank within an item and then by age
        self._numbers = count()
        self._running = self._stopped = False

    def expect(self, project: Project, rater: str, screen: Screen | None, presence: Mapping[str, Answer]) -> None:
        """Prepare for a rater's new screen, or for none. `presence` has the answer that each rater is looking at."""
        before = self._screens
        shown = (before | {rater: screen}).items()
        self._screens = {name: one for name, one in shown if one and presence.get(name) == one.answer}
        # A rater's decision and their next answer change what comes next for the others on that item too.
        changed = [screen, *(one for name, one in before.items() if self._screens.get(name) is not one)]
        for item in {one.answer.item for one in changed if one}:
            if (sheet := project.sheets.get(item)) and sheet.awake:
                self._add(sheet.inference.foresee(self._guesses(project, sheet, presence)))

    def wait(self) -> None:
        """Return when there is nothing more to work out."""
        with self._changed:
            self._changed.wait_for(lambda: not self._running)

    def stop(self) -> None:
        """End the work for good, because the project is being closed."""
        with self._changed:
            self._stopped, self._tasks = True, []

    def _guesses(self, project: Project, sheet: Sheet, presence: Mapping[str, Answer]) -> list[Guess]:
        """Return the guesses for all who look at this item, with each one's likeliest first."""
        by_rater = [
            guesses(sheet, answer, groups, _taken(project, sheet, presence, rater) if in_item else None)
            for rater, (answer, groups, in_item) in self._screens.items()
            if sheet.by_text.get(answer.id) == answer
        ]
        return list(filter(None, chain.from_iterable(zip_longest(*by_rater))))

    def _add(self, tasks: Sequence[Callable[[], None]]) -> None:
        with self._changed:
            if self._stopped or not tasks:
                return
            for rank, task in enumerate(tasks):
                heapq.heappush(self._tasks, (rank, next(self._numbers), task))
            if not self._running:
                background.start("lookahead", self._run, self.stop)
                self._running = True

    def _run(self) -> None:
        while task := self._take():
            try:
                task()
            except Exception:
                logging.getLogger(__name__).exception("A step could not be worked out ahead")

    def _take(self) -> Callable[[], None] | None:
        with self._changed:
            self._running = bool(self._tasks)
            self._changed.notify_all()
            return heapq.heappop(self._tasks)[-1] if self._tasks else None


def _taken(project: Project, sheet: Sheet, presence: Mapping[str, Answer], rater: str) -> Collection[Answer]:
    """Return the item's answers that others have on their screens, or that an audit waits for."""
    held = (answer for name, answer in presence.items() if name != rater)
    return [answer for answer in (*held, *audits.pending(project)) if answer.item == sheet.number]

"""Working out in another thread what a grader will say after each decision that a rater is likely to make.

A grader's results depend on its lessons alone. So one that was foreseen equals one that is worked out on demand.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from rotstift.answers import Grader
from rotstift.project.kinds.inference import Estimate, Guess
from rotstift.project.kinds.short_answer.pupil import Course, Pupil


class _Foreseen(NamedTuple):
    """What the page after a decision needs: the next answer by those that are skipped, and followers by answer."""

    estimate: Estimate
    next: dict[frozenset[int], int | None]
    followers: dict[int, list[int]]


class Foresight:
    """An item's grader, and the steps that have been foreseen with it.

    Callers hold the project's lock, and one other thread runs the tasks, in their order. For those there is a second
    grader. Each thread takes one that is idle, so neither waits, and the two take turns, so neither falls behind.
    """

    def __init__(self, grader: Grader, answers: int) -> None:
        self._answers = answers
        self._idle = deque([Pupil(grader, answers)])  # the one that was used last is on the right
        self._doubled = False
        self._steps: dict[Course, Future[_Foreseen | None]] = {}

    @contextmanager
    def pupil(self, course: Course) -> Iterator[Pupil]:
        """Lend a grader that has been through this course."""
        pupil = self._idle.pop()
        try:
            yield pupil.take(course)
        finally:
            self._idle.append(pupil)

    def estimate(self, course: Course) -> Estimate:
        if step := self._foreseen(course):
            return step.estimate
        with self.pupil(course) as pupil:
            return pupil.estimate()

    def next(self, course: Course, skip: Collection[int]) -> int | None:
        if (step := self._foreseen(course)) and (skipped := course.ungraded(skip)) in step.next:
            return step.next[skipped]
        with self.pupil(course) as pupil:
            return pupil.grader.next(skip)

    def followers(self, course: Course, index: int) -> list[int]:
        if (step := self._foreseen(course)) and index in step.followers:
            return step.followers[index]
        with self.pupil(course) as pupil:
            return pupil.grader.followers(index)

    def foresee(self, present: Course, guesses: Sequence[Guess]) -> list[Callable[[], None]]:
        """Return the tasks for these guesses, which replace the earlier ones. Without any, the second grader goes."""
        self.narrow(present)
        if not guesses:
            self._idle, self._doubled = deque([self._idle.pop()]), False
            return []
        tasks: list[Callable[[], None]] = []
        if not self._doubled:
            self._doubled = True
            with self.pupil(present) as pupil:
                tasks.append(partial(_catch_up, Pupil(pupil.grader.sibling(), self._answers), present, self._idle))
        # One grader does a whole list, since the guesses share much of their work. The next list is the other's.
        borrow = self._idle.popleft
        for guess in guesses:
            course = Course.of(guess.lessons, present.target)
            if course not in self._steps:
                future = self._steps[course] = Future()
                tasks.append(partial(self._work_out, course, guess.skip, future, borrow, self._idle))
                borrow = self._idle.pop
        return tasks

    def narrow(self, course: Course | None) -> None:
        """Give up every step but the one that has come true."""
        steps, self._steps = self._steps, {course: self._steps[course]} if course in self._steps else {}
        for other, future in steps.items():
            if other not in self._steps:
                future.cancel()

    def _foreseen(self, course: Course) -> _Foreseen | None:
        """Return the step if it has been begun. One that is under way ends sooner than a new start would."""
        future = self._steps.get(course)
        return None if future is None or future.cancel() else future.result()

    def _work_out(
        self,
        course: Course,
        skip: Collection[int] | None,
        future: Future[_Foreseen | None],
        borrow: Callable[[], Pupil],
        idle: deque[Pupil],
    ) -> None:
        if not future.set_running_or_notify_cancel():
            return
        pupil, finished = borrow(), None
        try:
            step = _Foreseen(pupil.take(course).estimate(), {}, {})
            if skip is not None and course in self._steps:
                index = step.next[course.ungraded(skip)] = pupil.grader.next(skip)
                if index is not None and course in self._steps:
                    step.followers[index] = pupil.grader.followers(index)
            finished = step
        finally:
            idle.append(pupil)
            future.set_result(finished)


def _catch_up(pupil: Pupil, course: Course, idle: deque[Pupil]) -> None:
    """Replay the lessons on a new grader before anyone can come to wait for it."""
    try:
        pupil.take(course).grader.next()
    finally:
        idle.append(pupil)

"""A grader that can be brought to any list of lessons."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rotstift.answers import Grader, Trust
from rotstift.project.kinds.inference import Estimate, Lesson


@dataclass(frozen=True)
class Course:
    """All that a grader's results depend on beside its answers: the lessons in their order, and the target."""

    lessons: tuple[tuple[int, Lesson], ...] = ()
    target: float = 1.0

    @classmethod
    def of(cls, lessons: Mapping[int, Lesson], target: float) -> Self:
        return cls(tuple(lessons.items()), target)

    def ungraded(self, indices: Collection[int]) -> frozenset[int]:
        """Return those of these answers that no lesson grades."""
        return frozenset(indices) - self._graded

    @cached_property
    def _graded(self) -> set[int]:
        return {index for index, lesson in self.lessons if lesson.grade is not None}


class Pupil:
    """A grader, and the course that it has been through. Its first `answers` responses are the distinct ones."""

    def __init__(self, grader: Grader, answers: int) -> None:
        self.grader, self._answers, self._course = grader, answers, Course()

    def take(self, course: Course) -> Self:
        """Forget and learn whatever sets this course apart from the last."""
        grader, had, wanted = self.grader, self._course.lessons, course.lessons
        if had is not wanted:
            pairs = enumerate(zip(had, wanted, strict=False))
            shared = next((at for at, (old, new) in pairs if old != new), min(len(had), len(wanted)))
            for index, _ in reversed(had[shared:]):
                grader.forget(index)
            graded: list[tuple[int, float, bool]] = []
            for index, (grade, group, check) in wanted[shared:]:
                if grade is None:
                    grader.separate(index)
                elif check:
                    grader.record_check(index, grade)
                else:
                    graded.append((index, grade, group))
            # One by one, a replay takes time by the square of the lessons.
            if graded:
                grader.record_many(graded)
        self._course = course
        return self

    def estimate(self) -> Estimate:
        grader, count, target = self.grader, self._answers, self._course.target
        return Estimate(
            np.array(grader.grades()[:count], dtype=float),
            grader.confidences()[:count],
            grader.probabilities()[:count],
            grader.expected_accuracy(),
            grader.decisions_left(target),
            grader.better_by_hand(target),
            grader.contradictions(),
            examples_hold=grader.trust() is not Trust.REFUTED,
        )

"""The scale or rubric under which an item is graded, and whether a grade from another one still counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rotstift.imitation import Rubric
from rotstift.project.storage.store import fingerprint
from rotstift.records import Scale

_BETWEEN_GRADES = "; "


@dataclass(frozen=True, slots=True)
class Terms:
    """An item's scale, and the name by which a decision records it or the rubric and stimulus.

    `same` holds every name that these terms have had, since a rubric's text can change while its meaning stays.
    """

    scale: Scale
    name: str
    same: frozenset[str]

    @classmethod
    def of_scale(cls, scale: Scale) -> "Terms":
        return cls(scale, str(scale), frozenset([str(scale)]))

    @classmethod
    def of_rubric(cls, rubric: Rubric, stimulus: str, earlier: Sequence[Rubric]) -> "Terms":
        """Return the terms of an imitation item. `earlier` are the rubrics that the project has had."""
        names = [fingerprint(other.text, stimulus) for other in (*earlier, rubric) if other.standard == rubric.standard]
        return cls(replace(rubric.scale, lower_is_better=False), names[0], frozenset(names))

    def counts(self, grade: float | None, given_under: str) -> bool:
        """Return whether a grade means today what it meant when it was given.

        From another scale, it must be the same number at the same point of the way from the lowest grade to the
        highest. The levels of two rubrics, or the scores for two stimuli, have nothing in common.
        """
        if grade is None or grade not in self.scale.grades:
            return False
        if given_under in self.same:
            return True
        if _BETWEEN_GRADES not in given_under or _BETWEEN_GRADES not in self.name:
            return False
        return math.isclose(_share(grade, Scale.parse(given_under)), _share(grade, self.scale), abs_tol=1e-5)


def _share(grade: float, scale: Scale) -> float:
    return (grade - scale.lowest) / (scale.highest - scale.lowest)

"""Twins: answers that would inherit credit across a difference that the rater has not shown to be harmless."""

from collections.abc import Mapping

import numpy as np

from rotstift.answers.adaptive.differences import Alteration, Differences
from rotstift.answers.method import NO_GRADE, Floats, Indices, Mask

# The highest confidence in a twin's grade, and the doubt in a grade that one decision has marked down.
TWIN_CEILING, _DOUBT_AFTER_ONE = 0.6, 0.25
# The suspicion from which a difference is asked about, and that from which it keeps an answer out of a group.
_ASKED_FROM, _UNGROUPED_FROM = 0.09, 0.04
# A change is as suspicious as the share of credited responses with the wording that it upsets. It is at least this
# suspicious if it is a single change to a frequent answer or turns the meaning, if its base is a model, and if that
# is any other text.
_OF_FREQUENT, _OF_MODEL, _OF_ANY = 2, 0.4, 0.1
# The suspicion that is left if the new wording has had credit elsewhere, for a phrase, and inside a longer answer.
_IF_HEARD, _IF_PHRASE, _IF_QUOTED = 0.3, 0.3, 0.4
# How much an answer that kept its grade says about other changes of its sort. Slips of spelling are much alike.
_LENIENCE = np.array([6 if change is Alteration.MISSPELT else 1 for change in Alteration])


class Twins:
    """What follows for the differences when each text has the grade in `grade_indices`, given or inferred.

    A kind of difference is harmless once a text with it was given as much credit as its base. Until then, its
    variants are twins, unless the rater has let so many changes of that sort pass that this one is not suspicious.
    A kind that has only ever cost credit costs it again: `marked_down` holds the grade index that is left of it.
    """

    def __init__(self, found: Differences, grade_indices: Indices, given: Mapping[int, int]) -> None:
        self._found = found
        grades, graded = grade_indices.copy(), np.zeros(len(grade_indices), dtype=bool)
        for known in given, found.references:
            grades[list(known)], graded[list(known)] = list(known.values()), True
        own, base, seen = grades[found.variants], grades[found.bases], graded[found.variants]

        tried = np.flatnonzero(seen)
        passed = tried[own[tried] >= np.maximum(base[tried], 1)]
        cost = tried[(own[tried] < base[tried]) & ~found.quoted[tried]]
        proven = cost[graded[found.bases[cost]]]
        passes, costs, proofs = (self._per_kind(some) for some in (passed, cost, proven))
        # Where the base's grade is only inferred, it takes two.
        proofs = np.where(passes == 0, (proofs + costs) // 2, 0)
        allowed = np.where(passes > costs, self._highest_per_kind(passed, own), 0)
        left = self._highest_per_kind(cost, own)

        inherits = np.flatnonzero(~seen & (own >= base) & (base > 0) & (found.variants < found.answers))
        kinds = found.kinds[inherits]
        settled = inherits[(proofs[kinds] > 0) & (own[inherits] > left[kinds])]
        self.marked_down: Indices = np.full(len(grades), NO_GRADE)
        self.marked_down[found.variants[settled]] = left[found.kinds[settled]]
        self._open = inherits[(proofs[kinds] == 0) & (own[inherits] > allowed[kinds])]

        # Only a change to a text that is graded, or commoner than its variant, shows what the rater lets pass.
        shown = passed[(own[passed] == base[passed]) & (found.downhill[passed] | graded[found.bases[passed]])]
        strict, lenient = 1 + self._answers_per_change(proven), _LENIENCE * self._answers_per_change(shown)
        strictness = (strict / (strict + lenient))[found.changes[self._open]]
        self._suspicion = strictness * self._stakes(grades > 0, graded)
        self._suspicion[((costs > 0) & (costs >= passes))[found.kinds[self._open]]] = 1

        self._doubts = self._open[(self._suspicion >= _ASKED_FROM)]
        self._doubts = self._doubts[self.marked_down[found.variants[self._doubts]] == NO_GRADE]
        self.ceilings: Floats = np.ones(len(grades))
        self.ceilings[found.variants[self._doubts]] = TWIN_CEILING
        self.ceilings[found.variants[settled]] = 1 - _DOUBT_AFTER_ONE / proofs[found.kinds[settled]]

    def to_ask(self) -> Indices:
        """Return a twin for each kind of difference that is in doubt."""
        _, firsts = np.unique(self._found.kinds[self._doubts], return_index=True)
        twins: Indices = self._found.variants[self._doubts[firsts]]
        return twins

    def includes(self, answer: int) -> bool:
        """Tell whether an answer is the twin of a commoner text."""
        found = self._found
        return bool(np.any((found.variants[self._doubts] == answer) & found.downhill[self._doubts]))

    def unfit_to_follow(self, answer: int) -> Mask:
        """Mark the texts that must not be confirmed along with this answer."""
        found = self._found
        direct = (found.bases[self._open] == answer) & (found.changes[self._open] != Alteration.PHRASE_ADDED)
        unfit: Mask = self.marked_down != NO_GRADE
        unfit[found.variants[self._open[direct | (self._suspicion >= _UNGROUPED_FROM)]]] = True
        return unfit

    def _stakes(self, credited: Mask, graded: Mask) -> Floats:
        """Return how suspicious each open difference is before the rater has let any of its sort pass."""
        found, at = self._found, self._open
        credit = found.counts * credited
        support = (found.holders @ credit)[found.upset[at]] / max(credit.sum(), 1)
        heard = (found.holders @ (graded & credited))[found.novel[at]] > 0
        phrase, quoted, bases = found.phrase[at], found.quoted[at], found.bases[at]
        of_model = found.models[bases] & ~quoted
        least = np.select([of_model & found.frequent[bases] & ~phrase, of_model], [_OF_FREQUENT, _OF_MODEL], _OF_ANY)
        stakes: Floats = np.maximum(support, least) * np.where(heard, _IF_HEARD, 1)
        stakes *= np.where(phrase, _IF_PHRASE, 1) * np.where(quoted, _IF_QUOTED, 1)
        stakes[found.turns[at] & ~quoted] = _OF_FREQUENT
        return stakes

    def _per_kind(self, differences: Indices) -> Indices:
        return np.bincount(self._found.kinds[differences], minlength=self._found.kind_count)

    def _highest_per_kind(self, differences: Indices, grade_indices: Indices) -> Indices:
        highest = np.zeros(self._found.kind_count, dtype=np.intp)
        np.maximum.at(highest, self._found.kinds[differences], grade_indices[differences])
        return highest

    def _answers_per_change(self, differences: Indices) -> Indices:
        """Count the different variants that show each sort of change."""
        found = self._found
        whole = differences[~found.quoted[differences]]
        pairs = np.unique(found.variants[whole] * len(Alteration) + found.changes[whole])
        return np.bincount(pairs % len(Alteration), minlength=len(Alteration))

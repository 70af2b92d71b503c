"""The learners with their totals and levels, as gradebooks, lists and feedback state them."""

import math
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, Self

from rotstift.errors import OutputError
from rotstift.messages import Message, decimal_sign
from rotstift.records import Person, Results, format_number
from rotstift.tables.summary import quoted
from rotstift.tables.writing.occasions import occasion_of, occasions_of

if TYPE_CHECKING:
    from rotstift.tables.writing.sums import ClassSums, Sum

LEAVES_OUT = Message("This total leaves out some of the test's questions.")


class Outline(NamedTuple):
    """What results do not say of their test: its title, its levels from the lowest, and the items that do not count."""

    title: str = "Test"
    levels: Sequence[str] = ()
    left_out: Sequence[str] = ()


@dataclass(frozen=True)
class ClassList:
    """`levels`, `provisional` and `missing` are those of `Results`.

    The items that are `held_back` have suggestions. `comments` has the raters' to each learner, with their items.
    """

    outline: Outline
    people: Sequence[Person]
    sums: "ClassSums"
    levels: Mapping[str, str] | None
    provisional: Set[str]
    missing: Mapping[str, Sequence[str]]
    held_back: Sequence[str] = ()
    comments: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Results, outline: Outline) -> Self:
        from rotstift.tables.writing.sums import ClassSums  # NumPy is slow to load

        suggested, comments = set(), defaultdict(list)
        for response, grade in zip(results.responses, results.grades, strict=True):
            if grade.suggested:
                suggested.add(response.item)
            if grade.comment:
                comments[response.student].append((response.item, grade.comment))
        held_back = [item.id for item in results.items if item.id in suggested]
        standing = results.levels, results.provisional, results.missing or {}
        return cls(outline, results.people, ClassSums.of(results), *standing, held_back, comments)

    @property
    def level_names(self) -> list[str]:
        return list(dict.fromkeys([*self.outline.levels, *sorted(set((self.levels or {}).values()))]))

    def only(self, learners: Container[str]) -> "ClassList":
        return replace(self, people=[learner for learner in self.people if learner.id in learners])

    def of_occasion(self, occasion: str = "") -> "ClassList":
        return replace(self, people=of_occasion(self.people, occasion))

    def total_line(self, learner: str, language: str) -> Message:
        """Return the line that states a learner's total, or why there is none."""
        total = self.sums.totals[learner]
        if missing := self.missing.get(learner):
            return Message(
                "No total yet. No answer of yours is on record for these items: {items}", items=quoted(missing)
            )
        if total.ungraded:
            return Message("No total yet. Answers still to be graded: {count}", count=total.ungraded)
        points, band = out_of(total, language), (self.levels or {}).get(learner)
        if not band:
            return Message("Total: {points}", points=points)
        if learner in self.provisional:
            return Message("Total: {points}. Level: {level} (provisional)", points=points, level=band)
        return Message("Total: {points}. Level: {level}", points=points, level=band)

    def part_lines(self, learner: str, language: str) -> list[str]:
        """Return a line for each part in which the learner has a complete subtotal."""
        own = ((part, sums.get(learner)) for part, sums in self.sums.subtotals.items())
        return [f"{part}: {out_of(found, language)}" for part, found in own if found and not found.ungraded]


def of_occasion(people: Sequence[Person], occasion: str = "") -> Sequence[Person]:
    """Return the learners of one occasion; without a name, those of the latest."""
    occasions = occasions_of(people)
    if occasion and occasion not in occasions:
        raise OutputError(
            "There is no occasion “{name}”. Choose from: {names}.",
            name=occasion,
            names=quoted(occasions) if occasions else "–",
        )
    return [who for who in people if occasion_of(who) == (occasion or occasions[-1])] if occasions else people


def out_of(found: "Sum", language: str) -> str:
    """Return `3 / 4`, or `2 (best possible: 1)` for marks. The number stands alone where the best is unknown."""
    shown = decimal_sign(format_number(found.points), language)
    if math.isnan(found.best):
        return shown
    goal = decimal_sign(format_number(found.best), language)
    if found.best < found.most:
        return Message("{points} (best possible: {best})", points=shown, best=goal).text(language)
    return f"{shown} / {goal}"

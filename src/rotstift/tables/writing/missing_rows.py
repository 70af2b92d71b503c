"""Telling a missing row from a design in which not everybody gets every item.

Lists and random questions give people different items, but nobody a mere part of what others got. So someone lacks
items if a form of the test has all of theirs and more, or if their set is rare and smaller than most people's.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import TypeVar

from rotstift.messages import Message
from rotstift.records import Results
from rotstift.tables.summary import listed

# Fewer than this share are exceptions, such as someone who tried out both lists.
_RARE = 0.1
# With random questions nearly everybody has a set of their own, and a sample of those is enough to compare with.
_COMPARED = 200
_ITEMS_NAMED = 8

Who = TypeVar("Who")


def find_missing(answered: Mapping[Who, frozenset[int]]) -> dict[Who, list[int]]:
    """The numbers of the items that people lack, from those that each has a row for."""
    if len(set(map(len, answered.values()))) < 2:
        return {}
    design = _Design(answered.values())
    found = {own: sorted(design.lacking(own)) for own in design.sets}
    return {who: found[own] for who, own in answered.items() if found[own]}


class _Design:
    """The sets of items that people have. `usual` is the size that most of them share, or 0."""

    def __init__(self, answered: Collection[frozenset[int]]) -> None:
        self.sets, self.people = Counter(answered), len(answered)
        self.given = Counter(chain.from_iterable(answered))
        [(size, self.with_usual)] = Counter(map(len, answered)).most_common(1)
        self.usual = size if 2 * self.with_usual > self.people else 0
        self.forms = [items for items, _ in self.sets.most_common(_COMPARED) if self._is_form(items)]

    def _is_form(self, items: frozenset[int]) -> bool:
        """Whether the test was given as this set. Where people chose their items freely, hardly any set is one."""
        mostly_answered = 2 * sum(map(self.given.__getitem__, items)) > len(items) * self.people
        return len(items) == self.usual or self.sets[items] >= _RARE * self.people or mostly_answered

    def lacking(self, own: frozenset[int]) -> frozenset[int]:
        whole = own
        while fuller := self._fuller(whole):
            whole = fuller
        if whole > own or len(own) >= self.usual or self.sets[own] > max(1, _RARE * self.with_usual):
            return whole - own
        # Which random questions were drawn for them is unknown, so the likeliest stand in.
        nearest = max(self.forms, key=lambda form: (len(form) == self.usual, len(form & own)), default=own)
        return frozenset(sorted(nearest - own, key=lambda item: (-self.given[item], item))[: self.usual - len(own)])

    def _fuller(self, own: frozenset[int]) -> frozenset[int] | None:
        """The commonest form with all these items and more, unless only exceptions have one."""
        fuller = [form for form in self.forms if form > own]
        peers = self.with_usual if len(own) == self.usual else self.sets[own]
        return fuller[0] if sum(map(self.sets.__getitem__, fuller)) >= _RARE * peers else None


def missing_in(results: Results) -> dict[str, list[str]]:
    """The items with a weight that people lack, by the ids of both."""
    numbers = {item.id: number for number, item in enumerate(results.items)}
    answered = defaultdict(list)
    for response in results.responses:
        answered[response.student].append(numbers[response.item])
    found = find_missing({student: frozenset(own) for student, own in answered.items()})
    items = results.items
    counting = {student: [items[at].id for at in own if items[at].weight] for student, own in found.items()}
    return {student: own for student, own in counting.items() if own}


def who_lacks(missing: Mapping[str, Sequence[str]]) -> Message:
    """As in `“Li” (2, 3); “Ott” (2)`."""
    entries = []
    for student, items in missing.items():
        named = [item[:40] for item in items[:_ITEMS_NAMED]] + ["…"] * (len(items) > _ITEMS_NAMED)
        entries.append(f"“{student[:60]}” ({', '.join(named)})")
    return listed(entries, separator="; ")

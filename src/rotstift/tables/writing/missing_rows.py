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
from rotstift.tables.summary import MAX_QUOTED, listed

# Fewer than this share are exceptions, such as someone who tried out both lists.
_RARE = 0.1
# With random questions nearly everybody has a set of their own, and a sample of those is enough to compare with.
_COMPARED = 200
_ITEMS_NAMED, _ITEM_CHARACTERS = 8, 40

Who = TypeVar("Who")


def find_missing(answered: Mapping[Who, frozenset[int]]) -> dict[Who, list[int]]:
    """Return the numbers of the items that learners lack, given those that each has a row for."""
    if len(set(map(len, answered.values()))) < 2:
        return {}
    item_sets = _ItemSets(answered.values())
    found = {own: sorted(item_sets.lacking(own)) for own in item_sets.counts}
    return {who: found[own] for who, own in answered.items() if found[own]}


class _ItemSets:
    """The sets of items that learners have. `usual` is the size that most of them share, or 0."""

    def __init__(self, answered: Collection[frozenset[int]]) -> None:
        self.counts, self.learners = Counter(answered), len(answered)
        self.given = Counter(chain.from_iterable(answered))
        [(size, self.with_usual)] = Counter(map(len, answered)).most_common(1)
        self.usual = size if self.with_usual > self.learners / 2 else 0
        self.forms = [items for items, _ in self.counts.most_common(_COMPARED) if self._is_form(items)]

    def _is_form(self, items: frozenset[int]) -> bool:
        """Return whether the test was given as this set. Where learners chose freely, hardly any set is one."""
        mostly_answered = sum(self.given[item] for item in items) > len(items) * self.learners / 2
        return len(items) == self.usual or self.counts[items] >= _RARE * self.learners or mostly_answered

    def lacking(self, own: frozenset[int]) -> frozenset[int]:
        """Return the items that a learner with this set lacks."""
        whole = own
        while fuller := self._fuller(whole):
            whole = fuller
        if whole > own or len(own) >= self.usual or self.counts[own] > max(1, _RARE * self.with_usual):
            return whole - own
        # Which random questions were drawn for them is unknown, so the likeliest stand in.
        nearest = max(self.forms, key=lambda form: (len(form) == self.usual, len(form & own)), default=own)
        commonest_first = sorted(nearest - own, key=lambda item: (-self.given[item], item))
        return frozenset(commonest_first[: self.usual - len(own)])

    def _fuller(self, own: frozenset[int]) -> frozenset[int] | None:
        """Return the commonest form with all these items and more, unless only exceptions have one."""
        fuller = [form for form in self.forms if form > own]
        peers = self.with_usual if len(own) == self.usual else self.counts[own]
        return fuller[0] if sum(self.counts[form] for form in fuller) >= _RARE * peers else None


def missing_in(results: Results) -> dict[str, list[str]]:
    """Return the items with a weight that learners lack, by the ids of both."""
    numbers = {item.id: number for number, item in enumerate(results.items)}
    answered = defaultdict(list)
    for response in results.responses:
        answered[response.student].append(numbers[response.item])
    occasions, found = {learner.id: learner.occasion for learner in results.people}, dict[str, list[int]]()
    for occasion in dict.fromkeys(occasions.values()):
        found |= find_missing({who: frozenset(own) for who, own in answered.items() if occasions[who] == occasion})
    items = results.items
    counting = {learner: [items[at].id for at in own if items[at].weight] for learner, own in found.items()}
    return {learner: own for learner, own in counting.items() if own}


def who_lacks(missing: Mapping[str, Sequence[str]]) -> Message:
    """List the learners with the items that they lack, as in `“Li” (2, 3); “Ott” (2)`."""
    entries = []
    for learner, items in missing.items():
        named = [item[:_ITEM_CHARACTERS] for item in items[:_ITEMS_NAMED]]
        if len(items) > _ITEMS_NAMED:
            named.append("…")
        entries.append(f"“{learner[:MAX_QUOTED]}” ({', '.join(named)})")
    return listed(entries, separator="; ")

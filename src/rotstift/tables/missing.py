"""Telling a missing row from a design in which not everybody gets every item.

Lists and random questions give people different items, but nobody a mere part of what others got. So someone lacks
items if others have all of theirs and more, or if they have an unusual set that is smaller than most people's.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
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
    sets = Counter(answered.values())
    sizes = Counter(map(len, answered.values()))
    if len(sizes) < 2:
        return {}
    usual, people = sizes.most_common(1)[0]
    usual = usual if 2 * people > len(answered) else 0
    given = Counter(item for own in answered.values() for item in own)
    compared = sets.most_common(_COMPARED)

    def lacking(own: frozenset[int]) -> list[int]:
        fuller = [(other, count) for other, count in compared if other > own]
        if sum(count for _, count in fuller) >= _RARE * sets[own]:
            return sorted(fuller[0][0] - own)
        if len(own) >= usual or sets[own] > max(1, _RARE * people):
            return []
        # Which random questions were drawn for them is unknown, so the likeliest stand in.
        nearest = max((other for other, _ in compared), key=lambda other: (len(other) == usual, len(other & own)))
        return sorted(sorted(nearest - own, key=lambda item: (-given[item], item))[: usual - len(own)])

    largest = max(sizes)
    found = {own: lacking(own) for own in sets if len(own) < largest}
    return {who: found[own] for who, own in answered.items() if found.get(own)}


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

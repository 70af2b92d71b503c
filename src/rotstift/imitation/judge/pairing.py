"""Which word of the changed sentence stands for which word of the stimulus."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple


class Role(IntEnum):
    KEPT = 0
    BEFORE = 1
    AFTER = 2
    REPLACED = 3
    ADDED = 4
    REMOVED = 5
    MOVED = 6


class Link(NamedTuple):
    """Positions count from 1, as the sentence's start and end are linked too; None where a side has no word."""

    stimulus: int | None
    changed: int | None
    role: Role


def link_words(stimulus: Sequence[str], changed: Sequence[str]) -> list[Link]:
    # No word in lower case can be mistaken for these.
    old, new = (["START", *(word.lower() for word in words), "END"] for words in (stimulus, changed))
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = [(range(a, b), range(c, d)) for tag, a, b, c, d in opcodes if tag != "equal"]
    before, after = {span.start - 1 for _, span in edits}, {span.stop for _, span in edits}
    links = [
        Link(a + step, c + step, Role.AFTER if c + step in after else Role.BEFORE if c + step in before else Role.KEPT)
        for tag, a, b, c, _ in opcodes
        if tag == "equal"
        for step in range(b - a)
    ]
    gone = {old[position]: position for span, _ in edits for position in span}
    moved = {at: gone.pop(new[at]) for _, span in edits for at in span if new[at] in gone}
    links += [Link(source, at, Role.MOVED) for at, source in moved.items()]
    for old_span, new_span in edits:
        # From the right, where a German phrase has its noun.
        removed = [position for position in reversed(old_span) if position not in moved.values()]
        added = [position for position in reversed(new_span) if position not in moved]
        for source, at in zip_longest(removed, added):
            links.append(Link(source, at, Role.REPLACED if source and at else Role.ADDED if at else Role.REMOVED))
    return links

"""Which word of the changed sentence stands for which word of the stimulus."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple


class LinkRole(IntEnum):
    """What a word has to do with the change. BEFORE and AFTER are the kept words next to an edit."""

    KEPT = 0
    BEFORE = 1
    AFTER = 2
    REPLACED = 3
    ADDED = 4
    REMOVED = 5
    MOVED = 6


class Link(NamedTuple):
    """A word of the stimulus and its partner in the changed sentence, by position; None where a side has no word.

    Words count from 1, since the sentence's start and end are linked too.
    """

    stimulus: int | None
    changed: int | None
    role: LinkRole


def link_words(stimulus: Sequence[str], changed: Sequence[str]) -> list[Link]:
    """Link every word of both sentences once."""
    # No word in lower case can be mistaken for these.
    old, new = (["START", *(word.lower() for word in words), "END"] for words in (stimulus, changed))
    kept: list[tuple[int, int]] = []
    edits = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        old_span, new_span = range(old_start, old_end), range(new_start, new_end)
        if tag == "equal":
            kept += zip(old_span, new_span, strict=True)
        else:
            edits.append((old_span, new_span))
    neighbours = {span.start - 1: LinkRole.BEFORE for _, span in edits}
    neighbours |= {span.stop: LinkRole.AFTER for _, span in edits}
    links = [Link(source, at, neighbours.get(at, LinkRole.KEPT)) for source, at in kept]
    gone = {old[position]: position for span, _ in edits for position in span}
    moved = {at: gone.pop(new[at]) for _, span in edits for at in span if new[at] in gone}
    links += [Link(source, at, LinkRole.MOVED) for at, source in moved.items()]
    for old_span, new_span in edits:
        # From the right, where a German phrase has its noun.
        removed = [position for position in reversed(old_span) if position not in moved.values()]
        added = [position for position in reversed(new_span) if position not in moved]
        for source, at in zip_longest(removed, added):
            if source and at:
                links.append(Link(source, at, LinkRole.REPLACED))
            else:
                links.append(Link(source, at, LinkRole.ADDED if at else LinkRole.REMOVED))
    return links

"""A survey's lists: blocks of questions of which each learner saw one. The export shows the others as blanks."""

from collections.abc import Sequence

from rotstift.messages import Message
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.table import UNSHOWN, Table
from rotstift.tables.summary import quoted

# Lists divide nearly everyone among them, which hard questions that few people answer do not.
_COVERED = 0.8
_MOST_PATTERNS = 2000


def mark_unshown(table: Table, slots: Sequence[int], draft: Draft) -> Table:
    """Mark a blank as never shown where its learner answered a question that nobody answered along with this one."""
    # Who answered each column, as the bits of a number.
    answered = {at: int("0" + "".join("1" if cell.strip() else "0" for cell in table.cells(at)), 2) for at in slots}
    patterns = set(answered.values()) - {0}
    if len(patterns) > _MOST_PATTERNS:
        return table
    most = max((pattern.bit_count() for pattern in patterns), default=0)
    changed = {}
    for at, own in answered.items():
        others = 0
        # The fullest columns stand for their lists. A column that few answered says little about who saw it.
        for pattern in patterns:
            if (
                not pattern & own
                and pattern.bit_count() * 2 >= own.bit_count()
                and own.bit_count() * 4 >= pattern.bit_count()
            ):
                others |= pattern
        if own and others and (own | others).bit_count() >= max(_COVERED * most, 3):
            elsewhere = f"{others:0{len(table)}b}"
            changed[at] = [
                UNSHOWN if bit == "1" else cell for bit, cell in zip(elsewhere, table.cells(at), strict=True)
            ]
    if changed:
        draft.notes.append(
            Message(
                "These items seem to belong to lists, so they count only for people who had that list: {items}.",
                items=quoted(table.headers[at] for at in changed),
            )
        )
    return table.with_cells(changed)

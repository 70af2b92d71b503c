"""Keeping the graders that are awake within a budget of memory."""

import time
from collections.abc import Iterable

from rotstift.project.grading.sheet import Sheet

# The graders that are awake hold at most this many distinct answers between them, which take about 2 GB.
AWAKE_ANSWERS = 200_000
HELD_SECONDS = 60


def room_left(sheets: Iterable[Sheet]) -> int:
    """Return for how many more distinct answers graders may wake."""
    return AWAKE_ANSWERS - sum(len(sheet.answers) for sheet in _awake(sheets))


def hold(sheet: Sheet) -> None:
    """Keep an item's grader awake for a while, because someone has it on their screen or waits for it."""
    sheet.needed_until = time.monotonic() + HELD_SECONDS


def make_room(sheets: Iterable[Sheet], used: Sheet) -> None:
    """Put graders to sleep, the longest unused first, until the others fit beside this one. Held ones stay."""
    now, awake = time.monotonic(), _awake(sheets)
    used.needed_until = max(used.needed_until, now)
    excess = -room_left(awake)
    for sheet in sorted(awake, key=lambda sheet: sheet.needed_until):
        if excess > 0 and sheet is not used and sheet.needed_until <= now:
            sheet.inference.sleep()
            excess -= len(sheet.answers)


def _awake(sheets: Iterable[Sheet]) -> list[Sheet]:
    return [sheet for sheet in sheets if sheet.awake and sheet.kind.learns]

"""The columns of Rotstift's own wide export, by which it is written and known again."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from rotstift.tables.reading.roles import has_columns

OUR_WIDE_COLUMNS = (" [response]", " [score]", " [source]")


class WideColumns(NamedTuple):
    """Where an item stands in our wide export. None is a column that someone deleted."""

    item: str
    response: int
    score: int | None
    source: int | None


def our_wide_columns(headers: Sequence[str]) -> list[WideColumns]:
    """Find each item's columns by their headers, in any order. One that was answered twice has two sets."""
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: {ending: [] for ending in OUR_WIDE_COLUMNS})
    for at, header in enumerate(headers):
        item, bracket, part = header.rpartition(" [")
        if (ending := bracket + part.lower()) in OUR_WIDE_COLUMNS:
            places[item][ending].append(at)
    found = []
    for item, by_ending in places.items():
        for response, score, source in zip_longest(*by_ending.values()):
            if response is not None:
                found.append(WideColumns(item, response, score, source))
    ours = any((columns.score, columns.source) != (None, None) for columns in found)
    return found if ours or (found and has_columns(headers, "gradedsofar")) else []

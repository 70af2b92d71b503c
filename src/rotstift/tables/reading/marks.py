"""The points that a platform gave, and the maxima and scales that follow from them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rotstift.messages import Message
from rotstift.records import MAX_GRADES, Kind, Scale, parse_number
from rotstift.tables.reading.draft import Draft
from rotstift.tables.summary import quoted

_OUT_OF = re.compile(r"(?:/|\bmax\w*\.?:?) ?(\d+(?:[.,]\d+)?)\)?\s*$", re.IGNORECASE)
_MOST_WHOLE_POINTS = 10


def marks_in(cells: Sequence[str]) -> list[float | None]:
    """Return the points in cells such as `1,5` and `1.50 / 2`, and None for any other."""
    marks = {cell: parse_number(cell.partition("/")[0]) for cell in set(cells)}
    return list(map(marks.__getitem__, cells))


def maximum_in(texts: Iterable[str]) -> float | None:
    """Return the maximum that headers or cells such as `Q. 4 /10.00` and `C-Test (max. 40)` agree on."""
    stated = {parse_number(found[1]) for text in set(texts) if (found := _OUT_OF.search(text))}
    return stated.pop() or None if len(stated) == 1 else None


def scale_up_to(maximum: float, marks: Collection[float] = ()) -> Scale:
    """Return a scale of whole points or of halves that ends at the maximum, with the partial marks that were given."""
    whole = maximum.is_integer() and 1 < maximum <= _MOST_WHOLE_POINTS
    steps = set(map(float, range(int(maximum) + 1))) if whole else {0.0, maximum / 2, maximum}
    grades = steps.union(mark for mark in marks if 0 < mark < maximum)
    return Scale.of(grades if len(grades) <= MAX_GRADES else steps)


def settle_maxima(draft: Draft, default: Scale | None) -> None:
    """Give each typed question that the platform marks a scale up to its maximum, unless the user gave one."""
    marks: dict[str, set[float]] = defaultdict(set)
    if any(draft.points):
        for name, mark in set(zip(draft.item_ids, draft.points, strict=True)):
            marks[name].update([mark] if mark else [])
    for name, score in draft.score_rows:
        if draft.items[name].maximum:
            marks[name].add(score)
    guessed, differing = [], []
    for name, item in draft.items.items():
        maximum = item.maximum or max(marks[name], default=0)
        if item.kind is not Kind.SHORT_ANSWER or maximum <= 0:
            continue
        scale = item.scale or default or scale_up_to(maximum, marks[name])
        draft.items[name] = replace(item, maximum=maximum, scale=scale)
        guessed += [] if item.maximum else [name]
        differing += [] if scale.highest * item.weight == maximum else [name]
    if guessed:
        draft.notes.append(
            Message(
                "The file does not say how many points these items are worth, so the best mark is taken: {items}.",
                items=quoted(guessed),
            )
        )
    if differing:
        draft.notes.append(
            Message(
                "By your scale or weight, these items are worth other points than on the platform: {items}.",
                items=quoted(differing),
            )
        )

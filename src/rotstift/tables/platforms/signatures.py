"""How each platform's export is known by its header."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from rotstift.records import parse_number
from rotstift.tables.reading.roles import find_roles, has_columns, header_key

Signature = Callable[[Sequence[str]], bool]

OUR_WIDE_COLUMNS = (" [response]", " [score]", " [source]")
# Moodle's wording differs by release and language, so its columns are known by their shape and order too.
NUMBERED = r"(?P<stem>\D{1,40}?) ?(?P<number>\d{1,4})"
MOODLE_STATE, MOODLE_COMPLETED = "state|status", "completed|beendet"
_MOODLE_GRADE = r"\D+/\d+([.,]\d+)?"


def having(*patterns: str) -> Signature:
    """Each pattern must match the `header_key` of a column."""
    return lambda headers: has_columns(headers, *patterns)


def unless_long(matches: Signature) -> Signature:
    """A time stamp beside an item and a response does not make a form."""
    return lambda headers: not is_long(headers) and matches(headers)


def is_long(headers: Sequence[str]) -> bool:
    roles = find_roles(headers)
    return "response" in roles and bool(roles.keys() & {"item", "question", "stimulus"})


is_ilias_overview = having("testergebnisinpunkten|testresultsinpoints")


class WideColumns(NamedTuple):
    """Where an item stands in our wide export. None is a column that someone deleted."""

    item: str
    response: int
    score: int | None
    source: int | None


def our_wide_columns(headers: Sequence[str]) -> list[WideColumns]:
    """By their headers, in any order. An item that was answered twice has two sets."""
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: {ending: [] for ending in OUR_WIDE_COLUMNS})
    for at, header in enumerate(headers):
        item, bracket, part = header.rpartition(" [")
        if (ending := bracket + part.lower()) in OUR_WIDE_COLUMNS:
            places[item][ending].append(at)
    found = []
    for item, by_ending in places.items():
        sets = zip_longest(*by_ending.values())
        found += [WideColumns(item, *columns) for columns in sets if columns[0] is not None]
    ours = any((columns.score, columns.source) != (None, None) for columns in found)
    return found if ours or (found and has_columns(headers, "gradedsofar")) else []


def is_moodle(headers: Sequence[str]) -> bool:
    stems = [match["stem"] for header in headers if "/" not in header and (match := re.fullmatch(NUMBERED, header))]
    timed, stated = has_columns(headers, MOODLE_COMPLETED), has_columns(headers, MOODLE_STATE)
    if timed and _moodle_grade(headers) < len(headers) and has_moodle_marks(headers):
        return True
    if "first_name" in find_roles(headers) and (timed or stated) and "response" in find_roles(stems):
        return True
    return bool(stems) and moodle_completed(headers) is not None


def has_moodle_marks(headers: Sequence[str]) -> bool:
    """The Grades report has a column such as `Q. 1 /1.00` for each question."""
    return any(re.fullmatch(r"\w\. ?\d+ ?/\d+([.,]\d+)?", header) for header in headers)


def _moodle_grade(headers: Sequence[str]) -> int:
    return next((at for at in range(6, len(headers)) if re.fullmatch(_MOODLE_GRADE, headers[at])), len(headers))


def moodle_completed(headers: Sequence[str]) -> int | None:
    """By position: two names, the state, three times, the grade as in `Grade/10.00`, and then the questions."""
    grade = _moodle_grade(headers)
    following = headers[grade + 1 : grade + 3]
    return grade - 2 if any(header.endswith("1") and re.fullmatch(NUMBERED, header) for header in following) else None


def is_canvas(headers: Sequence[str]) -> bool:
    return bool(canvas_classic_columns(headers) or canvas_new_columns(headers))


def canvas_classic_columns(headers: Sequence[str]) -> list[int]:
    """A question is followed by the points possible. One such pair is proof; for the others, either half will do."""
    signs = [(bool(re.match(r"\d+:(?!\d\d\b)", one)), parse_number(two) is not None) for one, two in pairwise(headers)]
    return [at for at, pair in enumerate(signs) if any(pair)] if (True, True) in signs else []


def canvas_new_columns(headers: Sequence[str]) -> list[int]:
    keys = list(map(header_key, headers))
    return [at for at in range(2, len(keys)) if keys[at - 2 : at] == ["itemid", "itemtype"]]

"""Canvas' student analysis, of Classic Quizzes and of New Quizzes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rotstift.records import Item, parse_number
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.platforms.proposal import Proposal, by_position, kind_if, proposal
from rotstift.tables.reading.items import item_id
from rotstift.tables.reading.roles import LEARNER_ROLES, find_column, find_roles, has_columns, header_key
from rotstift.tables.reading.table import UNSHOWN, Table

_QUESTION_ID = re.compile(r"\d+:(?!\d\d\b)")  # but no time of day
_SAMPLED_ROWS = 5
# Where the submission time stands: after name, id and two columns of the section, and two later with SIS ids.
_TIME_AFTER_IDS, _TIME_AFTER_SIS_IDS = 4, 6
_CLOSED_TYPES = re.compile(r"choice|true.?false|multi.?answer|matching|ordering|categorization|hot.?spot|file.?upload")


def is_canvas(headers: Sequence[str]) -> bool:
    return bool(_classic_columns(headers) or _new_columns(headers))


def _classic_columns(headers: Sequence[str]) -> list[int]:
    """Find Classic Quizzes' questions, each of which has an id and is followed by the points possible.

    One such pair is proof; for the others, either half will do.
    """
    signs = [
        (bool(_QUESTION_ID.match(header)), parse_number(following) is not None)
        for header, following in pairwise(headers)
    ]
    return [at for at, pair in enumerate(signs) if any(pair)] if (True, True) in signs else []


def _new_columns(headers: Sequence[str]) -> list[int]:
    """Find New Quizzes' questions, each of which follows the columns of its id and its type."""
    keys = list(map(header_key, headers))
    return [at for at in range(2, len(keys)) if keys[at - 2 : at] == ["itemid", "itemtype"]]


def propose(table: Table) -> Proposal:
    classic = _classic_columns(table.headers)
    slots = classic or _new_columns(table.headers)
    headers = _in_english(table, slots[0]) if classic else table.headers[: slots[0]]
    roles = by_position({role: at for role, at in find_roles(headers).items() if role in (*LEARNER_ROLES, "attempt")})
    roles |= by_position({"time": find_column(headers, "submitted")}) | dict.fromkeys(slots, "response")
    of = {at + 1: at for at in slots if at + 1 < len(table.headers) and at + 1 not in slots}
    roles |= dict.fromkeys(of, "points")
    if classic:
        asked = {at: _classic_item(table.headers, at) for at in slots}
        texts = {
            at: [
                row[at].replace("\\,", ",") if row[at].strip() or row[at + 1].strip() else UNSHOWN for row in table.rows
            ]
            for at in slots
        }
        parts: dict[str, Any] = {"newest_first": True, "choices": True, "of": of}
        return proposal(table.with_cells(texts), roles, asked=asked, items="header", account=("student",), **parts)
    roles |= {at - 2: "item" for at in slots}
    return proposal(
        _new_quiz(table, slots), roles, of=of | {at - 2: at for at in slots}, items="header", account=("student",)
    )


def _in_english(table: Table, end: int) -> Sequence[str]:
    """Return the headers before the first question. Translated ones are known by their place around the time."""
    headers = table.headers[:end]
    times = [at for at in range(end) if any(re.search(r"\d:\d\d", cell) for cell in table.cells(at)[:_SAMPLED_ROWS])]
    if not times or has_columns(headers, "submitted|sectionid"):
        return headers
    time, english = times[-1], []  # a survey names no learners
    if time >= _TIME_AFTER_IDS:
        english += ["name", "id"]
    if time >= _TIME_AFTER_SIS_IDS:
        english.append("sis_id")
    english += [""] * (time - len(english))
    return [*english, "submitted", "attempt"][:end]


def _classic_item(headers: Sequence[str], at: int) -> Item:
    name, _, question = headers[at].partition(":")
    platform_id, maximum = name if name.isdigit() else "", parse_number(headers[at + 1]) or None
    return Item(item_id(name) or str(at + 1), question=question.strip(), platform_id=platform_id, maximum=maximum)


def _new_quiz(table: Table, slots: Sequence[int]) -> Table:
    """Return the table with plain texts and its items. Each column of ids is named after its question."""
    headers, texts, items = list(table.headers), {}, {}
    for at in slots:
        question = without_html(table.headers[at])
        headers[at - 2] = f"{headers[at - 2]}: {headers[at]}"
        texts[at] = [without_html(row[at]) if row[at - 2].strip() or row[at].strip() else UNSHOWN for row in table.rows]
        for name, kind in dict.fromkeys((row[at - 2].strip(), row[at - 1].strip().lower()) for row in table.rows):
            items[name or headers[at]] = Item(
                name or question, kind_if(_CLOSED_TYPES.search(kind)), question, platform_id=name
            )
    return replace(table.with_cells(texts), headers=tuple(headers), items=items)

"""What the logs of experiment software share: a row per event, of which only some hold typed responses."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rotstift.messages import Message
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.platforms.proposal import Proposal, by_position, proposal
from rotstift.tables.reading.roles import LEARNER_ROLES, find_roles, header_key, is_private, role_of
from rotstift.tables.reading.table import Table

_NO_ID = frozenset({"blind", "blinded", "null", "undefined"})
_NO_VALUE = frozenset({"null", "NULL", "undefined"})


def own_columns(table: Table, pattern: str) -> set[int]:
    """Return the columns that the software itself writes, by a pattern over `header_key`."""
    own = re.compile(pattern).fullmatch
    return {at for at, header in enumerate(table.headers) if own(header_key(header))}


def without_na(table: Table, own: Collection[int]) -> Table:
    """Empty the cells `NA` of a log that went through R, as the software's `own` columns show."""
    if not any("NA" in row and any(row[at] == "NA" for at in own) for row in table.rows):
        return table
    return table.cleaned(range(len(table.headers)), lambda cell: "" if cell == "NA" else cell)


def is_personal(box: str) -> bool:
    """Return whether a text box asks who the learner is, and so holds no response."""
    return role_of(box) in LEARNER_ROLES or is_private(box)


def propose_log(
    table: Table, own: Collection[int], known: Mapping[int, str], typed_ids: Sequence[str] = (), **parts: Any
) -> Proposal:
    """Add the roles of the researcher's columns to those that are `known`, and give each row of a run the run's id.

    `typed_ids` has the id that was typed in each row, unless the table has a column of text boxes.
    """
    theirs = [at for at in range(len(table.headers)) if at not in own and at not in known]
    names = [
        re.sub(r"(?i)^spreadsheet:", "", header) if at in theirs else "" for at, header in enumerate(table.headers)
    ]
    # The researcher's `score` or `answer` is whatever their script made of it, so only the user can say.
    taken = {"score", "response", "attempt", "kind", "maximum", "passage", *known.values()}
    roles = by_position({role: at for role, at in find_roles(names).items() if role not in taken}) | dict(known)
    place = {role: at for at, role in roles.items()}
    table = table.cleaned(theirs, _shown)
    personal: list[int] = []
    if (boxes := place.get("box", place.get("item") if "trial" not in place else None)) is not None:
        asking = {box: role_of(box) for box in set(table.cells(boxes)) if is_personal(box)}
        if asking:
            personal = [at for at, row in enumerate(table.rows) if row[boxes] in asking]
            typed_ids = [row[place["response"]] if asking.get(row[boxes]) == "student" else "" for row in table.rows]
    given = table.cells(place.get("student"))
    nobody = {cell for cell in set(given) if cell.strip().lower() in ("", *_NO_ID)}
    if nobody:
        ids = ["" if cell in nobody else cell for cell in given]
        runs = list(zip(*(table.cells(at) for at, role in roles.items() if role == "run"), strict=True)) or [()] * len(
            ids
        )
        of_run = {
            run: text for cells in (typed_ids, ids) for run, text in zip(runs, cells, strict=False) if text.strip()
        }
        ids = [cell or of_run.get(run, "") for run, cell in zip(runs, ids, strict=True)]
        if "student" in place:
            table = table.with_cells({place["student"]: ids} if ids != given else {})
        elif of_run:
            roles[len(table.headers)] = "student"
            table = table.with_columns({"(typed id)": ids})
    table = table.without(personal, Message("personal details."))
    guessed = [*theirs, *(at for at, role in roles.items() if role in ("response", "student", "stimulus"))]
    return proposal(table, roles, guessed=guessed, **parts)


def _shown(cell: str) -> str:
    return "" if cell in _NO_VALUE else without_html(cell) if "<" in cell or "&" in cell else cell

"""PsychoPy and Pavlovia: a file per learner, with a column for each text box."""

import re
from pathlib import PurePath

from rotstift.tables.platforms.logs import is_personal, own_columns, propose_log, without_na
from rotstift.tables.platforms.proposal import Proposal
from rotstift.tables.reading.content import ECHOING, resemblance, word_count
from rotstift.tables.reading.roles import role_of
from rotstift.tables.reading.table import UNSHOWN, Table

_OWN = (
    "date|session|expname|expstart|expversion|psychopyversion|os|framerate|notes|piloting"
    "|.*(this(repn|trialn|n|index|rowt))"
)
_OF_COMPONENT = re.compile(r".+[._](ran|order|started|stopped|keys|rt|corr|duration|x|y|time|\w+Button|clicked_name)")


def propose(table: Table) -> Proposal:
    own = own_columns(table, _OWN) | {at for at, header in enumerate(table.headers) if _OF_COMPONENT.fullmatch(header)}
    table = without_na(table, own)
    boxes = {at: header[:-5] for at, header in enumerate(table.headers) if header.lower().endswith(".text")}
    asks_id = next((at for at, name in boxes.items() if role_of(name) == "student"), None)
    own |= boxes.keys()
    # A researcher's script may have saved the text under a name of its own.
    slots = [at for at, name in boxes.items() if not is_personal(name)]
    slots = slots or [at for role, at in table.roles().items() if role == "response"]
    counters = own_columns(table, ".+this(rep|trial)?n")
    loops = [frozenset(at for at in counters if row[at].strip()) for row in table.rows]
    table = table.with_cells({at: _shown(table.cells(at), loops) for at in slots})
    # Files that were merged keep each run's date.
    dates = table.matching("date")
    several = len(set(dates) - {""}) > 1
    stem = PurePath(table.file).stem
    runs = [f"{stem} {date}".strip() if several else stem for date in dates]
    added = {"run": runs, "trial": _trials(table)} | _stimuli(table, own, slots)
    roles = dict.fromkeys(slots, "response") | dict(enumerate(added, len(table.headers)))
    table = table.with_columns({f"({role})": cells for role, cells in added.items()})
    return propose_log(table, own, roles, table.cells(asks_id))


def _stimuli(table: Table, own: set[int], slots: list[int]) -> dict[str, list[str]]:
    """Join the stimuli of loops whose conditions call them differently."""
    if len(own_columns(table, ".+thisindex")) <= 1:
        return {}
    found: list[list[str]] = []
    for at in sorted(set(range(len(table.headers))) - own - set(slots)):
        cells = table.cells(at)
        if (
            all(cells)
            or word_count(cells) <= 1
            or any(any(map(all, zip(cells, other, strict=True))) for other in found)
        ):
            continue
        if any(resemblance(cells, table.cells(slot))[0] >= ECHOING for slot in slots):
            found.append(cells)
    return {"stimulus": list(map("".join, zip(*found, strict=True)))} if len(found) > 1 else {}


def _shown(cells: list[str], loops: list[frozenset[int]]) -> list[str]:
    """Keep the texts of a box, and as blanks the other rows of the loops that ask for one."""
    # Someone who typed nothing at all still gets their blanks.
    asking = {loop for loop, cell in zip(loops, cells, strict=True) if cell.strip()} or set(loops)
    return [
        cell if cell.strip() or (loop and loop in asking) else UNSHOWN for loop, cell in zip(loops, cells, strict=True)
    ]


def _trials(table: Table) -> list[str]:
    """Name each row by its line in the conditions of each loop that it is in. The first loop goes without its name."""
    parts: list[list[str]] = []
    for at in sorted(own_columns(table, ".+thisindex")):
        loop, cells = table.headers[at][: -len(".thisIndex")], table.cells(at)
        if len(set(cells) - {""}) == 1 and f"{loop}.thisN" in table.headers:  # a loop without conditions
            cells = table.column(f"{loop}.thisN")
        parts.append([f"{loop} {cell}" if parts and cell else cell for cell in cells])
    return [" ".join(filter(None, row)) for row in zip(*parts, strict=True)] if parts else table.cells(None)

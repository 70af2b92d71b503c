"""PsychoPy and Pavlovia: a file per learner, with a column for each text box."""

import re

from rotstift.tables.platforms.logs import Log
from rotstift.tables.reading.roles import header_key
from rotstift.tables.reading.table import Table


def _response_rows(table: Table, response: int) -> Table:
    """Keep the rows with a text, and as blanks the other rows of the loops that ask for one."""
    counters = [at for at, header in enumerate(table.headers) if re.search(r".this(rep|trial)?n$", header_key(header))]
    loops = [frozenset(at for at in counters if row[at].strip()) for row in table.rows]
    # Someone who typed nothing at all still gets their blanks.
    asking = {loop for loop, row in zip(loops, table.rows, strict=True) if row[response].strip()} or set(loops)
    return table.where(
        row[response].strip() or (loop and loop in asking) for loop, row in zip(loops, table.rows, strict=True)
    )


PSYCHOPY = Log(
    own=r"date|session|expname|expstart|psychopyversion|os|framerate|.*(this(repn|trialn|n|index|rowt)|ran|started|stopped|keys|rt)",
    response_rows=_response_rows,
    response=r".+\.text",
    item=".+thisindex",
)

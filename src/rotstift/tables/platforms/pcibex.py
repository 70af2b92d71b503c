"""PCIbex results, whose columns are named in comments and change within a file."""

import re

from rotstift.tables.formats import limits
from rotstift.tables.formats.worksheets import Worksheet
from rotstift.tables.platforms.logs import own_columns, propose_log, without_na
from rotstift.tables.platforms.proposal import Proposal, by_position, rows_with
from rotstift.tables.reading.roles import find_column
from rotstift.tables.reading.table import Table

_SEARCH_ROWS, _SEARCH_COLUMNS = 50, 3
_COLUMN = re.compile(r"#\s*(?:Col\. )?(\d{1,3})[.:] (.*?)\.?")
# Only commas and control characters are escaped, so a typed `100%25` or `%C3` must stay.
_ESCAPE = re.compile(r"%(2C|[01][0-9A-F])")
_OWN = (
    r"resultsreceptiontime|timeresultswerereceived|md5.*|controllername|ordernumberofitem|itemnumber|label|type"
    r"|(inner)?elementnumber|(latinsquare)?group|pennelement.*|parameter|value|eventtime|comments"
)
_RUN = ("resultsreceptiontime|timeresultswerereceived", "md5.*")
_COLUMNS = {"response": "value", "box": "pennelementname", "trial": "ordernumberofitem|itemnumber"}


def propose(table: Table) -> Proposal:
    """Propose each text box's final text. Where a script logs only presses of Enter, the last one is final."""
    own = own_columns(table, _OWN)
    table = without_na(table, own - own_columns(table, "value")).cleaned(range(len(table.headers)), _decoded)
    boxes = zip(*map(table.matching, (*_RUN, _COLUMNS["trial"], _COLUMNS["box"], "pennelementtype")), strict=True)
    events = table.matching("parameter")
    last = {(box, event): at for at, (box, event) in enumerate(zip(boxes, events, strict=True))}
    for (box, event), at in last.items():
        if event == "EnterReturn" and (box, "Final") not in last:
            events[at] = "Final"
    roles = by_position({role: find_column(table.headers, pattern) for role, pattern in _COLUMNS.items()})
    roles |= dict.fromkeys(sorted(own_columns(table, "|".join(_RUN))), "run")
    rows = (*rows_with(table, "pennelementtype", "TextInput"), *rows_with(table, "parameter", "Final"))
    return propose_log(table.with_cells(dict.fromkeys(own_columns(table, "parameter"), events)), own, roles, rows=rows)


def has_column_comments(worksheet: Worksheet) -> bool:
    """Return whether this is a results file as PCIbex wrote it, which has no header row."""
    corner = (cell for row in worksheet.rows[:_SEARCH_ROWS] for cell in row[:_SEARCH_COLUMNS])
    return any("# Columns below this comment" in cell for cell in corner)


def flattened(worksheet: Worksheet) -> Table:
    """Return one table with every column that any row has."""
    names: list[str] = []
    records, numbers = [], []
    for number, row in zip(worksheet.numbers, worksheet.rows, strict=True):
        start = next(at for at, cell in enumerate(row) if cell.strip())
        if not row[start].lstrip().startswith("#"):
            records.append(dict(zip(names, row[start:], strict=False)))
            numbers.append(number)
        elif column := _COLUMN.fullmatch(row[start].strip()):
            # Only the changed columns may be restated, so the others stand.
            at = max(int(column[1]), 1)
            names += [""] * (at - len(names))
            names[at - 1] = column[2]
            if column[2] == "Comments":
                del names[at:]
    headers = tuple(dict.fromkeys(name for record in records for name in record))
    limits.check_extent(worksheet.file, len(records), len(records) * len(headers))
    return Table(
        worksheet.file, headers, [tuple(record.get(name, "") for name in headers) for record in records], numbers
    )


def _decoded(cell: str) -> str:
    return cell if "%" not in cell else _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell).replace("\r\n", "\n")

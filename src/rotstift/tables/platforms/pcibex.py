"""PCIbex results, whose columns are named in comments and change within a file."""

import re

from rotstift.tables.formats import limits
from rotstift.tables.formats.worksheets import Worksheet
from rotstift.tables.platforms.logs import Log
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import Columns
from rotstift.tables.reading.table import Table

_SEARCH_ROWS, _SEARCH_COLUMNS = 50, 3
_COLUMN = re.compile(r"#\s*(?:Col\. )?(\d{1,3})[.:] (.*?)\.?")
# Only commas and control characters are escaped, so a typed `100%25` or `%C3` must stay.
_ESCAPE = re.compile(r"%(2C|[01][0-9A-F])")


def _response_rows(table: Table, response: int) -> Table:
    """Keep each text box's final text. Where a script logs only presses of Enter, the last one counts."""
    boxes = zip(*map(table.matching, (*PCIBEX.run, PCIBEX.item, PCIBEX.field)), strict=True)
    events = list(zip(boxes, table.matching("pennelementtype"), table.matching("parameter"), strict=True))
    finals = {at: box for at, (box, *event) in enumerate(events) if event == ["TextInput", "Final"]}
    entered = {box: at for at, (box, *event) in enumerate(events) if event == ["TextInput", "EnterReturn"]}
    return table.only(sorted([*finals, *(entered[box] for box in entered.keys() - finals.values())]))


PCIBEX = Log(
    own=(
        r"resultsreceptiontime|timeresultswerereceived|md5.*|controllername|ordernumberofitem|itemnumber|label|type"
        r"|(inner)?elementnumber|(latinsquare)?group|pennelement.*|parameter|value|eventtime|comments"
    ),
    response_rows=_response_rows,
    response="value",
    field="pennelementname",
    run=["resultsreceptiontime|timeresultswerereceived", "md5.*"],
    item="ordernumberofitem|itemnumber",
)


def has_column_comments(worksheet: Worksheet) -> bool:
    """Return whether this is a results file as PCIbex wrote it, which has no header row."""
    corner = (cell for row in worksheet.rows[:_SEARCH_ROWS] for cell in row[:_SEARCH_COLUMNS])
    return any("# Columns below this comment" in cell for cell in corner)


def read_pcibex(worksheet: Worksheet, columns: Columns, draft: Draft) -> None:
    PCIBEX.read(_table(worksheet), columns, draft)


def _table(worksheet: Worksheet) -> Table:
    """Return one table with every column that any row has."""
    names: list[str] = []
    records, numbers = [], []
    for number, row in zip(worksheet.numbers, worksheet.rows, strict=True):
        start = next(at for at, cell in enumerate(row) if cell.strip())
        if not row[start].lstrip().startswith("#"):
            records.append(dict(zip(names, map(_decoded, row[start:]), strict=False)))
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
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell).replace("\r\n", "\n")

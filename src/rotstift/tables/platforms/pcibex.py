"""PCIbex names its columns in comments, and changes them within a file."""

import re

from rotstift.tables.formats import limits
from rotstift.tables.formats.worksheets import Sheet
from rotstift.tables.platforms.logs import PCIBEX
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import Columns
from rotstift.tables.reading.table import Table

_COLUMN = re.compile(r"#\s*(?:Col\. )?(\d{1,3})[.:] (.*?)\.?")
# Only commas and control characters are escaped, so a typed `100%25` or `%C3` must stay.
_ESCAPE = re.compile(r"%(2C|[01][0-9A-F])")


def read_pcibex(sheet: Sheet, columns: Columns, draft: Draft) -> None:
    PCIBEX.read(_table(sheet), columns, draft)


def _table(sheet: Sheet) -> Table:
    """One table with every column that any row has."""
    names: list[str] = []
    records, numbers = [], []
    for number, row in zip(sheet.numbers, sheet.rows, strict=True):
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
    limits.check_extent(sheet.file, len(records), len(records) * len(headers))
    return Table(sheet.file, headers, [tuple(record.get(name, "") for name in headers) for record in records], numbers)


def _decoded(cell: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell).replace("\r\n", "\n") if "%" in cell else cell

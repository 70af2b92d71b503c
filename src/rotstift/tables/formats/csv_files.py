"""CSV files as rows of text, whatever their delimiter."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.tables.formats import limits
from rotstift.tables.reading.roles import find_roles

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t|])"?\n', re.IGNORECASE)
_SAMPLED_ROWS = 100
_HEADER_CANDIDATES = 20
_MANY_WHOLE_LINES = re.compile(r"(?s).{1,100000}[^\n]*\n?")
# Padded with separators, the comment has been through a spreadsheet, which quotes as usual.
_RAW_PCIBEX = re.compile(r"^# Columns below this comment[^,;\t\n]*\n(#.*\n)+\d+,\w*,", re.MULTILINE)
_PCIBEX_SEARCH_CHARACTERS = 10_000


class _DelimiterFit(NamedTuple):
    """How good a table a delimiter makes under its likeliest header. The greater fit is the better."""

    familiar_header: bool
    agreeing_rows: int  # less those that disagree
    width: int


def csv_rows(file: str, text: str) -> Iterator[list[str]]:
    """Return the rows of a text, split at the delimiter that it declares or that fits it best."""
    limits.check_extent(file, text.count("\n"))
    if _RAW_PCIBEX.search(text[:_PCIBEX_SEARCH_CHARACTERS]):
        return (line.split(",") for line in text.split("\n"))  # PCIbex quotes nothing
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS))
    if declared := _DECLARED_DELIMITER.match(text):
        return _parse(file, text[declared.end() :], declared[1])
    return _parse(file, text, _delimiter(text[: limits.MAX_CELL_CHARACTERS]))


def _lines(text: str) -> Iterator[str]:
    """Return the lines, piece by piece, since one `StringIO` would take four bytes for each character."""
    return chain.from_iterable(io.StringIO(piece[0]) for piece in _MANY_WHOLE_LINES.finditer(text))


def _delimiter(start: str) -> str:
    """Return the delimiter that makes the best table. `csv.Sniffer` is misled by titles and by commas in responses."""
    fits = {delimiter: _fit(start, delimiter) for delimiter in _DELIMITERS if delimiter in start or delimiter == ","}
    best = max(fits, key=lambda delimiter: fits[delimiter])
    first_line = start.lstrip().partition("\n")[0]
    one_column = not fits[best].familiar_header and best not in first_line and "response" in find_roles([first_line])
    return _NO_DELIMITER if one_column else best


def _fit(start: str, delimiter: str) -> _DelimiterFit:
    records = csv.reader(_lines(start), delimiter=delimiter)
    rows = list(islice((row for row in records if any(row) and not row[0].startswith("# ")), _SAMPLED_ROWS))
    fits = []
    for at, header in enumerate(rows[:_HEADER_CANDIDATES]):
        if len(header) > 1:
            agreeing = sum(1 if 1 < len(row) <= len(header) else -1 for row in rows[at:])
            fits.append(_DelimiterFit(len(find_roles(header)) > 1, agreeing, len(header)))
    return max(fits, default=_DelimiterFit(familiar_header=False, agreeing_rows=-len(rows), width=1))


def _parse(file: str, text: str, delimiter: str) -> Iterator[list[str]]:
    limits.check_extent(file, 0, text.count(delimiter))
    spaced = delimiter != "\t" and delimiter + " " in text[: text.find("\n")]
    number = 0
    try:
        for row in csv.reader(_lines(text), delimiter=delimiter, strict=True, skipinitialspace=spaced):
            number += 1
            yield row
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.cell_too_long(file, number + 1) from error
        raise InputError(
            "{file}, row {row}: a quotation mark is not closed, or text follows it. "
            "Correct that row, or export the file again.",
            file=file,
            row=number + 1,
        ) from error

"""A file as sheets of text cells, whichever way it was saved."""

import csv
import gc
import io
import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.files import SQLITE_HEADER
from rotstift.tables.formats import limits
from rotstift.tables.reading.roles import find_roles

Row = tuple[str, ...]

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".xlsx", ".xlsm", ".xls", ".ods")
WORKBOOK_MARK = "Written by Rotstift"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BATCH_ROWS = 1000
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
# Padded with separators, the comment has been through a spreadsheet, which quotes as usual.
_RAW_PCIBEX = re.compile(r"^# Columns below this comment[^,;\t\n]*\n(#.*\n)+\d+,\w*,", re.MULTILINE)
_JSON = re.compile(r"\s*\[\s*(\[\s*)?\{")


class NoAnswers(InputError):
    """Nothing to read. Among several files, such a file is reported and the others are read."""


class Sheet(NamedTuple):
    """The rows that hold anything, with the numbers that a spreadsheet shows beside them."""

    file: str
    rows: Sequence[Row]
    numbers: Sequence[int]
    name: str = ""
    verbatim: bool = False  # known to have no formula masks

    @classmethod
    def of(cls, file: str, rows: Iterable[Sequence[str]], name: str = "", *, verbatim: bool = False) -> "Sheet":
        kept: list[Row] = []
        numbers = array("L")
        masked, remaining, every_number = False, iter(rows), count(1)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            limits.check_width(file, max(map(len, batch)))
            filled = list(map(str.strip, map("".join, batch)))
            numbers.extend(compress(list(islice(every_number, len(batch))), filled))
            # Most cells repeat one nearby. Sharing them saves most of a large table's memory.
            shared: dict[str, str] = {}
            kept += [tuple(map(shared.setdefault, row, row)) for row in compress(batch, filled)]
            masked = masked or "\n'" in "\n".join(["", *shared])
            if len(longest := max(shared, key=len, default="")) > limits.MAX_CELL_CHARACTERS:
                raise limits.cell_too_long(file, next(numbers[at] for at, row in enumerate(kept) if longest in row))
        return cls(file, kept, numbers, name, verbatim or not masked)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Reading makes millions of objects and no cycles. Searching them for garbage would take a third of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def read_sheets(path: Path) -> list[Sheet]:
    """Every sheet that holds anything. The content decides the format, since suffixes are often wrong."""
    data = _bytes(path)
    if data.startswith(_WORKBOOK_STARTS):
        from rotstift.tables.formats.workbooks import read_workbook

        sheets = read_workbook(path.name, data)
    else:
        text = _text(path.name, data)
        del data
        sheets = [Sheet.of(path.name, _text_rows(path.name, text))]
    if not any(sheet.rows for sheet in sheets):
        raise NoAnswers("{file} is empty. Export the answers again.", file=path.name)
    return [sheet for sheet in sheets if sheet.rows]


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            most = limits.MAX_FILE_BYTES // limits.MEGABYTE
            raise InputError("{file} is larger than {most} MB. Split it into several files.", file=path.name, most=most)
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error
    if data.startswith(SQLITE_HEADER):
        raise InputError("{file} is a project, not a table. Export it first.", file=path.name)
    return data


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(
        "{file} cannot be read ({cause}). Check its name, and close it if it is open.", file=path, cause=error.strerror
    )


def _text(file: str, data: bytes) -> str:
    import charset_normalizer

    # Tables and learners' typing are too messy for the library's default, which expects prose. Its ranking by
    # tidiness would likewise read `fÜr` as `fÃœr`, so the order of the encodings ranks the matches.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match)[:16] or str(match).startswith(("%PDF", "<!DOCTYPE", "<html", "<?xml")):
        raise InputError("{file} is not a table that can be read. Save it as XLSX or as CSV in UTF-8.", file=file)
    return str(match).lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _lines(text: str) -> Iterator[str]:
    """In pieces, since `StringIO` takes four bytes for each character."""
    return chain.from_iterable(io.StringIO(piece[0]) for piece in re.finditer(r"(?s).{1,100000}[^\n]*\n?", text))


def _text_rows(file: str, text: str) -> Iterable[Sequence[str]]:
    if _JSON.match(text):
        from rotstift.tables.formats.json_records import json_rows

        return json_rows(file, text)
    limits.check_extent(file, text.count("\n"))
    if _RAW_PCIBEX.search(text[:10_000]):
        return (line.split(",") for line in text.split("\n"))  # PCIbex quotes nothing
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS))
    if declared := re.match(r'"?sep=([,;\t|])"?\n', text, re.IGNORECASE):
        return _csv_rows(file, text[declared.end() :], declared[1])
    return _csv_rows(file, text, _delimiter(text[: limits.MAX_CELL_CHARACTERS]))


def _delimiter(start: str) -> str:
    """The delimiter that makes the best table. `csv.Sniffer` is misled by title rows and by commas in answers."""
    fits = {delimiter: _fit(start, delimiter) for delimiter in _DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    first_line = start.lstrip().partition("\n")[0]
    one_column = not fits[best][0] and best not in first_line and "response" in find_roles([first_line])
    return _NO_DELIMITER if one_column else best


def _fit(start: str, delimiter: str) -> tuple[bool, int, int]:
    """For the likeliest header: whether it has familiar names, how many rows agree with it, and its width."""
    records = csv.reader(_lines(start), delimiter=delimiter)
    rows = list(islice((row for row in records if any(row) and not row[0].startswith("# ")), 100))
    fits = [
        (
            len(find_roles(header)) > 1,
            sum(1 if 1 < len(row) <= len(header) else -1 for row in rows[at:]),
            len(header),
        )
        for at, header in enumerate(rows[:20])
        if len(header) > 1
    ]
    return max(fits, default=(False, -len(rows), 1))


def _csv_rows(file: str, text: str, delimiter: str) -> Iterator[list[str]]:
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

"""Writing a table so that text stays text and numbers stay numbers."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rotstift.errors import OutputError
from rotstift.files import FilePath, replacing
from rotstift.messages import Message
from rotstift.records import format_number
from rotstift.tables.formats.formula_guard import mask
from rotstift.tables.writing.cells import Cell

TABLE_SUFFIXES = (".csv", ".xlsx")
_REMEMBERED_CELLS = 50_000
# Text such as 007, 1,50 or 3.5., but not 12. Only in quotes can LibreOffice tell it from a number or a date.
_CHANGED_AS_A_NUMBER = re.compile(r"(?!(0|[1-9]\d{0,14})\Z)[.,]?\d[-+\d.,:/eE%]*")


def write_table(
    path: FilePath,
    headers: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    *,
    german_excel: bool = False,
    inputs: Iterable[FilePath] = (),
) -> list[Message]:
    """Write CSV or XLSX, by the suffix, wholly or not at all, and return what the user should know about the file.

    None is an empty cell. `german_excel` gives a CSV file semicolons, decimal commas and the byte order mark by which
    Excel knows UTF-8.
    """
    path = Path(path)
    check_suffix(path, TABLE_SUFFIXES)
    with replacing(path, map(Path, inputs)) as scratch:
        if path.suffix.lower() == ".xlsx":
            from rotstift.tables.writing.xlsx import write_xlsx  # XlsxWriter is slow to load

            return write_xlsx(scratch, path.name, headers, rows)
        with scratch.open("w", encoding="utf-8-sig" if german_excel else "utf-8", errors="replace", newline="") as file:
            _write_csv(file, chain([headers], rows), german_excel)
    return []


def csv_text(headers: Sequence[str], rows: Iterable[Sequence[Cell]], *, german_excel: bool = False) -> str:
    """Return what the CSV file would hold, for printing."""
    # Told to end lines in \n alone, `csv` would leave a cell with \r unquoted before Python 3.13.
    lines: list[str] = []
    _write_csv(SimpleNamespace(write=lines.append), chain([headers], rows), german_excel)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise OutputError(
            "{file} cannot be written. End its name in {suffixes}.", file=path, suffixes=" / ".join(suffixes)
        )


class _Bare(str):
    """A cell that is quoted only where it must be, because `csv` takes it for a number."""

    __slots__ = ()

    def __float__(self) -> float:
        return math.nan


def _write_csv(file: Any, rows: Iterable[Sequence[Cell]], german: bool) -> None:
    @lru_cache(maxsize=_REMEMBERED_CELLS)  # most cells repeat a recent one
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return cell if german and _CHANGED_AS_A_NUMBER.fullmatch(cell) else _Bare(mask(cell))
        if cell is None or not math.isfinite(cell):
            return _Bare()
        return _Bare(format_number(cell).replace(".", "," if german else "."))

    writer = csv.writer(file, delimiter=";" if german else ",", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(text, row) for row in rows)

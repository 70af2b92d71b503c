"""Writing a table so that text stays text and numbers stay numbers."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from rotstift.errors import OutputError
from rotstift.files import FilePath, replacing
from rotstift.messages import Message
from rotstift.records import format_number
from rotstift.tables.masks import mask

Cell = str | float | None

TABLE_SUFFIXES = (".csv", ".xlsx")
_REMEMBERED_CELLS = 50_000


class Written(dict[Cell, str]):
    """How each cell is written. Most cells repeat a recent one, and then cost a look-up."""

    def __init__(self, text: Callable[[str], str], number: Callable[[str], str], empty: str) -> None:
        self.text, self.number, self.empty = text, number, empty

    def __missing__(self, cell: Cell) -> str:
        if len(self) > _REMEMBERED_CELLS:
            self.clear()
        if isinstance(cell, str):
            written = self.text(cell) if cell else self.empty
        else:
            written = self.number(format_number(cell)) if cell is not None and math.isfinite(cell) else self.empty
        self[cell] = written
        return written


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
            from rotstift.tables.xlsx import write_xlsx

            return write_xlsx(scratch, path.name, headers, rows)
        with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.write("\ufeff" * german_excel)
            file.writelines(_csv_lines(chain([headers], rows), german_excel, "\r\n"))
    return []


def csv_text(headers: Sequence[str], rows: Iterable[Sequence[Cell]], *, german_excel: bool = False) -> str:
    """The cells of the CSV file, for printing."""
    return "".join(_csv_lines(chain([headers], rows), german_excel, "\n"))


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise OutputError(
            "{file} cannot be written. End its name in {suffixes}.", file=path, suffixes=" / ".join(suffixes)
        )


def _csv_lines(rows: Iterable[Sequence[Cell]], german: bool, line_end: str) -> Iterator[str]:
    """`csv.writer` would scan a repeated cell each time, which takes most of a large export's time."""
    needs_quotes = re.compile(r'[,;"\r\n]').search

    def text(cell: str) -> str:
        return '"' + mask(cell).replace('"', '""') + '"' if needs_quotes(cell) else mask(cell)

    delimiter, point = (";", ",") if german else (",", ".")
    written = Written(text, lambda number: number.replace(".", point), "").__getitem__
    return ((delimiter.join(map(written, row)) or '""') + line_end for row in rows)

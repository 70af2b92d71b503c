"""Writing a table so that text stays text and numbers stay numbers."""

import csv
from collections.abc import Iterable, Sequence
from functools import lru_cache
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from rotstift.errors import OutputError
from rotstift.files import replacing
from rotstift.records import format_number
from rotstift.tables.masks import mask
from rotstift.tables.sheets import WORKBOOK_MARK
from rotstift.tables.table import FilePath

Cell = str | float | None

TABLE_SUFFIXES = (".csv", ".xlsx")
_XLSX_CELL_CHARACTERS = 32_767


def write_table(
    path: FilePath,
    headers: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    *,
    german_excel: bool = False,
    inputs: Iterable[FilePath] = (),
) -> None:
    """Write CSV or XLSX, by the suffix, wholly or not at all. None is an empty cell.

    `german_excel` gives a CSV file semicolons, decimal commas and the byte order mark by which Excel knows UTF-8.
    """
    path = Path(path)
    check_suffix(path, TABLE_SUFFIXES)
    with replacing(path, map(Path, inputs)) as scratch:
        if path.suffix.lower() == ".xlsx":
            _write_xlsx(scratch, path.name, headers, rows)
        else:
            with scratch.open("w", encoding="utf-8-sig" if german_excel else "utf-8", newline="") as file:
                _write_csv(file, chain([headers], rows), german_excel, "\r\n")


def csv_text(headers: Sequence[str], rows: Iterable[Sequence[Cell]], *, german_excel: bool = False) -> str:
    """The cells of the CSV file, for printing."""
    text = StringIO()
    _write_csv(text, chain([headers], rows), german_excel, "\n")
    return text.getvalue()


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise OutputError(
            "{file} cannot be written. End its name in {suffixes}.", file=path, suffixes=" / ".join(suffixes)
        )


def _write_csv(file: TextIO, rows: Iterable[Sequence[Cell]], german: bool, line_end: str) -> None:
    @lru_cache(maxsize=100_000, typed=True)
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return mask(cell)
        if cell is None or cell != cell:
            return ""
        return format_number(cell).replace(".", "," if german else ".")

    writer = csv.writer(file, delimiter=";" if german else ",", lineterminator=line_end)
    writer.writerows(map(text, row) for row in rows)


def _write_xlsx(path: Path, name: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    from tempfile import TemporaryDirectory

    import xlsxwriter

    # Rows wait in a scratch folder of our own, so that no learner's text stays behind after a failure.
    try:
        with (
            TemporaryDirectory() as folder,
            xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "nan_inf_to_errors": True}) as book,
        ):
            _fill(book, name, headers, rows)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _fill(book: Any, name: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    book.set_properties({"comments": WORKBOOK_MARK})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, max(len(headers) - 1, 0), 18)
    # The text format keeps a cell from turning into a formula or a number when someone edits it.
    bold, plain = book.add_format({"bold": True, "num_format": "@"}), book.add_format({"num_format": "@"})
    for number, row in enumerate(chain([headers], rows)):
        for column, cell in enumerate(row):
            if _put(sheet, number, column, cell, plain if number else bold):
                raise OutputError(
                    "{file}, row {row}: Excel cannot hold so many rows or columns, or more than {most} characters "
                    "in a cell. Write a CSV file instead.",
                    file=name,
                    row=number + 1,
                    most=_XLSX_CELL_CHARACTERS,
                )


def _put(sheet: Any, row: int, column: int, cell: Cell, style: Any) -> bool:
    """Write a cell, and tell whether xlsxwriter cut or dropped it."""
    if cell is None or cell == "" or cell != cell:
        return False
    if not isinstance(cell, str):
        return bool(sheet.write_number(row, column, round(float(cell), 6)))
    if cell.startswith("<r>") and cell.endswith("</r>"):
        # xlsxwriter takes such a string for its own rich-text XML and would not escape it.
        return bool(sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], style))
    return bool(sheet.write_string(row, column, cell, style))

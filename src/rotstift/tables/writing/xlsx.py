"""A plain table as an XLSX file."""

import math
import traceback
from collections.abc import Iterable, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

import xlsxwriter

from rotstift.errors import OutputError
from rotstift.files import scratch_folder
from rotstift.messages import Message
from rotstift.tables.formats.workbooks import WORKBOOK_MARK
from rotstift.tables.writing.cells import Cell

WORKSHEET_ROWS = 1_048_576
_WORKSHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767  # of two bytes each
_COLUMN_WIDTH = 18
_DECIMALS = 6


def write_xlsx(path: Path, name: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> list[Message]:
    """Write a table, whose rows past Excel's limit go on to further worksheets. Errors call the file `name`."""
    if len(headers) > _WORKSHEET_COLUMNS:
        raise OutputError(
            "{file}: Excel cannot hold more than {most} columns. Write a CSV file instead.",
            file=name,
            most=_WORKSHEET_COLUMNS,
        )
    # XlsxWriter gets no file of ours: after a failure it would keep it open, and Windows deletes no open file.
    packed = BytesIO()
    # Rows wait in a scratch folder of our own, so that no learner's text stays behind.
    with scratch_folder() as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"comments": WORKBOOK_MARK})
        remaining, worksheets = iter(rows), book.worksheets()
        try:
            while (first := list(islice(remaining, 1))) or not worksheets:
                _add_worksheet(book, name, headers, islice(chain(first, remaining), WORKSHEET_ROWS - 1))
            book.close()
        except BaseException as error:
            cause = error.args[0] if isinstance(error, xlsxwriter.exceptions.FileCreateError) else error
            _close_temporary_files(book, cause)
            raise cause from None
    path.write_bytes(packed.getbuffer())
    note = Message(
        "The table is too long for one sheet of Excel. It goes on over {count} sheets.", count=len(worksheets)
    )
    return [note] if len(worksheets) > 1 else []


def _close_temporary_files(book: Any, error: BaseException) -> None:
    """Close the temporary files that XlsxWriter had open when the error struck."""
    traceback.clear_frames(error.__traceback__)
    files = [book.fh]
    for worksheet in book.worksheets():
        files += [worksheet.fh, worksheet.row_data_fh]
    for file in filter(None, files):
        with suppress(OSError):  # on a full disk it closes, but cannot write its buffer
            file.close()


def _add_worksheet(book: Any, name: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    worksheet = book.add_worksheet()
    worksheet.freeze_panes(1, 0)
    worksheet.set_column(0, max(len(headers) - 1, 0), _COLUMN_WIDTH)
    # The text format keeps a cell from turning into a formula or a number when someone edits it.
    bold, plain = book.add_format({"bold": True, "num_format": "@"}), book.add_format({"num_format": "@"})
    for number, row in enumerate(chain([headers], rows)):
        style = plain if number else bold
        for column, cell in enumerate(row):
            if not isinstance(cell, str):
                if cell is not None and math.isfinite(cell):
                    worksheet.write_number(number, column, round(float(cell), _DECIMALS))
            elif len(cell.encode("utf-16-le", "replace")) > 2 * _CELL_CHARACTERS:
                raise OutputError(
                    "{file}, row {row}: Excel cannot hold more than {most} characters in a cell. "
                    "Write a CSV file instead.",
                    file=name,
                    row=number + 1,
                    most=_CELL_CHARACTERS,
                )
            elif cell.startswith("<r>") and cell.endswith("</r>"):
                # XlsxWriter takes such a string for its own rich-text XML and would not escape it.
                worksheet.write_rich_string(number, column, cell[0], cell[1], cell[2:], style)
            elif cell:
                worksheet.write_string(number, column, cell, style)

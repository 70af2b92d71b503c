"""Files in and out: exports of test platforms as they came, and tables for gradebooks, spreadsheets and R.

In:  `formats` turns bytes into worksheets, and `sources` picks the tables among them. `platforms` propose a plan for
     each, and `planning` settles it with the `checks`. `reading` applies it. `sitting` runs these steps and adds the
     `summary`.
Out: `writing` lays out results and writes them.
"""

from rotstift.tables.formats.limits import MAX_FILE_BYTES
from rotstift.tables.formats.opening import ENCODINGS, SUFFIXES
from rotstift.tables.reading.attempts import ATTEMPT_NAMES, ATTEMPT_RULES
from rotstift.tables.reading.plan import (
    ITEM_ORIGINS,
    PEOPLE_ORIGINS,
    Choice,
    Column,
    Plan,
    Preview,
    RowFilter,
    TablePlan,
)
from rotstift.tables.reading.refusals import ColumnsNeeded, ReadingError
from rotstift.tables.reading.roles import ROLE_NAMES, ROLES
from rotstift.tables.reading.table import Table, read_table
from rotstift.tables.sitting import Sitting, lookalike_ids, read_responses, read_sitting
from rotstift.tables.summary import LeftOut, Summary, listed, quoted
from rotstift.tables.writing.cells import Cell, mark
from rotstift.tables.writing.layouts import EXPORTS, export, layout_named
from rotstift.tables.writing.table_files import TABLE_SUFFIXES, check_suffix, csv_text, write_table

__all__ = [
    "ATTEMPT_NAMES",
    "ATTEMPT_RULES",
    "ENCODINGS",
    "EXPORTS",
    "ITEM_ORIGINS",
    "MAX_FILE_BYTES",
    "PEOPLE_ORIGINS",
    "ROLES",
    "ROLE_NAMES",
    "SUFFIXES",
    "TABLE_SUFFIXES",
    "Cell",
    "Choice",
    "Column",
    "ColumnsNeeded",
    "LeftOut",
    "Plan",
    "Preview",
    "ReadingError",
    "RowFilter",
    "Sitting",
    "Summary",
    "Table",
    "TablePlan",
    "check_suffix",
    "csv_text",
    "export",
    "layout_named",
    "listed",
    "lookalike_ids",
    "mark",
    "quoted",
    "read_responses",
    "read_sitting",
    "read_table",
    "write_table",
]

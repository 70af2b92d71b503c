"""Files in and out: exports of test platforms as they came, and tables for gradebooks, spreadsheets and R.

In:  `formats` turns bytes into worksheets. `platforms` recognises whose export they are, and `reading` makes learners,
     items and responses of them. `sitting` runs these steps and adds the `summary`.
Out: `writing` lays out results and writes them.
"""

from rotstift.tables.formats.limits import MAX_FILE_BYTES
from rotstift.tables.formats.opening import SUFFIXES
from rotstift.tables.reading.attempts import ATTEMPT_RULES
from rotstift.tables.reading.roles import ROLES, ColumnsNeeded
from rotstift.tables.reading.table import Table, read_table
from rotstift.tables.sitting import Sitting, lookalike_ids, read_responses, read_sitting
from rotstift.tables.summary import LeftOut, Summary, listed, quoted
from rotstift.tables.writing.cells import Cell, mark
from rotstift.tables.writing.layouts import EXPORTS, export, layout_named
from rotstift.tables.writing.table_files import TABLE_SUFFIXES, check_suffix, csv_text, write_table

__all__ = [
    "ATTEMPT_RULES",
    "EXPORTS",
    "MAX_FILE_BYTES",
    "ROLES",
    "SUFFIXES",
    "TABLE_SUFFIXES",
    "Cell",
    "ColumnsNeeded",
    "LeftOut",
    "Sitting",
    "Summary",
    "Table",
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

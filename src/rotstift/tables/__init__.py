"""Files in and out: exports of test platforms as they came, and tables for gradebooks, spreadsheets and R.

In:  `sheets` turns bytes into rows of text, with `workbooks` or `json_records` where the format needs them. `recognise`
     picks a reader by the header's `signatures`. The readers in `platforms` describe their layout to the general ones,
     `long` and `wide`, which fill a `draft`, with only those scores whose `origins` are people. `sitting` settles its
     `attempts` and `items` and adds the `summary`.
Out: `exports` lays out the rows, `writing` and `xlsx` write them, and `feedback` makes the learners' pages.
"""

from rotstift.tables.formats.limits import MAX_FILE_BYTES
from rotstift.tables.formats.worksheets import SUFFIXES
from rotstift.tables.reading.attempts import ATTEMPT_RULES
from rotstift.tables.reading.roles import ROLES, ColumnsNeeded
from rotstift.tables.reading.table import Table, read_table
from rotstift.tables.sitting import Sitting, lookalike_ids, read_responses, read_sitting
from rotstift.tables.summary import LeftOut, Summary
from rotstift.tables.writing.layouts import EXPORTS, export
from rotstift.tables.writing.table_files import TABLE_SUFFIXES, check_suffix, csv_text, write_table

__all__ = [
    "ATTEMPT_RULES",
    "EXPORTS",
    "MAX_FILE_BYTES",
    "ROLES",
    "SUFFIXES",
    "TABLE_SUFFIXES",
    "ColumnsNeeded",
    "LeftOut",
    "Sitting",
    "Summary",
    "Table",
    "check_suffix",
    "csv_text",
    "export",
    "lookalike_ids",
    "read_responses",
    "read_sitting",
    "read_table",
    "write_table",
]

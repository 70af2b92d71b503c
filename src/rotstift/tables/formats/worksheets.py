"""The worksheet: rows of text cells, which is what every file format is read into."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.tables.formats import limits

Row = tuple[str, ...]

_BATCH_ROWS = 1000


class NoAnswers(InputError):
    """A file holds nothing to read. Among several files, it is reported and the others are read."""


class Worksheet(NamedTuple):
    """The rows of a file or of one worksheet that hold anything, with the numbers that a spreadsheet shows for them."""

    file: str
    rows: Sequence[Row]
    numbers: Sequence[int]
    name: str = ""
    verbatim: bool = False  # known to have no formula masks
    encoding: str = ""  # of a text file

    @classmethod
    def of(cls, file: str, rows: Iterable[Sequence[str]], name: str = "", *, verbatim: bool = False) -> "Worksheet":
        """Collect the rows that are not empty, and refuse a row or a cell past the limits."""
        kept: list[Row] = []
        numbers = array("L")
        remaining, next_number, masked = iter(rows), 1, False
        while batch := list(islice(remaining, _BATCH_ROWS)):
            limits.check_width(file, max(map(len, batch)))
            filled = ["".join(row).strip() for row in batch]
            numbers.extend(compress(range(next_number, next_number + len(batch)), filled))
            next_number += len(batch)
            # Most cells repeat one nearby. Sharing them saves most of a large table's memory.
            distinct: dict[str, str] = {}
            kept += [tuple(map(distinct.setdefault, row, row)) for row in compress(batch, filled)]
            masked = masked or "'" in {cell[:1] for cell in distinct}
            longest = max(distinct, key=len, default="")
            if len(longest) > limits.MAX_CELL_CHARACTERS:
                raise limits.cell_too_long(file, next(numbers[at] for at, row in enumerate(kept) if longest in row))
        return cls(file, kept, numbers, name, verbatim or not masked)

"""The table: a worksheet whose header is found, with columns by name or by role."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from operator import add, itemgetter
from pathlib import Path
from statistics import median_low
from typing import Any, TypeVar

from rotstift.errors import InputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Item, Scale, parse_number
from rotstift.tables.formats import limits
from rotstift.tables.formats.formula_guard import is_masked, unmask
from rotstift.tables.formats.opening import read_worksheets
from rotstift.tables.formats.worksheets import NoAnswers, Row, Worksheet
from rotstift.tables.reading.refusals import ColumnsNeeded
from rotstift.tables.reading.roles import LEARNER_ROLES, find_column, find_roles, header_key
from rotstift.tables.summary import MAX_QUOTED

_Value = TypeVar("_Value")

HEADER_SEARCH_ROWS = 30
_FOOTER_ROWS = 3
_TOTALS = re.compile(r"(totals?|sum|summe|gesamt|(overall )?average|mean|mittelwert|(gesamt)?durchschnitt)[\W\d]*")
_REMARK = re.compile(r"(exported|exportiert|generated|erstellt)\b|# ")
_NO_GRADE = frozenset({"", "-", "na", "n/a", "nan", "#n/a", "#nv"})


class _Unshown(str):
    __slots__ = ()


# The cell of a question that its row's learner never saw. It equals the empty text, so test for it with `is`.
UNSHOWN: str = _Unshown()


@dataclass(frozen=True, slots=True)
class Table:
    """Rows of text under a header, each as wide as `headers`.

    `rows[i]` is row `numbers[i]` of the file. `titles` are the numbers of the rows above the header.
    """

    file: str
    headers: Row
    rows: Sequence[Row]
    numbers: Sequence[int]
    titles: Sequence[int] = ()
    verbatim: bool = False
    strays: Sequence[tuple[Message, Sequence[int]]] = ()  # why rows were taken out, and their numbers
    # What the platform says of items outside the rows, by the header or the cell that names them.
    items: Mapping[str, Item] = field(default_factory=dict)
    _places: dict[str, int] = field(default_factory=dict, init=False, repr=False, compare=False)  # found by `index`

    @classmethod
    def of(cls, worksheet: Worksheet, at: int, *, with_name: bool = False) -> "Table":
        """Return the table whose header is the worksheet's row at this position."""
        file = f"{worksheet.file}, {worksheet.name}" if with_name else worksheet.file
        headers = tuple(map(one_line, worksheet.rows[at]))
        rows, numbers, width = worksheet.rows[at + 1 :], worksheet.numbers[at + 1 :], len(headers)
        limits.check_extent(worksheet.file, len(rows), len(rows) * width)
        if set(map(len, rows)) - {width}:
            rows = [_fitted(row, width, worksheet.file, number) for row, number in zip(rows, numbers, strict=True)]
        return cls(file, headers, rows, numbers, worksheet.numbers[:at], worksheet.verbatim)

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        return zip(self.numbers, self.rows, strict=True)

    def __len__(self) -> int:
        return len(self.rows)

    def index(self, name: str) -> int:
        """Return the column with this header; failing that, with it in another case or spacing."""
        if not self._places:
            counts = Counter(self.headers)
            self._places.update({header: at for at, header in enumerate(self.headers) if counts[header] == 1})
        if (name := one_line(name)) in self._places:
            return self._places[name]
        found = [at for at, header in enumerate(self.headers) if header == name]
        if not found and header_key(name):
            found = [at for at, header in enumerate(self.headers) if header_key(header) == header_key(name)]
        if len(found) > 1:
            raise InputError(
                "{file} has several columns called “{name}”. Rename all but one.", file=self.file, name=name
            )
        if not found:
            raise ColumnsNeeded(
                "{file} has no column “{name}”. Choose from: {headers}.",
                headers=self.headers,
                file=self.file,
                name=name,
            )
        return found[0]

    def cells(self, column: int | None) -> list[str]:
        """Return the cells of the column at a position; empty cells for None."""
        return [""] * len(self) if column is None else list(map(itemgetter(column), self.rows))

    def once_for_each(self, columns: Sequence[int], read: Callable[[Row], _Value]) -> list[_Value]:
        """Return what `read` makes of each row, calling it once for all rows that agree in these columns."""
        keys = list(map(itemgetter(*columns), self.rows)) if columns else self.cells(None)
        known = {key: read(row) for key, row in dict(zip(keys, self.rows, strict=True)).items()}
        return list(map(known.__getitem__, keys))

    def first_rows(self, *columns: Sequence[Any]) -> dict[tuple[Any, ...], int]:
        """Return each combination of values in these columns, with the number of the first row that has it."""
        rows: dict[tuple[Any, ...], int] = {}
        for values, number in zip(zip(*columns, strict=True), self.numbers, strict=True):
            rows.setdefault(values, number)
        return rows

    def column(self, name: str) -> list[str]:
        return self.cells(self.index(name))

    def matching(self, pattern: str) -> list[str]:
        """Return the stripped cells of the column that `find_column` finds; empty cells without one."""
        return list(map(str.strip, self.cells(find_column(self.headers, pattern))))

    def grades(self, column: str | int) -> list[float | None]:
        """Return a column as numbers, written with a decimal point or comma. An empty cell, `-` and `NA` are None."""
        at = self.index(column) if isinstance(column, str) else column
        cells = self.cells(at)
        grades = {cell: parse_number(cell) for cell in dict.fromkeys(cells)}
        for cell, grade in grades.items():
            if grade is None and cell.strip().lower() not in _NO_GRADE:
                raise InputError(
                    "{file}, row {row}: “{text}” in the column “{name}” is not a number. Correct it or empty the cell.",
                    file=self.file,
                    row=self.numbers[cells.index(cell)],
                    text=cell[:MAX_QUOTED],
                    name=self.headers[at],
                )
        return [grades[cell] for cell in cells]

    def roles(self) -> dict[str, int]:
        """Return the column of each role that the headers name."""
        return find_roles(self.headers)

    def with_cells(self, changed: Mapping[int, Iterable[str]]) -> "Table":
        """Return the table with other cells in some columns."""
        if not changed or not self.rows:
            return self
        columns = (changed.get(at, cells) for at, cells in enumerate(zip(*self.rows, strict=True)))
        return replace(self, rows=list(zip(*columns, strict=True)))

    def cleaned(self, columns: Iterable[int], clean: Callable[[str], str]) -> "Table":
        """Return the table with `clean` applied to the cells of some columns."""
        changed = {}
        for at in columns:
            cells = self.cells(at)
            if dirty := {cell: text for cell in set(cells) if (text := clean(cell)) != cell}:
                changed[at] = map(dirty.get, cells, cells)
        return self.with_cells(changed)

    def with_columns(self, added: Mapping[str, Sequence[str]]) -> "Table":
        """Return the table with further columns, by header."""
        if not added:
            return self
        rows = list(map(add, self.rows, zip(*added.values(), strict=True)))
        return replace(self, headers=(*self.headers, *added), rows=rows)

    def without(self, positions: Collection[int], reason: Message) -> "Table":
        """Return the table without the rows at these positions, which join its strays."""
        if not positions:
            return self
        kept = [True] * len(self)
        for at in positions:
            kept[at] = False
        return replace(
            self.where(kept), strays=[*self.strays, (reason, sorted({self.numbers[at] for at in positions}))]
        )

    def only(self, positions: Sequence[int]) -> "Table":
        """Return the table with the rows at these positions."""
        return replace(self, rows=[self.rows[at] for at in positions], numbers=[self.numbers[at] for at in positions])

    def where(self, keep: Iterable[object]) -> "Table":
        """Return the table with the rows for which `keep` is true."""
        keep = list(keep)
        return replace(self, rows=list(compress(self.rows, keep)), numbers=list(compress(self.numbers, keep)))

    def without_strays(self, *, platform: bool = False) -> "Table":
        """Drop the headers of files that were pasted together, and the lines that frame the table."""
        first = self.headers[0]
        repeats = [
            at for at, row in enumerate(self.rows) if row[0] == first and tuple(map(one_line, row)) == self.headers
        ]
        table = self.without(repeats, Message("the header again."))
        every = range(len(table))
        frames = [at for at in {*every[:1], *every[-_FOOTER_ROWS:]} if table._is_frame(at, platform)]
        return table.without(frames, Message("a line above or below the answers."))

    def _is_frame(self, at: int, platform: bool) -> bool:
        """Return whether a row is a rule, a sum or a remark. Among responses, `Summe` and `---` are responses."""
        filled = [column for column, cell in enumerate(self.rows[at]) if cell.strip()]
        labels = {column for role, column in find_roles(self.headers).items() if role in (*LEARNER_ROLES, "item")}
        if not platform and filled[0] not in labels:
            return False
        line = one_line(" ".join(self.rows[at])).lower()
        is_rule = not re.search(r"\w", line)
        is_footer = at > 0 and (_TOTALS.fullmatch(line) or (len(filled) == 1 and _REMARK.match(line)))
        return is_rule or bool(is_footer)

    def unmasked(self) -> "Table":
        """Drop the apostrophes that a writer put before text such as `=1+1`."""
        if self.verbatim:
            return self
        masked = [at for at in range(len(self.headers)) if is_masked(set(self.cells(at)))]
        return replace(self.cleaned(masked, unmask), headers=tuple(map(unmask, self.headers)))


def read_table(path: FilePath) -> Table:
    """Read a CSV file or workbook as text: the first worksheet with familiar headers, and any with the same."""
    found = [(worksheet, header_position(worksheet.rows)) for worksheet in read_worksheets(Path(path))]
    header = max((worksheet.rows[at] for worksheet, at in found), key=lambda header: len(find_roles(header)) > 1)
    table, *others = [Table.of(worksheet, at) for worksheet, at in found if worksheet.rows[at] == header]
    for other in others:
        table = replace(table, rows=[*table.rows, *other.rows], numbers=[*table.numbers, *other.numbers])
    table = table.without_strays()
    if not table.rows:
        raise no_rows(table.file)
    return table.unmasked()


def one_line(text: str) -> str:
    """Return a name or a header without the differences that nobody sees."""
    if text.isascii():
        return " ".join(text.split())
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def numbered(names: Iterable[str]) -> list[str]:
    """Make names distinct: the second `Anna` becomes `Anna (2)`."""
    names = list(names)
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def distinct_headers(headers: Sequence[str]) -> Row:
    """Return headers by which a plan can name every column. One without a header is called by its place: `[3]`."""
    return tuple(numbered(header or f"[{at}]" for at, header in enumerate(headers, 1)))


def no_rows(file: str) -> NoAnswers:
    return NoAnswers("{file} has a header but no answers below it. Export the answers again.", file=file)


def in_row(file: str, row: int, error: InputError) -> InputError:
    """Return the error with the file and row in front."""
    return InputError("{file}, row {row}: {problem}", file=file, row=row, problem=error.message)


def off_scale(file: str, row: int, score: float, scale: Scale) -> InputError:
    return InputError(
        "{file}, row {row}: the score {score} is not on the scale {scale}. Correct the score, or give another scale.",
        file=file,
        row=row,
        score=score,
        scale=scale,
    )


def _fitted(row: Row, width: int, file: str, number: int) -> Row:
    """Pad or cut a row to the header's width. Refuse it if that would lose text."""
    if any(map(str.strip, row[width:])):
        raise InputError(
            "{file}, row {row} has more cells than the header. "
            "Put quotation marks around text that contains the separator, or name every column.",
            file=file,
            row=number,
        )
    return row[:width] + ("",) * (width - len(row))


def header_position(rows: Sequence[Row]) -> int:
    """Find the header. Titles are narrower than the table, so it is the first full row or a row above it."""
    start = rows[: 2 * HEADER_SEARCH_ROWS]
    extents = [next(at for at in reversed(range(len(row))) if row[at].strip()) for row in start]
    usual = median_low(extents[len(extents) // 2 :])
    full = [
        extent >= usual and (not usual or sum(map(bool, row)) > 1) for extent, row in zip(extents, start, strict=True)
    ]
    last = max(extents.index(max(extents)), full.index(True) if any(full) else 0)
    if not last:
        return 0
    familiar = [len(find_roles(row)) for row in start[: last + 1]]
    return max(range(last + 1), key=lambda at: (familiar[at] > 1, full[at], familiar[at], -at))

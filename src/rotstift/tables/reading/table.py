"""A sheet with its header found: columns by name or by role."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from rotstift.errors import InputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Scale, parse_number
from rotstift.tables.formats import limits
from rotstift.tables.formats.formula_guard import is_masked, unmask
from rotstift.tables.formats.worksheets import NoAnswers, Row, Sheet, read_sheets, without_collecting
from rotstift.tables.reading.roles import (
    PERSON_ROLES,
    ROLES,
    Columns,
    ColumnsNeeded,
    find_column,
    find_roles,
    header_key,
)

HEADER_SEARCH_ROWS = 30
_TOTALS = re.compile(r"(totals?|sum|summe|gesamt|(overall )?average|mean|mittelwert|(gesamt)?durchschnitt)[\W\d]*")
_REMARK = re.compile(r"(exported|exportiert|generated|erstellt)\b|# ")
_NO_GRADE = frozenset({"", "-", "na", "n/a", "nan", "#n/a", "#nv"})


@dataclass(frozen=True, slots=True)
class Table:
    """Every row is as wide as `headers`. `rows[i]` is row `numbers[i]` of the file; `titles` stand above the header."""

    file: str
    headers: Row
    rows: Sequence[Row]
    numbers: Sequence[int]
    titles: Sequence[int] = ()
    verbatim: bool = False
    strays: Sequence[tuple[Message, Sequence[int]]] = ()  # why rows were taken out, and their numbers

    @classmethod
    def of(cls, sheet: Sheet, at: int, *, with_name: bool = False) -> "Table":
        """The table below the sheet's row at this position."""
        file = f"{sheet.file}, {sheet.name}" if with_name else sheet.file
        headers = tuple(map(one_line, sheet.rows[at]))
        rows, numbers, width = sheet.rows[at + 1 :], sheet.numbers[at + 1 :], len(headers)
        limits.check_extent(sheet.file, len(rows), len(rows) * width)
        if set(map(len, rows)) - {width}:
            rows = [_fitted(row, width, sheet.file, number) for row, number in zip(rows, numbers, strict=True)]
        return cls(file, headers, rows, numbers, sheet.numbers[:at], sheet.verbatim)

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        return zip(self.numbers, self.rows, strict=True)

    def __len__(self) -> int:
        return len(self.rows)

    def index(self, name: str) -> int:
        """The column with this header; failing that, with it in another case or spacing."""
        exact = [at for at, header in enumerate(self.headers) if header == one_line(name)]
        found = exact or [at for at, header in enumerate(self.headers) if header_key(header) == header_key(name) != ""]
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
        """A column by position; None gives empty cells."""
        return [""] * len(self) if column is None else list(map(itemgetter(column), self.rows))

    def once_for_each(self, columns: Sequence[int], read: Callable[[int, Row], str]) -> list[str]:
        """What `read` makes of each row. Of rows that agree in these columns, it sees only the first."""
        known: dict[object, str] = {}
        keys = map(itemgetter(*columns), self.rows) if columns else self.cells(None)
        return [
            known[key] if key in known else known.setdefault(key, read(self.numbers[at], self.rows[at]))
            for at, key in enumerate(keys)
        ]

    def first_rows(self, *columns: Sequence[Any]) -> dict[tuple[Any, ...], int]:
        """Each combination of values in these columns, with the number of the first row that has it."""
        rows: dict[tuple[Any, ...], int] = {}
        for values, number in zip(zip(*columns, strict=True), self.numbers, strict=True):
            rows.setdefault(values, number)
        return rows

    def column(self, name: str) -> list[str]:
        return self.cells(self.index(name))

    def matching(self, pattern: str) -> list[str]:
        """The stripped cells of the column that `find_column` finds; empty cells without one."""
        return [cell.strip() for cell in self.cells(find_column(self.headers, pattern))]

    def grades(self, column: str | int) -> list[float | None]:
        """A column of numbers, with a decimal point or comma. An empty cell, `-` and `NA` are None."""
        at = self.index(column) if isinstance(column, str) else column
        cells = self.cells(at)
        grades = {cell: parse_number(cell) for cell in dict.fromkeys(cells)}
        for cell, grade in grades.items():
            if grade is None and cell.strip().lower() not in _NO_GRADE:
                raise InputError(
                    "{file}, row {row}: “{text}” in the column “{name}” is not a number. Correct it or empty the cell.",
                    file=self.file,
                    row=self.numbers[cells.index(cell)],
                    text=cell[:60],
                    name=self.headers[at],
                )
        return list(map(grades.__getitem__, cells))

    def roles(self, columns: Columns | None = None) -> dict[str, int]:
        """The column of each role: as the user names it, else as its header says."""
        return self.with_named(find_roles(self.headers), columns or {}, ROLES)

    def with_named(self, found: Mapping[str, int], columns: Columns, roles: Row = PERSON_ROLES) -> dict[str, int]:
        """The columns found for some roles, overruled by those that the user names."""
        named = {role: self.named(columns, role) for role in columns}
        taken = {at for chosen in named.values() for at in chosen}
        kept = {role: at for role, at in found.items() if role not in named and at not in taken}
        kept |= {role: chosen[0] for role, chosen in named.items() if chosen}
        return {role: at for role, at in kept.items() if role in roles}

    def named(self, columns: Columns | None, role: str) -> list[int]:
        if role not in ROLES:
            raise InputError("“{role}” is not a column role. Choose from: {roles}.", role=role, roles=", ".join(ROLES))
        names = (columns or {}).get(role, ())
        return [self.index(name) for name in ([names] if isinstance(names, str) else names) if name]

    def only(self, positions: Sequence[int]) -> "Table":
        return replace(self, rows=[self.rows[at] for at in positions], numbers=[self.numbers[at] for at in positions])

    def where(self, keep: Iterable[object]) -> "Table":
        return self.only([at for at, kept in enumerate(keep) if kept])

    def without_strays(self, *, platform: bool = False) -> "Table":
        """Without the headers of files that were pasted together, and without lines that frame the table."""
        first = self.headers[0]
        repeats = [
            at for at, row in enumerate(self.rows) if row[0] == first and tuple(map(one_line, row)) == self.headers
        ]
        frames = [at for at in {0, *range(len(self))[-3:]} if self.rows and self._is_frame(at, platform)]
        found = {Message("the header again."): repeats, Message("a line above or below the answers."): frames}
        if not (positions := {*repeats, *frames}):
            return self
        strays = [(reason, [self.numbers[at] for at in its]) for reason, its in found.items() if its]
        return replace(self.where(at not in positions for at in range(len(self))), strays=strays)

    def _is_frame(self, at: int, platform: bool) -> bool:
        """Whether a row is a rule, a sum or a remark. In a column of answers, `Summe` and `---` are answers."""
        filled = [column for column, cell in enumerate(self.rows[at]) if cell.strip()]
        labels = {column for role, column in find_roles(self.headers).items() if role in (*PERSON_ROLES, "item")}
        if not platform and filled[0] not in labels:
            return False
        line = one_line(" ".join(self.rows[at])).lower()
        return not re.search(r"\w", line) or bool(
            at and (_TOTALS.fullmatch(line) or (len(filled) == 1 and _REMARK.match(line)))
        )

    def unmasked(self) -> "Table":
        """Without the apostrophes that a writer put before text such as `=1+1`."""
        if self.verbatim:
            return self
        masked = {at for at in range(len(self.headers)) if is_masked(set(self.cells(at)))}
        headers = tuple(map(unmask, self.headers))
        if not masked:
            return replace(self, headers=headers)
        columns = [map(unmask, self.cells(at)) if at in masked else self.cells(at) for at in range(len(headers))]
        return replace(self, headers=headers, rows=list(zip(*columns, strict=True)))


@without_collecting()
def read_table(path: FilePath) -> Table:
    """Any CSV file or workbook as text: the first sheet with familiar headers, and any other with the same."""
    found = [(sheet, header_position(sheet.rows)) for sheet in read_sheets(Path(path))]
    header = max((sheet.rows[at] for sheet, at in found), key=lambda header: len(find_roles(header)) > 1)
    table, *others = [Table.of(sheet, at) for sheet, at in found if sheet.rows[at] == header]
    for other in others:
        table = replace(table, rows=[*table.rows, *other.rows], numbers=[*table.numbers, *other.numbers])
    table = table.without_strays()
    if not table.rows:
        raise no_rows(table.file)
    return table.unmasked()


def one_line(text: str) -> str:
    """A name or a header, without the differences that nobody sees."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def no_rows(file: str) -> NoAnswers:
    return NoAnswers("{file} has a header but no answers below it. Export the answers again.", file=file)


def in_row(file: str, row: int, error: InputError) -> InputError:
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
    if any(map(str.strip, row[width:])):
        raise InputError(
            "{file}, row {row} has more cells than the header. "
            "Put quotation marks around text that contains the separator, or name every column.",
            file=file,
            row=number,
        )
    return row[:width] + ("",) * (width - len(row))


def header_position(rows: Sequence[Row]) -> int:
    """Titles are narrower than the table, so the header is the first full row or a row above it."""
    start = rows[: 2 * HEADER_SEARCH_ROWS]
    extents = [max(at for at, cell in enumerate(row) if cell.strip()) for row in start]
    lower = sorted(extents[len(extents) // 2 :])
    usual = lower[(len(lower) - 1) // 2]
    full = [
        extent >= usual and (not usual or sum(map(bool, row)) > 1) for extent, row in zip(extents, start, strict=True)
    ]
    last = max(extents.index(max(extents)), full.index(True) if any(full) else 0)
    familiar = [len(find_roles(row)) for row in start]
    return max(range(last + 1), key=lambda at: (familiar[at] > 1, full[at], familiar[at], -at))

"""A sitting while its files are being read. Every reader writes into one draft."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.reading.roles import DETAILS
from rotstift.tables.reading.score_origins import ScoreReader
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.summary import MAX_LEFT_OUT, LeftOut, files_of, quoted, rows_in, sheets_in


class Answers(NamedTuple):
    """Parallel columns, since there may be a million answers."""

    items: Sequence[str]
    texts: Sequence[str]
    scores: Sequence[float | None]


class Attempt(NamedTuple):
    """One person's row. Rows that share an `account` are one person's attempts; any other is a person of its own."""

    file: str
    row: int
    person: Person
    answers: Answers
    account: tuple[str, ...] = ()
    finished: bool = True
    time: tuple[int, ...] | None = None
    attempt: float | None = None  # its number, where the platform counts


@dataclass(slots=True)
class Draft:
    people: dict[str, Person] = field(default_factory=dict)
    items: dict[str, Item] = field(default_factory=dict)
    # The responses, as parallel columns.
    students: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    grades: list[float | None] = field(default_factory=list)
    attempts: list[list[Attempt]] = field(default_factory=list)  # a list for each file
    platforms: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    # Other names under which an items table may know an item, such as its number in Moodle.
    aliases: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # Where each item's each score first stands, for the error when a scale turns out not to have it.
    scores: dict[tuple[str, float], tuple[str, int]] = field(default_factory=dict)
    # Items of platforms that do not say which questions are multiple choice.
    untyped: set[str] = field(default_factory=set)
    # Items that look like a column which a teacher added.
    added: set[str] = field(default_factory=set)
    # For each name of an item, the texts that stand under it, numbered.
    versions: dict[str, dict[str, int]] = field(default_factory=dict)
    unnamed: int = 0
    score_reader: ScoreReader = field(default_factory=ScoreReader)
    confirmed_in_groups: set[tuple[str, str]] = field(default_factory=set)  # items and texts
    _rows: dict[Message, dict[str, list[int]]] = field(default_factory=dict)
    _columns: dict[Message, list[str]] = field(default_factory=dict)
    _sheets: dict[str, Sequence[str]] = field(default_factory=dict)
    _files: dict[str, list[tuple[str, Message]]] = field(default_factory=dict)  # by the template of the reason
    _others: list[LeftOut] = field(default_factory=list)

    def add(self, students: Iterable[str], answers: Answers) -> None:
        self.students += students
        self.asked += answers.items
        self.texts += answers.texts
        self.grades += answers.scores

    def nameless(self) -> str:
        """The id of the next person who is only a row."""
        self.unnamed += 1
        while f"#{self.unnamed}" in self.people:
            self.unnamed += 1
        return f"#{self.unnamed}"

    def scored(
        self, table: Table, items: Sequence[str], texts: Sequence[str], column: int | None, *, named: bool = False
    ) -> Answers:
        """A table's answers with the scores that people gave them in a column, which the user may have `named`."""
        if column is None:
            return Answers(items, texts, [None] * len(table))
        scores, in_groups = self.score_reader.read(table, column, named=named, vouched=named)
        self.confirmed_in_groups.update((items[at], texts[at]) for at in in_groups)
        for (item, score), number in table.first_rows(items, scores).items():
            if item and score is not None:
                self.scores.setdefault((item, score), (table.file, number))
        return Answers(items, texts, scores)

    def leave_rows(self, file: str, numbers: Collection[int], reason: Message) -> None:
        if numbers:
            self._rows.setdefault(reason, {}).setdefault(file, []).extend(numbers)

    def leave_strays(self, table: Table) -> None:
        for reason, numbers in table.strays:
            self.leave_rows(table.file, numbers, reason)

    def leave(self, what: Message, reason: Message) -> None:
        self._others.append(LeftOut(what, reason))

    def leave_sheets(self, file: str, names: Sequence[str]) -> None:
        if names:
            self._sheets[file] = (*self._sheets.get(file, ()), *names)

    def leave_file(self, file: str, reason: Message) -> None:
        self._files.setdefault(reason.template, []).append((file, reason))

    def leave_unused(self, table: Table, used: Collection[int | None]) -> None:
        """Report the table's titles, and every column that holds something and was not used."""
        self.leave_rows(table.file, table.titles, Message("above the header."))
        for at, header in enumerate(table.headers):
            if at not in used and (header or any(map(str.strip, table.cells(at)))):
                reason = Message("not read as answers.") if header else Message("no header.")
                self._columns.setdefault(reason, []).append(header or str(at + 1))

    def left_out(self) -> tuple[LeftOut, ...]:
        """An entry for each reason, however many files it concerns."""
        found = [*self._others, *map(files_of, self._files.values())]
        if self._sheets:
            found.append(LeftOut(sheets_in(self._sheets), Message("not read as answers.")))
        found += [LeftOut(rows_in(files), reason) for reason, files in self._rows.items()]
        found += [
            LeftOut(Message("columns {names}", names=quoted(names, MAX_LEFT_OUT)), why)
            for why, names in self._columns.items()
        ]
        return tuple(found)


def person_from(cells: Mapping[str, str]) -> Person:
    """A person from the cells of the person roles. The id is the surest of them, or empty."""
    cells = {role: one_line(cell) for role, cell in cells.items()}
    first, last, name = (cells.get(role, "") for role in ("first_name", "last_name", "name"))
    # Beside `Vorname`, `Name` is the last name.
    name = f"{first} {last or name}".strip() if first and (last or first not in name.split()) else name or last
    details = {role: cells[role] for role in DETAILS if cells.get(role)}
    return Person(cells.get("student") or next(iter(details.values()), name), name, details)


def repeaters(students: Iterable[str], items: Iterable[str]) -> list[str]:
    """Who answered an item more than once, from the student and the item of each response."""
    answered = defaultdict(list)
    for student, item in zip(students, items, strict=True):
        answered[student].append(item)
    return [student for student, its in answered.items() if len(set(its)) < len(its)]


def numbered(names: Iterable[str]) -> list[str]:
    """The names made distinct: the second `Anna` becomes `Anna (2)`."""
    names = list(names)
    taken = set(names)
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct

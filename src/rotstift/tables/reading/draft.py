"""The draft: a sitting while its files are being read. The engine writes into it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple

from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.reading.omissions import Omissions
from rotstift.tables.reading.roles import DETAILS
from rotstift.tables.reading.score_origins import ScoreReader
from rotstift.tables.reading.table import Table, one_line

NO_CELLS: Mapping[str, str] = {}  # shared by all responses without own columns


class ResponseColumns(NamedTuple):
    """Responses as parallel columns, since there may be a million."""

    items: Sequence[str]
    texts: Sequence[str]
    scores: Sequence[float | None]
    points: Sequence[float | None]
    own: Sequence[Mapping[str, str]]

    def asked(self) -> "ResponseColumns":
        """Return the responses that have an item."""
        if all(self.items):
            return self
        parts: Sequence[Sequence[Any]] = self
        return ResponseColumns(*[list(compress(part, self.items)) for part in parts])


class Attempt(NamedTuple):
    """One go at a test. Attempts that share an `account` are one learner's; any other is a learner of its own."""

    file: str
    rows: Sequence[int]
    learner: Person
    responses: ResponseColumns
    account: tuple[str, ...] = ()
    finished: bool = True
    time: tuple[int, ...] | None = None
    ordinal: float | None = None  # which attempt it is, where the platform counts
    marked: bool = False  # the platform says that this one counts
    occasion: str = ""
    beside: bool = False  # it has no answers, and belongs to whoever has its account in the other files


@dataclass(slots=True)
class Draft:
    """Everything that the files read so far have said."""

    learners: dict[str, Person] = field(default_factory=dict)
    items: dict[str, Item] = field(default_factory=dict)
    # The responses, as parallel columns.
    learner_ids: list[str] = field(default_factory=list)
    item_ids: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    scores: list[float | None] = field(default_factory=list)
    points: list[float | None] = field(default_factory=list)
    own: list[Mapping[str, str]] = field(default_factory=list)
    attempts: list[list[Attempt]] = field(default_factory=list)  # a list for each table
    platforms: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    omissions: Omissions = field(default_factory=Omissions)
    # Other names under which an items table may know an item, such as its number in Moodle.
    aliases: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # The file and row where each score of each item first stands, for the error when a scale turns out not to have it.
    score_rows: dict[tuple[str, float], tuple[str, int]] = field(default_factory=dict)
    # Items of platforms that do not say which questions are multiple choice.
    untyped: set[str] = field(default_factory=set)
    # For each name of an item, the texts that stand under it, numbered.
    versions: dict[str, dict[str, int]] = field(default_factory=dict)
    # The text box of each response that has one, by the response's position.
    boxes: dict[int, str] = field(default_factory=dict)
    # The gaps of each Cloze question.
    gaps: dict[str, list[str]] = field(default_factory=dict)
    # The first spelling of each id, by its `account_key`.
    accounts: dict[str, str] = field(default_factory=dict)
    last_row_id: int = 0
    score_reader: ScoreReader = field(default_factory=ScoreReader)
    confirmed_in_groups: set[tuple[str, str]] = field(default_factory=set)  # items and texts

    @property
    def response_columns(self) -> tuple[list[Any], ...]:
        return self.learner_ids, self.item_ids, self.texts, self.scores, self.points, self.own

    def add(self, learner_ids: Iterable[str], responses: ResponseColumns) -> None:
        for column, more in zip(self.response_columns, (learner_ids, *responses), strict=True):
            column.extend(more)

    def meet(self, learner: Person, occasion: str = "") -> str:
        """Add a learner, or what was not yet known of them, and return their id. An account's case does not count."""
        name = self.accounts.setdefault(account_key(learner), learner.id)
        if name != learner.id or occasion:
            learner = replace(learner, id=name).on(occasion)
        if known := self.learners.get(learner.id):
            details, own = {**learner.details, **known.details}, {**learner.own, **known.own}
            learner = replace(known, name=known.name or learner.name, details=details, own=own)
        self.learners[learner.id] = learner
        return learner.id

    def next_row_id(self) -> str:
        """Return an unused id such as `#3`, for a learner whom nothing names."""
        self.last_row_id += 1
        while f"#{self.last_row_id}" in self.accounts:
            self.last_row_id += 1
        return f"#{self.last_row_id}"

    def read_scores(
        self, table: Table, items: Sequence[str], texts: Sequence[str], column: int | None, *, named: bool = False
    ) -> list[float | None]:
        """Return people's scores for a table's responses from a column, which the user may have `named`."""
        if column is None:
            return [None] * len(table)
        scores, in_groups = self.score_reader.read(table, column, named=named, vouched=named)
        self.confirmed_in_groups.update((items[at], texts[at]) for at in in_groups)
        for (item, score), number in table.first_rows(items, scores).items():
            if item and score is not None:
                self.score_rows.setdefault((item, score), (table.file, number))
        return scores


def learner_from(cells: Mapping[str, str]) -> Person:
    """Return the learner whom the cells of the learner roles describe. The id is the surest cell, or empty."""
    cells = {role: one_line(cell) for role, cell in cells.items()}
    first, last, name = (cells.get(role, "") for role in ("first_name", "last_name", "name"))
    # Beside `Vorname`, `Name` is the last name.
    if first and (last or first not in name.split()):
        name = f"{first} {last or name}".strip()
    name = name or last
    details = {role: cells[role] for role in DETAILS if cells.get(role)}
    return Person(cells.get("student") or next(iter(details.values()), name), name, details)


def account_key(learner: Person) -> str:
    """Return a learner's id, in lower case if it is an address or a username."""
    return learner.id.lower() if "@" in learner.id or learner.id == learner.details.get("username") else learner.id


def repeaters(learner_ids: Iterable[str], items: Iterable[str]) -> list[str]:
    """Return who answered an item more than once, given the learner and the item of each response."""
    answered = defaultdict(list)
    for learner, item in zip(learner_ids, items, strict=True):
        answered[learner].append(item)
    return [learner for learner, own in answered.items() if len(set(own)) < len(own)]

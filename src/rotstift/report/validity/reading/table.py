"""Ratings from a table: which column is which, and each item's scale."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rotstift.errors import InputError
from rotstift.language.text import answer_key, normalise
from rotstift.messages import Message
from rotstift.records import Scale
from rotstift.report.ratings import Ratings, Scores
from rotstift.report.validity.figures.sample import infer_scale
from rotstift.tables import Table
from rotstift.tables.reading.roles import DETAILS, header_key
from rotstift.tables.reading.score_origins import ScoreReader
from rotstift.tables.reading.table import in_row, off_scale
from rotstift.tables.summary import LeftOut, rows_of

# A column with more different values numbers the rows rather than the items.
_MOST_GUESSED_ITEMS = 5000
_GROUP = re.compile(r"l1|(first|native)language|mothertongue|erstsprache|muttersprache|(sub)?group|gruppe")
_SECOND_RATER = re.compile(
    r"(rater|human|gold|bewerter|bewertung)2|second(rater|rating|score)|zweit(bewertung|korrektur)"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Choices:
    """The columns and scales that the user named. None asks for a guess; an empty name switches a column off."""

    gold: str
    predicted: str
    second: Sequence[str] | None = None
    student: str | None = None
    item: str | None = None
    group: str | None = None
    scale: Scale | None = None
    scales: Mapping[str, Scale] = field(default_factory=dict)
    lower_is_better: bool | None = None


def read_ratings(table: Table, choices: Choices) -> Ratings:
    """Read the ratings from a table, guessing the columns that `choices` leaves open."""
    gold, predicted = table.index(choices.gold), table.index(choices.predicted)
    raters = [gold, *_second_raters(table, choices.second, gold, predicted)]
    if len({predicted, *raters}) <= len(raters):
        raise InputError("One column is named for two scorers. Give each rater and the machine a column of their own.")
    roles = {role: at for role, at in table.roles().items() if at not in (predicted, *raters)}
    groups = [at for at, header in enumerate(table.headers) if _GROUP.fullmatch(header_key(header))]
    student = _column(table, choices.student, [roles[role] for role in ("student", *DETAILS, "name") if role in roles])
    about_items = [roles[role] for role in ("item", "stimulus", "question") if role in roles]
    item = _column(table, choices.item, [at for at in about_items if len(set(table.cells(at))) <= _MOST_GUESSED_ITEMS])
    group = _column(table, choices.group, groups)

    items = _labels(table, item)
    scales = _scales(table, items, roles.get("scale"), choices)
    reader = ScoreReader()
    scores = {predicted: table.grades(predicted)} | {at: _human_scores(table, at, reader) for at in raters}
    _check_scales(table, scores, items or table.cells(None), replace(choices, scales=scales))
    named: dict[Message, Sequence[int | None]] = {
        Message("Human scores"): raters[:1],
        Message("Machine scores"): [predicted],
        Message("Further raters"): raters[1:],
        Message("People"): [student],
        Message("Items"): [item],
        Message("Groups"): [group],
    }
    headers = {role: ", ".join(table.headers[at] for at in found if at is not None) for role, found in named.items()}
    return Ratings(
        machine=scores[predicted],
        human={table.headers[at]: scores[at] for at in raters},
        gold=scores[gold],
        students=_learners(table, student),
        items=items,
        groups=_labels(table, group, answer_key),
        scale=choices.scale,
        scales=scales,
        lower_is_better=choices.lower_is_better,
        source=table.file,
        notes=[LeftOut(rows_of(table.file, numbers), reason).line() for reason, numbers in table.strays]
        + list(reader.notes()),
        settings=[(role, Message("column {names}", names=names)) for role, names in headers.items() if names],
    )


def _human_scores(table: Table, column: int, reader: ScoreReader) -> list[float | None]:
    """Read a rater's column, and refuse one that holds only Rotstift's own scores."""
    scores = reader.read(table, column, named=True).by_people
    if set(scores) == {None} and set(table.grades(column)) != {None}:
        raise InputError(
            "{file}: the scores in the column “{name}” are Rotstift's own, so they cannot stand for a rater's. "
            "Name a column of people's scores. If raters have checked this one, rename it to “human_score”.",
            file=table.file,
            name=table.headers[column],
        )
    return scores


def _column(table: Table, chosen: str | None, guesses: Sequence[int]) -> int | None:
    if chosen is not None:
        return table.index(chosen) if chosen else None
    return next((at for at in guesses if any(table.cells(at))), None)


def _labels(table: Table, column: int | None, key: Callable[[str], str] = normalise) -> list[str] | None:
    """Read a column of labels. Cells with the same key are one label, spelt as the first of them."""
    if column is None:
        return None
    cells, spellings = table.cells(column), dict[str, str]()
    labels = {cell: spellings.setdefault(key(cell), normalise(cell)) for cell in dict.fromkeys(cells)}
    return list(map(labels.__getitem__, cells))


def _learners(table: Table, column: int | None) -> list[str] | None:
    """Read the learners' names. Each row without one counts as a learner of its own."""
    names = _labels(table, column)
    return names and [name or f"#{number}" for name, number in zip(names, table.numbers, strict=True)]


def _second_raters(table: Table, chosen: Sequence[str] | None, gold: int, predicted: int) -> list[int]:
    """Return the further raters' columns: those named, else those of grades called like `gold` or like “rater2”."""
    if chosen is not None:
        return [table.index(name) for name in chosen if name]
    sibling = re.compile(re.escape(re.sub(r"\d$", "", header_key(table.headers[gold]))) + r"\d")
    found = []
    for at, key in enumerate(map(header_key, table.headers)):
        if at not in (gold, predicted) and (sibling.fullmatch(key) or _SECOND_RATER.fullmatch(key)):
            with suppress(InputError):
                table.grades(at)
                found.append(at)
    return sorted(found, key=table.headers.__getitem__)


def _scales(table: Table, items: Sequence[str] | None, column: int | None, choices: Choices) -> dict[str, Scale]:
    """Return the scales by item. What the user stated comes before the file's own column of scales."""
    for name in choices.scales.keys() - set(items or ()):
        raise InputError("{file} has no item “{name}”. Check the name before the = sign.", file=table.file, name=name)
    scales: dict[str, Scale] = {}
    if column is not None and choices.scale is None:
        for (item, text), row in table.first_rows(items or table.cells(None), table.cells(column)).items():
            if not text.strip() or item in choices.scales:
                continue
            try:
                scale = Scale.parse(text)
                if scales.setdefault(item, scale) != scale:
                    raise InputError("This item has another scale further up. Give each item one scale.")
            except InputError as error:
                raise in_row(table.file, row, error) from error
    return scales | dict(choices.scales)


def _check_scales(table: Table, columns: Mapping[int, Scores], items: Sequence[str], choices: Choices) -> None:
    for at, scores in columns.items():
        for (item, score), number in table.first_rows(items, scores).items():
            scale = choices.scales.get(item, choices.scale)
            if scale and score is not None and score not in scale.grades:
                raise off_scale(table.file, number, score, scale)
        try:
            infer_scale(score for score in set(scores) if score is not None)
        except InputError as error:
            raise InputError(
                "{file}, column “{name}”: {fault}", file=table.file, name=table.headers[at], fault=error.message
            ) from error

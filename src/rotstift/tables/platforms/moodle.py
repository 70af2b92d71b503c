"""Moodle's quiz responses. Its wording differs by release and language, so columns are known by their order too."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables.formats.formula_guard import unmask
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.platforms.markup import without_entities
from rotstift.tables.platforms.signatures import (
    MOODLE_COMPLETED,
    MOODLE_STATE,
    NUMBERED,
    has_moodle_marks,
    moodle_completed,
)
from rotstift.tables.reading.draft import Draft, numbered
from rotstift.tables.reading.roles import DETAILS, Columns, find_column, find_roles
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.reading.wide import Layout, Slot, item_id, read_wide

_UNFINISHED = re.compile(
    r"-|in progress|overdue|never submitted|not started|in bearbeitung|nie abge(geben|schlossen)|überfällig"
)


def read_moodle(table: Table, columns: Columns, draft: Draft) -> None:
    if has_moodle_marks(table.headers):
        raise NoAnswers(
            "{file} is Moodle's Grades report, which holds no answers. Download the Responses report instead.",
            file=table.file,
        )
    state, completed = find_column(table.headers, MOODLE_STATE), find_column(table.headers, MOODLE_COMPLETED)
    completed = moodle_completed(table.headers) if completed is None else completed
    questions = _question_columns(table)
    if state is not None and completed is not None and not all(table.cells(state)):
        table = _last_tries(table, state, completed, draft)
    items = _items(table, questions)
    chosen = table.named(columns, "response")
    slots = [
        Slot(roles["response"], items[number], _text, aliases=[number])
        for number, roles in questions.items()
        if not chosen or roles["response"] in chosen
    ]
    layout = Layout(
        slots,
        table.with_named(_person(table), columns),
        accounts=("student", *DETAILS),
        time=completed,
        finished=lambda row: (
            (completed is None or row[completed].strip() not in ("", "-"))
            and (state is None or not _UNFINISHED.fullmatch(row[state].strip().lower()))
        ),
        also_used=[at for roles in questions.values() for at in roles.values()],
        untyped=True,
    )
    read_wide(table, layout, draft)


def _last_tries(table: Table, state: int, completed: int, draft: Draft) -> Table:
    """With “all tries”, an attempt has a row per try: the address only in the first, the state only in the last.

    A question with fewer tries has a dash in the further rows.
    """
    rows, kept = list(table.rows), []
    for at, row in enumerate(rows):
        later = rows[at + 1] if at + 1 < len(rows) else ()
        if not row[state] and (later[:2], later[state + 1 : completed + 1]) == (
            row[:2],
            row[state + 1 : completed + 1],
        ):
            rows[at + 1] = tuple(old if new in ("", "-") and old else new for old, new in zip(row, later, strict=True))
            draft.leave_rows(table.file, [table.numbers[at]], Message("an earlier try; each question's last counts."))
        else:
            kept.append(at)
    return replace(table, rows=rows).only(kept)


def _text(cell: str) -> str:
    if "&" in cell or "'" in cell:
        return without_entities(unmask(cell))
    return "" if cell.strip() == "-" else cell


def _person(table: Table) -> dict[str, int]:
    """The last and first name come first, then the site's identity fields."""
    first = next(at for at, header in enumerate(table.headers) if header)
    found = find_roles(table.headers)
    if "first_name" not in found or not found.keys() & {"name", "last_name"}:
        found = {role: at for role, at in found.items() if role in DETAILS or at > first + 1}
        names = {role: at for at, role in enumerate(("last_name", "first_name"), first) if at not in found.values()}
        found = names | found
    addresses = (
        at
        for at in range(first + 2, (moodle_completed(table.headers) or 0) - 2)
        if any("@" in cell for cell in table.cells(at))
    )
    if "email" not in found and (address := next(addresses, None)) and address not in found.values():
        found["email"] = address
    return found


def _question_columns(table: Table) -> dict[str, dict[str, int]]:
    """By question number, the columns of its question, response and reference, which stand in that order."""
    stems: dict[str, dict[str, int]] = defaultdict(dict)
    for at, header in enumerate(table.headers):
        if (match := re.fullmatch(NUMBERED, header)) and "/" not in header:
            stems[match["stem"]][match["number"]] = at
    first = moodle_completed(table.headers) or 0
    names = [stem for stem, numbers in stems.items() if find_roles([stem]) or numbers.get("1", -1) > first]
    known = find_roles(names)
    if "response" not in known and len(known) == len(names):
        raise NoAnswers(
            "{file} holds no answers. Tick “response” in Moodle's report, and download it again.", file=table.file
        )
    variety = [sum(len(set(table.cells(at))) for at in stems[name].values()) for name in names]
    middle = known.get("response", 1 if len(names) == 3 else variety.index(max(variety)))
    places = {"question": middle - 1, "response": middle, "reference": middle + 1}
    places = {role: at for role, at in places.items() if at not in known.values()} | known
    roles = {role: names[at] for role, at in places.items() if 0 <= at < len(names)}
    return {
        number: {role: stems[stem][number] for role, stem in roles.items() if number in stems[stem]}
        for number in stems[names[middle]]
    }


def _items(table: Table, questions: Mapping[str, Mapping[str, int]]) -> dict[str, list[Item | None]]:
    """Each row's item in each column. A random question is known only by its text, which is therefore its id."""
    describe = cache(_described)
    asked = {
        number: list(map(describe, table.cells(roles.get("question")), table.cells(roles.get("reference"))))
        for number, roles in questions.items()
    }
    references = Counter(question for question, _, _ in {entry for column in asked.values() for entry in column})

    @cache
    def items(row: tuple[tuple[str, str, bool], ...]) -> list[Item | None]:
        # Listening questions often share one text. Their right answers, or else their order, tell them apart.
        names = numbered(
            item_id(f"{question} [{reference}]" if references[question] > 1 else question) if question else number
            for number, (question, reference, _) in zip(asked, row, strict=True)
        )
        return [
            Item(name, question=question, references=(reference,) if reference else (), included=not choice)
            for name, (question, reference, choice) in zip(names, row, strict=True)
        ]

    rows = list(map(items, zip(*asked.values(), strict=True)))
    return {number: [row[at] for row in rows] for at, number in enumerate(asked)}


def _described(question: str, reference: str) -> tuple[str, str, bool]:
    """A question's text, its right answer, and whether it is multiple choice, whose options follow in any order."""
    question, reference = one_line(_text(question)), one_line(_text(reference))
    text, _, options = question.rpartition(": ")
    choices = [option.strip() for option in options.split(";")]
    if text and len(choices) > 1 and {part.strip() for part in reference.split(";")} <= set(choices):
        return f"{text}: {'; '.join(sorted(choices))}", reference, True
    return question, reference, False

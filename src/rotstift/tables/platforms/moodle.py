"""Moodle's quiz responses. Its wording differs by release and language, so columns are known by their order too."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables.formats.formula_guard import unmask
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.platforms.markup import without_entities
from rotstift.tables.reading.draft import Draft, numbered
from rotstift.tables.reading.roles import DETAILS, Columns, find_column, find_roles, has_columns
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.reading.wide import ResponseSlot, WideLayout, item_id, read_wide

_NUMBERED = r"(?P<stem>\D{1,40}?) ?(?P<number>\d{1,4})"
_STATE, _COMPLETED = "state|status", "completed|beendet"
_GRADE = r"\D+/\d+([.,]\d+)?"
_COLUMNS_BEFORE_GRADE = 6  # at least: two names, the state and three times
_NAME_COLUMNS = 2
_QUESTION_PARTS = ("question", "response", "reference")
_UNFINISHED = re.compile(
    r"-|in progress|overdue|never submitted|not started|in bearbeitung|nie abge(geben|schlossen)|überfällig"
)


class _MoodleQuestion(NamedTuple):
    text: str
    reference: str
    is_choice: bool


def is_moodle(headers: Sequence[str]) -> bool:
    """Return whether these are the headers of the Responses or the Grades report."""
    stems = [match["stem"] for header in headers if "/" not in header and (match := re.fullmatch(_NUMBERED, header))]
    timed, stated = has_columns(headers, _COMPLETED), has_columns(headers, _STATE)
    if timed and _grade_column(headers) < len(headers) and _has_marks(headers):
        return True
    if "first_name" in find_roles(headers) and (timed or stated) and "response" in find_roles(stems):
        return True
    return bool(stems) and _completed_by_position(headers) is not None


def _has_marks(headers: Sequence[str]) -> bool:
    """Return whether there is a column such as `Q. 1 /1.00`, as the Grades report has for each question."""
    return any(re.fullmatch(r"\w\. ?\d+ ?/\d+([.,]\d+)?", header) for header in headers)


def _grade_column(headers: Sequence[str]) -> int:
    """Return the position of a header such as `Grade/10.00`, or the headers' count without one."""
    return next(
        (at for at in range(_COLUMNS_BEFORE_GRADE, len(headers)) if re.fullmatch(_GRADE, headers[at])), len(headers)
    )


def _completed_by_position(headers: Sequence[str]) -> int | None:
    """Find the time of completion: two columns before the grade, if the first question follows that."""
    grade = _grade_column(headers)
    following = headers[grade + 1 : grade + 3]
    return grade - 2 if any(header.endswith("1") and re.fullmatch(_NUMBERED, header) for header in following) else None


def read_moodle(table: Table, columns: Columns, draft: Draft) -> None:
    if _has_marks(table.headers):
        raise NoAnswers(
            "{file} is Moodle's Grades report, which holds no answers. Download the Responses report instead.",
            file=table.file,
        )
    state, completed = find_column(table.headers, _STATE), find_column(table.headers, _COMPLETED)
    completed = _completed_by_position(table.headers) if completed is None else completed
    questions = _question_columns(table)
    if state is not None and completed is not None and not all(table.cells(state)):
        table = _last_tries(table, state, completed, draft)
    items = _items(table, questions)
    chosen = table.named(columns, "response")
    slots = [
        ResponseSlot(roles["response"], items[number], _text, aliases=[number])
        for number, roles in questions.items()
        if not chosen or roles["response"] in chosen
    ]
    layout = WideLayout(
        slots,
        table.with_named(_learner_columns(table), columns),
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
    """Merge an attempt's rows in the report of “all tries”, so that each question's last try counts.

    The address is only in the first row, and the state only in the last. A question with fewer tries has a dash in the
    further rows.
    """
    rows, kept = list(table.rows), []
    names, times = slice(_NAME_COLUMNS), slice(state + 1, completed + 1)
    for at, row in enumerate(rows):
        later = rows[at + 1] if at + 1 < len(rows) else ()
        if not row[state] and later[names] == row[names] and later[times] == row[times]:
            rows[at + 1] = tuple(old if new in ("", "-") and old else new for old, new in zip(row, later, strict=True))
            draft.omissions.add_rows(
                table.file, [table.numbers[at]], Message("an earlier try; each question's last counts.")
            )
        else:
            kept.append(at)
    return replace(table, rows=rows).only(kept)


def _text(cell: str) -> str:
    """Return a cell as it was typed. Moodle escapes signs, masks formulas and writes a dash for a blank."""
    if "&" in cell or "'" in cell:
        return without_entities(unmask(cell))
    return "" if cell.strip() == "-" else cell


def _learner_columns(table: Table) -> dict[str, int]:
    """Find the learner roles. The last and first name come first, then the site's identity fields."""
    first = next(at for at, header in enumerate(table.headers) if header)
    found = find_roles(table.headers)
    if "first_name" not in found or not found.keys() & {"name", "last_name"}:
        found = {role: at for role, at in found.items() if role in DETAILS or at >= first + _NAME_COLUMNS}
        names = {role: at for at, role in enumerate(("last_name", "first_name"), first) if at not in found.values()}
        found = names | found
    if "email" not in found:
        state = (_completed_by_position(table.headers) or 0) - 2  # the starting time stands between them
        identity_fields = range(first + _NAME_COLUMNS, state)
        address = next((at for at in identity_fields if any("@" in cell for cell in table.cells(at))), None)
        if address and address not in found.values():
            found["email"] = address
    return found


def _question_columns(table: Table) -> dict[str, dict[str, int]]:
    """Return, by question number, the columns of its text, response and reference, in Moodle's order."""
    stems: dict[str, dict[str, int]] = defaultdict(dict)
    for at, header in enumerate(table.headers):
        if (match := re.fullmatch(_NUMBERED, header)) and "/" not in header:
            stems[match["stem"]][match["number"]] = at
    first = _completed_by_position(table.headers) or 0
    names = [stem for stem, numbers in stems.items() if find_roles([stem]) or numbers.get("1", -1) > first]
    known = find_roles(names)
    if "response" not in known and len(known) == len(names):
        raise NoAnswers(
            "{file} holds no answers. Tick “response” in Moodle's report, and download it again.", file=table.file
        )
    variety = [sum(len(set(table.cells(at))) for at in stems[name].values()) for name in names]
    middle = known.get("response", 1 if len(names) == len(_QUESTION_PARTS) else variety.index(max(variety)))
    places = {role: at for at, role in enumerate(_QUESTION_PARTS, middle - 1)}
    places = {role: at for role, at in places.items() if at not in known.values()} | known
    roles = {role: names[at] for role, at in places.items() if 0 <= at < len(names)}
    return {
        number: {role: stems[stem][number] for role, stem in roles.items() if number in stems[stem]}
        for number in stems[names[middle]]
    }


def _items(table: Table, questions: Mapping[str, Mapping[str, int]]) -> dict[str, list[Item | None]]:
    """Return each row's item in each column. A random question is known only by its text, which is its id."""
    describe = cache(_described)
    asked = {
        number: list(map(describe, table.cells(roles.get("question")), table.cells(roles.get("reference"))))
        for number, roles in questions.items()
    }
    distinct = {question for column in asked.values() for question in column}
    versions = Counter(question.text for question in distinct)

    @cache
    def items(row: tuple[_MoodleQuestion, ...]) -> list[Item | None]:
        # Listening questions often share one text. Their right answers, or else their order, tell them apart.
        names = numbered(
            item_id(f"{question} [{reference}]" if versions[question] > 1 else question) if question else number
            for number, (question, reference, _) in zip(asked, row, strict=True)
        )
        return [
            Item(name, question=question, references=(reference,) if reference else (), included=not choice)
            for name, (question, reference, choice) in zip(names, row, strict=True)
        ]

    rows = list(map(items, zip(*asked.values(), strict=True)))
    return {number: [row[at] for row in rows] for at, number in enumerate(asked)}


def _described(question: str, reference: str) -> _MoodleQuestion:
    """Read a question's cells. The options of multiple choice follow its text in any order, and are sorted."""
    question, reference = one_line(_text(question)), one_line(_text(reference))
    text, _, options = question.rpartition(": ")
    choices = [option.strip() for option in options.split(";")]
    if text and len(choices) > 1 and {part.strip() for part in reference.split(";")} <= set(choices):
        return _MoodleQuestion(f"{text}: {'; '.join(sorted(choices))}", reference, is_choice=True)
    return _MoodleQuestion(question, reference, is_choice=False)

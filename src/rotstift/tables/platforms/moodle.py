"""Moodle's quiz responses. Its wording differs by release and language, so columns are known by their order too."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from rotstift.messages import Message
from rotstift.records import Item, Kind
from rotstift.tables.formats.formula_guard import unmask
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.platforms.markup import without_entities
from rotstift.tables.platforms.proposal import Proposal, by_position, kind_if, proposal
from rotstift.tables.reading.choices import TRUTH
from rotstift.tables.reading.cloze import gap_texts
from rotstift.tables.reading.items import item_id
from rotstift.tables.reading.plan import RowFilter
from rotstift.tables.reading.roles import DETAILS, LEARNER_ROLES, find_column, find_roles, has_columns
from rotstift.tables.reading.table import Table, numbered, one_line

_NUMBERED = r"(?P<stem>\D{1,40}?) ?(?P<number>\d{1,4})"
_STATE, _COMPLETED = "state|status", "completed|beendet"
_GRADE = r"\D+/\d+([.,]\d+)?"
_COLUMNS_BEFORE_GRADE = 6  # at least: two names, the state and three times
_NAME_COLUMNS = 2
_LABEL_CHARACTERS = 30
_QUESTION_PARTS = ("question", "response", "reference")
_UNFINISHED = (
    "-",
    "in progress",
    "overdue",
    "never submitted",
    "not started",
    "in bearbeitung",
    "nie abge*",
    "überfällig",
)
# These follow the learner's interface language or the attempt's shuffled order.
_GAP_LABEL = re.compile(r"(^|(?<=; ))[^\W\d]+ (?=\d+ ?: )")
_DROP_DOWN = re.compile(r"(?<=\{)[^{}]+(?=\})")


class _MoodleQuestion(NamedTuple):
    """A question as it is in every attempt. `key` is its right answer, in no particular language or order."""

    text: str
    key: str
    is_choice: bool


def is_moodle(headers: Sequence[str]) -> bool:
    """Return whether these are the headers of the Responses report."""
    stems = [match["stem"] for header in headers if "/" not in header and (match := re.fullmatch(_NUMBERED, header))]
    timed, stated = has_columns(headers, _COMPLETED), has_columns(headers, _STATE)
    if "first_name" in find_roles(headers) and (timed or stated) and "response" in find_roles(stems):
        return True
    return bool(stems) and _completed_by_position(headers) is not None


def _grade_column(headers: Sequence[str]) -> int:
    """Return the position of a header such as `Grade/10.00`, or the headers' count without one."""
    return next(
        (at for at in range(_COLUMNS_BEFORE_GRADE, len(headers)) if re.fullmatch(_GRADE, headers[at])), len(headers)
    )


def _completed_by_position(headers: Sequence[str]) -> int | None:
    """Find the time of completion: two columns before the grade, if the first question follows that."""
    grade = _grade_column(headers)
    following = headers[grade + 1 : grade + 3]
    first = (re.sub(r" ?/.*", "", header) for header in following)
    return grade - 2 if any(header.endswith("1") and re.fullmatch(_NUMBERED, header) for header in first) else None


def attempt_columns(table: Table) -> tuple[dict[int, str], dict[str, Any]]:
    """Return the roles of the columns about the attempt, which both reports have, and the parts of their plan."""
    state, completed = _state_and_completed(table.headers)
    roles = by_position({role: at for role, at in _learner_columns(table).items() if role in LEARNER_ROLES})
    signs = ((completed, ("", "-")), (state, _UNFINISHED))
    unfinished = tuple(RowFilter(table.headers[at], values) for at, values in signs if at is not None)
    # The site keeps the names, so two names under one address are two accounts, such as siblings'.
    return roles | by_position({"time": completed}), {
        "items": "header",
        "unfinished": unfinished,
        "account": LEARNER_ROLES,
    }


def _state_and_completed(headers: Sequence[str]) -> tuple[int | None, int | None]:
    completed = find_column(headers, _COMPLETED)
    return find_column(headers, _STATE), _completed_by_position(headers) if completed is None else completed


def propose(table: Table) -> Proposal:
    state, completed = _state_and_completed(table.headers)
    questions = _question_columns(table)
    if state is not None and completed is not None and not all(table.cells(state)):
        table = _last_tries(table, state, completed)
    roles, plan = attempt_columns(table)
    of: dict[int, int] = {}
    for parts in questions.values():
        roles |= by_position(parts)
        of |= {at: parts["response"] for role, at in parts.items() if role != "response"}
    table = table.cleaned([parts["response"] for parts in questions.values()], _text)
    table, names = _with_items(table, questions)
    # Only a column with random questions needs a column of items beside it.
    asked, added = {}, dict[str, list[str]]()
    for number, parts in questions.items():
        if _has_gaps(table, parts, names[number]):
            roles[parts["response"]] = "cloze"
        if len(set(names[number])) == 1:
            asked[parts["response"]] = table.items[names[number][0]]
        else:
            at = len(table.headers) + len(added)
            roles[at], of[at], added[f"(item {number})"] = "item", parts["response"], names[number]
    return proposal(table.with_columns(added), roles, of=of, asked=asked, choices=True, **plan)


def _has_gaps(table: Table, parts: Mapping[str, int], names: Sequence[str]) -> bool:
    """Return whether any question in a column is a Cloze, as its right answer or all its responses show."""
    cells = table.cells(parts["response"])
    if any(map(gap_texts, set(table.cells(parts.get("reference"))))):
        return True
    seen: dict[str, bool] = {}
    for name, cell in zip(names, cells, strict=True):
        if cell and seen.get(name, True):
            seen[name] = bool(gap_texts(cell[:_LABEL_CHARACTERS]))
    return any(seen.values())


def _last_tries(table: Table, state: int, completed: int) -> Table:
    """Merge an attempt's rows in the report of “all tries”, so that each question's last try counts.

    The address is only in the first row, and the state only in the last. A question with fewer tries has a dash in the
    further rows.
    """
    rows, earlier = list(table.rows), []
    names, times = slice(_NAME_COLUMNS), slice(state + 1, completed + 1)
    for at, row in enumerate(rows):
        later = rows[at + 1] if at + 1 < len(rows) else ()
        if not row[state] and later[names] == row[names] and later[times] == row[times]:
            rows[at + 1] = tuple(old if new in ("", "-") and old else new for old, new in zip(row, later, strict=True))
            earlier.append(at)
    return replace(table, rows=rows).without(earlier, Message("an earlier try; each question's last counts."))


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


def _with_items(table: Table, questions: Mapping[str, Mapping[str, int]]) -> tuple[Table, dict[str, list[str]]]:
    """Return the table with its items, each with one text and one right answer, and each column's item in each row.

    A random question is known only by its text, which is its id.
    """
    references: dict[_MoodleQuestion, str] = {}

    @cache
    def describe(question: str, reference: str) -> _MoodleQuestion:
        reference = one_line(_text(reference))
        described = _described(one_line(_text(question)), reference)
        references.setdefault(described, described.key if described.is_choice else reference)
        return described

    asked = {
        number: list(map(describe, table.cells(parts.get("question")), table.cells(parts.get("reference"))))
        for number, parts in questions.items()
    }
    versions = Counter(question.text for question in references)
    places: dict[str, dict[str, None]] = defaultdict(dict)
    kinds: dict[str, Kind] = {}

    @cache
    def names(row: tuple[_MoodleQuestion, ...]) -> list[str]:
        # Listening questions often share one text. Their right answers, or else their order, tell them apart.
        own = numbered(
            item_id(f"{text} [{key}]" if versions[text] > 1 else text) if text else number
            for number, (text, key, _) in zip(asked, row, strict=True)
        )
        for name, number, question in zip(own, asked, row, strict=True):
            places[name][number] = None
            kinds.setdefault(name, kind_if(question.is_choice))
        return own

    rows = list(map(names, zip(*asked.values(), strict=True)))
    items = {name: Item(name, kind, place=" ".join(sorted(places[name], key=int))) for name, kind in kinds.items()}
    cells = {}
    for number, parts in questions.items():
        if "question" in parts:
            cells[parts["question"]] = [question.text for question in asked[number]]
        if "reference" in parts:
            cells[parts["reference"]] = [references[question] for question in asked[number]]
        if any(question.is_choice for question in asked[number]):
            cells[parts["response"]] = list(map(cache(_as_in_key), asked[number], table.cells(parts["response"])))
    changed = {at: own for at, own in cells.items() if own != table.cells(at)}
    return replace(table.with_cells(changed), items=items), {
        number: [row[at] for row in rows] for at, number in enumerate(asked)
    }


def _described(question: str, reference: str) -> _MoodleQuestion:
    """Read a question's cells. The options of multiple choice follow its text in any order, and are sorted."""
    text, _, options = question.rpartition(": ")
    choices = set(map(str.strip, options.split(";")))
    if text and len(choices) > 1 and set(map(str.strip, reference.split(";"))) <= choices:
        return _MoodleQuestion(f"{text}: {_in_order(options)}", _in_order(reference), is_choice=True)
    question = _DROP_DOWN.sub(lambda options: _in_order(options[0]), question)
    if " -> " in question and " -> " in reference:  # pairs to match
        return _MoodleQuestion(question, _in_order(reference), is_choice=True)
    if reference.istitle() and reference.lower() in TRUTH:
        return _MoodleQuestion(question, TRUTH[reference.lower()], is_choice=True)
    return _MoodleQuestion(question, _GAP_LABEL.sub("", reference), is_choice=False)


def _as_in_key(question: _MoodleQuestion, response: str) -> str:
    """Return a chosen answer in the order and the language of its question's key."""
    if not question.is_choice:
        return response
    return TRUTH.get(response.lower(), response) if question.key in TRUTH.values() else _in_order(response)


def _in_order(options: str) -> str:
    return "; ".join(sorted(map(str.strip, options.split(";"))))

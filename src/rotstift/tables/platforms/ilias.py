"""ILIAS test results: an overview of learners and points, then a block of responses for each attempt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rotstift.messages import Message
from rotstift.records import Item, Person, parse_number
from rotstift.tables.formats.worksheets import NoAnswers, Row, Worksheet
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.platforms.proposal import Proposal, kind_if, proposal
from rotstift.tables.reading.draft import learner_from
from rotstift.tables.reading.roles import DETAILS, find_roles, has_columns
from rotstift.tables.reading.table import Table, header_position, numbered, one_line
from rotstift.tables.summary import LeftOut, quoted

# As in “Ergebnisse von Testdurchlauf 1 für Müller, Anna”, in any language.
_TITLE = re.compile(r"(?P<start>[^\d:]{10,60}) (?P<attempt>\d{1,4}) \S+ (?P<name>.+)")
_OVERVIEW_SEARCH_WORKSHEETS, _OVERVIEW_SEARCH_ROWS = 5, 10
_TITLE_SEARCH_ROWS = 4
_LEARNER_COLUMNS = 6
_BLOCK_WIDTH = 3  # where attempts stand side by side
_NO_CELLS = ("",) * 7  # a question's title, type, response, reference, variables, points and maximum
_CLOSED_TYPES = re.compile(r"choice|kprim|zuordnung|anordnung|matching|ordering|image|datei|upload", re.IGNORECASE)
# The headers of the flattened table, and their roles.
_COLUMNS = {
    "(id)": "student",
    "(place in the file)": "run",
    "name": "name",
    **{detail: detail for detail in DETAILS},
    "attempt": "attempt",
    "scored": "marked",
    "title": "item",
    "answer": "response",
    "right answer": "reference",
    "points": "points",
    "maximum": "maximum",
}


@dataclass(slots=True)
class _Block:
    """One attempt: the rows below its title, from the title's column on."""

    number: int
    attempt: int
    name: str
    rows: list[tuple[int, Row]] = field(default_factory=list)  # with their numbers


def is_ilias(worksheets: Sequence[Worksheet]) -> bool:
    """Return whether worksheets with titles of attempts follow an overview."""
    first = _overview_position(worksheets)
    titles = [title for worksheet in worksheets[first + 1 :] if (title := _first_title(worksheet))]
    if not titles:
        return False
    names, _ = _overview(worksheets[first])
    return _has_overview(worksheets[first]) or any(title["name"] in names for title in titles)


def is_overview(headers: Sequence[str]) -> bool:
    """Return whether a row is the header of the overview, which lists the learners and their points."""
    return has_columns(headers, "testergebnisinpunkten|testresultsinpoints")


def _has_overview(worksheet: Worksheet) -> bool:
    return any(map(is_overview, worksheet.rows[:_OVERVIEW_SEARCH_ROWS]))


def _overview_position(worksheets: Sequence[Worksheet]) -> int:
    first = worksheets[:_OVERVIEW_SEARCH_WORKSHEETS]
    return next((at for at, worksheet in enumerate(first) if _has_overview(worksheet)), 0)


def _first_title(worksheet: Worksheet) -> re.Match[str] | None:
    cells = (next(filter(str.strip, row)) for row in worksheet.rows[:_TITLE_SEARCH_ROWS])
    return next(filter(None, map(_TITLE.fullmatch, map(one_line, cells))), None)


def propose(worksheets: Sequence[Worksheet]) -> Proposal:
    """Flatten the blocks of all worksheets to a row per response."""
    overview = worksheets[_overview_position(worksheets)]
    file, (listed, points) = overview.file, _overview(overview)
    titles = filter(None, map(_first_title, worksheets[1:]))
    [(start, _)] = Counter(title["start"] for title in titles).most_common(1)
    found = [(worksheet, _attempts_by_learner(worksheet, start)) for worksheet in worksheets]
    learners = [(_name(blocks[0].name, listed), blocks) for _, own in found for blocks in own]
    namesakes = Counter(name for name, _ in learners)
    seen: Counter[str] = Counter()
    items: dict[str, Item] = {}
    rows, numbers, unasked = list[Row](), list[int](), []
    for position, (name, blocks) in enumerate(learners):
        # Both parts of the file list learners in the same order, which is all that tells namesakes apart.
        learner = listed[name][seen[name]] if len(listed.get(name, ())) == namesakes[name] else Person(name, name)
        seen[name] += 1
        place = learner.id if learner.details else f"{file} {position}"
        who = (learner.id, place, learner.name, *(learner.details.get(detail, "") for detail in DETAILS))
        for block in blocks:
            start_of_row = (*who, str(block.attempt), "x" if block.name != name else "")
            # The overview has the points of the attempt that counts.
            counts = (len(blocks) == 1 or block.name != name) and (learner.details or namesakes[name] == 1)
            responses = _responses(block, items, points.get(learner.id, {}) if counts else {})
            rows += [(*start_of_row, *response) for response in responses]
            numbers += [block.number] * len(responses)
            unasked += [] if responses else [name]
    notes = [
        Message(
            "Several questions have the title “{title}”. They are told apart by their order, "
            "which is right only if the test did not shuffle them.",
            title=item.question,
        )
        for item in items.values()
        if item.id != item.question
    ]
    if shared := [name for name, count in namesakes.items() if count > 1 and len(listed.get(name, ())) == count]:
        notes.append(
            Message("These namesakes got their logins by their order in the file: {names}.", names=quoted(shared))
        )
    absent = [name for name, own in listed.items() if len(own) > namesakes[name]]
    omitted = (
        (absent, Message("listed on the first sheet, but without answers.")),
        (unasked, Message("an attempt with no questions.")),
        ([worksheet.name for worksheet, own in found if not own], Message("not read as answers.")),
    )
    table = Table(file, tuple(_COLUMNS), rows, numbers, items=items)
    left_out = [LeftOut(quoted(names), reason) for names, reason in omitted if names]
    return proposal(table, dict(enumerate(_COLUMNS.values())))._replace(notes=notes, left_out=left_out)


def refuse_points(table: Table) -> Proposal:
    raise NoAnswers("{file} holds ILIAS' points but no answers. Export the results for Excel instead.", file=table.file)


def _overview(worksheet: Worksheet) -> tuple[dict[str, list[Person]], dict[str, dict[str, str]]]:
    """Return the overview's learners by name, and by id their cells under each title that stands once.

    It may repeat its header, and a learner for each attempt; which of their rows counts is then unknown.
    """
    at = header_position(worksheet.rows)
    # Questions follow the learner's columns, and may be called anything.
    roles = {role: column for role, column in find_roles(worksheet.rows[at]).items() if role in ("name", "username")}
    roles |= {
        role: column for role, column in find_roles(worksheet.rows[at][:_LEARNER_COLUMNS]).items() if role in DETAILS
    }
    learners: dict[str, list[Person]] = defaultdict(list)
    header, points = worksheet.rows[at], dict[str, dict[str, str]]()
    for row in worksheet.rows[at + 1 :]:
        learner = learner_from({role: row[column] for role, column in roles.items() if column < len(row)})
        learner = replace(learner, id=learner.details.get("username", learner.id))
        if not learner.name or row[roles["name"]] == header[roles["name"]]:
            header = row if learner.name or not any(row[:_LEARNER_COLUMNS]) else header
            continue
        titles = Counter(header)
        cells = {one_line(title): cell for title, cell in zip(header, row, strict=False) if titles[title] == 1}
        points[learner.id] = {} if learner.id in points else cells
        if learner not in learners[learner.name]:
            learners[learner.name].append(learner)
    return dict(learners), points


def _name(title: str, listed: dict[str, list[Person]]) -> str:
    """Return the learner's name in a title. That of the scored attempt goes on after the name."""
    starts = (title.rsplit(" ", cut)[0] for cut in range(title.count(" ") + 1))
    return next((name for name in starts if name in listed), title.partition(" - ")[0])


def _attempts_by_learner(worksheet: Worksheet, start: str) -> list[list[_Block]]:
    """Return each learner's blocks. Further ones stand to the right in older files, and below in newer."""
    learners: list[list[_Block]] = []
    current: dict[int, _Block] = {}
    for number, row in zip(worksheet.numbers, worksheet.rows, strict=True):
        left = min(current, default=len(row))
        titles = {}
        for column, cell in enumerate(row):
            aligned = not current or (column - left) % _BLOCK_WIDTH == 0
            if start in cell and aligned and (title := _TITLE.fullmatch(one_line(cell))):
                titles[column] = title
        for column, title in titles.items():
            if not learners or (column == left and not _is_table(learners[-1][0])):
                learners.append([])
                current.clear()
            current[column] = _Block(number, int(title["attempt"]), title["name"])
            learners[-1].append(current[column])
        for column, block in current.items():
            if column not in titles:
                cells = row[column : column + len(_NO_CELLS)]
                block.rows.append((number, cells + _NO_CELLS[len(cells) :]))
    return learners


def _is_table(block: _Block) -> bool:
    """Return whether a block has the newer layout: a header, and a row per question."""
    return bool(block.rows) and all(block.rows[0][1][:_BLOCK_WIDTH])


def _questions(block: _Block) -> Iterator[Row]:
    """Yield each question's cells, as the newer layout has them."""
    if _is_table(block):
        yield from (row for _, row in block.rows[1:])
        return
    groups: list[list[Row]] = []
    previous = -1
    for number, row in block.rows:
        if any(map(str.strip, row[:_BLOCK_WIDTH])):
            if number > previous + 1:
                groups.append([])
            groups[-1].append(row)
            previous = number
    for (question_type, title, *_), *parts in groups:
        yield title, question_type, "\n".join(filter(None, (part[1] or part[2] for part in parts))), *_NO_CELLS[3:]


def _responses(block: _Block, items: dict[str, Item], listed_points: Mapping[str, str]) -> list[Row]:
    """Add a block's items, and return each one's id, response, right answer, points and maximum."""
    questions = list(_questions(block))
    titles = [one_line(title or question_type) for title, question_type, *_ in questions]
    responses: list[Row] = []
    for name, title, cells in zip(numbered(titles), titles, questions, strict=True):
        _, question_type, text, right, _, points, maximum = cells
        if name not in items:
            items[name] = Item(name, kind_if(_CLOSED_TYPES.search(question_type)), title)
        maximum = maximum if parse_number(maximum) else ""
        responses.append(
            (name, without_html(text), without_html(right), points or listed_points.get(name, ""), maximum)
        )
    return responses

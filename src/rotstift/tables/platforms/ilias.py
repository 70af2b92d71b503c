"""ILIAS test results: a sheet of people and points, then a block of answers for each attempt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rotstift.messages import Message
from rotstift.records import Item, Person
from rotstift.tables.formats.worksheets import NoAnswers, Row, Sheet
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.platforms.signatures import is_ilias_overview
from rotstift.tables.reading.draft import Answers, Attempt, Draft, numbered, person_from
from rotstift.tables.reading.roles import DETAILS, Columns, find_roles
from rotstift.tables.reading.table import Table, header_position, one_line
from rotstift.tables.summary import quoted

# As in “Ergebnisse von Testdurchlauf 1 für Müller, Anna”, in any language.
_TITLE = re.compile(r"(?P<start>[^\d:]{10,60}) (?P<attempt>\d{1,4}) \S+ (?P<name>.+)")
_CLOSED_TYPES = re.compile(r"choice|kprim|zuordnung|anordnung|matching|ordering|image|datei|upload", re.IGNORECASE)


@dataclass(slots=True)
class _Block:
    """The rows below one title, from the title's column on."""

    number: int
    attempt: int
    name: str
    rows: list[tuple[int, Row]] = field(default_factory=list)


def is_ilias(sheets: Sequence[Sheet]) -> bool:
    first = _overview_position(sheets)
    titles = [title for sheet in sheets[first + 1 :] if (title := _first_title(sheet))]
    names = _overview(sheets[first]) if titles else {}
    return bool(titles) and (
        any(map(is_ilias_overview, sheets[first].rows[:10])) or any(t["name"] in names for t in titles)
    )


def _overview_position(sheets: Sequence[Sheet]) -> int:
    return next((at for at, sheet in enumerate(sheets[:5]) if any(map(is_ilias_overview, sheet.rows[:10]))), 0)


def _first_title(sheet: Sheet) -> re.Match[str] | None:
    cells = (next(filter(str.strip, row)) for row in sheet.rows[:4])
    return next(filter(None, map(_TITLE.fullmatch, map(one_line, cells))), None)


def read_ilias(sheets: Sequence[Sheet], draft: Draft) -> None:
    file, listed = sheets[0].file, _overview(sheets[_overview_position(sheets)])
    start = Counter(title["start"] for sheet in sheets[1:] if (title := _first_title(sheet))).most_common(1)[0][0]
    found = [(sheet, _people(sheet, start)) for sheet in sheets]
    people = [(sheet, _name(blocks[0].name, listed), blocks) for sheet, its in found for blocks in its]
    namesakes = Counter(name for _, name, _ in people)
    seen: Counter[str] = Counter()
    for position, (sheet, name, blocks) in enumerate(people):
        # Both parts of the file list people in the same order, which is all that tells namesakes apart.
        person = listed[name][seen[name]] if len(listed.get(name, ())) == namesakes[name] else Person(name, name)
        seen[name] += 1
        account = (person.id,) if person.details else (file, str(position))
        for block in blocks:
            if (answers := _answers(block, draft)).items:
                draft.attempts[-1].append(
                    Attempt(f"{file}, {sheet.name}", block.number, person, answers, account, attempt=block.attempt)
                )
            else:
                draft.leave_rows(f"{file}, {sheet.name}", [block.number], Message("an attempt with no questions."))
    if shared := [name for name, count in namesakes.items() if count > 1 and len(listed.get(name, ())) == count]:
        draft.notes.append(
            Message("These namesakes got their logins by their order in the file: {names}.", names=quoted(shared))
        )
    if absent := [name for name, its in listed.items() if len(its) > namesakes[name]]:
        draft.leave(quoted(absent), Message("listed on the first sheet, but without answers."))
    draft.leave_sheets(file, [sheet.name for sheet, its in found if not its])


def refuse_points(table: Table, columns: Columns, draft: Draft) -> None:
    raise NoAnswers("{file} holds ILIAS' points but no answers. Export the results for Excel instead.", file=table.file)


def _overview(sheet: Sheet) -> dict[str, list[Person]]:
    """The people of the first sheet by their name. It may repeat its header, and a person for each attempt."""
    at = header_position(sheet.rows)
    # Questions follow the person's columns, and may be called anything.
    roles = {role: column for role, column in find_roles(sheet.rows[at]).items() if role in ("name", "username")}
    roles |= {role: column for role, column in find_roles(sheet.rows[at][:6]).items() if role in DETAILS}
    people: dict[str, list[Person]] = defaultdict(list)
    for row in sheet.rows[at + 1 :]:
        person = person_from({role: row[column] for role, column in roles.items() if column < len(row)})
        person = replace(person, id=person.details.get("username", person.id))
        if person.name and row[roles["name"]] != sheet.rows[at][roles["name"]] and person not in people[person.name]:
            people[person.name].append(person)
    return dict(people)


def _name(title: str, listed: dict[str, list[Person]]) -> str:
    """The scored attempt's title goes on after the name."""
    starts = (title.rsplit(" ", cut)[0] for cut in range(title.count(" ") + 1))
    return next((name for name in starts if name in listed), title.partition(" - ")[0])


def _people(sheet: Sheet, start: str) -> list[list[_Block]]:
    """Each person's attempts. Further ones stand to the right in the older layout, and below in the newer."""
    people: list[list[_Block]] = []
    current: dict[int, _Block] = {}
    for number, row in zip(sheet.numbers, sheet.rows, strict=True):
        left = min(current, default=len(row))
        titles = {
            column: title
            for column, cell in enumerate(row)
            if start in cell
            and (not current or (column - left) % 3 == 0)
            and (title := _TITLE.fullmatch(one_line(cell)))
        }
        for column, title in titles.items():
            if not people or (column == left and not _is_table(people[-1][0])):
                people.append([])
                current.clear()
            current[column] = _Block(number, int(title["attempt"]), title["name"])
            people[-1].append(current[column])
        for column, block in current.items():
            if column not in titles:
                block.rows.append((number, (*row[column : column + 4], "", "", "")))
    return people


def _is_table(block: _Block) -> bool:
    return bool(block.rows) and all(block.rows[0][1][:3])


def _questions(block: _Block) -> Iterator[tuple[str, str, str, str]]:
    """Title, type, answer and right answer."""
    if _is_table(block):
        yield from ((row[0], row[1], row[2], row[3]) for _, row in block.rows[1:])
        return
    groups: list[list[Row]] = []
    previous = -1
    for number, row in block.rows:
        if any(map(str.strip, row[:3])):
            if number > previous + 1:
                groups.append([])
            groups[-1].append(row)
            previous = number
    for (kind, title, *_), *parts in groups:
        yield title, kind, "\n".join(filter(None, (part[1] or part[2] for part in parts))), ""


def _answers(block: _Block, draft: Draft) -> Answers:
    questions = list(_questions(block))
    titles = [one_line(title or kind) for title, kind, _, _ in questions]
    names = numbered(titles)
    for name, title, (_, kind, _, right) in zip(names, titles, questions, strict=True):
        if name not in draft.items:
            references = (without_html(right),) if right.strip() else ()
            draft.items[name] = Item(
                name, question=title, references=references, included=not _CLOSED_TYPES.search(kind)
            )
            draft.aliases[str(len(draft.items))].add(name)
        if name != title:
            draft.notes.append(
                Message(
                    "Several questions have the title “{title}”. They are told apart by their order, "
                    "which is right only if the test did not shuffle them.",
                    title=title,
                )
            )
    return Answers(names, [without_html(answer) for _, _, answer, _ in questions], [None] * len(names))

"""Logs of experiment software: a row per event, of which only some hold typed answers."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from rotstift.language.text import words
from rotstift.messages import Message
from rotstift.tables.formats.worksheets import NoAnswers
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.long import read_long
from rotstift.tables.reading.roles import (
    PERSON_ROLES,
    ROLES,
    Columns,
    ColumnsNeeded,
    find_column,
    find_roles,
    header_key,
)
from rotstift.tables.reading.table import Table

# At least this share of the words in imitations come from their stimuli, even among beginners.
LEAST_ECHO = 0.4
_NO_ID = frozenset({"", "blinded", "null", "undefined"})
_MEDIA_FILE = re.compile(r"\S+\.(mp3|wav|ogg|m4a|mp4|webm|png|jpe?g|gif|svg)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Log:
    """Headers are patterns over `header_key`. Columns that are not the software's own are the researcher's."""

    own: str
    # From the table and its response column, the rows that hold answers.
    answers: Callable[[Table, int], Table]
    response: str = "response"
    field: str = ""  # names the text box; without it, the response column does
    student: str = ""
    run: Sequence[str] = ()  # together they name a run that has no id; without them, the file is one run
    item: str = ""  # what names a trial's item when the researcher has no column for it

    def read(self, table: Table, columns: Columns, draft: Draft) -> None:
        _read_log(self, table, columns, draft)


def _psychopy_answers(table: Table, response: int) -> Table:
    """An empty text is a blank answer only inside a loop that asks for text."""
    counters = [at for at, header in enumerate(table.headers) if re.search(r".this(rep|trial)?n$", header_key(header))]
    loops = [frozenset(at for at in counters if row[at].strip()) for row in table.rows]
    # Someone who typed nothing at all still gets their blanks.
    asking = {loop for loop, row in zip(loops, table.rows, strict=True) if row[response].strip()} or set(loops)
    return table.where(
        row[response].strip() or (loop and loop in asking) for loop, row in zip(loops, table.rows, strict=True)
    )


def _gorilla_answers(table: Table, response: int) -> Table:
    """Text entries; a trial that ran out of time without one is a blank answer."""
    kinds = [kind.lower() for kind in table.matching("responsetype|zonetype")]
    typed = [kind == "response" or kind.startswith("response_text") for kind in kinds]
    entries = [
        is_typed and "text" in name.lower()
        for is_typed, name in zip(typed, table.matching("componentname"), strict=True)
    ]
    typed = entries if any(entries) else typed
    parts = ("participantprivateid", "participantpublicid", "treenodekey", "trialnumber", "display")
    trials = list(zip(*map(table.matching, parts), strict=True))
    answered = {trial for trial, is_typed in zip(trials, typed, strict=True) if is_typed}
    displays = {trial[-1] for trial in answered} - {""}
    silent = {
        trial: at
        for at, trial in enumerate(trials)
        if trial[-1] in displays and trial[-2].isdigit() and trial not in answered
    }
    rows = list(table.rows)
    for at in silent.values():
        rows[at], typed[at] = (*rows[at][:response], "", *rows[at][response + 1 :]), True
    return replace(table, rows=rows).where(typed)


def _pcibex_answers(table: Table, response: int) -> Table:
    """A text box's final text. A script may log only each press of Enter, and then the last one counts."""
    boxes = zip(*map(table.matching, (*PCIBEX.run, PCIBEX.item, PCIBEX.field)), strict=True)
    events = list(zip(boxes, table.matching("pennelementtype"), table.matching("parameter"), strict=True))
    finals = {at: box for at, (box, *kind) in enumerate(events) if kind == ["TextInput", "Final"]}
    entered = {box: at for at, (box, *kind) in enumerate(events) if kind == ["TextInput", "EnterReturn"]}
    return table.only(sorted([*finals, *(entered[box] for box in entered.keys() - finals.values())]))


PSYCHOPY = Log(
    own=r"date|session|expname|expstart|psychopyversion|os|framerate|.*(this(repn|trialn|n|index|rowt)|ran|started|stopped|keys|rt)",
    answers=_psychopy_answers,
    response=r".+\.text",
    item=".+thisindex",
)
GORILLA = Log(
    own=(
        r"eventindex|(utc|local|experiment|participant|task|tree|screen|zone|response|reaction|component|object).*"
        r"|trialnumber|spreadsheet(row|name)?|display|timedout|scheduleid|repeatkey|attempt|(in)?correct"
    ),
    answers=_gorilla_answers,
    field="objectname|zonename",
    student="participantpublicid",
    run=["participantprivateid"],
    item="spreadsheetrow",
)
PCIBEX = Log(
    own=(
        r"resultsreceptiontime|timeresultswerereceived|md5.*|controllername|ordernumberofitem|itemnumber|label|type"
        r"|(inner)?elementnumber|(latinsquare)?group|pennelement.*|parameter|value|eventtime|comments"
    ),
    answers=_pcibex_answers,
    response="value",
    field="pennelementname",
    run=["resultsreceptiontime|timeresultswerereceived", "md5.*"],
    item="ordernumberofitem|itemnumber",
)


@dataclass(frozen=True, slots=True)
class Trials:
    """Typed answers, as parallel columns."""

    numbers: Sequence[int]
    given: Mapping[str, Sequence[str]]  # by role; `item` and `response` are always there
    runs: Sequence[str]  # names a run whose person has no id
    fields: Sequence[str]  # the name of the text box


def _read_log(log: Log, table: Table, columns: Columns, draft: Draft) -> None:
    boxes = table.named(columns, "response") or [
        at for at, header in enumerate(table.headers) if re.fullmatch(log.response, header.lower())
    ]
    # A researcher's script may have saved the text under a name of its own.
    boxes = boxes or [at for role, at in find_roles(table.headers).items() if role == "response"]
    filled = [box for box in boxes if any(table.cells(box))] or boxes[:1]
    typed = [(number, row, box) for box in filled for number, row in log.answers(table, box)]
    if not typed:
        raise no_typed_answers(table.file)
    answers = replace(table, numbers=[number for number, _, _ in typed], rows=[row for _, row, _ in typed])
    texts = [row[box] for _, row, box in typed]
    roles = answers.with_named(_researchers_roles(log, answers, boxes, texts), columns, ROLES)
    given = {role: answers.cells(at) for role, at in roles.items()} | {"response": texts}
    names = (*(given.get(role, []) for role in ("item", "stimulus", "question")), answers.matching(log.item))
    if not (items := next(filter(any, names), None)):
        raise ColumnsNeeded(
            "{file} does not say which item each answer belongs to. Name that column, from: {headers}.",
            headers=table.headers,
            file=table.file,
        )
    runs = [" ".join(parts).strip() for parts in zip(*map(answers.matching, log.run), strict=True)]
    fields = (
        answers.matching(log.field) if log.field else [table.headers[box].rpartition(".")[0] for _, _, box in typed]
    )
    trials = Trials(answers.numbers, given | {"item": items}, runs or [PurePath(table.file).stem] * len(typed), fields)
    read_trials(table, trials, draft)
    draft.leave_unused(table, {*boxes, *roles.values()})


def _researchers_roles(log: Log, table: Table, boxes: Sequence[int], texts: Sequence[str]) -> dict[str, int]:
    theirs = [
        "" if at in boxes or re.fullmatch(log.own, header_key(header)) else re.sub(r"(?i)^spreadsheet:", "", header)
        for at, header in enumerate(table.headers)
    ]
    # The researcher's `score` or `answer` is whatever their script made of it, so only the user can say.
    found = {role: at for role, at in find_roles(theirs).items() if role not in ("score", "response")}
    if (student := find_column(table.headers, log.student)) is not None:
        found["student"] = student
    # A column of sentences that the responses repeat is the stimulus, whatever its name.
    samples = {at: table.cells(at)[:200] for at, header in enumerate(theirs) if header and at not in found.values()}
    shares = {
        at: echo(cells, texts[:200]) for at, cells in samples.items() if all(" " in cell for cell in cells if cell)
    }
    if max(shares.values(), default=0) >= LEAST_ECHO:
        found.setdefault("stimulus", max(shares, key=shares.__getitem__))
    return found


def no_typed_answers(file: str) -> NoAnswers:
    return NoAnswers("{file} holds no typed answers. Choose the file of the task that asks for them.", file=file)


def echo(stimuli: Iterable[str], responses: Iterable[str]) -> float:
    """The share of the responses' words that are in their stimuli."""
    pairs = [(set(words(one.lower())), words(two.lower())) for one, two in zip(stimuli, responses, strict=True)]
    return sum(word in shown for shown, typed in pairs for word in typed) / max(
        sum(len(typed) for _, typed in pairs), 1
    )


def read_trials(log: Table, trials: Trials, draft: Draft) -> None:
    given = dict(trials.given)
    # A box called `participant` asks for the person's id, and holds no answer.
    asks_id = {field for field in set(trials.fields) if "student" in find_roles([field])}
    if "student" in given or not given.keys() & PERSON_ROLES:
        given["student"] = _students(trials, asks_id)
    if "stimulus" in given:
        shown = {cell: "" if _MEDIA_FILE.fullmatch(cell) else without_html(cell) for cell in set(given["stimulus"])}
        given["stimulus"] = [shown[cell] for cell in given["stimulus"]]
    boxes = Counter(
        (run, item)
        for run, item, _ in set(zip(given.get("student", trials.runs), given["item"], trials.fields, strict=True))
    )
    several = {item for (_, item), count in boxes.items() if count > 1}
    given["item"] = [
        "" if field in asks_id else f"{item}: {field}" if item.strip() and item in several else item
        for item, field in zip(given["item"], trials.fields, strict=True)
    ]
    table = Table(log.file, tuple(given), list(zip(*given.values(), strict=True)), trials.numbers)
    table = table.where(map(str.strip, given["item"]))
    draft.leave_rows(log.file, set(log.numbers) - set(trials.numbers), Message("not a typed answer."))
    draft.leave_rows(log.file, set(trials.numbers) - set(table.numbers), Message("typed outside the trials."))
    read_long(table, {role: at for at, role in enumerate(given)}, draft)


def _students(trials: Trials, asks_id: Collection[str]) -> list[str]:
    """A row's own id, else the one that its run gives elsewhere, else the run's name."""
    cells = trials.given.get("student", [""] * len(trials.runs))
    own = ["" if cell.strip().lower() in _NO_ID else cell for cell in cells]
    typed = zip(trials.runs, trials.fields, trials.given["response"], strict=True)
    known = {run: text for run, field, text in typed if field in asks_id and text.strip()}
    known |= {run: student for run, student in zip(trials.runs, own, strict=True) if student}
    return [student or known.get(run, run) for run, student in zip(trials.runs, own, strict=True)]

"""Logs of experiment software: a row per event, of which only some hold typed answers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from rotstift.language.text import words
from rotstift.messages import Message
from rotstift.tables.cells import without_html
from rotstift.tables.draft import Draft
from rotstift.tables.forms import find_column
from rotstift.tables.long import read_long
from rotstift.tables.roles import PERSON_ROLES, Columns, ColumnsNeeded, find_roles, header_key
from rotstift.tables.sheets import NoAnswers
from rotstift.tables.table import Table

# Responses to a stimulus repeat at least this share of its words, even those of beginners.
LEAST_ECHO = 0.25
_NO_ID = frozenset({"", "blinded", "null", "undefined"})
_MEDIA_FILE = re.compile(r"\S+\.(mp3|wav|ogg|m4a|mp4|webm|png|jpe?g|gif|svg)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Log:
    """Headers are patterns over `header_key`. Columns that are not the software's own are the researcher's."""

    name: Message
    signature: Sequence[str]
    own: str
    # From the table and its response column, the table of answers. It may add columns.
    answers: Callable[[Table, int], Table]
    response: str = "response"
    student: str = ""
    run: Sequence[str] = ()  # together they name a run that has no id; without them, the file is one run
    item: str = ""  # what names a trial's item when the researcher has no column for it

    def matches(self, headers: Sequence[str]) -> bool:
        return all(find_column(headers, pattern) is not None for pattern in self.signature)


def _cells(table: Table, pattern: str) -> list[str]:
    return [cell.strip() for cell in table.cells(find_column(table.headers, pattern))]


def _where(table: Table, keep: Iterable[object]) -> Table:
    return table.only([at for at, kept in enumerate(keep) if kept])


def _psychopy_answers(table: Table, response: int) -> Table:
    """An empty text is a blank answer only inside a loop that asks for text."""
    counters = [at for at, header in enumerate(table.headers) if re.search(r"\.this(Rep|Trial)?N$", header)]
    loops = [frozenset(at for at in counters if row[at].strip()) for row in table.rows]
    asking = {loop for loop, row in zip(loops, table.rows, strict=True) if row[response].strip()} or set(loops)
    # Someone who typed nothing at all still gets their blanks.
    return _where(
        table, (row[response].strip() or (loop and loop in asking) for loop, row in zip(loops, table.rows, strict=True))
    )


def _gorilla_answers(table: Table, response: int) -> Table:
    """Text entries; a trial that ran out of time without one is a blank answer."""
    kinds = [kind.lower() for kind in _cells(table, "responsetype|zonetype")]
    typed = [kind == "response" or kind.startswith("response_text") for kind in kinds]
    entries = [
        is_typed and "text" in name.lower()
        for is_typed, name in zip(typed, _cells(table, "componentname"), strict=True)
    ]
    typed = entries if any(entries) else typed
    parts = ("participantprivateid", "participantpublicid", "treenodekey", "trialnumber", "display")
    trials = list(zip(*(_cells(table, part) for part in parts), strict=True))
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
    return _where(replace(table, rows=rows), typed)


def _pcibex_answers(table: Table, response: int) -> Table:
    kinds = zip(_cells(table, "pennelementtype"), _cells(table, "parameter"), strict=True)
    return _where(table, (kind == ("TextInput", "Final") for kind in kinds))


PSYCHOPY = Log(
    Message("PsychoPy"),
    signature=(r"psychopyversion|.+this(trialn|repn)",),
    own=r"date|session|expname|expstart|psychopyversion|os|framerate|.*(this(repn|trialn|n|index|rowt)|ran|started|stopped|keys|rt)",
    answers=_psychopy_answers,
    response=r".+\.text",
    item=".+thisindex",
)
GORILLA = Log(
    Message("Gorilla"),
    signature=("eventindex", "response", "responsetype|zonetype"),
    own=(
        r"eventindex|(utc|local|experiment|participant|task|tree|screen|zone|response|reaction|component|object).*"
        r"|trialnumber|spreadsheet(row|name)?|display|timedout|scheduleid|repeatkey|attempt|(in)?correct"
    ),
    answers=_gorilla_answers,
    student="participantpublicid",
    run=["participantprivateid"],
    item="spreadsheetrow",
)
PCIBEX = Log(
    Message("PCIbex"),
    signature=("pennelementtype", "parameter", "value"),
    own=(
        r"resultsreceptiontime|timeresultswerereceived|md5.*|controllername|ordernumberofitem|itemnumber|label|type"
        r"|(inner)?elementnumber|(latinsquare)?group|pennelement.*|parameter|value|eventtime|comments"
    ),
    answers=_pcibex_answers,
    response="value",
    run=["resultsreceptiontime|timeresultswerereceived", "md5.*"],
    item="ordernumberofitem|itemnumber",
)


def read_log(log: Log, table: Table, columns: Columns, draft: Draft) -> None:
    response = _response_column(log, table, columns)
    answers = log.answers(table, response)
    if not answers.rows:
        raise no_typed_answers(table.file)
    draft.leave_rows(table.file, set(table.numbers) - set(answers.numbers), Message("not a typed answer."))
    theirs = [
        "" if at == response or re.fullmatch(log.own, header_key(header)) else header.removeprefix("Spreadsheet:")
        for at, header in enumerate(table.headers)
    ]
    # The researcher's `score` or `answer` is whatever their script made of it, so only the user can say.
    found = {role: at for role, at in find_roles(theirs).items() if role != "score"} | {"response": response}
    if "stimulus" not in found:
        found |= _echoed_column(answers, response, [at for at, header in enumerate(theirs) if header])
    if (student := find_column(table.headers, log.student)) is not None:
        found["student"] = student
    roles = answers.with_named(found, columns, (*found, *columns))
    given = {role: answers.cells(at) for role, at in roles.items()}
    names = (*(given.get(role, []) for role in ("item", "stimulus", "question")), _cells(answers, log.item))
    if not (items := next(filter(any, names), None)):
        raise ColumnsNeeded(
            "{file} does not say which item each answer belongs to. Name that column, from: {headers}.",
            headers=table.headers,
            file=table.file,
        )
    runs = [" ".join(parts).strip() for parts in zip(*(_cells(answers, part) for part in log.run), strict=True)]
    read_trials(answers, given | {"item": items}, runs or [PurePath(table.file).stem] * len(answers), draft)
    draft.leave_unused(table, roles.values())


def no_typed_answers(file: str) -> NoAnswers:
    return NoAnswers("{file} holds no typed answers. Choose the file of the task that asks for them.", file=file)


def _response_column(log: Log, table: Table, columns: Columns) -> int:
    found = table.named(columns, "response") or [
        at for at, header in enumerate(table.headers) if re.fullmatch(log.response, header.lower())
    ]
    if not found:
        raise no_typed_answers(table.file)
    # Of several text boxes, the trials' one is that with the most answers.
    return max(found, key=lambda at: sum(map(bool, table.cells(at))))


def echo(stimuli: Iterable[str], responses: Iterable[str]) -> float:
    """The share of the responses' words that are in their stimuli."""
    pairs = [(set(words(one.lower())), words(two.lower())) for one, two in zip(stimuli, responses, strict=True)]
    return sum(word in shown for shown, typed in pairs for word in typed) / max(
        sum(len(typed) for _, typed in pairs), 1
    )


def _echoed_column(table: Table, response: int, candidates: Sequence[int]) -> dict[str, int]:
    """A column of sentences that the responses repeat is the stimulus, whatever its name."""
    sentences = [at for at in candidates if all(" " in cell.strip() for cell in table.cells(at)[:200] if cell)]
    shares = {at: echo(table.cells(at)[:200], table.cells(response)[:200]) for at in sentences}
    best = max(shares, key=shares.__getitem__, default=None)
    return {} if best is None or shares[best] < 2 * LEAST_ECHO else {"stimulus": best}


def read_trials(table: Table, given: dict[str, list[str]], runs: Sequence[str], draft: Draft) -> None:
    """Read the answers whose cells are `given` by role. `runs` names those whose person has no id."""
    if "student" in given or not given.keys() & PERSON_ROLES:
        given["student"] = _students(given.get("student", table.cells(None)), runs)
    if "stimulus" in given:
        shown = {cell: "" if _MEDIA_FILE.fullmatch(cell) else without_html(cell) for cell in set(given["stimulus"])}
        given["stimulus"] = [shown[cell] for cell in given["stimulus"]]
    trials = replace(table, headers=tuple(given), rows=list(zip(*given.values(), strict=True)))
    trials = _where(trials, map(str.strip, given["item"]))
    draft.leave_rows(table.file, set(table.numbers) - set(trials.numbers), Message("outside the trials."))
    read_long(trials, {role: at for at, role in enumerate(given)}, draft)


def _students(cells: Sequence[str], runs: Sequence[str]) -> list[str]:
    """A row's own id, else the one that its run gives elsewhere, else the run's name."""
    own = ["" if cell.strip().lower() in _NO_ID else cell for cell in cells]
    known = {run: student for run, student in zip(runs, own, strict=True) if student}
    return [student or known.get(run, run) for run, student in zip(runs, own, strict=True)]

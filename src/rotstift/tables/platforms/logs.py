"""What the logs of experiment software share: a row per event, of which only some hold typed responses."""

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
    LEARNER_ROLES,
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
ECHO_SAMPLE = 200  # responses
_NO_ID = frozenset({"", "blinded", "null", "undefined"})
_MEDIA_FILE = re.compile(r"\S+\.(mp3|wav|ogg|m4a|mp4|webm|png|jpe?g|gif|svg)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Log:
    """The log of one program, described by patterns over `header_key`. Columns not its `own` are the researcher's."""

    own: str
    # From the table and its response column, the rows that hold responses.
    response_rows: Callable[[Table, int], Table]
    response: str = "response"
    field: str = ""  # names the text box; without it, the response column does
    learner: str = ""
    run: Sequence[str] = ()  # together they name a run that has no id; without them, the file is one run
    item: str = ""  # what names a trial's item when the researcher has no column for it

    def read(self, table: Table, columns: Columns, draft: Draft) -> None:
        _read_log(self, table, columns, draft)


@dataclass(frozen=True, slots=True)
class TypedResponses:
    """The responses picked from a log, as parallel columns."""

    numbers: Sequence[int]
    given: Mapping[str, Sequence[str]]  # by role; `item` and `response` are always there
    runs: Sequence[str]  # names a run whose learner has no id
    fields: Sequence[str]  # the name of the text box


def _read_log(log: Log, table: Table, columns: Columns, draft: Draft) -> None:
    boxes = table.named(columns, "response") or [
        at for at, header in enumerate(table.headers) if re.fullmatch(log.response, header.lower())
    ]
    # A researcher's script may have saved the text under a name of its own.
    boxes = boxes or [at for role, at in find_roles(table.headers).items() if role == "response"]
    filled = [box for box in boxes if any(table.cells(box))] or boxes[:1]
    typed = [(number, row, box) for box in filled for number, row in log.response_rows(table, box)]
    if not typed:
        raise no_typed_answers(table.file)
    rows = replace(table, numbers=[number for number, _, _ in typed], rows=[row for _, row, _ in typed])
    texts = [row[box] for _, row, box in typed]
    roles = rows.with_named(_researchers_roles(log, rows, boxes, texts), columns, ROLES)
    given = {role: rows.cells(at) for role, at in roles.items()} | {"response": texts}
    names = (*(given.get(role, []) for role in ("item", "stimulus", "question")), rows.matching(log.item))
    if not (items := next(filter(any, names), None)):
        raise ColumnsNeeded(
            "{file} does not say which item each answer belongs to. Name that column, from: {headers}.",
            headers=table.headers,
            file=table.file,
        )
    runs = [" ".join(parts).strip() for parts in zip(*map(rows.matching, log.run), strict=True)]
    fields = rows.matching(log.field) if log.field else [table.headers[box].rpartition(".")[0] for _, _, box in typed]
    trials = TypedResponses(
        rows.numbers, given | {"item": items}, runs or [PurePath(table.file).stem] * len(typed), fields
    )
    read_trials(table, trials, draft)
    draft.omissions.add_unused(table, {*boxes, *roles.values()})


def _researchers_roles(log: Log, table: Table, boxes: Sequence[int], texts: Sequence[str]) -> dict[str, int]:
    """Find the roles of the columns that the researcher added."""
    theirs = [
        "" if at in boxes or re.fullmatch(log.own, header_key(header)) else re.sub(r"(?i)^spreadsheet:", "", header)
        for at, header in enumerate(table.headers)
    ]
    # The researcher's `score` or `answer` is whatever their script made of it, so only the user can say.
    found = {role: at for role, at in find_roles(theirs).items() if role not in ("score", "response")}
    if (learner := find_column(table.headers, log.learner)) is not None:
        found["student"] = learner
    # A column of sentences that the responses repeat is the stimulus, whatever its name.
    samples = {
        at: table.cells(at)[:ECHO_SAMPLE] for at, header in enumerate(theirs) if header and at not in found.values()
    }
    shares = {
        at: echo(cells, texts[:ECHO_SAMPLE])
        for at, cells in samples.items()
        if all(" " in cell for cell in cells if cell)
    }
    if max(shares.values(), default=0) >= LEAST_ECHO:
        found.setdefault("stimulus", max(shares, key=lambda at: shares[at]))
    return found


def no_typed_answers(file: str) -> NoAnswers:
    return NoAnswers("{file} holds no typed answers. Choose the file of the task that asks for them.", file=file)


def echo(stimuli: Iterable[str], responses: Iterable[str]) -> float:
    """Return the share of the responses' words that are in their stimuli."""
    repeated = total = 0
    for stimulus, response in zip(stimuli, responses, strict=True):
        shown, typed = set(words(stimulus.lower())), words(response.lower())
        repeated += sum(word in shown for word in typed)
        total += len(typed)
    return repeated / max(total, 1)


def read_trials(log: Table, trials: TypedResponses, draft: Draft) -> None:
    """Read a log's typed responses as a long table, and report its other rows."""
    given = dict(trials.given)
    # A box called `participant` asks for the learner's id, and holds no response.
    asks_id = {field for field in set(trials.fields) if "student" in find_roles([field])}
    if "student" in given or not given.keys() & LEARNER_ROLES:
        given["student"] = _learner_ids(trials, asks_id)
    if "stimulus" in given:
        shown = {cell: "" if _MEDIA_FILE.fullmatch(cell) else without_html(cell) for cell in set(given["stimulus"])}
        given["stimulus"] = [shown[cell] for cell in given["stimulus"]]
    items = _item_per_box(given.get("student", trials.runs), given["item"], trials.fields)
    given["item"] = ["" if field in asks_id else item for item, field in zip(items, trials.fields, strict=True)]
    table = Table(log.file, tuple(given), list(zip(*given.values(), strict=True)), trials.numbers)
    table = table.where(map(str.strip, given["item"]))
    draft.omissions.add_rows(log.file, set(log.numbers) - set(trials.numbers), Message("not a typed answer."))
    draft.omissions.add_rows(log.file, set(trials.numbers) - set(table.numbers), Message("typed outside the trials."))
    read_long(table, {role: at for at, role in enumerate(given)}, draft)


def _item_per_box(learners: Sequence[str], items: Sequence[str], fields: Sequence[str]) -> list[str]:
    """Add the text box's name to each item in which a learner had several boxes."""
    boxes = Counter((learner, item) for learner, item, _ in set(zip(learners, items, fields, strict=True)))
    several = {item for (_, item), count in boxes.items() if count > 1 and item.strip()}
    return [f"{item}: {field}" if item in several else item for item, field in zip(items, fields, strict=True)]


def _learner_ids(trials: TypedResponses, asks_id: Collection[str]) -> list[str]:
    """Return each row's own id, else the one that its run gives elsewhere, else the run's name."""
    cells = trials.given.get("student", [""] * len(trials.runs))
    own = ["" if cell.strip().lower() in _NO_ID else cell for cell in cells]
    typed = zip(trials.runs, trials.fields, trials.given["response"], strict=True)
    known = {run: text for run, field, text in typed if field in asks_id and text.strip()}
    known |= {run: learner for run, learner in zip(trials.runs, own, strict=True) if learner}
    return [learner or known.get(run, run) for run, learner in zip(trials.runs, own, strict=True)]

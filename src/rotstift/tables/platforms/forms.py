"""Survey tools and plain tables with a row per learner, each described as data."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rotstift.messages import Message
from rotstift.records import Item
from rotstift.tables.formats.worksheets import Row
from rotstift.tables.platforms.added_columns import added_columns
from rotstift.tables.reading.draft import Draft, numbered
from rotstift.tables.reading.roles import LEARNER_ROLES, Columns, find_column, find_roles, header_key
from rotstift.tables.reading.table import Table, one_line
from rotstift.tables.reading.times import parse_time
from rotstift.tables.reading.wide import ResponseSlot, WideLayout, item_id, read_wide


@dataclass(frozen=True, slots=True)
class Form:
    """A table of known metadata columns, in which every other column is a question.

    Headers are given as patterns over `header_key`, but for `companions`, which sees the header as it is.
    """

    metadata: str = ""
    companions: str = ""  # columns that belong to a question, such as its points
    learner: Mapping[str, str] = field(default_factory=dict)  # learner roles under the platform's own headers
    account: str = ""  # the learner role that the platform vouches for
    serial: str = ""
    time: str = ""
    unfinished: tuple[str, str] = ("", "")  # a header, and its cells in unfinished rows
    trial_run: tuple[str, str] = ("", "")  # a header, and its cells in the author's own runs
    labelled: str = ""  # a column with a digit in every row but the further header rows
    missing: str = ""  # the code for no answer to a closed question
    quiz: bool = False  # points and feedback follow a question, under headers that repeat it
    masks: bool = False  # its writer may put an apostrophe before formulas

    def read(self, table: Table, columns: Columns, draft: Draft) -> None:
        table, labels, import_ids = _below_labels(self, table.unmasked() if self.masks else table)
        read_wide(table, _layout(self, table, labels, import_ids, columns), draft)


QUALTRICS = Form(
    metadata=(
        "startdate|status|ipaddress|progress|durationinseconds|recordeddate|location(latitude|longitude|accuracy)"
        "|distributionchannel|userlanguage|responseset|q(recaptcha|relevantid|ballotbox|url|totalduration).*|sc\\d+"
    ),
    companions=r".*_(First Click|Last Click|Page Submit|Click Count|DO(_.*)?)",
    learner={"idnumber": "external(data)?reference"},
    account="email",
    serial="responseid",
    time="enddate",
    unfinished=("finished", "0|false|falsch"),
    trial_run=("distributionchannel", "preview"),
    labelled="startdate",
)
SOSCI = Form(
    metadata="questnnr|started|time(\\d+|sum|rsi)|mailsent|qviewer|lastpage|maxpage|missing|missrel|degtime|status|language",
    learner={"student": "serial", "name": "ref"},
    account="student",
    serial="case",
    time="lastdata",
    unfinished=("finished", "0|f|false"),
    trial_run=("mode", "debug"),
    labelled="case",
    missing="-9",
)
LIMESURVEY = Form(
    metadata=(
        "lastpage|letzteseite|startlanguage|startsprache|seed|zufalls\\w*startwert|startdate|datestarted|datumgestartet"
        "|datestamp|datelastaction|datumletzteaktivität|ipaddr(ess)?|ipadresse|refurl|referrerurl|weiterleitungsurl"
        "|interviewtime|totaltime|gesamtzeit"
    ),
    companions=r"\w+Time\d*|(Group time|Question time|Gruppenzeit|Fragenzeit):.*",
    learner={"student": "token|accesscode|zugangs(code|schlüssel)"},
    account="student",
    serial="id|responseid|antwortid",
    time="submitdate|datesubmitted|datumabgeschickt",
    unfinished=("submitdate|datesubmitted|datumabgeschickt", ""),
    masks=True,
)
MICROSOFT = Form(
    metadata=(
        "starttime|startzeit|totalpoints|gesamtpunkt\\w*|quizfeedback|prüfungsfeedback|lastmodifiedtime"
        "|zeitpunktderletztenänderung|gradepostedtime|language|sprache"
    ),
    account="email",
    companions=r"(Points|Feedback) - .*",
    serial="id",
    time="completiontime|fertigstellungszeit",
    quiz=True,
)
GOOGLE = Form(
    metadata="(total)?score|(gesamt)?punkt(zahl|e)",
    learner={"email": "username|nutzername"},
    account="email",
    companions=r".* \[(Score|Feedback)]",
    time="timestamp|zeitstempel",
    quiz=True,
)
PLAIN = Form(
    metadata="date|datum|group|gruppe|class|klasse|course|kurs|total|summe|gesamt|score|punkte|grade|note|language|sprache|nr|no",
    masks=True,
)

_MOST_OPTIONS = 12
_MOST_LABEL_ROWS = 2
_METADATA_COLUMNS = 6  # a learner's row has a time among so many
_NUMBERED_RESPONSE = re.compile(r"(response|answer|antwort)[\W_]*\d+", re.IGNORECASE)


def _layout(form: Form, table: Table, labels: Row, import_ids: Row, columns: Columns) -> WideLayout:
    """Work out which columns name the learner, which are metadata, and which hold responses."""
    found = {role: find_column(table.headers, pattern) for role, pattern in form.learner.items()}
    own = {role: at for role, at in found.items() if at is not None}
    patterns = (form.serial, form.time, form.unfinished[0], form.trial_run[0])
    serial, time, state, mode = (find_column(table.headers, pattern) for pattern in patterns)
    metadata = {serial, time, state, mode, *own.values(), *_metadata(form, table.headers)}
    named = table.named(columns, "response")
    candidates = [*own.items(), *_learner_columns(table.headers, labels, {*metadata, *named})]
    # A form may have both the platform's column for a role and a question for it. The first that is filled in counts.
    candidates.sort(key=lambda candidate: not set(table.cells(candidate[1])) - {"", "anonymous"})
    learner = table.with_named(dict(reversed(candidates)), columns)
    others = {*metadata, *learner.values(), *(at for _, at in candidates)}
    chosen, added = (named, ()) if named else _response_columns(form, table.headers, labels, others)
    names = numbered(item_id(table.headers[at]) for at in chosen)
    slots = []
    for position, (at, name) in enumerate(zip(chosen, names, strict=True), 1):
        question = labels[at] if " " in labels[at] or labels[at] != table.headers[at] else ""
        typed = "QID" not in import_ids[at] or "TEXT" in import_ids[at] or len(set(table.cells(at))) > _MOST_OPTIONS
        items = [Item(name, question=question, included=typed and at not in added)] * len(table)
        text = _without_code(form.missing, table.cells(at))
        slots.append(ResponseSlot(at, items, text, aliases=[str(position)], added=at in added))
    return WideLayout(
        slots,
        learner,
        accounts=[form.account] if form.account else [],
        serial=serial,
        time=time,
        finished=lambda row: not _has(row, state, form.unfinished[1]),
        rejected=lambda row: Message("a trial run.") if _has(row, mode, form.trial_run[1]) else None,
        untyped=form is not PLAIN and not any(import_ids),
    )


def _response_columns(
    form: Form, headers: Row, labels: Row, others: Collection[int | None]
) -> tuple[list[int], Collection[int]]:
    """Return the columns that are read as responses, and those of them that a teacher may have added."""
    # Beside `Antwort 1`, the columns `Frage 1` and `Punkte 1` are no answers.
    chosen = [at for at, header in enumerate(headers) if _NUMBERED_RESPONSE.fullmatch(header)]
    if form is PLAIN and chosen:
        return chosen, ()
    remaining = {at: labels[at] or header for at, header in enumerate(headers) if header and at not in others}
    repeated = set[str]().union(*map(_repeated, headers)) if form.quiz else set()
    added = added_columns(remaining, scored=[at for at in remaining if headers[at] in repeated])
    return [at for at in remaining if at not in added.surely], added.likely


def _repeated(header: str) -> set[str]:
    """Return the question that a header such as `Wo? [Score]` or `Points - Wo?` may repeat, in any language."""
    return {header.rpartition(" [")[0], header.replace(" – ", " - ", 1).partition(" - ")[2]} - {""}


def _has(row: Row, column: int | None, pattern: str) -> bool:
    return column is not None and bool(re.fullmatch(pattern, row[column].strip().lower()))


def _below_labels(form: Form, table: Table) -> tuple[Table, Row, Row]:
    """Split off the further header rows: return the rest, the columns' labels and Qualtrics' import ids."""
    labels, import_ids, count = table.headers, ("",) * len(table.headers), 0
    key = find_column(table.headers, form.labelled)
    if key is None:
        return table, labels, import_ids
    for row in table.rows[:_MOST_LABEL_ROWS]:
        if "ImportId" in row[key]:
            import_ids = row
        elif re.fullmatch(r"\D+", row[key].strip()) and not any(
            parse_time(cell) for cell in row[key : key + _METADATA_COLUMNS]
        ):
            labels = tuple(one_line(re.sub(r": \[\d+]\s*$", "", label)) for label in row)
        else:
            break
        count += 1
    return table.only(range(count, len(table))), labels, import_ids


def _metadata(form: Form, headers: Sequence[str]) -> Iterator[int]:
    """Yield the columns that the platform itself adds."""
    known = set(headers)
    for at, header in enumerate(headers):
        own = re.fullmatch(form.metadata, header_key(header)) and not header.endswith("?")
        if own or re.fullmatch(form.companions, header) or (form.quiz and _repeated(header) & known):
            yield at


def _learner_columns(headers: Row, labels: Row, taken: Collection[int | None]) -> Iterator[tuple[str, int]]:
    """Yield the role and column of each question that asks who the learner is."""
    for at, (header, label) in enumerate(zip(headers, labels, strict=True)):
        # Microsoft Forms numbers a question that repeats one of its own headers: Name2.
        plain = header[:-1] if header[-1:].isdigit() and header[:-1] in headers else header
        if at not in taken:
            roles = find_roles([plain]) or find_roles([label])
            yield from ((role, at) for role in roles if role in LEARNER_ROLES)


def _without_code(code: str, cells: Sequence[str]) -> Callable[[str], str]:
    """Return a function that blanks the code for a missing response, if the column holds only codes."""
    closed = code and all(re.fullmatch(r"-?[1-9]?\d?", cell) for cell in set(cells))
    return (lambda cell: "" if cell == code else cell) if closed else str

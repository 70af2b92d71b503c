"""Survey tools and plain tables with a row per learner, each described as data."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rotstift.records import Item
from rotstift.tables.formats.worksheets import Row
from rotstift.tables.platforms.proposal import Proposal, by_position, kind_if, proposal, rows_with
from rotstift.tables.reading.added_columns import added_columns
from rotstift.tables.reading.content import is_word, mostly, word_count
from rotstift.tables.reading.items import item_id
from rotstift.tables.reading.own_columns import is_occasion, usual_role
from rotstift.tables.reading.roles import LEARNER_ROLES, find_column, find_roles, header_key
from rotstift.tables.reading.table import UNSHOWN, Table, numbered, one_line
from rotstift.tables.reading.times import parse_time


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
    attempt: str = ""
    unfinished: tuple[str, Sequence[str]] = ("", ())  # a header, and its cells in unfinished rows
    trial_run: tuple[str, Sequence[str]] = ("", ())  # a header, and its cells in the author's own runs
    labelled: str = ""  # a column with a digit in every row but the further header rows
    missing: str = ""  # the code for no answer to a closed question
    quiz: bool = False  # points and feedback follow a question, under headers that repeat it
    masks: bool = False  # its writer may put an apostrophe before formulas
    lists: bool = False  # it can show each learner another block of questions

    def propose(self, table: Table) -> Proposal:
        return _proposal(self, *_below_labels(self, table.unmasked() if self.masks else table))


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
    unfinished=("finished", ("0", "false", "falsch")),
    trial_run=("distributionchannel", ("preview",)),
    labelled="startdate",
    lists=True,
)
SOSCI = Form(
    metadata="questnnr|started|time(\\d+|sum|rsi)|mailsent|qviewer|lastpage|maxpage|missing|missrel|degtime|status|language",
    learner={"student": "serial", "name": "ref"},
    account="student",
    serial="case",
    time="lastdata",
    unfinished=("finished", ("0", "f", "false")),
    trial_run=("mode", ("debug",)),
    labelled="case",
    missing="-9",
    lists=True,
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
    unfinished=("submitdate|datesubmitted|datumabgeschickt", ("",)),
    masks=True,
    lists=True,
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
    attempt="(attempt|versuch)(nr|no|number|nummer)?",
    masks=True,
)

_MOST_OPTIONS = 12
_SEEN_BUT_UNANSWERED = "-99"  # an option of Qualtrics' export
_IMPORT_ID = re.compile(r'"ImportId":\s*"([^"]*QID[^"]*)"\s*}')
_MOST_LABEL_ROWS = 2
_METADATA_COLUMNS = 6  # a learner's row has a time among so many
_NUMBERED_RESPONSE = re.compile(r"(response|answer|antwort)[\W_]*\d+", re.IGNORECASE)


def _proposal(form: Form, table: Table, labels: Row, import_ids: Row) -> Proposal:
    """Work out which columns name the learner, which are metadata, and which hold responses."""
    headers = table.headers
    own = {role: at for role, pattern in form.learner.items() if (at := find_column(headers, pattern)) is not None}
    about = {"run": form.serial, "time": form.time, "attempt": form.attempt}
    roles = by_position({role: find_column(headers, pattern) for role, pattern in about.items()})
    states = (find_column(headers, pattern) for pattern, _ in (form.unfinished, form.trial_run))
    metadata = {*roles, *states, *own.values(), *_metadata(form, headers)}
    candidates = [*own.items(), *_learner_columns(headers, labels, metadata)]
    # A form may have both the platform's column for a role and a question for it. The first that is filled in counts.
    candidates.sort(key=lambda candidate: not set(table.cells(candidate[1])) - {"", "anonymous"})
    roles |= by_position(dict(reversed(candidates)))
    embedded = [
        at for at, name in enumerate(import_ids) if name and "QID" not in name and word_count(table.cells(at)) <= 1
    ]
    roles |= _own_columns(table, labels, {*roles, *(() if form is PLAIN else metadata)})
    others = {*roles, *metadata, *embedded, *(at for _, at in candidates)}
    chosen, added = _response_columns(form, headers, labels, others)
    of = {at + 1: at for at in chosen if form.quiz and _has_points(headers, at)}
    roles |= dict.fromkeys(of, "points")
    roles |= {at: "ungraded" if at in added else "response" for at in chosen}
    asked = {}
    for at, name in enumerate(numbered(map(item_id, headers))):
        question = labels[at] if " " in labels[at] or labels[at] != headers[at] else ""
        typed = "QID" not in import_ids[at] or "TEXT" in import_ids[at] or len(set(table.cells(at))) > _MOST_OPTIONS
        qid = _IMPORT_ID.search(import_ids[at])
        asked[at] = Item(name or str(at + 1), kind_if(not typed), question, platform_id=qid[1] if qid else "")
    return proposal(
        _without_codes(form, table, chosen),
        roles,
        of=of,
        asked=asked,
        guessed=[at for at in range(len(headers)) if at not in metadata],
        items="header",
        skip=rows_with(table, form.trial_run[0], *form.trial_run[1]),
        unfinished=rows_with(table, form.unfinished[0], *form.unfinished[1]),
        account=(form.account,) if form.account else (),
        lists=form.lists,
        choices=form is not PLAIN and not any(import_ids),
    )


def _own_columns(table: Table, labels: Row, taken: Collection[int | None]) -> dict[int, str]:
    """Return the roles of the columns with the occasion and with what the user records about the learners."""
    free = {at: header for at, header in enumerate(table.headers) if header and at not in taken}
    roles = {at: "own_person" for at, header in free.items() if usual_role(header) or usual_role(labels[at])}
    occasion = next((at for at, header in free.items() if is_occasion(header, table.cells(at))), None)
    roles |= by_position({"occasion": occasion})
    # In a vocabulary test, `Alter` and `Gruppe` are words to translate.
    words = [at for at in free if roles and at not in roles and free[at].isalpha() and mostly(is_word, table.cells(at))]
    is_vocabulary = 2 * len(words) > len(free) - len(roles)
    return {at: role for at, role in roles.items() if not (is_vocabulary and free[at].isalpha() and role != "occasion")}


def _has_points(headers: Row, at: int) -> bool:
    """Return whether a quiz's question is followed by its points."""
    following = headers[at + 1] if at + 1 < len(headers) else ""
    return headers[at] in _repeated(following) and "feedback" not in following.replace(headers[at], "").lower()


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


def _without_codes(form: Form, table: Table, slots: Sequence[int]) -> Table:
    """Blank the codes for a missing response. Where a code marks every skipped question, an empty one was not shown."""
    if form is QUALTRICS and any(_SEEN_BUT_UNANSWERED in row for row in table.rows):
        meanings = {_SEEN_BUT_UNANSWERED: "", "": UNSHOWN}
        return table.with_cells({at: [meanings.get(cell, cell) for cell in table.cells(at)] for at in slots})
    closed = (
        at for at in slots if form.missing and all(re.fullmatch(r"-?[1-9]?\d?", cell) for cell in set(table.cells(at)))
    )
    return table.cleaned(closed, lambda cell: "" if cell == form.missing else cell)

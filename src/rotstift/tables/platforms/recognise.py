"""Whose export a worksheet is, and where its header stands."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.tables.formats.worksheets import Worksheet
from rotstift.tables.platforms import (
    canvas,
    forms,
    gorilla,
    ilias,
    jspsych,
    moodle,
    moodle_grades,
    own,
    pcibex,
    psychopy,
)
from rotstift.tables.platforms.proposal import Proposal
from rotstift.tables.reading.roles import NAMING_ROLES, find_roles, has_columns
from rotstift.tables.reading.table import HEADER_SEARCH_ROWS, Table, header_position, one_line
from rotstift.tables.reading.wide_export import our_wide_columns

Signature = Callable[[Sequence[str]], bool]  # whether a row is the header of some platform

PLAIN = "table"  # the key of a table of no platform
GRADES = "moodle-grades"


class Platform(NamedTuple):
    """A platform: its name in the summary, how its header is known, and what it makes of its table."""

    name: Message
    matches: Signature
    propose: Callable[[Table], Proposal]


def recognise(worksheet: Worksheet, at: int | None = None, only: str = "") -> tuple[int, str]:
    """Return the position of the worksheet's header, unless it is given, and the key of its platform."""
    likeliest = header_position(worksheet.rows) if at is None else at
    places = range(min(likeliest + 2, HEADER_SEARCH_ROWS, len(worksheet.rows))) if at is None else [at]
    rows = {place: tuple(map(one_line, worksheet.rows[place])) for place in places}
    for key in [GRADES, only] if only == "moodle" else [only] if only else PLATFORMS:
        for place, row in rows.items():
            if (place <= likeliest or _may_precede_header(rows[likeliest])) and _is_header_of(key, row):
                return place, key
    return likeliest, PLAIN


@lru_cache(maxsize=64)  # the files of a folder share their header
def _is_header_of(key: str, row: tuple[str, ...]) -> bool:
    return key in PLATFORMS and PLATFORMS[key].matches(row)


def _may_precede_header(row: Sequence[str]) -> bool:
    """Return whether a platform's header may follow this likelier one, as it follows `V1` in old Qualtrics files."""
    return row[0] == "V1" or not find_roles(row)


def _having(*patterns: str) -> Signature:
    """Return the signature of headers in which each pattern matches the `header_key` of a column."""
    return lambda headers: has_columns(headers, *patterns)


def _unless_long(matches: Signature) -> Signature:
    """Narrow a signature to tables that are not long: a timestamp beside an item and a response makes no form."""

    def matches_wide(headers: Sequence[str]) -> bool:
        roles = find_roles(headers)
        return not ("response" in roles and roles.keys() & NAMING_ROLES) and matches(headers)

    return matches_wide


def _form(name: Message, form: forms.Form, *patterns: str) -> Platform:
    return Platform(name, _unless_long(_having(*patterns)), form.propose)


_GORILLA = _having("eventindex|participantprivateid", "response", "responsetype|zonetype|questionkey")
PLATFORMS = {
    "rotstift": Platform(Message("Rotstift's wide export"), lambda row: bool(our_wide_columns(row)), own.propose_wide),
    "rotstift-totals": Platform(Message("Rotstift's totals"), _unless_long(_having("gradedsofar")), own.refuse_totals),
    "ilias": Platform(Message("ILIAS"), ilias.is_overview, ilias.refuse_points),
    "canvas": Platform(Message("Canvas"), canvas.is_canvas, canvas.propose),
    GRADES: Platform(Message("Moodle's Grades report"), moodle_grades.is_grades, moodle_grades.propose),
    "moodle": Platform(Message("Moodle"), _unless_long(moodle.is_moodle), moodle.propose),
    "jspsych": Platform(Message("jsPsych"), _having("trialtype", "trialindex", "timeelapsed|rt"), jspsych.propose),
    "gorilla": Platform(Message("Gorilla"), _GORILLA, gorilla.propose),
    "gorilla-wide": _form(Message("Gorilla"), gorilla.WIDE, "participantprivateid", "treenodekey"),
    "psychopy": Platform(Message("PsychoPy"), _having("psychopyversion|.+this(trialn|repn)"), psychopy.propose),
    "pcibex": Platform(Message("PCIbex"), _having("pennelementtype", "parameter", "value"), pcibex.propose),
    "qualtrics": _form(Message("Qualtrics"), forms.QUALTRICS, "startdate", "enddate", "responseid|finished"),
    "sosci": _form(Message("SoSci Survey"), forms.SOSCI, "case", "questnnr|mode", "started|lastdata"),
    "limesurvey": _form(Message("LimeSurvey"), forms.LIMESURVEY, "lastpage|letzteseite", "startlanguage|startsprache"),
    "microsoft": _form(
        Message("Microsoft Forms"), forms.MICROSOFT, "starttime|startzeit", "completiontime|fertigstellungszeit"
    ),
    "google": _form(Message("Google Forms"), forms.GOOGLE, "timestamp|zeitstempel"),
}

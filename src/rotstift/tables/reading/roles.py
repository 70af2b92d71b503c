"""What a column can mean, and the English and German headers that say so."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rotstift.errors import InputError
from rotstift.tables.summary import MAX_QUOTED

# Each role's headers as patterns over `header_key`, the surest first.
_HEADERS = {
    "student": (
        r"student(in|id)?|(participant|subject|subj|learner|candidate|person|respondent)(id|code|number|nr|no)?"
        r"|(teilnehmer|teilnehmende|schüler|schueler|prüfling|pruefling|proband|kandidat|lerner)(in)?(id|code|nr|nummer)?"
        r"|studierender?|lernender?|versuchsperson|vpn?(id|code|nr)?|tn(id|nr)?|pseudonym|prolificp?id|workerid|userid",
        r"id|pid|kennung",
    ),
    "name": (r"(full|your|student|participant|vollständiger|ihr|dein)?name|vorundnachname|nameundvorname|namevorname",),
    "first_name": (r"(recipient)?firstname|givenname|vorname",),
    "last_name": (r"(recipient)?lastname|surname|familyname|nachname|familienname",),
    "email": (r"(recipient|your)?e?mail(address|adresse)?",),
    "idnumber": (r"idnumber|idnummer|matrikel(nummer|nr)?|matriculationnumber|student(number|no)|sisid",),
    "username": (r"username|login|benutzername|nutzername|anmeldename",),
    "item": (r"(item|task|aufgaben?)(id|nr|no|number|nummer)?|(question|frage|fragen|prompt)(id|nr|no|number|nummer)",),
    "response": (
        r"(student|learner|schüler|lerner)?(responses?|answers?|antwort(en)?)(text)?",
        r"text|eingabe|transcript(ion)?|transkript(ion)?",
    ),
    "question": (r"question(text)?|frage(text|ntext|stellung)?|prompt|aufgabenstellung|aufgabentext",),
    "reference": (
        r"references?(answers?)?|(right|correct|model|target)answers?|solution|referenz(antwort(en)?)?"
        r"|(muster)?l(ö|oe)sung(en)?|musterantwort(en)?|richtigeantwort(en)?",
    ),
    "stimulus": (r"stimulus(text|satz|sentence)?|(target)?sentence|(ziel)?satz", r"target|stim|vorlage"),
    "keywords": (r"keywords?|schl(ü|ue)sselw(ö|oe)rter|stichw(ö|oe)rter|stichworte",),
    "scale": (r"scale|skala",),
    "weight": (r"weight|gewicht(ung)?",),
    "language": (r"language|lang|sprache",),
    "score": (r"humanscores?", r"score|punkte|punktzahl|bewertung", r"grade|points|marks?|note|gold"),
}
_PATTERNS = [
    (rank, role, re.compile(pattern)) for role, ranked in _HEADERS.items() for rank, pattern in enumerate(ranked)
]
_ROLE_HEADER_LIMIT = 60  # characters
_HEADERS_SHOWN = 30
# Every platform asks about every header, which takes seconds in a table with thousands of columns.
_REMEMBERED_HEADERS = 2**15

ROLES = tuple(_HEADERS)
DETAILS = ("email", "idnumber", "username")  # what a gradebook can match a learner on
LEARNER_ROLES = ("student", *DETAILS, "name", "first_name", "last_name")

# A role's header as the user names it. Several for `response` make a wide table; an empty one switches the role off.
Columns = Mapping[str, str | Sequence[str]]


class ColumnsNeeded(InputError):
    """The user has to say which column is which, choosing from `headers`."""

    def __init__(self, template: str, /, *, headers: Sequence[str], **values: object) -> None:
        self.headers = tuple(filter(None, headers))
        shown = ", ".join(header[:MAX_QUOTED] for header in self.headers[:_HEADERS_SHOWN])
        if len(self.headers) > _HEADERS_SHOWN:
            shown += " …"
        super().__init__(template, headers=shown, **values)


@lru_cache(maxsize=_REMEMBERED_HEADERS)
def header_key(header: str) -> str:
    """Return a header without case, spaces and punctuation: `E-Mail-Adresse ` is `emailadresse`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).lower())


def find_column(headers: Sequence[str], pattern: str) -> int | None:
    """Return the first column whose `header_key` matches the pattern. An empty pattern finds none."""
    matches = (at for at, header in enumerate(headers) if pattern and re.fullmatch(pattern, header_key(header)))
    return next(matches, None)


def has_columns(headers: Sequence[str], *patterns: str) -> bool:
    return all(find_column(headers, pattern) is not None for pattern in patterns)


def find_roles(headers: Sequence[str]) -> dict[str, int]:
    """Return the column of each role that the headers name: the surest, and the first among equals."""
    found = []
    for column, header in enumerate(headers):
        # `Name?` is a question, and names no role.
        if len(header) < _ROLE_HEADER_LIMIT and not header.endswith("?"):
            rank, role = _rank_and_role(header)
            if role:
                found.append((rank, column, role))
    return {role: column for _, column, role in sorted(found, reverse=True)}


@lru_cache(maxsize=_REMEMBERED_HEADERS)
def _rank_and_role(header: str) -> tuple[int, str]:
    key = header_key(header)
    return next(((rank, role) for rank, role, pattern in _PATTERNS if pattern.fullmatch(key)), (0, ""))

"""What a column can mean, and the English and German headers that say so."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rotstift.errors import InputError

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
# Each alternative is a group called after its role and its rank: `score1`.
_ANY_ROLE = re.compile(
    "|".join(f"(?P<{role}{rank}>{pattern})" for role, ranked in _HEADERS.items() for rank, pattern in enumerate(ranked))
)
_REMEMBERED_HEADERS = 2**15

ROLES = tuple(_HEADERS)
DETAILS = ("email", "idnumber", "username")
PERSON_ROLES = ("student", *DETAILS, "name", "first_name", "last_name")

# A role's header as the user names it. Several for `response` make a wide table; an empty one switches the role off.
Columns = Mapping[str, str | Sequence[str]]


class ColumnsNeeded(InputError):
    """The user has to say which column is which, choosing from `headers`."""

    def __init__(self, template: str, /, *, headers: Sequence[str], **values: object) -> None:
        self.headers = tuple(filter(None, headers))
        shown = ", ".join(header[:60] for header in self.headers[:30]) + " …" * (len(self.headers) > 30)
        super().__init__(template, headers=shown, **values)


@lru_cache(maxsize=_REMEMBERED_HEADERS)
def header_key(header: str) -> str:
    """A header without case, spaces and punctuation: `E-Mail-Adresse ` is `emailadresse`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).lower())


def find_column(headers: Sequence[str], pattern: str) -> int | None:
    """The first column whose `header_key` is matched by the pattern. An empty pattern finds none."""
    matches = (at for at, header in enumerate(headers) if pattern and re.fullmatch(pattern, header_key(header)))
    return next(matches, None)


def has_columns(headers: Sequence[str], *patterns: str) -> bool:
    return all(find_column(headers, pattern) is not None for pattern in patterns)


def find_roles(headers: Sequence[str]) -> dict[str, int]:
    """The column of each role that the headers name. `Name?` is a question, and names none."""
    groups = (_role_and_rank(header) if len(header) < 60 and not header.endswith("?") else "" for header in headers)
    found = [(group[-1], column, group[:-1]) for column, group in enumerate(groups) if group]
    return {role: column for _, column, role in sorted(found, reverse=True)}


@lru_cache(maxsize=_REMEMBERED_HEADERS)
def _role_and_rank(header: str) -> str | None:
    match = _ANY_ROLE.fullmatch(header_key(header))
    return match.lastgroup if match else None

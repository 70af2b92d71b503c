"""What a column can mean, and the English and German headers that say so."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rotstift.messages import Message

# Each role's headers as patterns over `header_key`, the surest first.
_HEADERS = {
    "student": (
        r"student(in|id)?|(participant|subject|subj|learner|candidate|person|respondent)(id|code|number|nr|no)?"
        r"|(teilnehmer|teilnehmende|schüler|schueler|prüfling|pruefling|proband|kandidat|lerner)(in)?(id|code|nr|nummer)?"
        r"|studierender?|lernender?|versuchsperson|vpn?(id|code|nr)?|tn(id|nr)?|pseudonym|prolificp?id|workerid|userid",
        r"id|pid|kennung",
    ),
    "name": (
        r"(full|your|student|participant|vollständiger|ihr|dein)?name|vorundnachname|vorname(und)?(nach)?name"
        r"|(nach)?name(und)?vorname|(last|sur)name(and)?firstname|first(name)?(and)?(last|sur)name"
        r"|name(de[sr]|of(the)?)(kind|schüler|teilnehm|studier|lern|child|student|pupil|participant|learner)\w{0,10}",
    ),
    "first_name": (r"(recipient)?firstname|givenname|vorname",),
    "last_name": (r"(recipient)?lastname|surname|familyname|nachname|familienname",),
    "email": (r"(recipient|your)?e?mail(address|adresse)?",),
    "idnumber": (
        r"idnumber|idnummer|matr(ikel)?(nummer|nr)|matrikel|matriculationnumber|student(id)?(number|no)|sisid",
    ),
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
    "guide": (r"(marking|scoring|grading)?guide|bewertungs(hinweise?|leitfaden|raster)|erwartungshorizont",),
    "span": (r"(target)?span|targetwords?|zielstelle",),
    "accepted": (r"acceptedforms?|akzeptierteform(en)?", r"accepted|akzeptiert"),
    "structure": (r"(target)?structure|(ziel)?struktur",),
    "grammatical": (r"grammatical(ity)?|grammatisch|grammatikalität",),
    "part": (r"(test)?(part|teil)|section",),
    "passage": (r"passage|l(ü|ue)ckentext",),
    "kind": (r"kind",),
    "maximum": (r"max(imum)?|max(imum|imale)?(points|score|marks?|punkte|punktzahl)|pointspossible|höchstpunktzahl",),
    "points": (r"platform(points|marks?)|plattformpunkte",),
    "occasion": (r"occasion|(mess|test|erhebungs)zeitpunkt|timepoint|testtime|prepost",),
    "scale": (r"scale|skala",),
    "weight": (r"weight|gewicht(ung)?",),
    "language": (r"language|lang|sprache",),
    "attempt": (r"(attempt|versuchs?)(nr|no|number|nummer)?",),
    "score": (r"humanscores?", r"score|punkte|punktzahl|bewertung", r"grade|points|marks?|note|gold"),
}
_PATTERNS = [
    (rank, role, re.compile(pattern)) for role, ranked in _HEADERS.items() for rank, pattern in enumerate(ranked)
]
_PRIVATE = re.compile(
    r"(your|dein|ihre?|deine)?(geburts(datum|tag|jahr|ort)[tmj]*|geb(datum)?|((date|year)ofbirth|birth(date|day|year)|dob)[dmy]*"
    r"|(home|postal)address|anschrift|(tele)?(phone|fon)(number|nummer|nr)|handynummer|ip(address|adresse))"
)
# These name a role only in a table of gaps.
GAP_NUMBER = "(gap|blank|l(ü|ue)cken?)(nr|no|number|nummer|id)?"
STEM, KEY = "stem|prefix|stamm|(wort)?anfang", "keys?|schlüssel"
_ROLE_HEADER_LIMIT = 60  # characters
# Every platform asks about every header, which takes seconds in a table with thousands of columns.
_REMEMBERED_HEADERS = 2**15

ROLE_NAMES = {
    "ignore": Message("Ignore"),
    "response": Message("Answer"),
    "ungraded": Message("Answer, not graded"),
    "closed": Message("Answer to a closed question"),
    "cloze": Message("Answers to several gaps"),
    "plain_points": Message("Points without an answer"),
    "points": Message("The platform's points"),
    "maximum": Message("Most points possible"),
    "student": Message("Person's id"),
    "name": Message("Name"),
    "first_name": Message("First name"),
    "last_name": Message("Last name"),
    "email": Message("Email address"),
    "idnumber": Message("ID number"),
    "username": Message("Username"),
    "run": Message("Stands in for a missing id"),
    "occasion": Message("Occasion"),
    "own_person": Message("Own column, about the person"),
    "own_item": Message("Own column, about the item"),
    "own_response": Message("Own column, about the answer"),
    "item": Message("Item"),
    "question": Message("Question"),
    "stimulus": Message("Stimulus"),
    "trial": Message("Stands in for a missing item"),
    "box": Message("Name of the text box"),
    "reference": Message("Reference answer"),
    "keywords": Message("Keywords"),
    "guide": Message("Marking guide"),
    "part": Message("Part of the test"),
    "kind": Message("Kind of item"),
    "passage": Message("Text with gaps"),
    "gap": Message("Number of the gap"),
    "stem": Message("Letters before the gap"),
    "span": Message("Target words"),
    "accepted": Message("Accepted forms"),
    "structure": Message("Target structure"),
    "grammatical": Message("Whether the stimulus is grammatical"),
    "scale": Message("Scale"),
    "weight": Message("Weight"),
    "language": Message("The item's language"),
    "score": Message("Score"),
    "checked_score": Message("Score, all checked by raters"),
    "attempt": Message("Number of the attempt"),
    "marked": Message("Marks the attempt that counts"),
    "time": Message("Time of handing in"),
}
ROLES = tuple(ROLE_NAMES)
IGNORE = "ignore"
RESPONSE_ROLES = ("response", "ungraded", "closed", "cloze", "plain_points")
OWN_ROLES = ("own_person", "own_item", "own_response")
# Any other has one column, or one for each column of responses.
REPEATABLE_ROLES = (IGNORE, *RESPONSE_ROLES, *OWN_ROLES, "run")
# In a table with a row per learner, these belong to the responses before them.
FOLLOWING_ROLES = ("points", "maximum", "score", "checked_score", "own_item", "own_response")
NAMING_ROLES = ("item", "stimulus", "question", "gap")  # those that can name an item, the surest first
TARGET_ROLES = ("span", "accepted", "structure", "grammatical")
ITEM_ROLES = (
    "question",
    "stimulus",
    "reference",
    "keywords",
    "guide",
    "scale",
    "weight",
    "language",
    "part",
    "kind",
    "maximum",
    "passage",
    "gap",
    "stem",
    *TARGET_ROLES,
)
DETAILS = ("email", "idnumber", "username")  # what a gradebook can match a learner on
LEARNER_ROLES = ("student", *DETAILS, "name", "first_name", "last_name")

# A role's header as the user names it. Several for `response` make a wide table; an empty one switches the role off.
Columns = Mapping[str, str | Sequence[str]]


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


def role_of(header: str) -> str:
    """Return the role that a header names, or an empty text."""
    return next(iter(find_roles([header])), "")


def is_private(header: str) -> bool:
    """Return whether a header asks for a personal detail that names no role, such as the date of birth."""
    return bool(_PRIVATE.fullmatch(header_key(header)))


def is_sure(header: str) -> bool:
    """Return whether a header names a role and can hardly mean anything else, as `Text` and `Target` can."""
    rank, role = _rank_and_role(header)
    return bool(role) and not rank


@lru_cache(maxsize=_REMEMBERED_HEADERS)
def _rank_and_role(header: str) -> tuple[int, str]:
    key = header_key(header)
    return next(((rank, role) for rank, role, pattern in _PATTERNS if pattern.fullmatch(key)), (0, ""))

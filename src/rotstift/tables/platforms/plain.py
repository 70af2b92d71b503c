"""Tables of no platform, with a row per response or a row per learner."""

import re
from collections.abc import Mapping, Sequence

from rotstift.tables.platforms import forms
from rotstift.tables.platforms.proposal import Proposal, by_position, proposal
from rotstift.tables.reading.content import mostly
from rotstift.tables.reading.own_columns import is_personal, usual_role
from rotstift.tables.reading.roles import (
    GAP_NUMBER,
    IGNORE,
    KEY,
    LEARNER_ROLES,
    NAMING_ROLES,
    RESPONSE_ROLES,
    STEM,
    find_column,
    find_roles,
    header_key,
    is_private,
    role_of,
)
from rotstift.tables.reading.table import Table

_ASKS = re.compile(r".*\?|(q|f|item|question|frage|aufgabe|response|answer|antwort)[\W_]*\d+", re.IGNORECASE)
_POINTS = re.compile(r"-?(0|[1-9]\d{0,2})?([.,]\d+)?( ?/ ?\d+([.,]\d+)?)?|–|NA")
_SUM = re.compile(r"total\w*|summe?|gesamt\w*|score|points|punkte|punktzahl|ergebnis|result")
_NO_POINTS = re.compile(
    r"(subtotal|teilsumme).*|(end|final)?(note|grade)|level|niveau|prozent|percent(age)?|(lfd)?(nr|no)|ungraded"
    r"|(response|answer|antwort)\d+|dat(e|um)"
)
# How surely a header is that of responses, the surest first.
NAMES_RESPONSES, NAMES_ITEMS, NAMES_PEOPLE, NAMES_NOTHING = range(4)


def familiarity(headers: Sequence[str]) -> int:
    """Return what a row names, read as a header."""
    roles = find_roles(headers).keys()
    if "response" in roles:
        return NAMES_RESPONSES
    if roles & NAMING_ROLES or any(map(_ASKS.fullmatch, headers)):
        return NAMES_ITEMS
    return NAMES_PEOPLE if roles & LEARNER_ROLES else NAMES_NOTHING


def propose(table: Table, given: Mapping[int, str], items: str) -> Proposal:
    """Propose a plan by the headers. `given` has the roles that the user has decided, and `items` their origin."""
    free = ["" if at in given else header for at, header in enumerate(table.headers)]
    found = find_roles(free)
    found |= _gap_columns(free, found)
    roles = by_position({role: at for role, at in found.items() if role not in given.values()}) | dict(given)
    if items == "header" or (not items and _is_wide(table.headers, roles, given)):
        return _as_points(forms.PLAIN.propose(table))
    for at, role in roles.items():
        if role in ("response", "item", "student") and at not in given:
            table.index(table.headers[at])  # refuses a header that stands twice
    return proposal(table.unmasked(), roles, guessed=range(len(table.headers)))


def vocabulary(table: Table) -> list[str]:
    """Return the words to translate, where `question` and `answer` are two of them and each row is a learner."""
    roles = table.roles()
    if not {"question", "response"} <= roles.keys() or roles.keys() & {"item", "stimulus"}:
        return []
    words = [
        header
        for at, header in enumerate(table.headers)
        if header.isalpha() and role_of(header) not in LEARNER_ROLES and mostly(str.isalpha, table.cells(at))
    ]
    asked = {table.headers[roles[role]] for role in ("question", "response")}
    learners = list(zip(*(table.cells(roles.get(role)) for role in LEARNER_ROLES), strict=True))
    one_row_each = len(set(learners)) == len(table) or find_column(table.headers, "timestamp|zeitstempel") == 0
    unknown = [header for header in words if not (role_of(header) or usual_role(header))]
    agreeing = 2 * len(set(map(str.lower, table.cells(roles["question"])))) <= len(table) + 1
    return words if asked <= set(words) and len(unknown) > 1 and one_row_each and agreeing else []


def _gap_columns(headers: Sequence[str], found: Mapping[str, int]) -> dict[str, int]:
    """Return the further roles of a table with a row per gap, in which `text` is the passage."""
    patterns = {"gap": GAP_NUMBER, "stem": STEM, "reference": KEY, "passage": "text(id|nr|no)?"}
    places = {role: find_column(headers, pattern) for role, pattern in patterns.items() if role not in found}
    roles = {role: at for role, at in places.items() if at is not None and at not in found.values()}
    known = roles.keys() | found.keys()
    return roles if "response" in known and len(known & {"gap", "stem", "reference"}) > 1 else {}


def _as_points(proposed: Proposal) -> Proposal:
    """Read a table whose columns hold numbers, and ask nothing, as points. Its few texts describe the learners."""
    table, plan = proposed.table, proposed.plan
    answers = plan.headers(*RESPONSE_ROLES)
    if any(header.endswith("?") for header in answers):
        return proposed
    numeric = [
        header
        for header in plan.headers(IGNORE, *RESPONSE_ROLES)
        if not (_NO_POINTS.fullmatch(header_key(header)) or is_private(header) or role_of(header) in LEARNER_ROLES)
        and not header.startswith("[")
        and mostly(_POINTS.fullmatch, table.column(header))
    ]
    typed = [header for header in answers if header not in numeric and any(table.column(header))]
    points = [header for header in numeric if not _SUM.fullmatch(header_key(header))] or numeric[:1]
    if not points or 2 * len(typed) > len(points) or any(map(_ASKS.fullmatch, typed)):
        return proposed
    roles = dict.fromkeys(answers, IGNORE) | dict.fromkeys(points, "plain_points")
    roles |= {header: "own_person" for header in typed if not is_personal(header, table.column(header))}
    return proposed._replace(plan=plan.with_roles(roles))


def _is_wide(headers: Sequence[str], roles: Mapping[int, str], given: Mapping[int, str]) -> bool:
    if set(roles.values()).intersection(NAMING_ROLES):
        return False
    if named := sum(role in RESPONSE_ROLES for role in given.values()):
        return named > 1 or "plain_points" in given.values()
    if any(map(_ASKS.fullmatch, headers)):
        return True
    return "response" not in roles.values() and bool(set(roles.values()).intersection(LEARNER_ROLES))

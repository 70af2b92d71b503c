"""Tables of no platform, with a row per response or a row per learner."""

import re
from collections.abc import Mapping, Sequence

from rotstift.tables.platforms import forms
from rotstift.tables.platforms.proposal import Proposal, by_position, proposal
from rotstift.tables.reading.roles import LEARNER_ROLES, NAMING_ROLES, RESPONSE_ROLES, find_roles
from rotstift.tables.reading.table import Table

_ASKS = re.compile(r".*\?|(q|f|item|question|frage|aufgabe|response|answer|antwort)[\W_]*\d+", re.IGNORECASE)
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
    found = find_roles(["" if at in given else header for at, header in enumerate(table.headers)])
    roles = by_position({role: at for role, at in found.items() if role not in given.values()}) | dict(given)
    if items == "header" or (not items and _is_wide(table.headers, roles, given)):
        return forms.PLAIN.propose(table)
    for at, role in roles.items():
        if role in ("response", "item", "student") and at not in given:
            table.index(table.headers[at])  # refuses a header that stands twice
    return proposal(table.unmasked(), roles, guessed=range(len(table.headers)))


def _is_wide(headers: Sequence[str], roles: Mapping[int, str], given: Mapping[int, str]) -> bool:
    if set(roles.values()).intersection(NAMING_ROLES):
        return False
    if named := sum(role in RESPONSE_ROLES for role in given.values()):
        return named > 1
    if any(map(_ASKS.fullmatch, headers)):
        return True
    return "response" not in roles.values() and bool(set(roles.values()).intersection(LEARNER_ROLES))

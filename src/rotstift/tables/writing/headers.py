"""The headers that mean something in a table of scores, and so cannot name an item or an own column in an export."""

import re
from collections.abc import Collection, Iterable

from rotstift.tables.reading.roles import header_key, role_of

# The patterns of further roles. Here the score is the one that counts, also beside a `human_score`.
SCORE_TABLE_ROLES = {
    "score": r"score",
    "occasion": r"occasion|session|wave|testtime|time(point)?|(mess|test)?zeitpunkt|termin",
    "part": r"part|section|(test)?teil",
    "passage": r"passage|textid",
    "gap": r"gap|l(ü|ue)cke",
}
# Sums of the other columns, and what Rotstift's exports say about a grade.
_DERIVED = re.compile(
    r"(sub)?total.*|sum(me)?|gesamt.*|level|niveau|ungraded|gradedsofar|provisional|missing|source|confidence|rater"
    r"|comment|suggested|disputed|scorer|kind|transcribedby"
)
_ROLES = re.compile("|".join(SCORE_TABLE_ROLES.values()))


def is_derived(header: str) -> bool:
    return bool(_DERIVED.fullmatch(header_key(header)))


def free_headers(wanted: Iterable[str], prefix: str, taken: Collection[str]) -> list[str]:
    """Return the headers, with the prefix before each that is taken or that a reader would give a meaning."""
    used = [*taken]
    for header in wanted:
        free = header
        while free in used or role_of(free) or is_derived(free) or _ROLES.fullmatch(header_key(free)):
            free = prefix + free
        used.append(free)
    return used[len(taken) :]

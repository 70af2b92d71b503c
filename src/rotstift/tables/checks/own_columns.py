"""Which unused columns of a table with a row per response are the user's own, and what they vary with."""

import re
from collections.abc import Sequence

from rotstift.tables.checks.checker import Checker
from rotstift.tables.reading.added_columns import is_office_header
from rotstift.tables.reading.own_columns import is_occasion, is_personal, may_be_occasion, usual_role
from rotstift.tables.reading.roles import IGNORE, LEARNER_ROLES, NAMING_ROLES, header_key, role_of
from rotstift.tables.writing.headers import is_derived

_TELLING = 3  # so many of these headers show an export of Rotstift's
_OURS = re.compile(r"rating.*|(automatic)?score|reasons")


def occasion(check: Checker) -> None:
    """A column such as `session` names occasions if it says so, or if people meet their items again in another."""
    trials = list(zip(check.key(*LEARNER_ROLES), check.items(), strict=True))
    for header in () if check.plan.headers("occasion") else check.guessed(IGNORE):
        cells = check.columns[header]
        if is_occasion(header, cells) or (
            may_be_occasion(header)
            and check.plan.headers(*LEARNER_ROLES)
            and check.plan.headers(*NAMING_ROLES)
            and len(set(cells)) ** 2 <= len(cells)
            and len(set(trials)) < len(set(zip(trials, cells, strict=True))) == len(trials)
        ):
            check.assign(header, "occasion")
            return


def own_columns(check: Checker) -> None:
    """Keep the user's own columns with what they vary with. Of a platform's, only those with a usual header are."""
    # Rotstift's exports have the own columns after all of theirs.
    ours = [at for at, header in enumerate(check.columns) if _is_ours(header)]
    theirs = set(list(check.columns)[ours[-1] + 1 if len(ours) >= _TELLING else 0 :])
    headers = [header for header in check.plan.headers(IGNORE) if header in theirs and _is_own(check, header)]
    if not headers or check.plan.people == "header":
        return

    def whole(*headers: str) -> list[tuple[str, ...]]:
        """Return all rows' cells, since a sample may hide that a column varies."""
        columns = [[cell for table in check.tables for cell in table.column(header)] for header in headers]
        return list(zip(*columns, strict=True)) or [()] * sum(map(len, check.tables))

    sources = [at for at, table in enumerate(check.tables) for _ in range(len(table))]
    people = whole(*check.plan.headers(*LEARNER_ROLES, "run", "occasion"))
    items = whole(*check.plan.headers(*NAMING_ROLES, "passage") or check.plan.headers("trial"))
    keys: dict[str, Sequence[object]] = {
        "own_person": list(zip(sources, people, strict=True)) if check.plan.people != "column" else people,
        "own_item": sources if check.plan.items != "column" else items,
    }
    if check.plan.people == "row" or not (check.plan.people != "column" or check.plan.headers(*LEARNER_ROLES, "run")):
        keys["own_person"] = range(len(sources))
    counts = {role: len(set(own)) for role, own in keys.items()}
    roles = {}
    for header in headers:
        cells, usual = whole(header), usual_role(header)
        fitting = [role for role, own in keys.items() if len(set(zip(own, cells, strict=True))) == counts[role]]
        # Where nothing recurs, every column fits.
        telling = [role for role in fitting if counts[role] < len(cells)]
        roles[header] = usual if usual in (*fitting, "own_response") else next(iter(telling), "own_response")
    check.plan = check.plan.with_roles(roles)


def _is_own(check: Checker, header: str) -> bool:
    cells = check.columns[header]
    if header in check.settled or not any(cells):
        return False
    if usual_role(header):
        return True
    if check.plan.platform != "table" or header not in check.open or header.startswith("["):
        return False
    return not (role_of(header) or _is_ours(header) or is_office_header(header) or is_personal(header, cells))


def _is_ours(header: str) -> bool:
    return is_derived(header) or bool(_OURS.fullmatch(header_key(header)))

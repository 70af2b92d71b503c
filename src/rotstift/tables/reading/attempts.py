"""Who is who among the rows of a wide table, and which of a person's attempts counts."""

from collections import defaultdict
from collections.abc import Sequence

from rotstift.messages import Message
from rotstift.records import Person
from rotstift.tables.reading.draft import Attempt, Draft, numbered
from rotstift.tables.summary import quoted

ATTEMPT_RULES = ("last", "first", "all")


def settle_attempts(draft: Draft, rule: str) -> None:
    """Turn the draft's attempts into people and responses. Files that share no item are parts of a test."""
    parts: list[tuple[set[str], list[Attempt]]] = []
    for attempts in filter(None, draft.attempts):
        items = set[str]().union(*(attempt.answers.items for attempt in attempts))
        if part := next((part for part in parts if part[0] & items), None):
            part[0].update(items)
            part[1].extend(attempts)
        else:
            parts.append((items, attempts))
    for _, attempts in parts:
        _settle(attempts, rule, draft)
    draft.attempts.clear()


def _settle(attempts: Sequence[Attempt], rule: str, draft: Draft) -> None:
    """Namesakes are numbered in the order in which they handed in, so a latecomer never takes another's id."""
    accounts: dict[object, list[Attempt]] = defaultdict(list)
    for attempt in _in_order(attempts):
        accounts[attempt.account or id(attempt)].append(attempt)
    chosen = [attempt for group in accounts.values() for attempt in _counting(group, rule, draft)]
    names = [attempt.person.id or draft.nameless() for attempt in chosen]
    ids = dict(zip(map(id, chosen), numbered(names), strict=True))
    for attempt in attempts:
        if student := ids.get(id(attempt)):
            draft.people.setdefault(student, Person(student, attempt.person.name, attempt.person.details))
            draft.add([student] * len(attempt.answers.items), attempt.answers)
    if repeated := [name for name, student in zip(names, ids.values(), strict=True) if name != student]:
        draft.notes.append(
            Message(
                "These names stand in several rows. Each row is kept as a person of its own: {names}.",
                names=quoted(repeated),
            )
        )
    if unfinished := [ids[id(attempt)] for attempt in chosen if not attempt.finished]:
        draft.notes.append(
            Message("These people did not finish. Their answers so far are kept: {names}.", names=quoted(unfinished))
        )


def _in_order(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Finished before unfinished; by time where every time can be read, else as in the files."""
    timed = {state: all(attempt.time for attempt in attempts if attempt.finished is state) for state in (True, False)}
    return sorted(attempts, key=lambda attempt: (not attempt.finished, timed[attempt.finished] and attempt.time))


def _counting(attempts: Sequence[Attempt], rule: str, draft: Draft) -> Sequence[Attempt]:
    if len(attempts) == 1:
        return attempts
    if all(attempt.attempt is not None for attempt in attempts):
        attempts = sorted(attempts, key=lambda attempt: attempt.attempt or 0)
    if rule == "all":
        return attempts
    finished = [attempt for attempt in attempts if attempt.finished] or attempts
    counts = finished[0 if rule == "first" else -1]
    for attempt in attempts:
        if attempt is counts:
            continue
        if not attempt.finished:
            reason = Message("an unfinished attempt by someone whose other attempt counts.")
        elif rule == "first":
            reason = Message("a later attempt; the first finished one counts.")
        else:
            reason = Message("an earlier attempt; the last finished one counts.")
        draft.leave_rows(attempt.file, [attempt.row], reason)
    return [counts]

"""Who is who among attempts, and which of a learner's attempts counts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rotstift.messages import Message
from rotstift.tables.reading.draft import Attempt, Draft
from rotstift.tables.reading.table import numbered
from rotstift.tables.summary import quoted

ATTEMPT_NAMES = {
    "last": Message("The last finished attempt"),
    "first": Message("The first finished attempt"),
    "all": Message("Every attempt, as a person of its own"),
    "marked": Message("The attempt that the platform marks"),
}
ATTEMPT_RULES = tuple(ATTEMPT_NAMES)


def settle_attempts(draft: Draft, rule: str) -> None:
    """Turn the draft's attempts into learners and responses. Files that share no item are parts of a test."""
    parts: list[tuple[set[str], list[Attempt]]] = []
    for attempts in filter(None, draft.attempts):
        items = set[str]().union(*(attempt.responses.items for attempt in attempts))
        for part_items, part_attempts in parts:
            if part_items & items:
                part_items.update(items)
                part_attempts.extend(attempts)
                break
        else:
            parts.append((items, attempts))
    for items, attempts in sorted(parts, key=lambda part: (not part[0], part[1][0].beside)):
        joined = _joined(attempts, draft) if attempts[0].beside and draft.learners else attempts
        for occasion in dict.fromkeys(attempt.occasion for attempt in joined if items):
            _settle_part([attempt for attempt in joined if attempt.occasion == occasion], rule, draft)
    draft.attempts.clear()


def _joined(attempts: Sequence[Attempt], draft: Draft) -> list[Attempt]:
    """Give rows without answers the ids of the learners who have their account or, if they state none, their name."""
    owners: dict[str, set[str]] = defaultdict(set)
    occasions = defaultdict(list)
    for known in draft.learners.values():
        occasions[known.student].append(known.occasion)
        for key in (known.student, *known.details.values(), known.name, " ".join(known.name.split(", ")[::-1])):
            owners[key.lower()].add(known.student)
    joined, strangers = [], []
    for attempt in attempts:
        keys = filter(None, (attempt.learner.id, *attempt.learner.details.values()))
        found = next((min(owners[key.lower()]) for key in keys if len(owners[key.lower()]) == 1), "")
        learner = replace(attempt.learner, id=found or attempt.learner.id)
        joined.append(attempt._replace(learner=learner))
        strangers += [] if found else [learner.id]
        for occasion in occasions[found]:
            if attempt.occasion in ("", occasion):
                draft.meet(learner, occasion)
    if strangers:
        draft.notes.append(
            Message(
                "These people of {file} match nobody in the other files: {names}.",
                file=attempts[0].file,
                names=quoted(strangers),
            )
        )
    return joined


def _settle_part(attempts: Sequence[Attempt], rule: str, draft: Draft) -> None:
    """Add the attempts that count in one part of a test to the draft.

    Namesakes are numbered in the order in which they handed in, so a latecomer never takes another's id.
    """
    accounts: dict[object, list[Attempt]] = defaultdict(list)
    for attempt in _in_order(attempts):
        accounts[attempt.account or id(attempt)].append(attempt)
    chosen = [attempt for group in accounts.values() for attempt in _counting(group, rule, draft)]
    spelt = {account: group[0].learner.id for account, group in accounts.items()}  # a retake keeps the first's id
    names = [spelt[attempt.account or id(attempt)] or draft.next_row_id() for attempt in chosen]
    ids = dict(zip(map(id, chosen), numbered(names), strict=True))
    for attempt in attempts:
        if learner_id := ids.get(id(attempt)):
            learner_id = draft.meet(replace(attempt.learner, id=learner_id), attempt.occasion)
            draft.add([learner_id] * len(attempt.responses.items), attempt.responses)
    if repeated := [name for name, learner_id in zip(names, ids.values(), strict=True) if name != learner_id]:
        draft.notes.append(
            Message(
                "These names stand in several rows. Each row is kept as a person of its own: {names}.",
                names=quoted(repeated),
            )
        )
    for group in accounts.values():
        if len(own := {name.lower(): name for attempt in group if (name := attempt.learner.name)}) > 1:
            draft.notes.append(
                Message("These names share an account, and count as one person: {names}.", names=quoted(own.values()))
            )
    if unfinished := [ids[id(attempt)] for attempt in chosen if not attempt.finished]:
        draft.notes.append(
            Message("These people did not finish. Their answers so far are kept: {names}.", names=quoted(unfinished))
        )


def _in_order(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Sort finished before unfinished attempts; by time where every time can be read, else as in the files."""
    ordered = []
    for finished in (True, False):
        group = [attempt for attempt in attempts if attempt.finished is finished]
        if all(attempt.time for attempt in group):
            group.sort(key=lambda attempt: attempt.time or ())
        ordered += group
    return ordered


def _counting(attempts: Sequence[Attempt], rule: str, draft: Draft) -> Sequence[Attempt]:
    """Return those of one learner's attempts that count under the rule, and report the others."""
    if len(attempts) == 1:
        return attempts
    if all(attempt.ordinal is not None for attempt in attempts):
        attempts = sorted(attempts, key=lambda attempt: attempt.ordinal or 0)
    if rule == "all":
        return attempts
    finished = [attempt for attempt in attempts if attempt.finished] or attempts
    marked = [attempt for attempt in attempts if attempt.marked and rule == "marked"]
    counts = (marked or finished)[0 if rule == "first" else -1]
    for attempt in attempts:
        if attempt is counts:
            continue
        if marked:
            reason = Message("another attempt than the one that the platform marks.")
        elif not attempt.finished:
            reason = Message("an unfinished attempt by someone whose other attempt counts.")
        elif rule == "first":
            reason = Message("a later attempt; the first finished one counts.")
        else:
            reason = Message("an earlier attempt; the last finished one counts.")
        draft.omissions.add_rows(attempt.file, attempt.rows, reason)
    return [counts]

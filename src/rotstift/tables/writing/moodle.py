"""The file for Moodle's grade import.

It holds only totals that are certain: one unknown learner fails the import, and an empty cell erases a grade.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Set

from rotstift.errors import OutputError
from rotstift.messages import Message
from rotstift.records import Person, Results, Total
from rotstift.tables.reading.draft import repeaters
from rotstift.tables.reading.roles import DETAILS
from rotstift.tables.summary import quoted
from rotstift.tables.writing.cells import Cell

_LABELS = {"email": Message("Email address"), "idnumber": Message("ID number"), "username": Message("Username")}


def _keys(people: Collection[Person]) -> tuple[str | None, dict[str, str]]:
    """Return the detail that tells most learners apart, and its value for each who shares it with no one."""
    counts = {role: Counter(filter(None, (learner.details.get(role) for learner in people))) for role in DETAILS}
    role = max(DETAILS, key=lambda role: len(counts[role]))
    own = {learner.id: learner.details[role] for learner in people if counts[role][learner.details.get(role, "")] == 1}
    return role if counts[role] else None, own


def recipients(people: Collection[Person], complete: Set[str], repeating: Set[str]) -> dict[str, str]:
    """Return who is in the file, with the key by which Moodle knows them. `repeating` answered an item twice."""
    _, keys = _keys(people)
    return {learner: key for learner, key in keys.items() if learner in complete and learner not in repeating}


def moodle_table(
    results: Results, totals: Mapping[str, Total], language: str, notes: list[Message]
) -> tuple[list[str], list[list[Cell]]]:
    """Return the headers and rows. `notes` holds what is known of incomplete totals, and gains who is left out."""
    role, keys = _keys(results.people)
    if role is None:
        raise OutputError(
            "Moodle matches people by email address, ID number or username, and nobody here has one. "
            "Import a file with one of these columns, or export the totals instead."
        )
    learner_ids = [response.student for response in results.responses]
    repeating = set(repeaters(learner_ids, [response.item for response in results.responses]))
    if unmatched := [learner.id for learner in results.people if learner.id not in keys]:
        notes.append(
            Message(
                "These people are not in the file, as their “{key}” is missing or shared: {names}.",
                key=_LABELS[role],
                names=quoted(unmatched),
            )
        )
    if repeating:
        notes.append(
            Message(
                "These people are not in the file, as their total counts an item twice: {names}.",
                names=quoted(sorted(repeating)),
            )
        )
    sent = recipients(results.people, {learner for learner, total in totals.items() if not total.ungraded}, repeating)
    if not sent:
        raise OutputError(
            "Nobody has a complete total that Moodle can match, so no file was written. {reason}",
            reason=notes[0] if notes else Message("Finish grading, or export the totals instead."),
        )
    rows: list[list[Cell]] = [[sent[learner], total.points] for learner, total in totals.items() if learner in sent]
    return [_LABELS[role].text(language), Message("Points").text(language)], rows

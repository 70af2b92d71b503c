"""Keeping an erased learner out of later imports. The project remembers salted hashes of their ids, and no name."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from rotstift.project.imports.contents import ProjectContents
from rotstift.project.imports.replay import merged_into
from rotstift.project.imports.same_learners import accounts
from rotstift.project.storage import import_log, learners
from rotstift.project.storage.import_log import EntryKind
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Person
from rotstift.tables import Sitting


def _marks(learner: Person) -> set[str]:
    """Return what is remembered of an erased learner."""
    name = (learner.name or learner.student).casefold()
    own = {f"account {account}" for account in accounts(learner)}
    return {f"name {name}", *(own or [f"only name {name}"])}


def _signs(learner: Person) -> set[str]:
    """Return the marks that would be this learner's. A name counts only where one side has no account."""
    name = (learner.name or learner.student).casefold()
    own = {f"account {account}" for account in accounts(learner)}
    return {f"only name {name}", *(own or [f"name {name}"])}


def rows_of(store: Store, learner: int) -> set[int]:
    """Return the numbers of all rows that are this learner: on any occasion, merged, or left by an undone import."""
    stored = {row.number: row for row in learners.imported_learners(store).values()}
    into = merged_into(import_log.entries(store), EntryKind.LEARNERS, stored)
    same, found = set[int](), {learner}
    while found != same:  # a merge on one occasion may lead to another id, with occasions of its own
        same = found
        kept, students = {into.get(row, row) for row in same}, {stored[row].learner.student for row in same}
        found = {row for row in stored if into.get(row, row) in kept or stored[row].learner.student in students}
    marks = {mark for number in same for mark in _marks(stored[number].learner)}
    return same | {number for number, row in stored.items() if not row.held and _signs(row.learner) & marks}


def remember(store: Store, numbers: Iterable[int]) -> None:
    """Store the hashes of the learners with these numbers, who are about to be erased."""
    stored = {row.number: row.learner for row in learners.imported_learners(store).values()}
    salt = learners.erased_hashes(store)[0] or secrets.token_hex(16)
    marks = (mark for number in numbers for mark in _marks(stored[number]))
    learners.add_erased_hashes(store, salt, (fingerprint(salt, mark) for mark in marks))


def without_erased(store: Store, contents: ProjectContents, sitting: Sitting) -> Sitting:
    """Return the sitting, which has the project's ids, without the learners who were erased."""
    salt, hashes = learners.erased_hashes(store)
    new = (learner for learner in sitting.people if hashes and learner.id not in contents.learners)
    erased = {learner.id for learner in new if any(fingerprint(salt, sign) in hashes for sign in _signs(learner))}
    if not erased:
        return sitting
    return replace(
        sitting,
        people=[learner for learner in sitting.people if learner.id not in erased],
        responses=[response for response in sitting.responses if response.student not in erased],
    )

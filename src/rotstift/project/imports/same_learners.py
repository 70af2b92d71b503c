"""Which of a file's learners the project has already. An account decides over a name, in any letter case."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from rotstift.project.imports.contents import ProjectContents, best_pairs, free_id
from rotstift.project.imports.occasions import with_learners
from rotstift.records import Person
from rotstift.tables import Sitting

_NUMBERED = re.compile(r" \(\d+\)$")
# Of two namesakes with equally many matching answers, the one with the same id is preferred.
_SAME_ID_BONUS = 0.5


def is_named(learner: Person) -> bool:
    """Whether the learner's id is only their name, with a number if they have a namesake."""
    return bool(learner.name) and learner.name in (learner.student, _NUMBERED.sub("", learner.student))


def accounts(learner: Person) -> set[str]:
    """Return what a platform knows the learner by, in lower case: an id, an address, a number or a user name."""
    own = [] if is_named(learner) else [learner.student]
    return {account.casefold() for account in (*own, *learner.details.values()) if account}


def with_project_ids(contents: ProjectContents, sitting: Sitting) -> Sitting:
    """Give the learners whom the project has their ids in it, and the others ids that are free."""
    known, given = _without_occasions(contents.learners.values()), _without_occasions(sitting.people)
    ids = _by_account(known, list(given.values()))
    ids |= _by_name(contents, sitting, known, ids)
    taken = {*known, *(student for student in given if student not in ids)}
    for student in given:
        if student not in ids and student in known:
            ids[student] = free_id(_NUMBERED.sub("", student), taken)
            taken.add(ids[student])
    renamed = (who for who in sitting.people if ids.get(who.student, who.student) != who.student)
    return with_learners(
        sitting, {who.id: replace(who, id=ids[who.student], occasion="").on(who.occasion) for who in renamed}
    )


def _without_occasions(learners: Iterable[Person]) -> dict[str, Person]:
    """Return each learner once, by the id that they have on all occasions."""
    return {learner.student: learner.on("") if learner.occasion else learner for learner in learners}


def _by_account(known: Mapping[str, Person], given: Sequence[Person]) -> dict[str, str]:
    """Pair learners who have the same id, and then those of the others who alone share an account."""
    ids = {new.id: new.id for new in given if new.id in known and not (is_named(new) and is_named(known[new.id]))}
    if len(ids) == len(given):
        return ids
    holders, claimants = _grouped(known.values(), accounts), _grouped(given, accounts)
    scores: dict[tuple[str, str], float] = defaultdict(float)
    for account, (new, *others) in claimants.items():
        if others or len(holders.get(account, ())) != 1:
            continue
        old = holders[account][0]
        # A mere number may be one learner's id and another's matriculation number.
        comparable = not account.isdecimal() or _roles(new, account) & _roles(old, account) or _name(new) == _name(old)
        if comparable and new.id not in ids and old.id not in ids:
            scores[new.id, old.id] += 1
    return ids | best_pairs(scores)


def _roles(learner: Person, account: str) -> set[str]:
    return {role for role, value in {"id": learner.id, **learner.details}.items() if value.casefold() == account}


def _by_name(
    contents: ProjectContents, sitting: Sitting, known: Mapping[str, Person], paired: Mapping[str, str]
) -> dict[str, str]:
    """Pair the remaining learners of one name. Namesakes are only numbered, so among them the answers decide."""
    taken = set(paired.values())
    by_name = _grouped((old for old in known.values() if old.id not in taken), lambda old: [_name(old)])
    candidates = [
        (new, old)
        for new in _without_occasions(sitting.people).values()
        if new.name and new.id not in paired
        for old in by_name.get(_name(new), ())
        if not _have_other_accounts(new, old)
    ]
    answers: dict[str, list[tuple[str, str, str]]] = {new.id: [] for new, _ in candidates}
    writers = {learner.id: learner for learner in sitting.people if learner.student in answers}
    for response in sitting.responses if answers else ():
        if writer := writers.get(response.student):
            answers[writer.student].append((writer.occasion, response.item, response.text))
    scores = {}
    for new, old in candidates:
        overlap = contents.overlap((old.on(occasion).id, item, text) for occasion, item, text in answers[new.id])
        same_id = new.id.casefold() == old.id.casefold()
        if same_id or overlap.agrees:
            scores[new.id, old.id] = overlap.same + _SAME_ID_BONUS * same_id
    return best_pairs(scores)


def _have_other_accounts(one: Person, other: Person) -> bool:
    """Whether accounts of one sort show that these are two people."""
    if not (one.details or other.details or is_named(one) or is_named(other)):
        return True  # two ids that differ
    shared = one.details.keys() & other.details.keys()
    return any(one.details[role].casefold() != other.details[role].casefold() for role in shared)


def _name(learner: Person) -> str:
    return learner.name.casefold()


def _grouped(learners: Iterable[Person], keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
    groups = defaultdict(list)
    for learner in learners:
        for key in keys(learner):
            groups[key].append(learner)
    return dict(groups)

"""A project's imports and merges: listing them, undoing and restoring one, and merging two learners or two items."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import inf
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project import acceptance, audits
from rotstift.project.grading import decisions
from rotstift.project.grading.decisions import Act, Decision
from rotstift.project.grading.sheet import Sheet
from rotstift.project.imports.changes import in_a_row
from rotstift.project.imports.replay import replay, reverse_edits
from rotstift.project.project import Project
from rotstift.project.storage import decision_log, import_log, imports, learners, responses
from rotstift.project.storage.import_log import Entry, EntryKind
from rotstift.project.storage.store import Store, now
from rotstift.records import Person

_COUNTS = {
    "people": Message("New people"),
    "items": Message("New items"),
    "responses": Message("New answers"),
    "changed": Message("Answers that changed"),
    "redefined": Message("Items that changed"),
}


class Listed(NamedTuple):
    """An import or a merge, in words."""

    number: int
    time: str
    what: Message
    details: Message | None
    undone: bool


def entries(project: Project) -> list[Listed]:
    """Return the imports and merges, the oldest first."""
    with project.lock:
        log = import_log.entries(project.store)
        people = {row.number: label(row.learner) for row in learners.imported_learners(project.store).values()}
        items = {row.number: key for key, row in imports.imported_items(project.store).items()}
    return [Listed(own.number, own.time, *_in_words(own, people, items), own.undone) for own in log]


def label(learner: Person) -> str:
    """Return a learner's name and id, by which the owner tells namesakes apart."""
    return f"{learner.name} <{learner.id}>" if learner.name and not learner.id.startswith(learner.name) else learner.id


def _in_words(entry: Entry, people: Mapping[int, str], items: Mapping[int, str]) -> tuple[Message, Message | None]:
    if entry.kind is EntryKind.LEARNERS:
        return Message(
            "Learner “{other}” merged into “{kept}”", other=people[entry.merged], kept=people[entry.kept]
        ), None
    if entry.kind is EntryKind.ITEMS:
        return Message("Item “{other}” merged into “{kept}”", other=items[entry.merged], kept=items[entry.kept]), None
    counts = [
        Message("{what}: {n}.", what=name, n=entry.counts[key]) for key, name in _COUNTS.items() if entry.counts[key]
    ]
    details = in_a_row(counts) if counts else None
    return Message("Import of {file}", file=entry.name) if entry.name else Message("Import"), details


def undo(project: Project, number: int | None = None) -> Listed:
    """Undo the import or merge with this number, or else the latest, and return it. Later entries stay in force.

    Decisions on answers that leave stay in the log, and count again if the answers return.
    """
    with project.lock:
        if number is None:
            number = max((entry.number for entry in entries(project) if not entry.undone), default=0)
            if not number:
                raise InputError("This project has no import or merge to undo.")
        return _reverse(project, number, undone=True)


def restore(project: Project, number: int) -> Listed:
    """Let an import or a merge that was undone count again, and return it."""
    with project.lock:
        return _reverse(project, number, undone=False)


def _reverse(project: Project, number: int, *, undone: bool) -> Listed:
    store, log = project.store, {entry.number: entry for entry in import_log.entries(project.store)}
    if number not in log:
        raise InputError("This project has no import or merge with the number {number}.", number=number)
    if log[number].undone != undone:
        with _changing(project):
            import_log.reverse(store, number, undone=undone)
            reverse_edits(store, number, {entry.number for entry in log.values() if entry.undone})
            _reverse_scores(store, number, undone=undone)
    return next(entry for entry in entries(project) if entry.number == number)


def _reverse_scores(store: Store, entry: int, *, undone: bool) -> None:
    """Take back the decisions that were made of an import's own scores, or make them again."""
    if not (batches := import_log.score_batches(store, entry)):
        return
    log = [made for _, made in decision_log.with_items(store) if made.batch in batches and made.act is not Act.UNDO]
    if undone:
        log = [made._replace(id=decisions.new_id(), act=Act.UNDO, time=now(), grade=None) for made in log]
    else:
        log = [made._replace(id=decisions.new_id(), batch=decisions.new_id(), time=now()) for made in log]
        import_log.clear_score_batches(store, entry)
        import_log.add_score_batches(store, entry, (made.batch for made in log))
    decision_log.append(store, log)


def merge_learners(project: Project, keep: str, other: str) -> Listed:
    """Make the learner with the id `other` one with `keep`, whose answer counts where both have answered an item."""
    with project.lock:
        numbers = {learner.id: number for number, learner in project.people.items()}
        for wanted in (keep, other):
            if wanted not in numbers:
                raise InputError("This project has no learner with the id “{id}”.", id=wanted)
        if project.people[numbers[keep]].occasion != project.people[numbers[other]].occasion:
            raise InputError("These two are of different occasions, and each keeps its own answers. Choose two of one.")
        return _merge(project, EntryKind.LEARNERS, numbers[keep], numbers[other])


def merge_items(project: Project, keep: str, other: str) -> Listed:
    """Make the item with the id `other` one with `keep`, whose definition holds. So does its answer, of two."""
    with project.lock:
        sheets = {sheet.item.id: sheet for sheet in project.sheets.values()}
        for wanted in (keep, other):
            if wanted not in sheets:
                raise InputError("This project has no item “{item}”.", item=wanted)
        if sheets[keep].item.kind != sheets[other].item.kind:
            raise InputError("These two items are of different kinds. Give them the same kind on the page Items first.")
        return _merge(project, EntryKind.ITEMS, sheets[keep].number, sheets[other].number)


def _merge(project: Project, kind: EntryKind, kept: int, merged: int) -> Listed:
    if kept == merged:
        raise InputError("Choose two different ones to merge.")
    with _changing(project):
        import_log.append_merge(project.store, kind, kept, merged)
    return entries(project)[-1]


@contextmanager
def _changing(project: Project) -> Iterator[None]:
    """Let the block add to the log, and bring the project in line with it, all or nothing."""
    if project.settings.package_for:
        raise InputError("Only the project's owner can do this.")
    store, before = project.store, project.sheets
    merges = [entry for entry in import_log.entries(store) if entry.kind is EntryKind.ITEMS and not entry.undone]
    try:
        with store.transaction():
            yield
            replay(store)
            for sheet in before.values():
                if since := [entry.last_decision for entry in merges if entry.kept == sheet.number]:
                    decision_log.append(store, list(_for_parted_texts(store, sheet, min(since))))
            project.reload()
            _end_what_no_longer_holds(project, before)
    except BaseException:
        project.reload()
        raise


def _for_parted_texts(store: Store, sheet: Sheet, position: int) -> Iterator[Decision]:
    """Yield each decision that was made on a merged item again, for those of its texts that are now another item's."""
    items = responses.items_of_texts(store, sheet.texts)
    recent = decision_log.ids_after(store, position)
    for decision in decisions.in_force(sheet.log):
        if decision.id in recent and decision.response is None:
            parted = defaultdict(list)
            for text in decision.texts & items.keys():
                parted[items[text]].append(text)
            del parted[items[decision.text]]
            for texts in parted.values():
                yield decision._replace(id=decisions.new_id()).on(min(texts), texts)


def _end_what_no_longer_holds(project: Project, before: Mapping[int, Sheet]) -> None:
    """Give up an audit whose items have changed, and withdraw an acceptance that a merge would extend."""
    after = project.sheets
    for number in before.keys() & after.keys():
        accepted = after[number].acceptance
        if (
            accepted
            and min(after[number].texts.keys() - before[number].texts.keys(), default=inf) <= accepted.last_text
        ):
            acceptance.withdraw(project, after[number])
    if audit := audits.running(project):
        was, now_is = (
            {n: (own[n].rows, own[n].terms) for n in audit.design.items if n in own} for own in (before, after)
        )
        if was != now_is:
            audits.give_up(project)

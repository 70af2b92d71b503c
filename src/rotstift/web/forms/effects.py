"""Telling the owner what a change of items or settings did to grades that were already there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rotstift.messages import Message
from rotstift.project.grading.sheet import Sheet
from rotstift.web.routing.visit import Visit


@contextmanager
def telling_effects(visit: Visit) -> Iterator[None]:
    """Say that the block's change is saved, and what it did to people's grades and to a running audit."""
    project = visit.project
    before = dict(project.sheets)
    running = {audit.id for audit in project.audits if audit.outcome is None}
    yield
    pairs = [(before[sheet.number], sheet) for sheet in project.included]
    visit.tell(Message("Saved."), *_on_grades([(old, new) for old, new in pairs if old.terms != new.terms]))
    for old, new in pairs:
        visit.tell(*_on_item(old, new))
    if any(audit.id in running and audit.outcome is not None for audit in project.audits):
        visit.tell(Message("The running audit was given up, because its items have changed."))


def _on_grades(pairs: Sequence[tuple[Sheet, Sheet]]) -> Iterator[Message]:
    """Yield what became of the grades of items whose scale, stimulus or rubric has changed from old to new."""
    lost = sum(_outdated(new, counting=False) for _, new in pairs)
    kept = sum(_outdated(new, counting=True) for _, new in pairs)
    regained = sum(_outdated(old, counting=False) for old, _ in pairs) - lost
    if lost:
        yield Message(
            "Grades from another scale, stimulus or rubric that do not mean the same now: {n}. They stay on record, "
            "but do not count until someone looks at them again, under “Needs another look”.",
            n=lost,
        )
    if kept:
        yield Message("Grades from another scale that mean the same and still count: {n}.", n=kept)
    if regained > 0 and not lost:
        yield Message("Earlier grades that now count again: {n}.", n=regained)


def _outdated(sheet: Sheet, *, counting: bool) -> int:
    """Return how many grades from other terms still count, or how many do not."""
    verdicts = (*sheet.verdicts.values(), *sheet.splits.values())
    return sum(verdict.outdated and (verdict.standing is not None) == counting for verdict in verdicts)


def _on_item(old: Sheet, new: Sheet) -> Iterator[Message]:
    """Yield what else the change did to one item."""
    if old.scale.lower_is_better and new.scale.lower_is_better is None and not new.scale.direction_unclear:
        yield Message("On the new scale of item {item}, the highest grade is the best.", item=new.item.id)
    if old.acceptance and not new.acceptance:
        yield Message(
            "Your acceptance of the suggestions for item {item} no longer holds, since they are inferred anew.",
            item=new.item.id,
        )

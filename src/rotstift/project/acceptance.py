"""Letting the inferred grades of an item count before the item is done."""

from rotstift.errors import InputError
from rotstift.project.grading.sheet import Sheet
from rotstift.project.project import Project
from rotstift.project.raters import OWNER
from rotstift.project.storage import acceptances
from rotstift.project.storage.acceptances import Acceptance


def accept(project: Project, sheet: Sheet) -> None:
    """Let the item's suggestions count as grades. Answers without a suggestion stay ungraded.

    It holds for today's answers, until the item's scale, references or spelling rule change or an audit faults it.
    """
    with project.lock:
        if project.settings.package_for:
            raise InputError("Only the project's owner can do this.")
        sheet = project.sheet(sheet.item.id)
        if sheet.grades.suggestions:
            _log(project, sheet, accepted=True)


def withdraw(project: Project, sheet: Sheet) -> None:
    """Make the item's inferred grades suggestions again, until it is done."""
    with project.lock:
        sheet = project.sheets[sheet.number]
        if sheet.acceptance:
            _log(project, sheet, accepted=False)


def history(project: Project, sheet: Sheet) -> list[Acceptance]:
    """Return every acceptance of the item, and every withdrawal, the oldest first."""
    return acceptances.read(project.store, sheet.number)


def _log(project: Project, sheet: Sheet, *, accepted: bool) -> None:
    last_text = max((row.text for row in sheet.rows), default=0)
    entry = acceptances.write(project.store, sheet.number, OWNER, accepted, sheet.inferred_under, last_text)
    sheet.last_acceptance = entry

"""Erasing a learner, and copies of a project that name no one."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from rotstift.errors import InputError, ModelError, OutputError
from rotstift.files import clear_leftovers, replacing
from rotstift.project import erasure
from rotstift.project.project import Project
from rotstift.project.raters import Role
from rotstift.project.storage.settings import write_settings
from rotstift.project.storage.store import SUFFIX, Store
from rotstift.tables import check_suffix


def erase(project: Project, person: int) -> None:
    """Delete a learner from the project and its snapshots, and delete the project's backups.

    Everyone else keeps their grades. A decision on an answer that others gave too is theirs as well, and stays.
    """
    with project.lock:
        if person not in project.people:
            raise InputError("This project has no such learner.")
        # Without the models nothing has been inferred, and a learner must be erasable all the same.
        with suppress(ModelError):
            project.prepare()
        if leftovers := clear_leftovers(project.path):
            raise _undeleted(leftovers[0])
        for backup in project.store.backups():
            try:
                backup.unlink()
            except OSError as error:
                raise _undeleted(backup) from error
        erasure.remove(project, person)


def _undeleted(file: Path) -> OutputError:
    return OutputError("{file} may hold the learner, and could not be deleted. Delete it, then erase.", file=file)


@contextmanager
def edited_copy(project: Project, path: Path) -> Iterator[Store]:
    """A copy of the project without raters' links. It is edited in memory, so what it loses is never on disk."""
    check_suffix(path, [SUFFIX])
    with replacing(path) as scratch, project.store.copy_in_memory() as copy:
        with copy.transaction():
            copy.write("UPDATE raters SET link_hash = NULL, link_address = ''")
            yield copy
        copy.write("VACUUM")
        copy.copy_to(scratch)


def pseudonymise(project: Project, path: str | Path) -> None:
    """Write the whole project with random codes for learners. What they wrote in their answers stays as it is."""
    with edited_copy(project, Path(path)) as copy:
        people = [person for (person,) in copy.rows("SELECT id FROM people")]
        # Renumbered too: an export is often sorted by name, so the order would give people away.
        random.SystemRandom().shuffle(people)
        last = max(people, default=0)
        copy.write("UPDATE people SET key = char(0) || id")
        for number, person in enumerate(people, 1):
            code = f"P{number:0{len(str(len(people)))}}"
            copy.write("INSERT INTO people VALUES (?, ?, '', '{}')", last + number, code)
            for table in ("responses", "sent_totals"):
                copy.write(f"UPDATE {table} SET person = ? WHERE person = ?", last + number, person)
        copy.write("DELETE FROM people WHERE id <= ?", last)
        # Items that were left out may be the very questions that asked for a name or a number.
        left_out = ((sheet.number,) for sheet in project.sheets.values() if not sheet.item.included)
        copy.write_many("DELETE FROM items WHERE id = ?", left_out)
        _shuffle_responses(copy)
        copy.write("DELETE FROM imports")
        copy.write("DELETE FROM inputs")
        # A comment on one learner's grade, a title or a file's name may well name someone.
        copy.write("UPDATE decisions SET comment = '' WHERE response IS NOT NULL")
        copy.write("UPDATE raters SET name = 'file ' || rowid WHERE role = ?", Role.FILE)
        write_settings(copy, replace(project.settings, title=Path(path).stem, origin="", copied_from=""))


def _shuffle_responses(store: Store) -> None:
    """Number the responses in the order of their people's codes."""
    store.write("PRAGMA defer_foreign_keys = ON")
    last = store.value("SELECT coalesce(max(id), 0) FROM responses")
    order = store.rows("SELECT id FROM responses ORDER BY person, id")
    numbers = [(last + new, old) for new, (old,) in enumerate(order, 1)]
    for table, column in (("responses", "id"), ("decisions", "response"), ("sent_grades", "response")):
        store.write_many(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", numbers)

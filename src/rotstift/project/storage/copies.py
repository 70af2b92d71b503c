"""Copies of a project that leave something out: raters' packages, and copies with pseudonyms."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rotstift.files import replacing
from rotstift.project.storage import audio, import_log, own_columns, recordings, responses
from rotstift.project.storage.store import SUFFIX, Store
from rotstift.records import Person
from rotstift.tables import check_suffix


@contextmanager
def edited_copy(store: Store, path: Path, own: Collection[str] = (), *, with_audio: bool = False) -> Iterator[Store]:
    """Yield a copy without raters' links, the record of imports and any own column but `own`. Then write it to `path`.

    It is edited in memory, so that what it loses is never on disk. It has neither the names of sound files nor long
    recordings, and only `with_audio` the sound of the responses that are left in it.
    """
    check_suffix(path, [SUFFIX])
    with replacing(path) as scratch, store.copy_in_memory() as copy:
        with copy.transaction():
            copy.write("UPDATE raters SET link_hash = NULL, link_address = ''")
            import_log.drop(copy)
            copy.write("DELETE FROM inputs")
            own_columns.keep_only(copy, own)
            yield copy
            clips = recordings.anonymise(copy, keep_clips=with_audio)
        copy.write("VACUUM")
        copy.copy_to(scratch)
        if clips:
            with Store(scratch) as written:
                audio.write(written, (piece for clip in clips for piece in audio.read(store, clip)))


def delete_items(copy: Store, items: Iterable[int]) -> None:
    copy.write_many("DELETE FROM items WHERE id = ?", ((item,) for item in items))


def delete_exports_and_samples(copy: Store) -> None:
    """Delete the snapshots, the audits and the sample that is rated twice."""
    for table in ("sent_grades", "sent_totals", "snapshots", "audits"):
        copy.write(f"DELETE FROM {table}")
    copy.write("UPDATE texts SET rate_twice = 0")


def merge_learners(copy: Store) -> None:
    """Give all responses to one nameless learner, and delete the others."""
    nobody = copy.write("INSERT INTO people (key, name, details) VALUES (char(0), '', '{}')")
    # Written anew in the order of the texts: the old numbers would tell which responses are one learner's.
    last = responses.last_id(copy)
    statement = """INSERT INTO responses (person, text, repeat)
                   SELECT ?, text, 0 FROM responses WHERE NOT replaced ORDER BY text"""
    copy.write(statement, nobody)
    copy.write("DELETE FROM responses WHERE id <= ?", last)
    copy.write("DELETE FROM people WHERE id != ?", nobody)


def replace_learners(copy: Store, codes: Mapping[int, Person]) -> None:
    """Replace every learner, given by number, with one whose id is a code. New numbers follow their order."""
    last = max(codes, default=0)
    copy.write("UPDATE people SET key = char(0) || id")  # a real id may look like a code
    for new, (old, code) in enumerate(codes.items(), last + 1):
        statement = "INSERT INTO people (id, key, name, details, own, occasion) VALUES (?, ?, '', '{}', ?, ?)"
        copy.write(statement, new, code.id, own_columns.to_json(code.own), code.occasion)
        for table in ("responses", "sent_totals"):
            copy.write(f"UPDATE {table} SET person = ? WHERE person = ?", new, old)
    copy.write("DELETE FROM people WHERE id <= ?", last)


def renumber_responses(copy: Store) -> None:
    """Give the responses new ids, in the order of their learners' numbers."""
    copy.write("PRAGMA defer_foreign_keys = ON")
    order = copy.rows("SELECT id FROM responses ORDER BY person, id")
    numbers = [(new, old) for new, (old,) in enumerate(order, responses.last_id(copy) + 1)]
    for table, column in (("responses", "id"), ("decisions", "response"), ("sent_grades", "response")):
        copy.write_many(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", numbers)


def clear_personal_comments(copy: Store) -> None:
    """Clear the comments on grades that hold for one response only."""
    copy.write("UPDATE decisions SET comment = '' WHERE response IS NOT NULL")


def number_raters(copy: Store, role: str) -> None:
    """Rename the raters who have this role to the role and a number."""
    copy.write("UPDATE raters SET name = role || ' ' || rowid WHERE role = ?", role)

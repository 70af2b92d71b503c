"""What a later file says in the user's own columns about the learners and responses that a project has already."""

from collections.abc import Iterator, Mapping

from rotstift.project.imports.contents import ProjectContents
from rotstift.project.imports.reconcile import Reconciliation
from rotstift.project.storage import own_columns
from rotstift.project.storage.import_edits import EditedTable, FieldEdit, StoredField
from rotstift.project.storage.store import Store


def cells_given(store: Store, contents: ProjectContents, found: Reconciliation) -> Iterator[FieldEdit]:
    """Yield an edit for each cell that the file fills. An empty cell, or a column that it lacks, takes nothing away."""
    for given in found.sitting.people:
        if stored := contents.stored_learners.get(given.id):
            yield from cell_edits("people", stored.number, stored.learner.own, given.own, keep=stored.held)
    changed = set(found.changed)
    if staying := [key for key, given in found.given.items() if given.own and key in contents.responses]:
        known = own_columns.of_responses(store)
        for key in staying:
            if key not in changed:
                row = contents.responses[key].id
                yield from cell_edits("responses", row, known.get(row, {}), found.given[key].own)


def cell_edits(
    table: EditedTable, row: int, known: Mapping[str, str], given: Mapping[str, str], *, keep: bool = True
) -> Iterator[FieldEdit]:
    """Yield an edit per cell, so that each can be undone alone. Without `keep`, the known cells make way."""
    for header in given if keep else {**known, **given}:
        yield FieldEdit(StoredField(table, row, f"own.{header}"), known.get(header), given.get(header))

"""The statements that erase a learner. They alone delete from the log, or change a decision in it."""

from rotstift.project.grading.decisions import Decision
from rotstift.project.storage.recordings import drop_long_ones
from rotstift.project.storage.store import Store


def delete_learner(store: Store, learner: int) -> set[int]:
    """Delete a learner with their responses, and return the ids of the texts that no one else has."""
    texts = [text for (text,) in store.rows("SELECT DISTINCT text FROM responses WHERE person = ?", learner)]
    drop_long_ones(store, learner)
    store.write("DELETE FROM people WHERE id = ?", learner)
    return {text for text in texts if not store.value("SELECT 1 FROM responses WHERE text = ?", text)}


def move_decision(store: Store, moved: Decision) -> None:
    """Make the stored decision with this id refer to the texts that `moved` has."""
    store.write("UPDATE decisions SET text = ?, spellings = ? WHERE id = ?", moved.text, moved.spellings, moved.id)


def delete_text(store: Store, text: int, heir: int | None) -> None:
    """Delete a text with its decisions. If it was drawn to be rated twice, the text `heir` takes its place."""
    statement = "UPDATE texts SET rate_twice = 1 WHERE id = ? AND (SELECT rate_twice FROM texts WHERE id = ?)"
    store.write(statement, heir, text)
    store.write("DELETE FROM texts WHERE id = ?", text)


def delete_estimates(store: Store) -> None:
    store.write("DELETE FROM estimates")
    store.write("DELETE FROM kept_estimates")

"""Storing a learner's recording as it arrives, outside of any import."""

from rotstift.errors import InputError
from rotstift.project.project import Project
from rotstift.project.recordings.arriving import Arriving, attach, store_audio, without_stimulus
from rotstift.project.storage import recordings, responses
from rotstift.project.storage.learners import learner_numbers
from rotstift.project.storage.store import Store
from rotstift.records import Audio


def store_recording(store: Store, learner: int, item: int, data: bytes, name: str = "") -> str:
    """Store a recording for the learner and item with these numbers, and return the text that stands for it.

    A response to the item with that text is this recording. Storing the same again changes nothing.
    """
    found = Arriving.of(Audio(name, data=data))
    label = found.label(learner, item)
    with store.transaction():
        store_audio(store, [found])
        recordings.text_with(store, item, label)
        attach(store, {label: found})
    return label


def receive(project: Project, learner: str, item: str, data: bytes, name: str = "") -> None:
    """Make a sound file's bytes the learner's response to the item, in place of any earlier one. Both go by their ids.

    It is on disk when this returns, and ungraded until it is heard.
    """
    store = project.store
    with project.lock:
        person = learner_numbers(store).get(learner)
        sheet = next((sheet for sheet in project.sheets.values() if sheet.item.id == item), None)
        if person not in project.people or person is None:
            raise InputError("This project has no such learner.")
        if sheet is None:
            raise InputError("This project has no item “{item}”.", item=item)
        if not sheet.kind.has_rubric:
            raise without_stimulus(item)
        earlier = [row for row in sheet.rows if row.person == person]
        with store.transaction():
            text = recordings.text_with(store, sheet.number, store_recording(store, person, sheet.number, data, name))
            if text in (row.text for row in earlier):
                return
            responses.mark_replaced(store, (row.id for row in earlier))
            responses.add(store, [(person, text, 0, None, None, "{}")])
    project.renew([sheet.number])

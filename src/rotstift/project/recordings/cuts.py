"""People's corrections of where the responses are in a long recording."""

import math
from collections.abc import Sequence

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act
from rotstift.project.kinds.spoken import Fault
from rotstift.project.project import Project
from rotstift.project.raters import OWNER
from rotstift.project.storage import audio, recordings
from rotstift.project.storage.recordings import PlacedRecording, Recording
from rotstift.project.storage.store import now
from rotstift.speech import MAX_RESPONSE_MINUTES, MAX_TEST_MINUTES

Place = tuple[float, float]  # from and to, in seconds
# A cut holds other speech than before if the two share less of the shorter one.
_SAME_SPEECH = 0.5


def beside(project: Project, answer: Answer) -> list[PlacedRecording]:
    """Return all of the learner's responses in the long recording that this one is cut from, in the items' order."""
    row = recordings.find(project.store, answer.id)
    if row is None or row.whole is None:
        raise InputError("This response is not cut from a long recording.")
    learners = {own.person for own in answer.rows}
    return [placed for placed in recordings.cut_from(project.store, row.whole) if placed.learner in learners]


def move(project: Project, answer: Answer, start: float, end: float, *, to: Answer | None = None) -> None:
    """Set where a response is, in seconds. It is ungraded until it is heard again, unless a person has scored it.

    With `to`, that place goes to another of the learner's responses, and this one gets that one's in exchange.
    """
    if not (0 <= start < end <= min(start + 60 * MAX_RESPONSE_MINUTES, 60 * MAX_TEST_MINUTES)):
        raise InputError(
            "A cut must end after it starts, and may last {most} minutes. Give both times in seconds.",
            most=MAX_RESPONSE_MINUTES,
        )
    with project.lock:
        rows = {row.text: row for *_, row in beside(project, project.answer(answer.id))}
        if to is None or to.id == answer.id:
            changes: list[tuple[Recording, Place | None]] = [(rows[answer.id], (start, end))]
        elif to.id in rows:
            changes = [(rows[to.id], (start, end)), (rows[answer.id], _place(rows[to.id]))]
        else:
            raise InputError("This response is not cut from the same long recording.")
        items = _apply(project, [(row, place) for row, place in changes if place != _place(row) or row.cut_chance < 1])
    project.renew(items)


def _place(row: Recording) -> Place | None:
    return None if row.cut_start is None else (row.cut_start, math.inf if row.cut_end is None else row.cut_end)


def _same_speech(old: Place | None, new: Place | None) -> bool:
    if old is None or new is None:
        return old is None  # what a person said of a response without a cut, they heard in the whole
    shared = min(old[1], new[1]) - max(old[0], new[0])
    return shared >= _SAME_SPEECH * min(old[1] - old[0], new[1] - new[0])


def _apply(project: Project, changes: Sequence[tuple[Recording, Place | None]]) -> list[int]:
    """Store the new places, and return the items. A score that was given for other speech is put off."""
    rows, doubts, items = [], [], []
    for row, place in changes:
        answer, same = project.answer(row.text), _same_speech(_place(row), place)
        sheet, (start, end) = project.sheets[answer.item], place or (None, None)
        moved = Recording(row.text, row.name, None, row.whole, start, end, cut_by=OWNER, cut_time=now())
        moved = moved._replace(fault="" if place else Fault.NOT_FOUND, speech_since=now())
        rows.append(moved._replace(given=row.given, speech_since=row.speech_since) if same else moved)
        if not same and sheet.verdict(answer).opinions:
            note = Message("The cut was moved to other speech after this was scored.").text()
            doubts.append(project.draft(sheet, answer.id, None, OWNER, Act.UNSURE, note))
        items.append(answer.item)
    try:
        with project.store.transaction():
            recordings.write(project.store, rows)
            project.append(doubts)
    except BaseException:
        project.reload()
        raise
    audio.sweep(project.store)
    return items

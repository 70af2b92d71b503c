"""Naming the recordings that keep responses from having a grade."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rotstift.files import renamed
from rotstift.messages import Message
from rotstift.project.grading.answers import Answer
from rotstift.project.kinds.spoken import Fault
from rotstift.project.project import Project
from rotstift.project.storage import recordings
from rotstift.project.storage.recordings import Recording
from rotstift.records import Transcriber
from rotstift.speech import MAX_RECORDING_MEGABYTES, Hearing
from rotstift.tables import quoted


class Unusable(NamedTuple):
    """A recording that the machine cannot hear, and that no person has scored or transcribed."""

    learner: int
    answer: Answer
    recording: Recording

    @property
    def problem(self) -> Message:
        """What is wrong, and the remedy."""
        row = self.recording
        if row.fault == Fault.MISSING:
            return Message("{file} is missing. Import it again, with its table.", file=row.name)
        if row.fault == Fault.NOT_FOUND:
            return Message(
                "This response was not found in {file}. Mark where it is, or score it yourself.", file=row.name
            )
        if row.heard and (problem := Hearing.from_json(row.heard).problem):
            return renamed(problem, {digest: row.name for digest in (row.clip, row.whole) if digest})
        return Message(
            "{file} is empty, or larger than {most} MB. Replace it.", file=row.name, most=MAX_RECORDING_MEGABYTES
        )


def is_open(project: Project, answer: Answer) -> bool:
    """Whether a recording has neither a transcript nor a person's score."""
    sheet = project.sheets[answer.item]
    scored = sheet.verdict(answer).standing or all(row.id in sheet.splits for row in answer.rows)
    return bool(answer.spoken and answer.spoken.lack and not scored)


def unusable(project: Project) -> list[Unusable]:
    with project.lock:
        found = ((learner, project.find(row.text), row) for learner, _, row in recordings.faulty(project.store))
        return [Unusable(learner, answer, row) for learner, answer, row in found if answer and is_open(project, answer)]


def silent(project: Project) -> list[Answer]:
    """Return the recordings that count as blanks on the machine's word alone, learner by learner."""
    found = (
        answer
        for sheet in project.included
        for answer in (sheet.answers if sheet.spoken else ())
        if answer.spoken and answer.spoken.by_machine == "" and answer.spoken.by_person is None
        if not sheet.verdict(answer).standing
    )
    return sorted(found, key=lambda answer: answer.rows[0].person)


def about_transcripts(project: Project) -> Iterator[Message]:
    """Yield a sentence for a report on who made the transcripts, if there are any."""
    answers = (answer for sheet in project.included if sheet.spoken for answer in sheet.answers)
    if made_by := Counter(answer.spoken.transcriber for answer in answers if answer.spoken):
        yield Message(
            "Of the spoken responses, {machine} were transcribed by speech recognition ({models}) and {person} by a "
            "person.",
            machine=made_by[Transcriber.MACHINE],
            person=made_by[Transcriber.PERSON],
            models=", ".join(recordings.models(project.store)) or "–",
        )


def about_recordings(project: Project) -> Iterator[Message]:
    """Yield which responses have no grade because their recordings have not been heard, or cannot be."""
    waiting: list[str] = []
    faulty: list[str] = []
    for sheet in project.included:
        for answer in sheet.answers if sheet.spoken else ():
            if answer.spoken and is_open(project, answer):
                names = (f"{project.people[row.person].id}: {sheet.item.id}" for row in answer.rows)
                (faulty if answer.spoken.fault else waiting).extend(names)
    if waiting:
        yield Message(
            "These recordings have not been heard yet, and so have no grade: {names}. "
            "Keep the project open in “rotstift grade” until they are.",
            names=quoted(sorted(waiting)),
        )
    if faulty:
        yield Message(
            "These recordings are missing or cannot be heard, and so have no grade: {names}. "
            "The page Recordings says why.",
            names=quoted(sorted(faulty)),
        )

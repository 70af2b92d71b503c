"""People's corrections of transcripts. Each is a decision in the log, and rescoring follows from it."""

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.project.grading.answers import Answer
from rotstift.project.grading.decisions import Act
from rotstift.project.project import Project
from rotstift.project.raters import OWNER
from rotstift.records import MAX_AUTOMATIC_CHARACTERS, Transcriber


def correct(project: Project, answer: Answer, transcript: str, *, rater: str = OWNER) -> None:
    """Record what a person hears in a recording; nothing, if it is silent. A person's score for it stays.

    Giving the machine's own words confirms them. `Project.undo` takes it back.
    """
    if len(transcript) > MAX_AUTOMATIC_CHARACTERS:
        raise InputError("A transcript may have {most} characters. Shorten it.", most=MAX_AUTOMATIC_CHARACTERS)
    with project.lock:
        answer, transcript = project.answer(answer.id), normalise(transcript)
        if answer.spoken is None:
            raise InputError("This answer was typed, so it has no transcript to correct.")
        if (answer.spoken.transcriber, answer.text) == (Transcriber.PERSON, transcript):
            return
        draft = project.draft(project.sheets[answer.item], answer.id, None, rater, Act.TRANSCRIBE, "")
    project.append([draft._replace(transcript=transcript)])

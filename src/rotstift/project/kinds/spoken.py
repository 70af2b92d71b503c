"""What is known of a spoken response: its transcript, who made that, and what keeps it from having one."""

from enum import StrEnum
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.project.storage.store import fingerprint
from rotstift.records import Transcriber


class Fault(StrEnum):
    """Why a recording cannot be heard."""

    MISSING = "missing"
    UNREADABLE = "unreadable"
    NOT_FOUND = "not found"  # in its long recording


_WITHOUT_TRANSCRIPT = {
    "": Message("The recording has not been heard yet."),
    Fault.MISSING: Message("The recording's file is missing."),
    Fault.UNREADABLE: Message("The recording is damaged or too long."),
    Fault.NOT_FOUND: Message("This response was not found in the learner's long recording."),
}


class SpokenResponse(NamedTuple):
    """A spoken response as it stands. `heard` is the machine's result as JSON, also where a person has corrected it."""

    by_person: str | None
    by_machine: str | None
    heard: str
    fault: str
    playable: bool
    cut_chance: float | None  # that it is cut at the right place; None unless it is from a long recording

    @property
    def transcriber(self) -> Transcriber:
        """Whose transcript counts. A person's goes before the machine's."""
        if self.by_person is not None:
            return Transcriber.PERSON
        return Transcriber.NOBODY if self.by_machine is None else Transcriber.MACHINE

    @property
    def transcript(self) -> str:
        return (self.by_machine or "") if self.by_person is None else self.by_person

    @property
    def lack(self) -> Message | None:
        """Why it has no transcript. This names no file, so any rater may see it."""
        return _WITHOUT_TRANSCRIPT[self.fault] if self.transcriber is Transcriber.NOBODY else None

    @property
    def silent(self) -> bool:
        return self.transcriber is not Transcriber.NOBODY and not self.transcript

    @property
    def hearing(self) -> str:
        """A hash of all that its automatic score follows from."""
        return fingerprint(self.transcript, self.transcriber, self.heard, self.fault)

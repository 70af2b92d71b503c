"""A learner's way through the test: entering, getting each sentence in its turn, and answering it."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from rotstift.errors import InputError
from rotstift.project.giving import codes
from rotstift.project.giving.design import ImitationTest, ListedSentence, Measured, Times
from rotstift.project.giving.preparing import syllable_counts
from rotstift.project.storage import giving
from rotstift.project.storage.giving import Admission, Trial
from rotstift.project.storage.settings import read_settings
from rotstift.project.storage.store import Store, fingerprint

MAX_ANSWER_CHARACTERS = 1000
Result = TypeVar("Result")


class NotAdmitted(InputError):
    """A code or a session is unknown, as a guessed one would be."""


class Standpoint(NamedTuple):
    """What a learner may know of their attempt. `awaited` is the trial that was sent and has no answer yet."""

    name: str
    code: str
    practice_left: int
    left: int
    awaited: int | None


class Turn(NamedTuple):
    """A sentence whose turn has come."""

    trial: int
    sentence: ListedSentence
    times: Times


class Proctor:
    """Takes learners through the test, for one thread. Its connection is its own, so it needs no lock of the project.

    All that it knows is in the file, so a learner goes on after a restart.
    """

    def __init__(self, path: Path) -> None:
        self._store = Store(path)
        self._version: int | None = None
        self.test = ImitationTest(())
        self._syllables: Mapping[ListedSentence, int] = {}
        self._follow_the_teacher()

    def close(self) -> None:
        self._store.close()

    def _follow_the_teacher(self) -> None:
        """Read the test again if the project has been written to."""
        if (version := self._store.data_version) != self._version:
            test = giving.read_test(self._store) or ImitationTest(())
            if test != self.test:
                self._syllables = syllable_counts(test, read_settings(self._store).load_rubric())
            self.test, self._version = test, version

    def together(self, steps: Sequence[Callable[[], Result]]) -> list[Result | InputError]:
        """Run steps in one transaction, which is on disk when this returns. A step refuses before it writes."""
        outcomes: list[Result | InputError] = []
        with self._store.transaction():
            self._follow_the_teacher()
            for step in steps:
                try:
                    outcomes.append(step())
                except InputError as refusal:
                    outcomes.append(refusal)
        return outcomes

    def enter_code(self, typed: str) -> str:
        """Return the secret of a new session, which ends any earlier one with this code."""
        admission = giving.by_code(self._store, codes.plain_code(typed))
        if admission is None:
            raise NotAdmitted("This code is not known. Check it, or ask your teacher.")
        if codes.has_finished(self.test, admission, giving.trials_of(self._store, admission.learner)):
            raise InputError("This code has been used. Your teacher can reopen it.")
        return self._new_session(admission)

    def enter_name(self, typed: str) -> str:
        name = " ".join("".join(sign if sign.isprintable() else " " for sign in typed).split())
        if not self.test.names:
            raise NotAdmitted("This test needs a code. Ask your teacher for yours.")
        if not 0 < len(name) <= codes.MAX_NAME_CHARACTERS:
            raise InputError("Enter your name, with up to {most} characters.", most=codes.MAX_NAME_CHARACTERS)
        return self._new_session(codes.admit_namesake(self._store, name))

    def _new_session(self, admission: Admission) -> str:
        secret = secrets.token_urlsafe(24)
        giving.write_session(self._store, admission.learner, fingerprint(secret), time.time())
        return secret

    def finisher(self, session: str) -> int:
        """Return the number of a learner who is through, and so may see their scores."""
        admission, trials = self._attempt(session)
        if not codes.has_finished(self.test, admission, trials):
            raise InputError("Your test is not finished. Reload the page.")
        return admission.learner

    def _attempt(self, session: str) -> tuple[Admission, list[Trial]]:
        if (admission := giving.by_session(self._store, fingerprint(session))) is None:
            raise NotAdmitted("Your code has been entered elsewhere, or reopened. Enter it again to go on here.")
        return admission, giving.trials_of(self._store, admission.learner)

    def standpoint(self, session: str) -> Standpoint:
        admission, trials = self._attempt(session)
        left = codes.sentences_left(self.test, admission, trials)
        practice = sum(sentence.practice for sentence in left)
        awaited = next((trial.id for trial in trials if trial.awaited), None)
        name = giving.name_of(self._store, admission.learner)
        return Standpoint(name, codes.printed_code(admission.code), practice, len(left) - practice, awaited)

    def next(self, session: str, request: str) -> Turn | None:
        """Return the next sentence, or None after the last. One that still lacks its answer is lost.

        Only the same `request` gets the same sentence again: the browser repeats it if the reply did not reach it.
        """
        admission, trials = self._attempt(session)
        giving.write_seen(self._store, admission.learner, time.time())
        for trial in trials:
            if trial.awaited:
                same = (own for own in self.test.sentences if (own.id, own.practice) == trial[1:3])
                if trial.request == request and (sentence := next(same, None)):
                    return Turn(trial.id, sentence, self._times(sentence, admission))
                giving.give_up(self._store, trial.id)
        if not (left := codes.sentences_left(self.test, admission, trials)):
            return None
        times = self._times(left[0], admission)
        planned = {f"planned_{name}": value for name, value in times._asdict().items()}
        planned = {"position": 1 + sum(not trial.practice for trial in trials), **planned}
        return Turn(giving.add_trial(self._store, admission.learner, left[0], request, planned), left[0], times)

    def _times(self, sentence: ListedSentence, admission: Admission) -> Times:
        return self.test.times(self._syllables[sentence], admission.extra_percent)

    def answer(self, session: str, trial: int, text: str, measured: Measured) -> None:
        """Store the answer to one of the learner's trials. The first that comes stays, so sending it again is safe."""
        admission, trials = self._attempt(session)
        if all(own.id != trial for own in trials) or len(text) > MAX_ANSWER_CHARACTERS:
            raise InputError("This answer does not belong to your test. Reload the page.")
        giving.write_answer(self._store, trial, text, measured)
        giving.write_seen(self._store, admission.learner, time.time())

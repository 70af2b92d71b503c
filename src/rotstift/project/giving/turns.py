"""A learner's way through the test: entering, getting each sentence in its turn, and answering it."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from typing import NamedTuple, TypeVar

from rotstift.errors import InputError, ProjectError
from rotstift.project.giving import amendments, codes, stimuli
from rotstift.project.giving.design import ImitationTest, ListedSentence, Measured, Times
from rotstift.project.giving.preparing import syllable_counts
from rotstift.project.giving.reservations import Reservation, Reservations
from rotstift.project.project import Project
from rotstift.project.recordings.receiving import store_recording
from rotstift.project.storage import giving
from rotstift.project.storage.giving import Admission, LearnerAttempt, StimulusRecording, Trial
from rotstift.project.storage.settings import read_settings
from rotstift.project.storage.store import Store, fingerprint

MAX_ANSWER_CHARACTERS = 1000
# The longest answer at 256 kbit/s, in case a browser ignores the rate that the page asks for.
MAX_RECORDING_BYTES = 4 * 2**20
# By their first bytes. Safari records MP4, and the others WebM or Ogg.
_CONTAINERS = {b"\x1aE\xdf\xa3": "webm", b"OggS": "ogg", b"ftyp": "m4a", b"RIFF": "wav"}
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
    """A sentence whose turn has come. In an oral test, the learner gets its `sound` and never its text."""

    trial: int
    sentence: ListedSentence
    times: Times
    sound: bytes | None


class Proctor:
    """Takes learners through the test, for one thread. Its connection is its own, so it needs no lock of the project.

    All that it knows is in the file, so a learner goes on after a restart. A sentence costs one commit: that of an
    answer also reserves the next sentence, which `fetch` then hands out from memory.
    """

    def __init__(self, project: Project) -> None:
        self._project, self._store = project, Store(project.path)
        self._version: int | None = None
        self._amendments = 0
        self._reservations = Reservations[Turn]()
        self.test = ImitationTest(())
        self._syllables: Mapping[ListedSentence, int] = {}
        self._recordings: Mapping[str, StimulusRecording] = {}
        self._sound = cache(partial(stimuli.read_sound, self._store))
        self._follow_the_teacher()
        # After a crash, nobody knows which were fetched. Each still goes to the request that it was reserved for.
        giving.mark_sent(self._store)

    def close(self) -> None:
        with closing(self._store), suppress(ProjectError), self._store.transaction():
            giving.mark_sent(self._store, self._reservations.fetched)
            giving.release(self._store)

    def _follow_the_teacher(self) -> None:
        """Read the test again if the project has been written to."""
        if (version := self._store.data_version) != self._version:
            test = giving.read_test(self._store) or ImitationTest(())
            if test != self.test:
                self._syllables = syllable_counts(test, read_settings(self._store).load_rubric())
            self._recordings = giving.stimulus_recordings(self._store) if test.oral else {}
            self.test, self._version = test, version

    def together(self, steps: Sequence[Callable[[], Result]]) -> list[Result | InputError]:
        """Run steps in one transaction, which is on disk when this returns. A step refuses before it writes."""
        outcomes: list[Result | InputError] = []
        self._amendments, fetched = amendments.count(self._project), self._reservations.begin()
        with self._store.transaction():
            self._follow_the_teacher()
            giving.mark_sent(self._store, fetched)
            for step in steps:
                try:
                    outcomes.append(step())
                except InputError as refusal:
                    outcomes.append(refusal)
        self._reservations.committed(fetched)
        return outcomes

    def fetch(self, session: str, request: str) -> Turn | None:
        """Return the sentence that is reserved for this request, if there is one. Any thread may call this."""
        return self._reservations.fetch(session, request, amendments.count(self._project))

    def _release(self, learner: int) -> None:
        """Take back the learner's reserved sentence, unless it has been fetched."""
        self._reservations.cancel(learner)
        giving.mark_sent(self._store, self._reservations.fetched)
        giving.release(self._store, learner)

    def enter_code(self, typed: str) -> str:
        """Return the secret of a new session, which ends any earlier one with this code."""
        attempt = giving.by_code(self._store, codes.plain_code(typed))
        if attempt is None:
            raise NotAdmitted("This code is not known. Check it, or ask your teacher.")
        if codes.has_finished(self.test, attempt.admission, attempt.trials):
            raise InputError("This code has been used. Your teacher can reopen it.")
        if attempt.trials:
            self._release(attempt.admission.learner)
        return self._new_session(attempt.admission)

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
        admission, _, trials = self._attempt(session)
        if not codes.has_finished(self.test, admission, trials):
            raise InputError("Your test is not finished. Reload the page.")
        return admission.learner

    def _attempt(self, session: str) -> LearnerAttempt:
        if (attempt := giving.by_session(self._store, fingerprint(session))) is None:
            raise NotAdmitted("Your code has been entered elsewhere, or reopened. Enter it again to go on here.")
        return attempt

    def standpoint(self, session: str) -> Standpoint:
        return self._standpoint(self._attempt(session))

    def _standpoint(self, attempt: LearnerAttempt) -> Standpoint:
        admission, name, trials = attempt
        left = codes.sentences_left(self.test, admission, trials)
        practice = sum(sentence.practice for sentence in left)
        awaited = next((trial.id for trial in trials if trial.awaited), None)
        return Standpoint(name, codes.printed_code(admission.code), practice, len(left) - practice, awaited)

    def next(self, session: str, request: str) -> Turn | None:
        """Return the next sentence, or None after the last. One that still lacks its answer is lost.

        Only the same `request` gets the same sentence again: the browser repeats it if the reply did not reach it.
        """
        attempt = self._attempt(session)
        if attempt.trials:
            self._release(attempt.admission.learner)
            attempt = self._attempt(session)
        giving.write_seen(self._store, attempt.admission.learner, time.time())
        for trial in attempt.trials:
            if trial.awaited:
                same = (own for own in self.test.sentences if (own.id, own.practice) == trial[1:3])
                if trial.request == request and (sentence := next(same, None)):
                    return Turn(trial.id, sentence, *self._presentation(sentence, attempt.admission))
                giving.give_up(self._store, trial.id)
        return self._new_turn(attempt, request, reserved=False)

    def _new_turn(self, attempt: LearnerAttempt, request: str, *, reserved: bool) -> Turn | None:
        admission, _, trials = attempt
        if not (left := codes.sentences_left(self.test, admission, trials)):
            return None
        times, sound = self._presentation(left[0], admission)
        planned = {f"planned_{name}": value for name, value in times._asdict().items()}
        planned = {"position": 1 + sum(not trial.practice for trial in trials), **planned}
        trial = giving.add_trial(self._store, admission.learner, left[0], request, planned, reserved=reserved)
        return Turn(trial, left[0], times, sound)

    def _presentation(self, sentence: ListedSentence, admission: Admission) -> tuple[Times, bytes | None]:
        times = partial(self.test.times, self._syllables[sentence], admission.extra_percent)
        if not self.test.oral:
            return times(), None
        if (recording := self._recordings.get(sentence.text)) is None:
            raise InputError("The next sentence has no recording yet. Tell your teacher.")
        return times(recording.milliseconds), self._sound(recording.digest)

    def answer(self, session: str, trial: int, given: str | bytes, measured: Measured, request: str = "") -> Standpoint:
        """Store the text or recording for one of the learner's trials. The first stays, so sending it again is safe.

        The next sentence is reserved for the `request` with which the browser will ask for it.
        """
        attempt = self._attempt(session)
        learner, own = attempt.admission.learner, next((own for own in attempt.trials if own.id == trial), None)
        most = MAX_RECORDING_BYTES if self.test.oral else MAX_ANSWER_CHARACTERS
        if own is None or isinstance(given, bytes) != self.test.oral or len(given) > most:
            raise InputError("This answer does not belong to your test. Reload the page.")
        if not own.answered:
            text = self._stored(given, learner, own) if isinstance(given, bytes) else given
            giving.write_answer(self._store, trial, text, measured)
        giving.write_seen(self._store, learner, time.time())
        attempt.trials[attempt.trials.index(own)] = own._replace(answered=True)
        with suppress(InputError):  # The answer is safe. What is wrong with the next sentence is said in its turn.
            if own.awaited and request and (turn := self._new_turn(attempt, request, reserved=True)):
                self._reservations.add(session, Reservation(learner, turn.trial, request, self._amendments, turn))
        return self._standpoint(attempt)

    def _stored(self, recording: bytes, learner: int, trial: Trial) -> str:
        """Store a recording, and return the text that stands for it. One for practice is not kept."""
        suffix = next((suffix for mark, suffix in _CONTAINERS.items() if mark in recording[:8]), None)
        if suffix is None:
            raise InputError("Your browser's recording could not be read. Go on in another browser.")
        if trial.practice:
            return ""
        item = giving.item_number(self._store, trial.sentence)
        return store_recording(self._store, learner, item, recording, f"recording.{suffix}")

"""Who may take the test: personal codes, extra time, reopening, and how far each learner is."""

import re
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain, count, islice
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.project.giving import amendments
from rotstift.project.giving.design import ImitationTest, ListedSentence
from rotstift.project.giving.preparing import given_test, syllable_counts
from rotstift.project.project import Project
from rotstift.project.storage import giving
from rotstift.project.storage.giving import Admission, Trial
from rotstift.project.storage.learners import add_learners
from rotstift.project.storage.store import Store
from rotstift.records import Person

MAX_LEARNERS = 5000
MAX_NAME_CHARACTERS = 100
MAX_EXTRA_PERCENT = 400
# Without 0, 1, I, L and O, which are misread. Eight of these give 850 billion codes.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_CODE_LENGTH = 8
# Someone is stuck who has been silent this much longer than any sentence can take.
_STUCK_AFTER_SECONDS = 45
_READING_SECONDS = 120  # more, for the instructions


def plain_code(typed: str) -> str:
    """Return a code as it is stored, however its capitals, spaces and hyphen were typed."""
    return re.sub(r"[\W_]", "", typed).upper()


def printed_code(code: str) -> str:
    return f"{code[: _CODE_LENGTH // 2]}-{code[_CODE_LENGTH // 2 :]}"


def parse_learners(lines: Iterable[str]) -> list[Person]:
    """Read a learner from each line: a name, and after tabs or semicolons perhaps a number and an email address."""
    learners: dict[str, Person] = {}
    for line in lines:
        cells = [cell for part in re.split(r"[\t;]", line) if (cell := " ".join(part.split()))]
        email = next((cell for cell in cells if "@" in cell), "")
        number = next((cell for cell in cells if cell.isdecimal()), "")
        name = " ".join(cell for cell in cells if cell not in (email, number))
        if max(map(len, (name, email, number))) > MAX_NAME_CHARACTERS:
            raise InputError("A name may have {most} characters. Put each learner on a line.", most=MAX_NAME_CHARACTERS)
        if cells:
            key = next(key for key in namesakes(number or email or name) if key not in learners)
            details = {role: value for role, value in (("idnumber", number), ("email", email)) if value}
            learners[key] = Person(key, name, details)
        _check_room_for(len(learners))
    return list(learners.values())


def namesakes(key: str) -> Iterator[str]:
    """Yield an id, and then those for further people who would have the same."""
    return chain([key], (f"{key} ({number})" for number in count(2)))


def _check_room_for(learners: int) -> None:
    if learners > MAX_LEARNERS:
        raise InputError("A test may have {most} learners.", most=MAX_LEARNERS)


def admit(store: Store, learner: Person) -> Admission:
    """Give a new code to a learner who has none. Run this in a transaction."""
    _check_room_for(giving.count_admissions(store) + 1)
    if giving.learner_number(store, learner.id) is None:
        add_learners(store, [learner])
    number = giving.learner_number(store, learner.id)
    assert number is not None
    drawn = ("".join(secrets.choice(_ALPHABET) for _ in range(_CODE_LENGTH)) for _ in count())
    code = next(code for code in drawn if not giving.by_code(store, code))
    giving.add_code(store, number, code)
    return Admission(number, code, 0, None)


def add_codes(project: Project, learners: Iterable[Person | str] | int) -> dict[str, str]:
    """Give a code to each learner who has none, or to so many nameless ones. Return the new codes by learners' ids."""
    with project.lock:
        given_test(project)
        with project.store.transaction():
            admitted = {person.id for person in giving.admitted_people(project.store).values()}
            if isinstance(learners, int):
                _check_room_for(len(admitted) + learners)
                keys = (f"L{number:03}" for number in count(1))
                free = (Person(key) for key in keys if giving.learner_number(project.store, key) is None)
                learners = islice(free, learners)
            named = (Person(own, own) if isinstance(own, str) else own for own in learners)
            new = {own.id: own for own in named if own.id not in admitted}
            codes = {key: printed_code(admit(project.store, own).code) for key, own in new.items()}
        project.take_arrivals()
    return codes


def admit_namesake(store: Store, name: str) -> Admission:
    """Admit someone who gave a name. They are always new: a name must not open another's attempt."""
    key = next(key for key in namesakes(name) if giving.learner_number(store, key) is None)
    return admit(store, Person(key, name))


def give_extra_time(project: Project, learner: int, percent: int) -> None:
    """Lengthen a learner's times for reading and answering, from their next sentence on."""
    if not 0 <= percent <= MAX_EXTRA_PERCENT:
        raise InputError("Extra time must be between 0% and {most}%.", most=MAX_EXTRA_PERCENT)
    giving.write_extra_time(project.store, learner, percent)
    amendments.note(project)


def reopen(project: Project, learner: int, *, whole: bool = False) -> None:
    """Let a code be entered again: for the sentences that have no answer, or for the `whole` test.

    The answers of a whole earlier attempt count until the first new one comes, and stay on record.
    """
    with project.store.transaction():
        trials = giving.trials_of(project.store, learner)
        lost = (trial for trial in trials if not trial.answered and not trial.practice)
        giving.withdraw(project.store, learner, (trial.id for trial in (trials if whole else lost)))
    amendments.note(project)


def sentences_left(test: ImitationTest, admission: Admission, trials: Iterable[Trial]) -> list[ListedSentence]:
    """Return the sentences that have not been sent to a learner, in the order in which they will be."""
    sent = {(trial.sentence, trial.practice) for trial in trials}
    return [own for own in test.order(admission.code) if (own.id, own.practice) not in sent]


def has_finished(test: ImitationTest, admission: Admission, trials: Sequence[Trial]) -> bool:
    return not any(trial.awaited for trial in trials) and not sentences_left(test, admission, trials)


class Stage(StrEnum):
    """Where a learner is, in the order in which they need the teacher."""

    STUCK = "stuck"
    WORKING = "working"
    NOT_STARTED = "not started"
    FINISHED = "finished"


class LearnerProgress(NamedTuple):
    """How far a learner is. `answered` and `lost` count no practice; `lost` were sent, and never answered."""

    number: int
    person: Person
    code: str
    extra_percent: int
    stage: Stage
    answered: int
    lost: int
    window_leavings: int
    silent_seconds: float


def progress(project: Project) -> list[LearnerProgress]:
    """Return how far each learner with a code is."""
    with project.lock:
        test, store, now = given_test(project), project.store, time.time()
        attempts, people = giving.attempts(store), giving.admitted_people(store)
        leavings = giving.window_leavings(store)
        longest = max(syllable_counts(test, project.settings.load_rubric()).values(), default=0)
        played = max((own.milliseconds for own in giving.stimulus_recordings(store).values()), default=0)
        found = []
        for admission, _, trials in attempts:
            silent = now - (admission.seen or now)
            allowed = sum(test.times(longest, admission.extra_percent, played)) / 1000 + _STUCK_AFTER_SECONDS
            stage = _stage(test, admission, trials, overdue=silent > allowed + (0 if trials else _READING_SECONDS))
            counted = [trial for trial in trials if not trial.practice]
            found.append(
                LearnerProgress(
                    admission.learner,
                    people[admission.learner],
                    printed_code(admission.code),
                    admission.extra_percent,
                    stage,
                    answered=sum(trial.answered for trial in counted),
                    lost=sum(not trial.answered and not trial.awaited for trial in counted),
                    window_leavings=leavings.get(admission.learner, 0),
                    silent_seconds=silent,
                )
            )
    return found


def _stage(test: ImitationTest, admission: Admission, trials: Sequence[Trial], *, overdue: bool) -> Stage:
    if has_finished(test, admission, trials):
        return Stage.FINISHED
    if admission.seen is None:
        return Stage.NOT_STARTED
    return Stage.STUCK if overdue else Stage.WORKING

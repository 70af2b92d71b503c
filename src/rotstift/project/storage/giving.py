"""The tables of a test that the project gives: its design, the learners' codes, and their trials."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from rotstift.project.giving.design import Duration, Ending, ImitationTest, ListedSentence, Measured
from rotstift.project.storage.items import read_items
from rotstift.project.storage.store import Store
from rotstift.records import Person


class Admission(NamedTuple):
    """A learner's code, by their number in the project. `seen` is None until they have entered it."""

    learner: int
    code: str
    extra_percent: int
    seen: float | None


class Trial(NamedTuple):
    """A sentence that was sent to a learner, and whether its answer came."""

    id: int
    sentence: str
    practice: bool
    request: str
    answered: bool

    @property
    def awaited(self) -> bool:
        """Whether it is on the learner's screen, as far as is known."""
        return bool(self.request) and not self.answered


class StimulusRecording(NamedTuple):
    """The teacher's recording of a sentence, by the digest of its file."""

    digest: str
    milliseconds: int


class LearnerAttempt(NamedTuple):
    """A learner's admission and name, and the trials of their present attempt in their order."""

    admission: Admission
    name: str
    trials: list[Trial]


# The trials come as one value, since each row gives up the interpreter's lock to the scorer once more.
_ATTEMPTS = """SELECT person, code, extra_percent, seen, name,
                      (SELECT json_group_array(json_array(trials.id, sentence, practice, request, text IS NOT NULL))
                       FROM trials WHERE trials.person = codes.person AND NOT withdrawn AND NOT reserved)
               FROM codes JOIN people ON people.id = person"""


def has_test(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM imitation_test"))


def read_test(store: Store) -> ImitationTest | None:
    """Return the test, with its sentences as the items now have them and without those that are left out."""
    if (design := store.value("SELECT design FROM imitation_test")) is None:
        return None
    stored = json.loads(design)
    stimuli = {item.id: item.stimulus for _, item, _ in read_items(store) if item.included and item.stimulus}
    stored["sentences"] = tuple(
        ListedSentence(key, text if practice else stimuli[key], practice)
        for key, text, practice in stored["sentences"]
        if practice or key in stimuli
    )
    stored |= {name: Duration(*stored[name]) for name in ("display", "pause", "answer")}
    return ImitationTest(**stored | {"ending": Ending(stored["ending"])})


def write_test(store: Store, test: ImitationTest) -> None:
    sentences = tuple(own if own.practice else own._replace(text="") for own in test.sentences)
    design = json.dumps(asdict(replace(test, sentences=sentences)))
    store.write("INSERT OR REPLACE INTO imitation_test VALUES (1, ?)", design)


def listed_sentences(store: Store) -> tuple[ListedSentence, ...]:
    """Return the test's sentences as they are stored: with those that are left out, and without the items' texts."""
    design = json.loads(store.value("SELECT design FROM imitation_test") or '{"sentences": []}')
    return tuple(map(ListedSentence._make, design["sentences"]))


def delete_sentences(store: Store) -> None:
    """Delete the test's items."""
    keys = ((own.id,) for own in listed_sentences(store) if not own.practice)
    store.write_many("DELETE FROM items WHERE key = ?", keys)


def has_begun(store: Store) -> bool:
    """Whether a sentence has been sent to anyone, or the project has responses from elsewhere."""
    return bool(store.value("SELECT EXISTS (SELECT 1 FROM trials) OR EXISTS (SELECT 1 FROM responses)"))


def item_number(store: Store, key: str) -> int:
    return int(store.value("SELECT id FROM items WHERE key = ?", key))


def stimulus_recordings(store: Store) -> dict[str, StimulusRecording]:
    """Return the recordings by their sentences' texts. A copy of the project has no audio, and so none."""
    query = """SELECT sentence, digest, milliseconds FROM stimulus_recordings AS own
               WHERE EXISTS (SELECT 1 FROM audio WHERE digest = own.digest)"""
    return {sentence: StimulusRecording(*recording) for sentence, *recording in store.rows(query)}


def write_stimulus_recording(store: Store, sentence: str, recording: StimulusRecording) -> None:
    store.write("INSERT OR REPLACE INTO stimulus_recordings VALUES (?, ?, ?)", sentence, *recording)


# Codes


def _attempts(store: Store, condition: str, *parameters: object) -> list[LearnerAttempt]:
    return [
        LearnerAttempt(Admission(*admission), name, sorted(map(Trial._make, json.loads(trials))))
        for *admission, name, trials in store.rows(f"{_ATTEMPTS} {condition}", *parameters)
    ]


def attempts(store: Store) -> list[LearnerAttempt]:
    return _attempts(store, "ORDER BY person")


def count_admissions(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM codes"))


def by_code(store: Store, code: str) -> LearnerAttempt | None:
    return next(iter(_attempts(store, "WHERE code = ?", code)), None)


def by_session(store: Store, session: str) -> LearnerAttempt | None:
    return next(iter(_attempts(store, "WHERE session = ?", session)), None)


def learner_number(store: Store, key: str) -> int | None:
    number: int | None = store.value("SELECT id FROM people WHERE key = ?", key)
    return number


def admitted_people(store: Store) -> dict[int, Person]:
    """Return the learners who have a code, by their numbers. Those who were merged into another keep theirs."""
    rows = store.rows("SELECT id, key, name FROM people JOIN codes ON person = id")
    return {number: Person(key, name) for number, key, name in rows}


def add_code(store: Store, learner: int, code: str) -> None:
    store.write("INSERT INTO codes (person, code) VALUES (?, ?)", learner, code)
    # They now stay in the project, whatever becomes of an import that brought them.
    store.write("UPDATE people SET logged = 0, present = merged_into IS NULL WHERE id = ?", learner)


def write_session(store: Store, learner: int, session: str, now: float) -> None:
    store.write("UPDATE codes SET session = ?, seen = ? WHERE person = ?", session, now, learner)


def write_seen(store: Store, learner: int, now: float) -> None:
    store.write("UPDATE codes SET seen = ? WHERE person = ?", now, learner)


def write_extra_time(store: Store, learner: int, percent: int) -> None:
    store.write("UPDATE codes SET extra_percent = ? WHERE person = ?", percent, learner)


# Trials


def trials_of(store: Store, learner: int) -> list[Trial]:
    """Return the trials of a learner's present attempt, in their order."""
    return [trial for attempt in _attempts(store, "WHERE person = ?", learner) for trial in attempt.trials]


def add_trial(
    store: Store, learner: int, sentence: ListedSentence, request: str, planned: Mapping[str, int], *, reserved: bool
) -> int:
    statement = "INSERT INTO trials (person, sentence, practice, request, planned, reserved) VALUES (?, ?, ?, ?, ?, ?)"
    return store.write(statement, learner, sentence.id, sentence.practice, request, json.dumps(planned), reserved)


def mark_sent(store: Store, trials: Iterable[int] | None = None) -> None:
    """Note that these reserved trials have been sent, or that all may have been."""
    if trials is None:
        store.write("UPDATE trials SET reserved = 0 WHERE reserved")
    elif ids := list(trials):
        store.write("UPDATE trials SET reserved = 0 WHERE id IN (SELECT value FROM json_each(?))", json.dumps(ids))


def release(store: Store, learner: int | None = None) -> None:
    """Delete the trial that is reserved for a learner, or all such trials."""
    store.write("DELETE FROM trials WHERE reserved AND person = coalesce(?, person)", learner)


def write_answer(store: Store, trial: int, text: str, measured: Measured) -> None:
    """Store a trial's answer, unless it has one."""
    statement = "UPDATE trials SET text = ?, measured = ?, waiting = NOT practice WHERE id = ? AND text IS NULL"
    store.write(statement, text, json.dumps(measured._asdict()), trial)


def give_up(store: Store, trial: int) -> None:
    """Note that the browser has gone on without answering, so that no request gets this sentence again."""
    store.write("UPDATE trials SET request = '' WHERE id = ?", trial)


def withdraw(store: Store, learner: int, trials: Iterable[int]) -> None:
    """Let these trials' sentences come again, once the learner has entered their code anew."""
    store.write_many("UPDATE trials SET withdrawn = 1 WHERE id = ?", ((trial,) for trial in trials))
    release(store, learner)
    store.write("UPDATE codes SET session = NULL, seen = NULL WHERE person = ?", learner)


def window_leavings(store: Store) -> dict[int, int]:
    """Return how often each learner has left the window during the sentences that count."""
    query = """SELECT person, total(json_extract(measured, '$.window_leavings')) FROM trials
               WHERE NOT withdrawn AND NOT practice GROUP BY person"""
    return {learner: int(times) for learner, times in store.rows(query)}


def read_timings(store: Store) -> dict[int, dict[str, Any]]:
    """Return how each response that was typed in the test came about, by its id."""
    return {response: json.loads(timing) for response, timing in store.rows("SELECT response, timing FROM timings")}


def takers(store: Store) -> list[int]:
    """Return the learners who have a response that was typed in the test."""
    query = "SELECT DISTINCT person FROM responses WHERE id IN (SELECT response FROM timings) AND NOT replaced"
    return [learner for (learner,) in store.rows(query)]

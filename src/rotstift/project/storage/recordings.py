"""The table of spoken responses: where each one's audio is, and what was heard in it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from rotstift.project.kinds.spoken import Fault, SpokenResponse
from rotstift.project.storage.store import Store

_CORRECTED = """(SELECT made.transcript FROM decisions AS made
                 WHERE made.text = recordings.text AND made.transcript NOT NULL AND time > speech_since
                 AND NOT EXISTS (SELECT 1 FROM decisions WHERE batch = made.batch AND act = 'undo')
                 ORDER BY time DESC, position DESC LIMIT 1)"""
_COUNTING = "SELECT text FROM responses WHERE NOT replaced"


class Recording(NamedTuple):
    """A row of the table; storage/formats/ explains the fields."""

    text: int
    name: str
    clip: str | None = None
    whole: str | None = None
    cut_start: float | None = None
    cut_end: float | None = None
    cut_chance: float = 1.0
    cut_by: str | None = None
    cut_time: str = ""
    speech_since: str = ""
    given: str | None = None
    transcript: str | None = None
    heard: str | None = None
    model: str = ""
    fault: str = ""


class PlacedRecording(NamedTuple):
    """A recording that counts, with the numbers of its learner and its item."""

    learner: int
    item: int
    recording: Recording


class LongRecording(NamedTuple):
    """A learner's recording of a whole test, by one of its texts, with how many of its responses have been found."""

    text: int
    learner: int
    name: str
    found: int
    unsure: int
    total: int


class RecordingCounts(NamedTuple):
    """How many of the recordings are done, and how many wait for the machine. Those with a fault are neither."""

    done: int
    waiting: int


_COLUMNS = ", ".join(f"recordings.{name}" for name in Recording._fields)
_PLACED = """FROM recordings JOIN texts ON texts.id = recordings.text JOIN items ON items.id = item
             JOIN responses ON responses.text = texts.id
             WHERE NOT replaced AND present AND json_extract(definition, '$.included')"""
_TO_CUT = "whole NOT NULL AND clip IS NULL AND fault = ''"
_TO_HEAR = "clip NOT NULL AND fault = '' AND given IS NULL AND model = ''"


def write(store: Store, rows: Iterable[Recording]) -> None:
    statement = f"INSERT OR REPLACE INTO recordings ({', '.join(Recording._fields)})"
    store.write_many(f"{statement} VALUES ({', '.join('?' * len(Recording._fields))})", rows)


def find(store: Store, text: int) -> Recording | None:
    return next(map(Recording._make, store.rows(f"SELECT {_COLUMNS} FROM recordings WHERE text = ?", text)), None)


def text_with(store: Store, item: int, label: str) -> int:
    """Return the id of an item's text with this label, which is added if need be."""
    known = store.value("SELECT id FROM texts WHERE item = ? AND text = ? AND own_item IS NULL", item, label)
    return int(known or store.write("INSERT INTO texts (item, text) VALUES (?, ?)", item, label))


def unattached(store: Store, pattern: str) -> list[tuple[int, str]]:
    """Return the id and wording of the texts that match a pattern of LIKE, and have no recording."""
    return store.rows(
        "SELECT id, text FROM texts WHERE text LIKE ? AND id NOT IN (SELECT text FROM recordings)", pattern
    )


def labels(store: Store) -> set[str]:
    return {label for (label,) in store.rows("SELECT texts.text FROM recordings JOIN texts ON id = recordings.text")}


def read_spoken(store: Store, item: int) -> dict[int, SpokenResponse]:
    """Return an item's spoken responses by the ids of their texts."""
    query = f"""SELECT id, coalesce({_CORRECTED}, given), transcript, coalesce(heard, ''), fault, clip NOT NULL,
                       iif(whole IS NULL, NULL, cut_chance)
                FROM recordings JOIN texts ON id = recordings.text WHERE item = ?"""
    return {text: SpokenResponse(*row) for text, *row in store.rows(query, item)}


def _placed(store: Store, condition: str, *parameters: object, limit: int = -1) -> list[PlacedRecording]:
    query = f"SELECT person, item, {_COLUMNS} {_PLACED} AND {condition} ORDER BY item, texts.id LIMIT {limit}"
    return [PlacedRecording(learner, item, Recording(*row)) for learner, item, *row in store.rows(query, *parameters)]


def to_hear(store: Store, limit: int) -> list[PlacedRecording]:
    """Return some recordings that wait for the recogniser, item by item, so that one can soon be reviewed."""
    return _placed(store, _TO_HEAR, limit=limit)


def to_cut(store: Store) -> str | None:
    """Return the digest of a long recording that lacks clips."""
    return next((placed.recording.whole for placed in _placed(store, _TO_CUT, limit=1)), None)


def cut_from(store: Store, whole: str) -> list[PlacedRecording]:
    return _placed(store, "whole = ?", whole)


def faulty(store: Store) -> list[PlacedRecording]:
    return _placed(store, "fault != ''")


def long_ones(store: Store) -> list[LongRecording]:
    columns = "min(texts.id), person, name, count(cut_start), sum(cut_chance < 1), count(*)"
    rows = store.rows(f"SELECT {columns} {_PLACED} AND whole NOT NULL GROUP BY whole, person ORDER BY person")
    return list(map(LongRecording._make, rows))


def counts(store: Store) -> RecordingCounts:
    total, waiting = store.rows(f"SELECT count(*), total(({_TO_CUT}) OR ({_TO_HEAR})) {_PLACED} AND fault = ''")[0]
    return RecordingCounts(total - int(waiting), int(waiting))


def models(store: Store) -> list[str]:
    """Return the models that made the machine's transcripts."""
    return [model for (model,) in store.rows(f"SELECT DISTINCT model {_PLACED} AND model != '' ORDER BY 1")]


def forget_hearing(store: Store, but: str) -> None:
    """Let what any other model heard wait again. Its transcripts stand until the new ones replace them."""
    store.write("UPDATE recordings SET model = '' WHERE model != ?", but)


def drop_long_ones(store: Store, learner: int) -> None:
    """Let go of the long recordings in which a learner speaks. Others who speak in them keep their clips."""
    theirs = "SELECT whole FROM recordings JOIN responses USING (text) WHERE person = ?1"
    statement = "UPDATE recordings SET whole = NULL, fault = iif(clip IS NULL, ?2, fault)"
    store.write(f"{statement} WHERE whole IN ({theirs})", learner, Fault.MISSING)


def anonymise(copy: Store, *, keep_clips: bool) -> Collection[str]:
    """Take files' names and long recordings out of a copy. Return the digests of the clips that it still names."""
    copy.write("UPDATE texts SET text = '[recording]' WHERE id IN (SELECT text FROM recordings)")
    copy.write(f"UPDATE recordings SET clip = NULL WHERE NOT ? OR text NOT IN ({_COUNTING})", keep_clips)
    copy.write("UPDATE recordings SET heard = NULL WHERE fault != ''")
    copy.write("UPDATE recordings SET name = '', whole = NULL, cut_start = NULL, cut_end = NULL")
    return [clip for (clip,) in copy.rows("SELECT DISTINCT clip FROM recordings WHERE clip NOT NULL ORDER BY 1")]

"""Embeddings, imitation scores and estimates, kept in the project so that reopening it computes none again.

New entries wait in memory until `save`: an answer may be erased while it is being embedded.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from rotstift.imitation import SCORER_VERSION, ImitationScore
from rotstift.models import sentence_encoder
from rotstift.project.kinds.inference import Estimate
from rotstift.project.storage.store import Store, fingerprint
from rotstift.records import Progress

EstimateTable = Literal["estimates", "kept_estimates"]

_STORED = np.dtype("<f2")
# An update leaves a project's automatic scores as they are, so this is no scorer's version and never changes.
_SCORE_SALT = "0.1.0"


def withdraw_vectors(store: Store, item: int) -> None:
    """Move an item's vectors from the file to memory. Those that are asked for again go back.

    The method rewrites texts before it embeds them, so only it can tell which belonged to an erased answer.
    """
    store.write("INSERT INTO withdrawn_vectors SELECT * FROM vectors WHERE item = ?", item)
    store.write("DELETE FROM vectors WHERE item = ?", item)


class VectorCache:
    """The sentence encoder, asked only for texts that it has not seen in this item."""

    def __init__(self, store: Store, item: int) -> None:
        self.name = sentence_encoder().name
        self._store = store
        self._item = item
        self._fresh: dict[str, bytes] = {}

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> NDArray[np.float32]:
        """Return a vector for each text."""
        known, withdrawn = self._read("vectors"), self._read("withdrawn_vectors")
        self._fresh |= {text: withdrawn[text] for text in texts if text in withdrawn and text not in known}
        if missing := [text for text in dict.fromkeys(texts) if text not in known and text not in self._fresh]:
            vectors = sentence_encoder().encode(missing, progress).astype(_STORED)
            self._fresh |= {text: vector.tobytes() for text, vector in zip(missing, vectors, strict=True)}
        # Fresh vectors take the stored precision too, so that reopening changes no grade.
        known |= self._fresh
        joined = b"".join(map(known.__getitem__, texts))
        return np.frombuffer(joined, _STORED).reshape(len(texts), -1).astype(np.float32)

    def _read(self, table: str) -> dict[str, bytes]:
        query = f"SELECT text, vector FROM {table} WHERE item = ? AND model = ?"
        return dict(self._store.rows(query, self._item, self.name))

    def save(self) -> None:
        if self._fresh:
            rows = ((self._item, self.name, text, vector) for text, vector in self._fresh.items())
            self._store.write_many("INSERT INTO vectors VALUES (?, ?, ?, ?)", rows)
            self._fresh = {}


class ScoreCache(Mapping[int, ImitationScore]):
    """The scores of an item's texts that were made under the same `conditions`, by text id.

    They stay encoded until one is asked for: as objects, their reasons take several times the memory.
    A recording's score holds only for the hearing that it was made from; `hearings` has today's, by text id.
    """

    def __init__(self, store: Store, item: int, conditions: Sequence[str], hearings: Mapping[int, str] = {}) -> None:
        self._store, self._hearings = store, hearings
        self._signature = fingerprint(_SCORE_SALT, *conditions)
        self._fresh: list[int] = []
        query = """SELECT id, CAST(score AS BLOB), version, hearing FROM texts JOIN scores ON scores.text = id
                   WHERE item = ? AND signature = ?"""
        rows = [row for *row, hearing in store.rows(query, item, self._signature) if hearing == hearings.get(row[0])]
        self._scores: dict[int, bytes] = {text: score for text, score, _ in rows}
        self.versions: dict[int, str] = {text: sys.intern(version) for text, _, version in rows}

    def __getitem__(self, text: int) -> ImitationScore:
        return ImitationScore.from_json(self._scores[text].decode())

    def __contains__(self, text: object) -> bool:
        return text in self._scores

    def __iter__(self) -> Iterator[int]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def outlines(self, texts: Iterable[int]) -> list[Sequence[Any]]:
        """Return the score, confidence and probabilities of each, which are far quicker to read than its reasons."""
        return [json.loads(self._scores[text])[:3] for text in texts]

    def add(self, scores: Iterable[tuple[int, ImitationScore]]) -> None:
        for text, score in scores:
            self._scores[text] = score.to_json().encode()
            self.versions[text] = SCORER_VERSION
            self._fresh.append(text)

    def save(self) -> None:
        if self._fresh:
            rows = (
                (text, self._signature, self._scores[text].decode(), SCORER_VERSION, self._hearings.get(text))
                for text in self._fresh
            )
            self._store.write_many("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?)", rows)
            self._fresh = []


def forget_scores(store: Store, item: int) -> None:
    store.write("DELETE FROM scores WHERE text IN (SELECT id FROM texts WHERE item = ?)", item)


def read_estimate(store: Store, table: EstimateTable, item: int, signature: str) -> Estimate | None:
    stored = store.value(f"SELECT estimate FROM {table} WHERE item = ? AND signature = ?", item, signature)
    if stored is None:
        return None
    arrays = safetensors.numpy.load(stored)
    fields: dict[str, Any] = {name: array if array.ndim else array.item() for name, array in arrays.items()}
    return Estimate(**fields)


def write_estimate(store: Store, table: EstimateTable, item: int, signature: str, estimate: Estimate) -> None:
    arrays = {name: np.array(value) for name, value in estimate._asdict().items()}
    store.write(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", item, signature, safetensors.numpy.save(arrays))

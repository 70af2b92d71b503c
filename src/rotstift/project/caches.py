"""Embeddings and imitation scores, kept in the project so that reopening it computes neither again.

New entries wait in memory until `save`: an answer may be erased while it is being embedded.
"""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

import numpy as np
from numpy.typing import NDArray

from rotstift.imitation import ImitationScore
from rotstift.models import sentence_encoder
from rotstift.project.store import Store, fingerprint
from rotstift.records import Progress

_STORED = np.dtype("<f2")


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
        known, withdrawn = self._read("vectors"), self._read("withdrawn_vectors")
        self._fresh |= {text: withdrawn[text] for text in texts if text in withdrawn and text not in known}
        if missing := [text for text in dict.fromkeys(texts) if text not in known and text not in self._fresh]:
            vectors = sentence_encoder().encode(missing, progress).astype(_STORED)
            self._fresh |= {text: vector.tobytes() for text, vector in zip(missing, vectors, strict=True)}
        # Fresh vectors take the stored precision too, so that reopening changes no grade.
        known |= self._fresh
        return np.array([np.frombuffer(known[text], _STORED) for text in texts], dtype=np.float32)

    def _read(self, table: str) -> dict[str, bytes]:
        query = f"SELECT text, vector FROM {table} WHERE item = ? AND model = ?"
        return dict(self._store.rows(query, self._item, self.name))

    def save(self) -> None:
        if self._fresh:
            rows = ((self._item, self.name, text, vector) for text, vector in self._fresh.items())
            self._store.write_many("INSERT INTO vectors VALUES (?, ?, ?, ?)", rows)
            self._fresh = {}


class ScoreCache:
    """The scores of an item's texts that were made under the same `conditions`, by text id."""

    def __init__(self, store: Store, item: int, conditions: Sequence[str]) -> None:
        self._store = store
        self._signature = fingerprint(version("rotstift"), *conditions)
        self._fresh: list[int] = []
        rows = store.rows(
            "SELECT id, score FROM texts JOIN scores ON scores.text = id WHERE item = ? AND signature = ?",
            item,
            self._signature,
        )
        self.scores = {text: ImitationScore.from_json(score) for text, score in rows}

    def add(self, scores: Mapping[int, ImitationScore]) -> None:
        self.scores |= scores
        self._fresh += scores

    def save(self) -> None:
        if self._fresh:
            rows = ((text, self._signature, self.scores[text].to_json()) for text in self._fresh)
            self._store.write_many("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", rows)
            self._fresh = []

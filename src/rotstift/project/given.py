"""What was written for one item, merged into distinct answers. Only an import or an erasure changes it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rotstift.language.text import answer_key, normalise
from rotstift.project.store import Store


class Row(NamedTuple):
    """A response that counts."""

    id: int
    person: int
    text: int
    repeat: int
    gold: float | None


@dataclass(frozen=True, slots=True)
class Answer:
    """Responses that are one answer. `id` is that of the earliest of their texts, which stands for all."""

    id: int
    item: int
    index: int
    text: str
    rows: list[Row] = field(repr=False, compare=False)


class Merging(NamedTuple):
    """Which texts are one answer. Capitals count in an imitation, so there far less is merged."""

    imitation: bool
    fold_sharp_s: bool

    def key(self, text: str) -> str:
        return normalise(text) if self.imitation else answer_key(text, fold_sharp_s=self.fold_sharp_s)


class Given:
    """`texts` and `by_text` go by a text's id. A blank belongs to no answer."""

    def __init__(self, store: Store, item: int, merging: Merging) -> None:
        self.merging = merging
        self.texts: dict[int, str] = dict(store.rows("SELECT id, text FROM texts WHERE item = ? ORDER BY id", item))
        query = """SELECT responses.id, person, responses.text, repeat, gold FROM responses
                   JOIN texts ON texts.id = responses.text WHERE item = ? AND NOT replaced ORDER BY 1"""
        self.rows = list(map(Row._make, store.rows(query, item)))
        keys = dict(zip(self.texts, map(merging.key, self.texts.values()), strict=True))
        written = {keys[row.text] for row in self.rows} - {""}
        by_key: dict[str, Answer] = {}
        self._by_key = by_key
        for text, key in keys.items():
            if key in written and key not in by_key:
                by_key[key] = Answer(text, item, len(by_key), self.texts[text], [])
        self.answers = list(by_key.values())
        self.by_text = {text: by_key[key] for text, key in keys.items() if key in by_key}
        for row in self.rows:
            if answer := self.by_text.get(row.text):
                answer.rows.append(row)

    def find(self, text: str) -> Answer | None:
        """The answer that this wording belongs to."""
        return self._by_key.get(self.merging.key(text))

    @cached_property
    def answer_ids(self) -> list[int]:
        return [answer.id for answer in self.answers]

    @cached_property
    def counts(self) -> list[int]:
        return [len(answer.rows) for answer in self.answers]

    @cached_property
    def spellings(self) -> dict[int, str]:
        """The texts that stand for an answer, or that a response to it has."""
        used = {*self.answer_ids, *(row.text for row in self.rows)}
        return {text: self.texts[text] for text in self.by_text if text in used}

    @cached_property
    def row_ids(self) -> NDArray[np.intp]:
        """In rising order."""
        return np.array([row.id for row in self.rows], dtype=np.intp)

    @cached_property
    def row_people(self) -> NDArray[np.intp]:
        return np.array([row.person for row in self.rows], dtype=np.intp)

    @cached_property
    def row_answers(self) -> NDArray[np.intp]:
        """The index of each response's answer; -1 for a blank."""
        found = (self.by_text.get(row.text) for row in self.rows)
        return np.array([answer.index if answer else -1 for answer in found], dtype=np.intp)

    @cached_property
    def search_keys(self) -> list[str]:
        """Per answer, its `answer_key` with ß folded."""
        keys = map(answer_key, self._by_key) if self.merging.imitation else self._by_key
        return [key.replace("ß", "ss") for key in keys]

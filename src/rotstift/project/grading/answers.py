"""What was written for one item, and the distinct answers that it is merged into."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rotstift.language.text import normalise
from rotstift.project.grading.spellings import Merging
from rotstift.project.kinds.spoken import SpokenResponse
from rotstift.project.storage.items import Row, Written


@dataclass(frozen=True, slots=True)
class Spelling:
    """One way in which learners typed an answer. Texts that look the same, but for spaces or typography, are one."""

    id: int
    text: str
    count: int


@dataclass(frozen=True, slots=True)
class Answer:
    """Responses that are one answer. `id` is that of the earliest of their texts, which stands for all.

    A recording is always an answer of its own, even a silent one. It is `spoken`, and `text` is its transcript.
    """

    id: int
    item: int
    index: int
    text: str
    rows: list[Row] = field(repr=False, compare=False)
    texts: Mapping[int, str] = field(repr=False, compare=False)  # of the whole item
    spoken: SpokenResponse | None = field(default=None, repr=False, compare=False)

    @property
    def spellings(self) -> list[Spelling]:
        """The ways in which it was typed, the commonest first."""
        found: dict[str, Spelling] = {}
        for text, count in sorted(Counter(row.text for row in self.rows).items()):
            form = normalise(self.texts[text])
            earlier = found.get(form, Spelling(text, self.texts[text], 0))
            found[form] = Spelling(earlier.id, earlier.text, earlier.count + count)
        return sorted(found.values(), key=lambda spelling: -spelling.count)


class ItemAnswers:
    """An item's responses, merged into answers. `by_text` goes by a text's id; a blank belongs to no answer."""

    def __init__(self, written: Written, item: int, merging: Merging) -> None:
        self.written, self.merging = written, merging
        self.texts, self.rows, self.spoken = written
        keys = dict(zip(self.texts, map(merging.identify, written.comparable.values()), strict=True))
        rows = [row for row in self.rows if row.points is None] if merging.marks_stand else self.rows
        used = {keys[row.text] for row in rows} - {""}
        by_key: dict[str, Answer] = {}
        self._by_key = by_key
        for text, key in keys.items():
            if key in used and key not in by_key:
                by_key[key] = Answer(text, item, len(by_key), self.texts[text], [], self.texts, self.spoken.get(text))
        self.answers = list(by_key.values())
        self.by_text = {text: by_key[key] for text, key in keys.items() if key in by_key}
        for row in rows:
            if answer := self.by_text.get(row.text):
                answer.rows.append(row)

    def find(self, text: str) -> Answer | None:
        """Return the answer that this wording belongs to."""
        return self._by_key.get(self.merging.identify(text))

    @cached_property
    def ids(self) -> list[int]:
        return [answer.id for answer in self.answers]

    @cached_property
    def counts(self) -> list[int]:
        return [len(answer.rows) for answer in self.answers]

    @cached_property
    def apart(self) -> list[int]:
        """The indices of the answers that are one spelling, which a rater pulled out."""
        return sorted(answer.index for answer in map(self.find, self.merging.apart) if answer)

    @cached_property
    def used_texts(self) -> dict[int, str]:
        """The texts that stand for an answer, or that a response to it has."""
        used = {*self.ids, *(row.text for row in self.rows)}
        return {text: self.texts[text] for text in self.by_text if text in used}

    @cached_property
    def row_ids(self) -> NDArray[np.intp]:
        """The id of each response, in rising order."""
        return np.array([row.id for row in self.rows], dtype=np.intp)

    @cached_property
    def row_people(self) -> NDArray[np.intp]:
        return np.array([row.person for row in self.rows], dtype=np.intp)

    @cached_property
    def row_texts(self) -> NDArray[np.intp]:
        return np.array([row.text for row in self.rows], dtype=np.intp)

    @cached_property
    def row_answers(self) -> NDArray[np.intp]:
        """The index of each response's answer; -1 for a blank, and for one whose mark stands alone."""
        indices = {text: answer.index for text, answer in self.by_text.items()}
        found = np.array([indices.get(row.text, -1) for row in self.rows], dtype=np.intp)
        return np.where(np.isnan(self.row_marks), found, -1) if self.merging.marks_stand else found

    @cached_property
    def row_marks(self) -> NDArray[np.float64]:
        """The platform's points for each response; NaN for none."""
        return np.array([row.points for row in self.rows], dtype=float)

"""A gap in its sentence, and how an answer relates to its key."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import regex
from rapidfuzz.distance import OSA

from rotstift.language import Language
from rotstift.language.text import normalise
from rotstift.project.grading.terms import Terms
from rotstift.records import Item, Scale

# A question marks its gap by underscores, after any letters that are given.
_GAP = regex.compile(r"([\p{L}\p{M}]*)_{3,}")
# In a shorter word, one wrong letter is too much of it to be a slip.
_SHORTEST_MISSPELT = 4
_EXACT, _TOLERANT = "exact spelling", "tolerant spelling"


@dataclass(frozen=True, slots=True)
class Gap:
    """The sentence `before` and `after` a gap. `stem` is the part of the word that a C-test gives."""

    before: str
    stem: str
    after: str
    keys: Sequence[str]

    @classmethod
    def of(cls, item: Item) -> Self:
        keys = list(map(normalise, item.references))
        if found := _GAP.search(item.question):
            return cls(item.question[: found.start()], found[1], item.question[found.end() :], keys)
        return cls(f"{item.question} ", "", "", keys)

    @property
    def right_answers(self) -> list[str]:
        """The keys, and the whole words, which some learners type in their place."""
        return [*self.keys, *(self.stem + key for key in self.keys)]

    def word(self, answer: str) -> str:
        """Return the word that an answer makes. One that repeats the stem is the whole word already."""
        typed = normalise(answer)
        lowered, stem = typed.lower(), self.stem.lower()
        # One letter is repeated by chance too often to tell.
        repeats_stem = len(stem) > 1 and lowered.startswith(stem) and typed not in self.keys
        return typed if repeats_stem or lowered in (stem + key.lower() for key in self.keys) else self.stem + typed

    def is_misspelt_key(self, answer: str, language: Language) -> bool:
        """Tell whether an answer differs from a key in capitals, or by one letter that makes no other word."""
        word = self.word(answer)
        for right in (self.stem + key for key in self.keys):
            distance = OSA.distance(word.lower(), right.lower())
            slip = distance == 1 and len(right) >= _SHORTEST_MISSPELT and language.is_word(right)
            if not distance or (slip and not language.is_word(word)):
                return True
        return False


class GapTerms(Terms):
    """Exact or spelling-tolerant scoring."""

    __slots__ = ()

    @classmethod
    def of(cls, scale: Scale, *, tolerant: bool) -> Self:
        name = _TOLERANT if tolerant else _EXACT
        return cls(scale, name, frozenset([name]))

    def counts(self, grade: float | None, given_under: str) -> bool:
        """What was right when spelling counted is right without, and what was wrong without it stays wrong."""
        if given_under in (_EXACT, _TOLERANT) and given_under != self.name:
            return grade == (self.scale.highest if self.name == _TOLERANT else self.scale.lowest)
        return Terms.counts(
            Terms.of_scale(self.scale), grade, str(self.scale) if given_under in self.same else given_under
        )

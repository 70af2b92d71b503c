"""The terms in which a language describes words and noun phrases.

A cell is a place in a paradigm, such as `3s` for a verb or `dat.p` for an article. Words that share a cell can stand in
each other's place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple


class WordClass(StrEnum):
    """A part of speech."""

    DETERMINER = "determiner"
    PRONOUN = "pronoun"
    PREPOSITION = "preposition"
    CONJUNCTION = "conjunction"
    AUXILIARY = "auxiliary"
    MODAL = "modal"
    ADVERB = "adverb"
    NOUN = "noun"
    VERB = "verb"
    # Adjectives, and every open-class word that cannot be told to be a noun or a verb.
    MODIFIER = "modifier"


VERBS = frozenset({WordClass.VERB, WordClass.AUXILIARY, WordClass.MODAL})
CONTENT = frozenset({WordClass.NOUN, WordClass.VERB, WordClass.MODIFIER})
# The small words that open a noun phrase.
FRAME = frozenset({WordClass.PREPOSITION, WordClass.DETERMINER})
STRUCTURAL = frozenset(WordClass) - CONTENT - {WordClass.ADVERB}


class Familiarity(IntEnum):
    """How well known a word is. One that the dictionary lacks is `UNKNOWN`, which is false."""

    UNKNOWN = 0
    RARE = 1
    COMMON = 2


class ListedWord(NamedTuple):
    """One reading of a closed-class word, as `grammar.toml` lists it. Forms of one word share a `family`."""

    word_class: WordClass
    family: str
    cells: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class LexicalEntry:
    """What a language knows about a word without its sentence.

    `classes` lists the likeliest first. Two forms of one word share one of their `families`.
    """

    key: str
    sound: str
    familiarity: Familiarity
    classes: tuple[WordClass, ...]
    families: frozenset[str]
    listed: tuple[ListedWord, ...]

    @property
    def names(self) -> frozenset[str]:
        """The words under which a list may hold this one: itself and its lemmas."""
        return self.families | {self.key}


class ChangedPhrase(NamedTuple):
    """A noun phrase before and after a learner changed it. Both end in their noun."""

    old: Sequence[str]
    new: Sequence[str]
    noun_replaced: bool
    noun_inflected: bool
    has_adjective: bool


class CaseChange(IntEnum):
    """What a change does to a noun phrase's case, from harmless to wrong.

    In the two between, the determiner alone shows another number: `mit den Kollegen` for `mit dem Kollegen`.
    """

    NO_OBJECTION = 0
    OTHER_NUMBER = 1
    PERHAPS_OTHER_NUMBER = 2
    WRONG = 3

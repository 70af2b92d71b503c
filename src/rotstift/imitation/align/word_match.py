"""Whether a typed word stands for a word of the stimulus, and in what way it differs.

Likeness runs from 0 to 1: the share of two words' letters, or of their sounds, that need no edit.
"""

from enum import StrEnum, auto
from typing import NamedTuple

from rapidfuzz.distance import OSA

from rotstift.imitation.rubric.model import Rubric
from rotstift.language import Familiarity, Language, LexicalEntry, WordClass
from rotstift.language.entries import CONTENT, VERBS
from rotstift.language.spelling import is_typo, without_accents


class Relation(StrEnum):
    """How a typed word relates to the word of the stimulus that it is paired with."""

    SAME = auto()
    TYPO = auto()
    SPELLING = auto()
    FORM = auto()  # another form of the word: ein for einem
    MALFORMED = auto()  # no word, and the fault is in the inflection: gehte
    RARE = auto()  # probably misspelt, but in the dictionary: Hauser
    LOOKALIKE = auto()  # another word, a letter or two away: schon for schön
    PART = auto()  # one holds the other: Tür for Haustür
    OTHER = auto()  # an unrelated word in its place


class WordMatch(NamedTuple):
    """A typed word's fit to a word of the stimulus.

    `weight` ranks rival alignments. `repeated` is the chance that a rater counts the word as repeated.
    """

    relation: Relation
    weight: float
    repeated: float

    @property
    def surely_repeated(self) -> bool:
        return self.repeated > _SURELY_REPEATED


class _GradedMatch(NamedTuple):
    """A match whose weight grows with the words' likeness."""

    relation: Relation
    least_weight: float
    weight_per_likeness: float
    repeated: float

    def at(self, likeness: float) -> WordMatch:
        return WordMatch(self.relation, self.least_weight + self.weight_per_likeness * likeness, self.repeated)


SLIPS = frozenset({Relation.SAME, Relation.TYPO, Relation.SPELLING})
_SURELY_REPEATED = 0.9

SAME = WordMatch(Relation.SAME, weight=1.0, repeated=1.0)
OTHER = WordMatch(Relation.OTHER, weight=0.0, repeated=0.0)
_TYPO = WordMatch(Relation.TYPO, weight=0.95, repeated=1.0)
_SHARP_S_FOR_SS = WordMatch(Relation.SPELLING, weight=0.95, repeated=1.0)
_OTHER_GENDER = WordMatch(Relation.PART, weight=0.7, repeated=0.9)
_PART = WordMatch(Relation.PART, weight=0.55, repeated=0.7)
_OTHER_COMPOUND = WordMatch(Relation.PART, weight=0.5, repeated=0.5)

# Relation, least weight, weight per likeness, chance of counting as repeated.
_FORM = _GradedMatch(Relation.FORM, 0.5, 0.4, 0.97)
_UNLIKE_FORM = _GradedMatch(Relation.FORM, 0.5, 0.4, 0.8)
_MALFORMED = _GradedMatch(Relation.MALFORMED, 0.3, 0.6, 0.97)
_MISSPELT = _GradedMatch(Relation.SPELLING, 0.3, 0.6, 0.98)
_BADLY_MISSPELT = _GradedMatch(Relation.SPELLING, 0.3, 0.6, 0.75)
_FRAGMENT = _GradedMatch(Relation.SPELLING, 0.3, 0.6, 0.55)
_SHORT_FRAGMENT = _GradedMatch(Relation.SPELLING, 0.3, 0.6, 0.3)
_LOOKALIKE = _GradedMatch(Relation.LOOKALIKE, 0.0, 0.6, 0.7)
# Among short words a near miss is mostly chance: es and er, in and ein.
_SHORT_LOOKALIKE = _GradedMatch(Relation.LOOKALIKE, 0.0, 0.6, 0.4)

# The likeness from which …
_WORTH_COMPARING = 0.25  # unrelated words are compared at all
_SIMILAR_FORM = 0.3  # another form looks like the word
_SIMILAR_COMPOUND = 0.4  # another compound stands for the noun
_RECOGNISABLE = 0.5  # a misspelling stands for the word
_PLAINLY_RECOGNISABLE = 0.65  # it does so beyond doubt
_SAME_STEM = 0.7  # two stems count as one
_LOOKALIKE_AT_TWO_EDITS = 0.7  # a word two edits away is a lookalike
_RARE_WORD_IS_MISSPELLING = 0.75  # a rare word several edits away is a misspelling
_COMPOUND_IS_MISSPELLING = 0.8  # so is a possible compound

# Lengths in letters.
_SHORT_WORD = 3
_SHARED_BEGINNING = 4
_SHORTEST_LAST_PART, _SHORTEST_FIRST_PART, _SHORTEST_REST = 3, 4, 2
_STEM_WITHOUT_PREFIX = 5


class WordMatcher:
    """Compares typed words with one word of the stimulus, the `expected` one."""

    def __init__(self, expected: LexicalEntry, word_class: WordClass, language: Language, rubric: Rubric) -> None:
        self._expected = expected
        self._word_class = word_class
        self._language = language
        self._typos = rubric.typos
        self._keyboard = language.keyboard if rubric.typos.keyboard == "auto" else rubric.typos.keyboard
        # A verb's stems that this form does not use: `seh` for `sieht`.
        stems = [
            without_accents(language.split_ending(lemma)[0])[-_STEM_WITHOUT_PREFIX:] for lemma in expected.families
        ]
        self._other_stems = tuple(stem for stem in stems if stem not in without_accents(expected.key))
        endings = ("", *language.noun_endings) if word_class is WordClass.NOUN else ()
        self._sounds_of_noun_forms = {language.sound(lemma + end) for lemma in expected.families for end in endings}

    def match(self, found: LexicalEntry) -> WordMatch | None:
        """Return how a typed word stands for the expected one, or None if it is not recognisable as that."""
        expected = self._expected
        if found.key == expected.key:
            return SAME
        if found.key.replace("ß", "ss") == expected.key:
            return _SHARP_S_FOR_SS
        by_letters = OSA.normalized_similarity(expected.key, found.key)
        likeness = max(by_letters, OSA.normalized_similarity(expected.sound, found.sound))
        if likeness < _WORTH_COMPARING and expected.families.isdisjoint(found.families):
            return None
        is_form = self._is_form(found)
        if not is_form and found.familiarity and self._language.differ_in_gender(expected.key, found.key):
            return _OTHER_GENDER
        is_common = found.familiarity is Familiarity.COMMON
        if not ((is_form or is_common) and self._typos.real_words_count):
            if not found.familiarity and self._is_regularised(found, likeness):
                return _MALFORMED.at(likeness)
            if self._is_typo(found.key) and not self._is_other_noun_ending(found):
                return _TYPO
        if is_form:
            return (_FORM if likeness >= _SIMILAR_FORM else _UNLIKE_FORM).at(likeness)
        return self._other_word(found, likeness) if is_common else self._misspelling(found, likeness)

    def _is_typo(self, key: str) -> bool:
        doubled_letters = self._typos.doubled_letters
        return (
            is_typo(self._expected.key, key, self._keyboard, doubled_letters=doubled_letters) and not key[0].isdigit()
        )

    def _is_other_noun_ending(self, found: LexicalEntry) -> bool:
        """Tell whether a noun has a wrong ending, which no neighbouring key excuses: `Häuse`."""
        ends_otherwise = self._expected.key[-1] != found.key[-1]
        return self._word_class is WordClass.NOUN and ends_otherwise and self._has_wrong_ending(found)

    def _is_form(self, found: LexicalEntry) -> bool:
        expected = self._expected
        if not expected.families.isdisjoint(found.families):
            return True
        # The dictionary gives each form one lemma, and so misses some adjectives that look like other words.
        if found.key[:_SHARED_BEGINNING] != expected.key[:_SHARED_BEGINNING] or found.listed or not found.familiarity:
            return False
        return self._word_class is WordClass.MODIFIER and self._language.differ_in_ending(expected.key, found.key)

    def _other_word(self, found: LexicalEntry, likeness: float) -> WordMatch | None:
        """Match a word that exists and is no form of the expected one."""
        expected = self._expected
        if _one_is_part(expected, found):
            return _PART
        distance = OSA.distance(expected.key, found.key)
        longest = max(len(expected.key), len(found.key))
        near = (distance == 1 and longest > 1) or (distance == 2 and likeness >= _LOOKALIKE_AT_TWO_EDITS)
        if near or expected.sound == found.sound:
            return (_LOOKALIKE if longest > _SHORT_WORD else _SHORT_LOOKALIKE).at(likeness)
        return None

    def _misspelling(self, found: LexicalEntry, likeness: float) -> WordMatch | None:
        """Match a word that is rare or does not exist."""
        expected = self._expected
        if OSA.distance(expected.sound, found.sound) > 1 and OSA.distance(expected.key, found.key) > 1:
            if found.familiarity and likeness < _RARE_WORD_IS_MISSPELLING:
                return self._other_word(found, likeness)
            unlike_noun = self._word_class is WordClass.NOUN and likeness < _COMPOUND_IS_MISSPELLING
            if unlike_noun and self._language.compound_head(found.key):
                return _OTHER_COMPOUND if likeness >= _SIMILAR_COMPOUND else None
        if self._has_wrong_ending(found):
            return _MALFORMED.at(likeness)
        if likeness >= _RECOGNISABLE:
            match = (_MISSPELT if likeness >= _PLAINLY_RECOGNISABLE else _BADLY_MISSPELT).at(likeness)
            return match._replace(relation=Relation.RARE) if found.familiarity else match
        if len(found.key) > 1 and (expected.sound.startswith(found.sound) or expected.sound.endswith(found.sound)):
            return (_FRAGMENT if len(found.key) > _SHORT_WORD else _SHORT_FRAGMENT).at(likeness)
        return None

    def _is_regularised(self, found: LexicalEntry, likeness: float) -> bool:
        """Tell whether a rule was applied to a word that is an exception to it.

        That is an ending on an adjective that needs none, a participle formed the wrong way, or the infinitive's stem
        where the verb changes it.
        """
        expected, language = self._expected, self._language
        if self._word_class is WordClass.MODIFIER:
            added = found.key[len(expected.key) :]
            return found.key.startswith(expected.key) and added in language.endings and added != expected.key[-1]
        if self._word_class not in VERBS:
            return False
        if language.adds_participle_prefix(expected.key, found.key):
            return True
        if (
            expected.key[-1] != found.key[-1]
            and likeness >= _RECOGNISABLE
            and all("participle" in language.cells(entry, self._word_class) for entry in (expected, found))
        ):
            return True
        return without_accents(language.split_ending(found.key)[0]).endswith(self._other_stems)

    def _has_wrong_ending(self, found: LexicalEntry) -> bool:
        expected, word_class = self._expected, self._word_class
        if (word_class not in CONTENT and word_class not in VERBS) or expected.sound == found.sound:
            return False
        if word_class is WordClass.NOUN:
            return found.sound in self._sounds_of_noun_forms
        stem, ending = self._language.split_ending(expected.key)
        found_stem, found_ending = self._language.split_ending(found.key)
        if found_ending == ending or expected.key[-1] == found.key[-1]:
            return False
        pairs = {(stem, found_stem), (expected.key, found_stem), (stem, found.key)}
        return any(self._are_one_stem(*pair) for pair in pairs)

    def _are_one_stem(self, first: str, second: str) -> bool:
        by_sound = OSA.normalized_similarity(self._language.sound(first), self._language.sound(second))
        return max(OSA.normalized_similarity(first, second), by_sound) >= _SAME_STEM


def _one_is_part(expected: LexicalEntry, found: LexicalEntry) -> bool:
    """Tell whether one open-class word begins or ends with the other."""
    if found.listed or expected.listed:
        return False
    for first in expected.families:
        for second in found.families:
            part, whole = (first, second) if first in second else (second, first)
            is_last = len(part) >= _SHORTEST_LAST_PART and whole.endswith(part)
            is_first = len(part) >= _SHORTEST_FIRST_PART and whole.startswith(part)
            if (is_last or is_first) and len(whole) - len(part) >= _SHORTEST_REST:
                return True
    return False

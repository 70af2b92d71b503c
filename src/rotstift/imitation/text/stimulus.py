"""A stimulus, analysed once for all of its responses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from rotstift.errors import InputError
from rotstift.imitation.align.word_match import Relation, WordMatch, WordMatcher
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.text.tokens import Word, is_sign, split_words
from rotstift.language import Language, LexicalEntry, WordClass
from rotstift.language.entries import CONTENT

MAX_STIMULUS_CHARACTERS = 1000
_HIGHEST_NUMERAL = 12
_REMEMBERED_READINGS = 20_000
_REMEMBERED_STIMULI = 64
_QUOTED_CHARACTERS = 40
_PUNCTUATION = re.compile(r"[,;:.!?]")


@dataclass(slots=True, eq=False)
class Reading:
    """A typed word, and the stimulus words that it may stand for, by their index, with each match's weight."""

    entry: LexicalEntry
    matches: dict[int, WordMatch]
    weights: dict[int, float]


class Stimulus:
    """The sentence to repeat, with what a rubric and a language make of it. Each list holds one value per word.

    `read` compares a typed word with all of its words. `Sentence` explains the classes, phrases and clauses.
    """

    def __init__(self, text: str, rubric: Rubric, language: Language) -> None:
        self.text = text
        self.rubric = rubric
        self.language = language
        self.words = checked_words(text, rubric, language.code)
        self.keys = [word.key for word in self.words]
        self.plain_keys = [self.plain(key) for key in self.keys]
        self.entries = [language.look_up(key) for key in self.keys]
        gaps = [*(word.before for word in self.words[1:]), text[self.words[-1].span[1] :]]
        self.punctuation = [mark[0] if mark else "" for mark in map(_PUNCTUATION.search, gaps)]

        sentence = language.parse([word.text for word in self.words], self.entries, self.punctuation)
        self.classes, self.phrases, self.clauses = sentence.classes, sentence.phrases, sentence.clauses
        self.opens_sentence, self.is_finite = sentence.opens_sentence, sentence.is_finite
        self.content_words = sum(word_class in CONTENT for word_class in self.classes)
        self.syllables = sum(map(language.syllables, self.keys))

        self.known = frozenset(self.keys)
        self.signs = frozenset(filter(is_sign, self.keys))
        self.spellings = tuple({*self.keys, *self.plain_keys})
        self.numerals = _small_numerals(language)
        self.remarks, self.remark_ends = self._remarks()
        self.end_marks = tuple(mark.lower() for mark in rubric.preparation.ignore if mark)
        # Where two neighbouring words begin, by the one that they can be fused to: `gehts` for `geht es`.
        self.fusions: dict[str, list[int]] = {}
        for index, (host, clitic) in enumerate(pairwise(self.keys)):
            if clitic in language.clitics:
                self.fusions.setdefault(host + language.clitics[clitic], []).append(index)
        self.joined = " ".join(self.keys)
        self._matchers = [
            WordMatcher(entry, word_class, language, rubric)
            for entry, word_class in zip(self.entries, self.classes, strict=True)
        ]
        self.read = lru_cache(_REMEMBERED_READINGS)(self._read)

    def plain(self, key: str) -> str:
        """Spell a key as on a keyboard without the language's special letters, as far as the rubric accepts that."""
        rules = self.rubric.preparation
        if rules.umlaut_digraphs:
            key = self.language.with_digraphs(key)
        return key.replace("ß", "ss") if rules.ss_for_sharp_s else key

    def keys_of(self, words: Sequence[Word]) -> list[str]:
        """Return typed words as they are compared, with their special letters restored."""
        return [self.read(word.key).entry.key for word in words]

    def _read(self, key: str) -> Reading:
        entry = self.language.look_up(self._respell(key))
        matches = {}
        for index, matcher in enumerate(self._matchers):
            match = matcher.match(entry)
            if match is None and self.signs:
                match = self._misspelt_name(self.keys[index], entry)
            if match is not None:
                matches[index] = match
        weights = {index: match.weight for index, match in matches.items()}
        return Reading(entry, matches, weights)

    def _misspelt_name(self, sign: str, entry: LexicalEntry) -> WordMatch | None:
        """Match a word that is a sign's one-word name but for a slip: `Prozemt` for `%`."""
        if not self.rubric.preparation.digits_for_numbers:
            return None
        for name, *more in self.language.signs.get(sign, ()):
            match = WordMatcher(self.language.look_up(name), WordClass.NOUN, self.language, self.rubric).match(entry)
            if match and not more and match.relation in (Relation.TYPO, Relation.SPELLING):
                return match
        return None

    def _respell(self, key: str) -> str:
        """Give back the special letters that the learner wrote as two, and write a number as the stimulus does."""
        if key in self.known:
            return key
        rules = self.rubric.preparation
        if rules.digits_for_numbers and self.numerals.get(key) in self.known:
            return self.numerals[key]
        plain = self.plain(key)
        for own, own_plain in zip(self.keys, self.plain_keys, strict=True):
            # ss may stand for ß, but not ß for ss.
            if own_plain == plain and key.count("ß") <= own.count("ß"):
                return own
        spellings = self.language.respellings(key, digraphs=rules.umlaut_digraphs, sharp_s=rules.ss_for_sharp_s)
        return min(spellings, key=self._strangeness) if len(spellings) > 1 else key

    def _strangeness(self, spelling: str) -> tuple[bool, int, int]:
        """Rank a spelling: first one edit from a word of the stimulus, then familiar. `tuer` is `teuer`, not `Tür`."""
        distance = min(OSA.distance(spelling, key, score_cutoff=2) for key in self.keys)
        return distance > 1, -self.language.look_up(spelling).familiarity, distance

    def _remarks(self) -> tuple[set[tuple[str, ...]], set[str]]:
        """Return the remarks that cannot be mistaken for a part of this stimulus, and their last words."""
        rules = self.rubric.preparation
        remarks: set[tuple[str, ...]] = set()
        last_words: set[str] = set()
        for remark in (*self.language.remarks, *rules.more_remarks):
            keys = [word.key for word in split_words(remark, rules, self.language)]
            plain = tuple(map(self.plain, keys))
            if rules.remove_remarks and not set(plain).issubset(self.plain_keys):
                remarks.add(plain)
            last_words.update(keys[-1:], plain[-1:])
        return remarks, last_words


def _small_numerals(language: Language) -> dict[str, str]:
    """Map each small number in digits to its word, and back."""
    digits_of = {word: digits for word, digits in language.numerals.items() if int(digits) <= _HIGHEST_NUMERAL}
    return digits_of | {digits: word for word, digits in digits_of.items()}


def checked_words(text: str, rubric: Rubric, language: str = "") -> list[Word]:
    """Split a stimulus into its words, and refuse one that is too long or has none."""
    if len(text) > MAX_STIMULUS_CHARACTERS:
        raise InputError(
            "The stimulus that begins “{start}” has more than {most} characters. Give one sentence as the stimulus.",
            start=text[:_QUOTED_CHARACTERS],
            most=MAX_STIMULUS_CHARACTERS,
        )
    words = split_words(text, rubric.preparation, rubric.language(language))
    if all(is_sign(word.key) for word in words):
        raise InputError(
            "The stimulus “{text}” has no words. Give the sentence that was to be repeated.",
            text=text[:_QUOTED_CHARACTERS],
        )
    return words


@lru_cache(_REMEMBERED_STIMULI)
def read_stimulus(text: str, rubric: Rubric, language: str) -> Stimulus:
    """Return the analysed stimulus, which its responses share."""
    return Stimulus(text, rubric, rubric.language(language))

"""A stimulus, analysed once for all of its responses: word classes, phrases, clauses and length."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from rotstift.errors import InputError
from rotstift.imitation.align.word_match import Match, Relation, match
from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.text.tokens import Word, is_sign, plain_key, remark_ends, remark_keys, split_words
from rotstift.imitation.text.vocabulary import CONTENT, FRAME, VERBS, Entry, Standing, look_up
from rotstift.language.profile import Profile, WordClass, profile

MAX_STIMULUS_CHARACTERS = 1000
NO_WORD = -1
# More than the aligner ever adds to a weight for the sake of neighbours and commas.
_CLEAR_LEAD = 0.08
_MAX_READINGS = 20_000
_PUNCTUATION = re.compile(r"[,;:.!?]")
_FULL_STOPS = (".", "!", "?")


@dataclass(slots=True, eq=False)
class Reading:
    """A typed word, and the stimulus words that it may stand for, by their index.

    `favourite` is the one that it fits clearly best: NO_WORD without any, and None among close rivals.
    """

    entry: Entry
    matches: dict[int, Match]
    weights: dict[int, float]
    favourite: int | None


class Stimulus:
    """Lists hold one value per word. A word outside every noun phrase has the phrase None."""

    def __init__(self, text: str, rubric: Rubric, language: Profile) -> None:
        self.text = text
        self.rubric = rubric
        self.profile = language
        self.words = checked_words(text, rubric)
        self.keys = [word.key for word in self.words]
        self.entries = [look_up(key, language) for key in self.keys]
        following = [*(word.before for word in self.words[1:]), text[self.words[-1].span[1] :]]
        self.punctuation = ["".join(_PUNCTUATION.findall(signs)[:1]) for signs in following]
        self.classes, self.phrases = self._parse()
        self.clauses = self._clauses()
        self.content_words = sum(word_class in CONTENT for word_class in self.classes)
        self.syllables = sum(map(language.syllables, self.keys))
        self.remarks = remark_keys(language, rubric.preparation, self.words)
        self.remark_ends = remark_ends(language, rubric.preparation)
        self.end_marks = tuple(mark.lower() for mark in rubric.preparation.ignore if mark)
        self.plain_keys = [self.plain(key) for key in self.keys]
        self.known = frozenset(self.keys)
        self.signs = frozenset(filter(is_sign, self.keys))
        self.spellings = tuple({*self.keys, *self.plain_keys})
        self.fusions = {a + language.clitics[b]: (a, b) for a, b in pairwise(self.keys) if b in language.clitics}
        self.beginnings = frozenset(key[:end] for key in self.spellings for end in range(1, len(key) + 1))
        self.longest = max(map(len, self.spellings))
        self.joined = " ".join(self.keys)
        self.kinds: dict[Hashable, str] = {}  # of the changes seen so far
        self.read = lru_cache(_MAX_READINGS)(self._read)

    def plain(self, key: str) -> str:
        return plain_key(key, self.profile, self.rubric.preparation)

    def _read(self, key: str) -> Reading:
        entry = look_up(self._respell(key), self.profile)
        matches = {
            index: found
            for index, expected in enumerate(self.entries)
            if (found := match(expected, self.classes[index], entry, self.profile, self.rubric))
            or (self.signs and (found := self._misspelt_name(expected.key, entry)))
        }
        weights = {index: found.weight for index, found in matches.items()}
        return Reading(entry, matches, weights, _favourite(matches))

    def _misspelt_name(self, sign: str, entry: Entry) -> Match | None:
        """A slip in the name of a sign is a slip, as in any word: `Prozemt` for `%`."""
        for name, *more in self.profile.signs.get(sign, ()) if self.rubric.preparation.digits_for_numbers else ():
            found = match(look_up(name, self.profile), WordClass.NOUN, entry, self.profile, self.rubric)
            if found and not more and found.relation in (Relation.TYPO, Relation.SPELLING):
                return found
        return None

    def keys_of(self, words: Sequence[Word]) -> list[str]:
        """Typed words as they are compared, with their umlauts restored."""
        return [self.read(word.key).entry.key for word in words]

    def _respell(self, key: str) -> str:
        """Give back the ä, ö, ü and ß that the learner wrote as two letters, and a number written as a digit."""
        if key in self.known:
            return key
        rules = self.rubric.preparation
        if rules.digits_for_numbers and self.profile.numerals.get(key) in self.known:
            return self.profile.numerals[key]
        plain = self.plain(key)
        for own, own_plain in zip(self.keys, self.plain_keys, strict=True) if plain in self.spellings else ():
            # ss may stand for ß, but not ß for ss.
            if own_plain == plain and key.count("ß") <= own.count("ß"):
                return own
        spellings = [key]
        for digraph, letter in self.profile.digraphs.items() if rules.umlaut_digraphs else ():
            if digraph in key:
                spellings += [spelling.replace(digraph, letter) for spelling in spellings]
        if rules.ss_for_sharp_s and "ss" in key and self.profile.digraphs:
            spellings += [spelling.replace("ss", "ß") for spelling in spellings]
        return min(spellings, key=self._strangeness) if len(spellings) > 1 else key

    def _strangeness(self, spelling: str) -> tuple[int, int]:
        distance = min(OSA.distance(spelling, key, score_cutoff=2) for key in self.keys)
        return -look_up(spelling, self.profile).standing, distance

    def _parse(self) -> tuple[list[WordClass], list[int | None]]:
        classes = [self._class_alone(index) for index in range(len(self.words))]
        phrases: list[int | None] = [None] * len(classes)
        start = 0
        while start < len(classes):
            end = self._phrase_end(classes, start)
            if end is None:
                # With no noun after it, `sein` is the verb and `ihr` the pronoun.
                if classes[start] is WordClass.DETERMINER:
                    classes[start] = (*self.entries[start].classes[1:], WordClass.DETERMINER)[0]
                start += 1
                continue
            for index in range(start, end + 1):
                phrases[index] = start
                if classes[index] in CONTENT:
                    classes[index] = WordClass.NOUN if index == end else WordClass.MODIFIER
            start = end + 1
        return classes, phrases

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or self.punctuation[index - 1] in _FULL_STOPS

    def _is_command(self, index: int) -> bool:
        """Whether a sentence that begins here may begin with its verb: `Fragen Sie ihn!`"""
        end = next((sign for sign in self.punctuation[index:] if sign in _FULL_STOPS), ".")
        return end != "." or any(WordClass.PRONOUN in entry.classes for entry in self.entries[index + 1 : index + 2])

    def _class_alone(self, index: int) -> WordClass:
        entry = self.entries[index]
        if not self.profile.capitalised_nouns or (entry.listed and not (index and WordClass.NOUN in entry.classes)):
            return entry.classes[0]
        if self.words[index].text[0].isupper():
            if not self.opens_sentence(index) or entry.standing is Standing.UNKNOWN:
                return WordClass.NOUN
            following = [other.classes[0] for other in self.entries[index + 1 : index + 2]]
            commands = WordClass.VERB in entry.classes and VERBS.isdisjoint(following) and self._is_command(index)
            if WordClass.NOUN in entry.classes and not commands:
                return WordClass.NOUN
        return next((found for found in entry.classes if found is not WordClass.NOUN), WordClass.MODIFIER)

    def _phrase_end(self, classes: Sequence[WordClass], start: int) -> int | None:
        """The noun of the phrase that begins here: preposition, determiner, adverbs and adjectives, noun."""
        marked = self.profile.capitalised_nouns
        if classes[start] not in FRAME and not (marked and classes[start] in (WordClass.MODIFIER, WordClass.NOUN)):
            return None
        index = start + (classes[start] is WordClass.PREPOSITION)
        last = None
        for place in range(start, len(classes)):
            word_class = classes[place]
            if marked and word_class is WordClass.NOUN:
                return place
            article = word_class is WordClass.DETERMINER and place <= index

            if word_class is WordClass.MODIFIER or (word_class is WordClass.VERB and self._is_attribute(place, last)):
                last = place
            elif place > start and not (article or word_class is WordClass.ADVERB):
                break
            if self.punctuation[place]:
                break
        return None if marked else last

    def _is_attribute(self, index: int, last: int | None) -> bool:
        """Whether what looks like a verb is rather a part of the noun phrase around it."""
        if not self.profile.capitalised_nouns:
            return last is None
        before_noun = index + 1 < len(self.words) and self.words[index + 1].text[0].isupper()
        return before_noun and self.keys[index].endswith(self.profile.endings)

    def is_finite(self, index: int) -> bool:
        """A full verb is not, where its clause has an auxiliary or a modal, or where a particle comes before it."""
        if self.classes[index] is not WordClass.VERB:
            return True
        beside = {self.classes[other] for other, clause in enumerate(self.clauses) if clause == self.clauses[index]}
        after_particle = index > 0 and self.classes[index - 1] is WordClass.PREPOSITION
        return not after_particle and beside.isdisjoint((WordClass.AUXILIARY, WordClass.MODAL))

    def _clauses(self) -> list[int]:
        """A clause ends at a punctuation mark, or at a conjunction that has a verb on either side."""
        clauses = [0]
        for index in range(1, len(self.words)):
            first = clauses.index(clauses[-1])
            joins_verbs = (
                self.classes[index] is WordClass.CONJUNCTION
                and not VERBS.isdisjoint(self.classes[first:index])
                and not VERBS.isdisjoint(self.classes[index:])
            )
            clauses.append(clauses[-1] + bool(self.punctuation[index - 1] or joins_verbs))
        return clauses


def _favourite(matches: Mapping[int, Match]) -> int | None:
    if len(matches) < 2:
        return next(iter(matches), NO_WORD)
    best, rival, *_ = sorted(matches, key=lambda index: -matches[index].weight)
    clear = matches[best].weight - matches[rival].weight > _CLEAR_LEAD
    return best if clear and matches[best].relation is not Relation.LOOKALIKE else None


def checked_words(text: str, rubric: Rubric) -> list[Word]:
    if len(text) > MAX_STIMULUS_CHARACTERS:
        raise InputError(
            "The stimulus that begins “{start}” has more than {most} characters. Give one sentence as the stimulus.",
            start=text[:40],
            most=MAX_STIMULUS_CHARACTERS,
        )
    words = split_words(text, rubric.preparation)
    if all(is_sign(word.key) for word in words):
        raise InputError(
            "The stimulus “{text}” has no words. Give the sentence that was to be repeated.", text=text[:40]
        )
    return words


@lru_cache(maxsize=64)
def read_stimulus(text: str, rubric: Rubric, language: str) -> Stimulus:
    return Stimulus(text, rubric, profile(language))

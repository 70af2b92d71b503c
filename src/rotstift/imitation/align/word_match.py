"""Whether a typed word stands for a word of the stimulus, and in what way it differs."""

from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from rotstift.imitation.rubric.model import Rubric
from rotstift.imitation.text.vocabulary import CONTENT, VERBS, Entry, Standing, compound_head
from rotstift.language.profile import Profile, WordClass
from rotstift.language.spelling import differ_in_ending, is_typo, likeness, sound, split_ending, without_accents

_RECOGNISABLE = 0.5
_PLAINLY_RECOGNISABLE = 0.65
_SAME_STEM = 0.7
_UNLIKE = 0.25
_similarity = OSA.normalized_similarity


class Relation(StrEnum):
    SAME = auto()
    TYPO = auto()
    SPELLING = auto()
    FORM = auto()  # another form of the word: ein for einem
    MALFORMED = auto()  # no word, and the fault is in the inflection: gehte
    RARE = auto()  # probably misspelt, but in the dictionary: Hauser
    LOOKALIKE = auto()  # another word, a letter or two away: schon for schön
    PART = auto()  # one holds the other: Tür for Haustür
    OTHER = auto()  # an unrelated word in its place


class Match(NamedTuple):
    """`weight` ranks rival alignments. `repeated` is the chance that a rater counts the word as repeated."""

    relation: Relation
    weight: float
    repeated: float


SAME = Match(Relation.SAME, 1.0, 1.0)
OTHER = Match(Relation.OTHER, 0.0, 0.0)
SLIPS = frozenset({Relation.SAME, Relation.TYPO, Relation.SPELLING})


def match(expected: Entry, word_class: WordClass, found: Entry, profile: Profile, rubric: Rubric) -> Match | None:
    """None when `found` is not recognisable as `expected`."""
    if found.key == expected.key:
        return SAME
    if "ß" in found.key and found.key.replace("ß", "ss") == expected.key:
        return Match(Relation.SPELLING, 0.95, 1.0)
    alike = max(_similarity(expected.key, found.key), _similarity(expected.sound, found.sound))
    if alike < _UNLIKE and expected.families.isdisjoint(found.families):
        return None
    related = _is_form(expected, word_class, found, profile)
    if not related and found.standing and _differ_in_gender(expected.key, found.key, profile):
        return Match(Relation.PART, 0.7, 0.9)
    common = found.standing is Standing.COMMON
    if not ((related or common) and rubric.typos.real_words_count):
        if not found.standing and _is_regularised(expected, word_class, found, alike, profile):
            return Match(Relation.MALFORMED, 0.3 + 0.6 * alike, 0.97)
        keyboard = profile.keyboard if rubric.typos.keyboard == "auto" else rubric.typos.keyboard
        doubled = rubric.typos.doubled_letters
        if is_typo(expected.key, found.key, keyboard, doubled_letters=doubled) and not found.key[0].isdigit():
            return Match(Relation.TYPO, 0.95, 1.0)
    if related:
        return Match(Relation.FORM, 0.5 + 0.4 * alike, 0.97 if alike >= 0.3 else 0.8)
    return _other_word(expected, found, alike) if common else _misspelling(expected, word_class, found, alike, profile)


def _is_form(expected: Entry, word_class: WordClass, found: Entry, profile: Profile) -> bool:
    if not expected.families.isdisjoint(found.families):
        return True
    # The dictionary gives each form one lemma, and so misses some adjectives that look like other words.
    if found.key[:4] != expected.key[:4] or found.listed or not found.standing:
        return False
    return word_class is WordClass.MODIFIER and differ_in_ending(expected.key, found.key, profile)


def _differ_in_gender(first: str, second: str, profile: Profile) -> bool:
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    if not long.endswith(profile.feminine):
        return False
    return any(without_accents(long) == without_accents(short).removesuffix("e") + end for end in profile.feminine)


def _other_word(expected: Entry, found: Entry, alike: float) -> Match | None:
    if _is_part(expected, found):
        return Match(Relation.PART, 0.55, 0.7)
    distance = OSA.distance(expected.key, found.key)
    longest = max(len(expected.key), len(found.key))
    if expected.sound == found.sound or (distance == 1 and longest > 1) or (distance == 2 and alike >= 0.7):
        # Among short words a near miss is mostly chance: es and er, in and ein.
        return Match(Relation.LOOKALIKE, 0.6 * alike, 0.7 if longest > 3 else 0.4)
    return None


def _is_part(expected: Entry, found: Entry) -> bool:
    if found.listed or expected.listed:
        return False
    for first in expected.families:
        for second in found.families:
            part, whole = (first, second) if first in second else (second, first)
            if 3 <= len(part) <= len(whole) - 2 and (
                whole.endswith(part) or (len(part) > 3 and whole.startswith(part))
            ):
                return True
    return False


def _misspelling(expected: Entry, word_class: WordClass, found: Entry, alike: float, profile: Profile) -> Match | None:
    weight = 0.3 + 0.6 * alike
    far = OSA.distance(expected.sound, found.sound) > 1 and OSA.distance(expected.key, found.key) > 1
    if found.standing and far and alike < 0.75:
        return _other_word(expected, found, alike)
    if far and word_class is WordClass.NOUN and alike < 0.8 and compound_head(found.key, profile):
        return Match(Relation.PART, 0.5, 0.5) if alike >= 0.4 else None
    if _has_wrong_ending(expected, word_class, found, profile):
        return Match(Relation.MALFORMED, weight, 0.97)
    if alike >= _RECOGNISABLE:
        relation = Relation.RARE if found.standing else Relation.SPELLING
        return Match(relation, weight, 0.98 if alike >= _PLAINLY_RECOGNISABLE else 0.75)
    if len(found.key) > 1 and (expected.sound.startswith(found.sound) or expected.sound.endswith(found.sound)):
        return Match(Relation.SPELLING, weight, 0.55 if len(found.key) > 3 else 0.3)
    return None


def _is_regularised(expected: Entry, word_class: WordClass, found: Entry, alike: float, profile: Profile) -> bool:
    """An ending on an adjective that needs none, a needless ge-, or the infinitive's stem where the verb changes it."""
    if word_class is WordClass.MODIFIER:
        added = found.key[len(expected.key) :]
        return found.key.startswith(expected.key) and added in profile.endings and added != expected.key[-1]
    if word_class not in VERBS:
        return False
    if profile.participle_prefix and found.key == profile.participle_prefix + expected.key:
        return True
    if (
        expected.key[-1] != found.key[-1]
        and alike >= _RECOGNISABLE
        and all("participle" in entry.cells(word_class, profile) for entry in (expected, found))
    ):
        return True
    return without_accents(split_ending(found.key, profile)[0]).endswith(_regular_stems(expected, profile))


@lru_cache(maxsize=1 << 10)
def _regular_stems(verb: Entry, profile: Profile) -> tuple[str, ...]:
    """The stems that this form does not use. The last letters only: prefixes come before them."""
    stems = (without_accents(split_ending(lemma, profile)[0])[-5:] for lemma in verb.families)
    return tuple(stem for stem in stems if stem not in without_accents(verb.key))


@lru_cache(maxsize=1 << 10)
def _sounds_of_forms(noun: Entry, profile: Profile) -> frozenset[str]:
    return frozenset(sound(lemma + end, profile) for lemma in noun.families for end in ("", *profile.noun_endings))


def _has_wrong_ending(expected: Entry, word_class: WordClass, found: Entry, profile: Profile) -> bool:
    if (word_class not in CONTENT and word_class not in VERBS) or expected.sound == found.sound:
        return False
    if word_class is WordClass.NOUN:
        return found.sound in _sounds_of_forms(expected, profile)
    stem, ending = split_ending(expected.key, profile)
    found_stem, found_ending = split_ending(found.key, profile)
    if found_ending == ending or expected.key[-1] == found.key[-1]:
        return False
    stems = ((stem, found_stem), (expected.key, found_stem), (stem, found.key))
    return any(likeness(*pair, profile) >= _SAME_STEM for pair in stems)

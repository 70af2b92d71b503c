"""How a wrong spelling relates to the right one: a slip of the finger, or a word spelt by ear."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import OSA, Prefix

from rotstift.language.keyboards import neighbours
from rotstift.language.profile import Profile

_DOUBLED = re.compile(r"(.)(?=\1)")


def is_typo(right: str, typed: str, keyboard: str, *, doubled_letters: bool = False) -> bool:
    """Two letters swapped, one replaced by a neighbouring key, or one added or left out beside a neighbouring key."""
    if OSA.distance(right, typed, score_cutoff=1) != 1:
        return False
    keys = neighbours(keyboard)
    place = Prefix.similarity(right, typed)
    if len(right) == len(typed):
        swapped = right[place + 1 :] != typed[place + 1 :]
        return swapped or typed[place] in keys.get(right[place], ())
    longer = max(right, typed, key=len)
    letter = longer[place]
    # Of a double letter, either half may be the odd one.
    first = len(longer[:place].rstrip(letter))
    beside = longer[max(first - 1, 0) : first] + longer[place + 1 : place + 2]
    return (doubled_letters and first < place) or any(other in keys.get(letter, ()) for other in beside)


@lru_cache(maxsize=1 << 16)
def without_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))


@lru_cache(maxsize=1 << 16)
def sound(word: str, profile: Profile) -> str:
    """A rough key that is equal for spellings that a learner may hear as the same."""
    key = without_accents(word)
    for letters, heard in profile.sound_alike:
        key = key.replace(letters, heard)
    return _DOUBLED.sub("", key) or word


def likeness(first: str, second: str, profile: Profile) -> float:
    """From 0 to 1, by letters or by sound, whichever is closer."""
    by_sound = OSA.normalized_similarity(sound(first, profile), sound(second, profile))
    return max(OSA.normalized_similarity(first, second), by_sound)


def differ_in_ending(first: str, second: str, profile: Profile) -> bool:
    endings = ("", *profile.endings)
    return not set(map(first.removesuffix, endings)).isdisjoint(map(second.removesuffix, endings))


@lru_cache(maxsize=1 << 16)
def split_ending(word: str, profile: Profile) -> tuple[str, str]:
    """The stem, and the longest inflectional ending that leaves three letters of it."""
    for ending in profile.endings:
        if word.endswith(ending) and len(word) >= len(ending) + 3:
            return word[: -len(ending)], ending
    return word, ""

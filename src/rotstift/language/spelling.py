"""How a wrong spelling relates to the right one, in any language: a slip of the finger, or a missing accent."""

import unicodedata

from rapidfuzz.distance import OSA, Prefix

from rotstift.language.keyboards import neighbours


def is_typo(right: str, typed: str, keyboard: str, *, doubled_letters: bool = False) -> bool:
    """Tell whether one slip of the finger explains a spelling.

    That is two letters swapped, one replaced by a neighbouring key, or one added or left out beside a neighbouring key.
    """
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


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))

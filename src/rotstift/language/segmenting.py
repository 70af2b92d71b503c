"""Word boundaries in scripts without spaces, from the dictionaries of ICU."""

import re
from itertools import accumulate

import regex

from rotstift.language.text import UNSPACED

# Korean has spaces, but writers disagree on where they belong.
_LOOSE = rf"(?:{UNSPACED}|[\p{{Hangul}}々〆])"
_LOOSE_CHARACTER = regex.compile(_LOOSE)
# None of these scripts comes before Thai in Unicode. Ruling them out so is several times as fast.
_FROM_THAI_ON = re.compile("[^\x00-\u0dff]")
_CHARACTER_OR_RUN = regex.compile(rf"(?={_LOOSE})\X|(?:(?!{_LOOSE})\X)+")


def has_loose_spacing(text: str) -> bool:
    """Tell whether a text has characters of a script in which spaces do not show the words."""
    return not text.isascii() and bool(_FROM_THAI_ON.search(text) and _LOOSE_CHARACTER.search(text))


def is_unspaced(text: str) -> bool:
    """Tell whether a text has characters of a script that is written without spaces."""
    return regex.search(UNSPACED, text) is not None


def character_spans(word: str) -> list[tuple[int, int]]:
    """Divide a word into the characters of such scripts, each with its marks, and the runs of others between them."""
    return [found.span() for found in _CHARACTER_OR_RUN.finditer(word)]


def dictionary_words(text: str) -> list[str]:
    """Divide a text that has no spaces into words."""
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(text, "en"))  # The script chooses the dictionary, whatever the locale.


def ends_of(words: list[str]) -> set[int]:
    """Return where each word ends in the text that they make up."""
    return set(accumulate(map(len, words)))

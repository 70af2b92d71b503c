"""Searching for words as people type them into a search field: in any order, and on any keyboard."""

import re
from functools import lru_cache

from rotstift.language.spelling import without_accents
from rotstift.language.text import WITHOUT_UMLAUTS, normalise

# Unicode does not take these apart into a letter and an accent.
_SPECIAL_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_BETWEEN_WORDS = re.compile(r"\s|,(?!\d)")
_PUNCTUATION = ".:;!?¿¡\"'"

SearchWord = tuple[str, str]


def folded(text: str) -> str:
    """Return the text in small letters and without accents."""
    return _forms(text)[0]


def searchable(text: str) -> str:
    """Return the text as `matches` needs it."""
    return " ".join(map(_searchable_word, text.split()))


# A search folds every text of a project. Remembering the words makes that four times as fast.
@lru_cache(maxsize=1 << 16)
def _searchable_word(word: str) -> str:
    return " ".join(dict.fromkeys(_forms(word)))


def search_words(query: str) -> list[SearchWord]:
    """Split a query into words. Punctuation around them does not count, unless there is nothing else."""
    words = [word.strip(_PUNCTUATION) for word in _BETWEEN_WORDS.split(normalise(query))]
    words = [word for word in words if word] or normalise(query).split()
    return [_forms(word) for word in words]


def matches(words: list[SearchWord], text: str) -> bool:
    """Tell whether a `searchable` text has all the words, if only as parts of longer ones."""
    return all(plain in text or digraphs in text for plain, digraphs in words)


def _forms(text: str) -> tuple[str, str]:
    """Return the text without accents: with ä, ö and ü as one letter, and as two."""
    small = normalise(text).casefold().translate(_SPECIAL_LETTERS)
    return without_accents(small), without_accents(small.translate(WITHOUT_UMLAUTS))

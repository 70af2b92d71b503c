"""What the dictionary knows about a word. Every function accepts any language code."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    """Word forms and their lemmas; empty for a language that has no dictionary."""
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    try:
        return StreamDictionaryFactory().get_dictionary(language.replace("_", "-").partition("-")[0].lower())
    except ValueError:
        return {}


@lru_cache(maxsize=1 << 17)
def lemmas(word: str, language: str) -> tuple[str, ...]:
    """The word's lemmas whatever its capitals, that of the form as written first: `Fahrt` has Fahrt and fahren."""
    found = map(_dictionary(language).get, dict.fromkeys((word, word.lower(), word.capitalize())))
    return tuple(dict.fromkeys(filter(None, found)))


def lemma(word: str, language: str) -> str:
    """The dictionary form, or the word itself where there is none."""
    return next(iter(lemmas(word, language)), word)


def is_word(word: str, language: str) -> bool:
    return bool(lemmas(word, language))


@cache
def _frequencies(language: str) -> Mapping[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(language, "small") if language in wordfreq.available_languages("small") else {}


def zipf(word: str, language: str) -> float:
    """Log10 of the word's occurrences in a billion words; 0 for one rarer than one in a million."""
    frequency = _frequencies(language).get(word.casefold())
    return 9 + math.log10(frequency) if frequency else 0.0

"""The word lists behind every language: lemmas from simplemma, and frequencies from wordfreq.

A frequency is given as a zipf value: log10 of the word's occurrences in a billion words.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache

from rotstift.language.word_index import WordIndex

# A word is common from ten in a million words.
COMMON_ZIPF = 4.0
_ZIPF_OF_CERTAINTY = 9
# Where a library files a language under another code.
_FREQUENCY_LISTS = {"no": "nb", "tl": "fil", "bs": "sh", "hr": "sh", "sr": "sh"}
_LEMMA_LISTS = {"no": "nb", "fil": "tl", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def listed_lemma(form: str, code: str) -> str:
    """Return the lemma of a form that is spelt exactly so, or "" if the dictionary lacks it."""
    return _lemmas(code).get(form)


def zipf(word: str, code: str) -> float:
    """Return the word's frequency; 0 for one rarer than one in a million."""
    frequency = _frequencies(code).get(word.casefold())
    return _ZIPF_OF_CERTAINTY + math.log10(float(frequency)) if frequency else 0.0


def frequency_list_code(code: str) -> str:
    """Return the code under which wordfreq files a language."""
    return _FREQUENCY_LISTS.get(code, code)


def has_frequency_list(code: str) -> bool:
    return bool(_common_words().get(f" {frequency_list_code(code)}"))


def has_lemma_list(code: str) -> bool:
    return bool(_lemmas(code))


def common_in(word: str) -> Mapping[str, float]:
    """Return the word's frequency in each list in which it is common."""
    fields = _common_words().get(word.casefold()).split()
    return {code: int(hundredths) / 100 for code, hundredths in zip(fields[::2], fields[1::2], strict=True)}


@cache
def _lemmas(code: str) -> WordIndex:
    def load() -> Mapping[str, str]:
        from simplemma.strategies.dictionaries import dictionary_factory

        listed = _LEMMA_LISTS.get(code, code)
        if listed not in dictionary_factory.SUPPORTED_LANGUAGES:
            return {}
        return dictionary_factory.DefaultDictionaryFactory().get_dictionary(listed)

    return _index("simplemma", code, load)


@cache
def _frequencies(code: str) -> WordIndex:
    def load() -> Mapping[str, str]:
        import wordfreq

        listed = frequency_list_code(code)
        if listed not in wordfreq.available_languages("small"):
            return {}
        return {word: repr(share) for word, share in wordfreq.get_frequency_dict(listed, "small").items()}

    return _index("wordfreq", code, load)


@cache
def _common_words() -> WordIndex:
    """Index the common words of all languages, each with a value like `de 712 nl 655`. The key ` de` marks a list."""

    def load() -> Mapping[str, str]:
        import wordfreq

        values: dict[str, str] = defaultdict(str)
        common_groups = round(100 * (_ZIPF_OF_CERTAINTY - COMMON_ZIPF)) + 1
        for code, file in wordfreq.available_languages("small").items():
            values[f" {code}"] = code
            # Each group of words is rarer than the one before by a hundredth.
            for rarity, group in enumerate(wordfreq.read_cBpack(file)[:common_groups]):
                for word in group:
                    values[word] += f" {code} {100 * _ZIPF_OF_CERTAINTY - rarity}"
        return values

    return _index("wordfreq", "common", load)


def _index(package: str, name: str, load: Callable[[], Mapping[str, str]]) -> WordIndex:
    """Open the index of one of a package's lists. Each release of the package has its own."""
    from importlib.metadata import version  # It would add a tenth to the start of commands that look nothing up.

    return WordIndex(f"{package}-{version(package)}-{name}", load)

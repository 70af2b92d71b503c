"""What the dictionary knows about a word. Every function accepts any language code."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

# A word is common from ten in a million words.
COMMON_ZIPF = 4.0
# Where a library files a language under another code.
_FREQUENCY_LISTS = {"no": "nb", "tl": "fil"} | dict.fromkeys(("bs", "hr", "sr"), "sh")
_LEMMA_LISTS = {"no": "nb", "fil": "tl"} | dict.fromkeys(("bs", "hr", "sr"), "hbs")


@lru_cache(maxsize=1 << 17)
def lemmas(word: str, language: str) -> tuple[str, ...]:
    """The word's lemmas whatever its capitals, that of the form as written first: `Fahrt` has Fahrt and fahren."""
    found = map(_word_list("simplemma", language), dict.fromkeys((word, word.lower(), word.capitalize())))
    return tuple(dict.fromkeys(map(str, filter(None, found))))


def lemma(word: str, language: str) -> str:
    """The dictionary form, or the word itself where there is none."""
    return next(iter(lemmas(word, language)), word)


def is_word(word: str, language: str) -> bool:
    return bool(lemmas(word, language))


@lru_cache(maxsize=1 << 16)
def zipf(word: str, language: str) -> float:
    """Log10 of the word's occurrences in a billion words; 0 for one rarer than one in a million."""
    frequency = _word_list("wordfreq", language)(word.casefold())
    return 9 + math.log10(float(frequency)) if frequency else 0.0


def frequency_list_code(code: str) -> str:
    return _FREQUENCY_LISTS.get(code, code)


def has_frequency_list(code: str) -> bool:
    return bool(_common_words()(f" {frequency_list_code(code)}"))


@lru_cache(maxsize=1 << 14)
def common_in(word: str) -> Mapping[str, float]:
    """The word's `zipf` in each frequency list in which it is common."""
    entries = str(_common_words()(word.casefold()) or "").split()
    return {code: int(hundredths) / 100 for code, hundredths in zip(entries[::2], entries[1::2], strict=True)}


@cache
def _common_words() -> Callable[[str], str | None]:
    from rotstift.language.stored import stored

    return stored(f"{_release('wordfreq')}-common", _common_list)


def _common_list() -> Mapping[str, str]:
    """Each common word of any language with its entries, as `de 712 nl 655`. A space and a code mark each list."""
    import wordfreq

    entries: dict[str, str] = defaultdict(str)
    for code, file in wordfreq.available_languages("small").items():
        entries[f" {code}"] = code
        # The n-th group holds the words whose zipf is 9 less n hundredths.
        for rarity, group in enumerate(wordfreq.read_cBpack(file)[: round(100 * (9 - COMMON_ZIPF)) + 1]):
            for word in group:
                entries[word] += f" {code} {900 - rarity}"
    return dict(sorted(entries.items()))


@cache
def _word_list(package: str, language: str) -> Callable[[str], str | float | None]:
    from rotstift.language.stored import stored

    code = language.replace("_", "-").partition("-")[0].lower()
    if not (code.isascii() and code.isalpha()):
        return lambda word: None
    load = _lemma_list if package == "simplemma" else _frequency_list
    return stored(f"{_release(package)}-{code}", lambda: load(code))


@cache
def _release(package: str) -> str:
    """Name and version, from the installer's record beside the package. `importlib.metadata` is slow to import."""
    spec = find_spec(package)
    records = Path(spec.origin).parent.parent.glob(f"{package}-*-info") if spec and spec.origin else ()
    return max((record.stem for record in records), default=package)


def _lemma_list(code: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory().get_dictionary(_LEMMA_LISTS.get(code, code))
    except ValueError:
        return {}


def _frequency_list(code: str) -> Mapping[str, float]:
    import wordfreq

    code = frequency_list_code(code)
    return wordfreq.get_frequency_dict(code, "small") if code in wordfreq.available_languages("small") else {}

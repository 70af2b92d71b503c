"""The plain figures that studies report beside a rubric's score."""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from rotstift.imitation.results import Measures
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import get_language


@lru_cache(maxsize=1 << 16)
def _lemma_key(key: str, language: str) -> str:
    return get_language(language).lemma(key).lower()


def _unmatched(expected: Sequence[str], found: Sequence[str]) -> tuple[list[str], list[str]]:
    missing, spare = list(expected), []
    for key in found:
        if key in missing:
            missing.remove(key)
        else:
            spare.append(key)
    return missing, spare


def measure(stimulus: Stimulus, typed: Sequence[Word]) -> Measures:
    """A word counts as correct wherever it stands, but only once."""
    expected, found = stimulus.keys, stimulus.keys_of(typed)
    missing, spare = _unmatched(expected, found)
    same_lemma = 0
    if missing and spare:
        wanted = [_lemma_key(key, stimulus.language.code) for key in missing]
        offered = [_lemma_key(key, stimulus.language.code) for key in spare]
        same_lemma = len(wanted) - len(_unmatched(wanted, offered)[0])
    distances = Levenshtein.distance(expected, found), Levenshtein.distance(stimulus.joined, " ".join(found))
    return _measures(len(expected), *distances, len(expected) - len(missing), same_lemma)


@lru_cache(maxsize=1 << 14)
def _measures(count: int, words_edited: int, letters_edited: int, same: int, same_lemma: int) -> Measures:
    return Measures(
        word_error_rate=round(words_edited / count, 4),
        edit_distance=letters_edited,
        percent_words=round(100 * same / count, 2),
        percent_lemmas=round(100 * (same + same_lemma) / count, 2),
    )

"""The plain figures that studies report beside a rubric's score."""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from rotstift.imitation.results import Measures
from rotstift.imitation.stimulus import Stimulus
from rotstift.imitation.words import Word
from rotstift.language.lexicon import lemma


@lru_cache(maxsize=1 << 16)
def _lemma_key(key: str, language: str) -> str:
    return lemma(key, language).lower()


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
        wanted, offered = ([_lemma_key(key, stimulus.profile.code) for key in keys] for keys in (missing, spare))
        same_lemma = len(wanted) - len(_unmatched(wanted, offered)[0])
    count = max(len(expected), 1)
    same = len(expected) - len(missing)
    return Measures(
        word_error_rate=round(Levenshtein.distance(expected, found) / count, 4),
        edit_distance=Levenshtein.distance(" ".join(expected), " ".join(found)),
        percent_words=round(100 * same / count, 2),
        percent_lemmas=round(100 * (same + same_lemma) / count, 2),
    )

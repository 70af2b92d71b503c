"""The plain figures that studies report beside a rubric's score."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from rotstift.imitation.results import DECIMALS, Measures
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language.segmenting import has_loose_spacing

_PERCENT_DECIMALS = 2


def measure(stimulus: Stimulus, typed: Sequence[Word]) -> Measures:
    """Measure a response against its stimulus. A word counts as correct wherever it stands, but only once."""
    expected, found = stimulus.keys, stimulus.keys_of(typed)
    missing, spare = _unmatched(expected, found)
    missing_lemmas = missing
    if missing and spare:
        base_form = stimulus.language.base_form
        missing_lemmas, _ = _unmatched(list(map(base_form, missing)), list(map(base_form, spare)))
    count = len(expected)
    # A space that the script does not need is no character.
    own, said = (
        ("".join(expected), "".join(found))
        if has_loose_spacing(stimulus.joined)
        else (stimulus.joined, " ".join(found))
    )
    distance = Levenshtein.distance(own, said)
    return Measures(
        word_error_rate=round(Levenshtein.distance(expected, found) / count, DECIMALS),
        edit_distance=distance,
        percent_words=round(100 * (count - len(missing)) / count, _PERCENT_DECIMALS),
        percent_lemmas=round(100 * (count - len(missing_lemmas)) / count, _PERCENT_DECIMALS),
        character_error_rate=round(distance / len(own), DECIMALS),
    )


def _unmatched(expected: Sequence[str], found: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the expected words that were not found, and the found ones that were not expected."""
    missing, spare = list(expected), []
    for key in found:
        if key in missing:
            missing.remove(key)
        else:
            spare.append(key)
    return missing, spare

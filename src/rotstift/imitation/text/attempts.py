"""Find where a learner began the sentence a second time."""

from collections.abc import Sequence

from rotstift.imitation.align.word_match import SLIPS, Relation
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import WordClass

# A response has begun as the stimulus does if its first three words hold two of the stimulus's first three.
_OPENING_WORDS, _ENOUGH_OF_OPENING = 3, 2


def second_attempt(words: Sequence[Word], stimulus: Stimulus) -> int | None:
    """Return the index at which the sentence begins again, after at least half of it."""
    initial = stimulus.keys[0][0]
    for start in range((len(stimulus.keys) + 1) // 2, len(words)):
        key = words[start].key
        if key[0] != initial and key != words[0].key:
            continue
        again = [stimulus.read(word.key).matches for word in words[start : start + 2]]
        if len(again) == 2 and 0 in again[0] and 1 in again[1]:
            if not _continues(words, start, stimulus):
                return start
        elif _is_last_word(words[start - 1], stimulus) and _is_beginning(words[start:], stimulus):
            return start
    return None


def _continues(words: Sequence[Word], start: int, stimulus: Stimulus) -> bool:
    """Tell whether the opening words are here for another reason: moved, or because the stimulus has them twice."""
    matched = {index for word in words[: min(start, _OPENING_WORDS)] for index in stimulus.read(word.key).matches}
    if len(matched.intersection(range(_OPENING_WORDS))) < _ENOUGH_OF_OPENING:
        return True
    # The opening's noun has only changed places: `Der Mann beißt den Hund` for `Der Hund beißt den Mann`.
    if stimulus.classes[1] is WordClass.NOUN and not any(
        1 in stimulus.read(word.key).matches for word in words[:start]
    ):
        return True
    if _is_last_word(words[start - 1], stimulus) and start >= len(stimulus.keys) - 1:
        return False
    first, second = (stimulus.read(word.key).weights for word in words[start : start + 2])
    elsewhere = [first[index] + second[index + 1] for index in first if index > 0 and index + 1 in second]
    return any(weight >= first[0] + second[1] for weight in elsewhere)


def _is_last_word(word: Word, stimulus: Stimulus) -> bool:
    match = stimulus.read(word.key).matches.get(len(stimulus.keys) - 1)
    return match is not None and (match.relation in SLIPS or match.relation is Relation.FORM)


def _is_beginning(words: Sequence[Word], stimulus: Stimulus) -> bool:
    """Tell whether these words are a new attempt that the time limit cut short.

    Unlike an added word, it has a capital or follows a full stop.
    """
    typed = " ".join(stimulus.plain(word.key) for word in words[: len(stimulus.keys)])
    set_off = words[0].text[0].isupper() or words[0].follows_sentence_end
    return set_off and " ".join(stimulus.plain_keys).startswith(typed)

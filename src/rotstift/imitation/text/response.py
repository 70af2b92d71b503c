"""Choose the words of a response that are scored: without remarks and later attempts, and with spacing repaired."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import OSA

from rotstift.imitation.text.attempts import second_attempt
from rotstift.imitation.text.signs import response_words
from rotstift.imitation.text.spacing import respace
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import WordClass
from rotstift.language.segmenting import has_loose_spacing
from rotstift.language.spelling import without_accents

_MOST_WORDS_IN_REMARK = 8
# A word that was cut short counts from this share of its letters; one that begins no stimulus word, from this length.
_ENOUGH_OF_A_WORD, _SHORTEST_OTHER_WORD = 0.4, 3
_SHORTEST_WITH_SLIP = 4


def prepare_response(raw: str, stimulus: Stimulus) -> tuple[list[Word], list[Word]]:
    """Return the words that count: first spaced as in the stimulus, then as they were typed.

    Among the first, a word that was run into the one before has nothing `before` it.
    """
    typed = _without_remarks(response_words(raw, stimulus), stimulus)
    words = typed if has_loose_spacing(stimulus.joined) else respace(typed, raw, stimulus)
    if stimulus.rubric.preparation.first_attempt_only and (end := second_attempt(words, stimulus)):
        cut = words[end].span[0]
        return words[:end], [word for word in typed if word.span[0] < cut]
    return _complete_last(words, raw, stimulus), typed


def _complete_last(words: list[Word], raw: str, stimulus: Stimulus) -> list[Word]:
    """Complete a last word that the time limit cut short if enough of it is there, and otherwise leave it out."""
    if not words or not raw[words[-1].span[1] :].lower().startswith(stimulus.end_marks):
        return words
    *earlier, last = words
    if stimulus.read(last.key).entry.key in stimulus.known:
        return words
    begun = next((key for key in _still_to_come(earlier, stimulus) if _begins(last, key, stimulus)), None)
    if begun is None:
        return words if len(last.key) >= _SHORTEST_OTHER_WORD else earlier
    if len(last.key) < _ENOUGH_OF_A_WORD * len(begun):
        return earlier
    return [*earlier, replace(last, key=begun, note="cut")]


def _still_to_come(typed: Sequence[Word], stimulus: Stimulus) -> list[str]:
    """Return the stimulus's words that have not been typed: first those after the last one that has."""
    reached, missing = 0, dict(enumerate(stimulus.keys))
    for word in typed:
        matches = stimulus.read(word.key).matches
        fitting = [index for index in matches if index in missing and matches[index].surely_repeated]
        if fitting:
            reached = min(fitting, key=lambda index: (index < reached, index))
            del missing[reached]
    return [missing[index] for index in sorted(missing, key=lambda index: index < reached)]


def _begins(typed: Word, key: str, stimulus: Stimulus) -> bool:
    """Tell whether a word is the beginning of this one, with one slip at most if it is long enough to show that."""
    plain, whole = stimulus.plain(typed.key), stimulus.plain(key)
    if whole.startswith(plain) or without_accents(key).startswith(without_accents(typed.key)):
        return True
    may_have_slip = (
        _SHORTEST_WITH_SLIP <= len(plain) < len(whole) - 1 and not stimulus.read(typed.key).entry.familiarity
    )
    return may_have_slip and OSA.distance(plain, whole[: len(plain)]) == 1


def _without_remarks(words: list[Word], stimulus: Stimulus) -> list[Word]:
    """Remove the remarks that end the response or a sentence of it. Going from the end removes several in a row."""
    if stimulus.remark_ends.isdisjoint([word.key for word in words]):
        return words
    kept: list[Word] = []
    end, at_sentence_end = len(words), True
    while end:
        start = _remark_start(words, end, stimulus) if at_sentence_end else None
        if start is None:
            end -= 1
            kept.append(words[end])
            at_sentence_end = words[end].follows_sentence_end
        else:
            end = start
    return kept[::-1]


def _remark_start(words: Sequence[Word], end: int, stimulus: Stimulus) -> int | None:
    """Find where the longest remark that ends here begins."""
    if words[end - 1].key not in stimulus.remark_ends:
        return None
    starts = range(max(0, end - _MOST_WORDS_IN_REMARK), end)
    return next((start for start in starts if _is_remark(words[start:end], start == 0, stimulus)), None)


def _is_remark(words: Sequence[Word], opens_response: bool, stimulus: Stimulus) -> bool:
    keys, before = tuple(stimulus.plain(word.key) for word in words), words[0].before
    if keys not in stimulus.remarks:
        return False
    if words[0].follows_sentence_end or "(" in before:
        return True
    # Otherwise it may be the learner's own wording of the sentence: "… ist zu schwer", "… hat es vergessen".
    if sum(key in stimulus.plain_keys for key in keys) >= len(keys) / 2:
        return False
    first = stimulus.read(keys[0]).entry
    continues = first.familiarity and (len(keys) == 1 or first.classes[0] is WordClass.PREPOSITION)
    return opens_response or bool(before.strip()) or not continues

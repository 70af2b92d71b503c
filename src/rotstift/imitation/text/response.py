"""Step 1, preparing: which words of a response are scored, once remarks, spacing and later attempts are dealt with."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import repeat

from rapidfuzz.distance import OSA

from rotstift.imitation.align.word_match import SLIPS, Relation
from rotstift.imitation.text.signs import response_words
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word, text_and_key
from rotstift.language import Familiarity, WordClass

_SENTENCE_END = re.compile(r"[.!?…;*)\]\n]")
_LONGEST_REMARK = 8
_MOST_PARTS = 3
_ENOUGH_OF_A_WORD = 0.4


def prepare_response(raw: str, stimulus: Stimulus) -> tuple[list[Word], list[Word]]:
    """The words that count: first spaced as in the stimulus, then as they were typed.

    Among the first, a word that was run into the one before has nothing `before` it.
    """
    rules = stimulus.rubric.preparation
    words = typed = response_words(raw, stimulus)
    keys = [word.key for word in typed]
    if not stimulus.remark_ends.isdisjoint(keys):
        words = typed = _without_remarks(typed, stimulus)
        keys = [word.key for word in typed]
    if not stimulus.known.issuperset(keys) and any(map(_may_be_misspaced, keys, [*keys[1:], ""], repeat(stimulus))):
        words = _respace(typed, raw, stimulus)
    if rules.first_attempt_only and (end := _second_attempt(words, stimulus)):
        cut = words[end].span[0]
        return words[:end], [word for word in typed if word.span[0] < cut]
    return _complete_last(words, raw, stimulus), typed


def _complete_last(words: list[Word], raw: str, stimulus: Stimulus) -> list[Word]:
    """A word that the time limit cut short is misspelt if enough of it is there, and otherwise left out."""
    if not words or words[-1].key in stimulus.known:
        return words
    if not raw[words[-1].span[1] :].lower().startswith(stimulus.end_marks):
        return words
    *earlier, last = words
    typed = stimulus.keys_of(earlier)
    begun = [
        key
        for key, plain in zip(stimulus.keys, stimulus.plain_keys, strict=True)
        if key not in typed and plain.startswith(stimulus.plain(last.key))
    ]
    if not begun or stimulus.read(last.key).entry.key in stimulus.known:
        return words if len(last.key) > 2 or begun else earlier
    return (
        [*earlier, replace(last, key=begun[-1], note="cut")]
        if len(last.key) >= _ENOUGH_OF_A_WORD * len(begun[-1])
        else earlier
    )


def _without_remarks(words: list[Word], stimulus: Stimulus) -> list[Word]:
    """A remark ends the response or a sentence of it. Read from the end, so that several in a row all go."""
    kept: list[Word] = []
    end, closed = len(words), True
    while end:
        last = words[end - 1]
        starts = range(max(0, end - _LONGEST_REMARK), end) if closed and last.key in stimulus.remark_ends else ()
        for start in starts:
            if _is_remark(words[start:end], start == 0, stimulus):
                end = start
                break
        else:
            end -= 1
            kept.append(last)
            closed = last.before != " " and _SENTENCE_END.search(last.before) is not None
    return kept[::-1]


def _is_remark(words: Sequence[Word], opens_response: bool, stimulus: Stimulus) -> bool:
    keys, before = tuple([stimulus.plain(word.key) for word in words]), words[0].before
    if keys not in stimulus.remarks:
        return False
    if _SENTENCE_END.search(before) or "(" in before:
        return True
    # Otherwise it may be the learner's own wording of the sentence: "… ist zu schwer", "… hat es vergessen".
    if 2 * sum(key in stimulus.plain_keys for key in keys) >= len(keys):
        return False
    first = stimulus.read(keys[0]).entry
    continues = first.familiarity and (len(keys) == 1 or first.classes[0] is WordClass.PREPOSITION)
    return opens_response or bool(before.strip()) or not continues


@lru_cache(maxsize=1 << 16)
def _may_be_misspaced(key: str, following: str, stimulus: Stimulus) -> bool:
    """False only where `_respace` leaves this word as it is. That spares most responses the search."""
    if following and (key + following in stimulus.beginnings or _are_long_halves(key, following, stimulus)):
        return True
    if key in stimulus.known:
        return False
    fused = key in stimulus.fusions or following in stimulus.language.clitics
    return fused or bool(_missing_spaces(key, stimulus))


def _respace(typed: Sequence[Word], raw: str, stimulus: Stimulus) -> list[Word]:
    words: list[Word] = []
    foreign = [word.key not in stimulus.known for word in typed]
    index = 0
    while index < len(typed):
        word = typed[index]
        length = word.span[1] - word.span[0]
        ahead = slice(index, index + _MOST_PARTS)
        parts = _parts_of_one(typed[ahead], stimulus) if True in foreign[ahead] else ()
        if stimulus.language.clitics and foreign[index] and (fused := _fusion(typed[index : index + 2], stimulus)):
            words += fused
            parts = typed[ahead][: 3 - len(fused)]
        elif parts:
            span = word.span[0], parts[-1].span[1]
            words.append(Word(raw[slice(*span)], "".join(part.key for part in parts), span, word.before))
        elif foreign[index] and len(word.key) == length and (cuts := _missing_spaces(word.key, stimulus)):
            for start, end in zip((0, *cuts), (*cuts, length), strict=True):
                span = word.span[0] + start, word.span[0] + end
                words.append(Word(*text_and_key(raw[slice(*span)]), span, "" if start else word.before))
        else:
            words.append(word)
        index += len(parts) or 1
    return words


def _fusion(typed: Sequence[Word], stimulus: Stimulus) -> list[Word]:
    """`geht es` for `geht's` as one word, or `geht's` for `geht es` as two; else nothing."""
    word, following = typed[0], typed[1].key if len(typed) > 1 else ""
    short = stimulus.language.clitics.get(following)
    if short and word.key + short in stimulus.known and following not in stimulus.known:
        return [replace(word, key=word.key + short, span=(word.span[0], typed[1].span[1]), note="fused")]
    first, second = stimulus.fusions.get(word.key, ("", following))
    if second == following:
        return []
    cut = min(word.span[0] + len(first), word.span[1])
    host = replace(word, text=word.text[: len(first)], key=first, span=(word.span[0], cut))
    return [host, Word(second, second, (cut, word.span[1]), "", "fused")]


def _parts_of_one(words: Sequence[Word], stimulus: Stimulus) -> Sequence[Word]:
    """The first words, if together they are one word of the stimulus: `Haus Tür`."""
    joined, foreign = words[0].key, words[0].key not in stimulus.known
    for count, word in enumerate(words[1:], start=2):
        if word.before.strip(" -\u00a0"):
            break
        joined += word.key
        foreign = foreign or word.key not in stimulus.known
        halves = count == 2 and _are_long_halves(words[0].key, word.key, stimulus)
        if foreign and (halves or joined in stimulus.spellings):
            return words[:count]
    return ()


def _are_long_halves(first: str, second: str, stimulus: Stimulus) -> bool:
    """Between them, long halves may have one wrong letter."""
    if len(first) <= 3 or len(second) <= 3:
        return False
    joined = first + second
    return len(joined) <= stimulus.longest + 1 and any(OSA.distance(joined, key) <= 1 for key in stimulus.spellings)


@lru_cache(maxsize=1 << 14)
def _missing_spaces(key: str, stimulus: Stimulus) -> tuple[int, ...]:
    """Where to cut a word that is several neighbouring words of the stimulus, of which one may be faulty."""
    if not (key.startswith(stimulus.spellings) or key.endswith(stimulus.spellings)):
        return ()
    reading = stimulus.read(key)
    if reading.entry.key in stimulus.known:
        return ()
    near_one = any(OSA.distance(reading.entry.key, stimulus.keys[index]) == 1 for index in reading.matches)
    exact_only = near_one or reading.entry.familiarity is not Familiarity.UNKNOWN
    count = len(stimulus.keys)
    for first, own in enumerate(stimulus.keys):
        if own not in key and stimulus.plain_keys[first] not in key:
            continue
        cuts, index = [0], first
        while length := _leading(key[cuts[-1] :], index % count, stimulus):
            cuts.append(cuts[-1] + length)
            index += 1
        if cuts[-1] == len(key) and len(cuts) > 2:
            return tuple(cuts[1:-1])
        if not exact_only and len(cuts) > 1 and _stands_for(key[cuts[-1] :], index, stimulus):
            return tuple(cuts[1:])
        if not exact_only and key.endswith(own) and _stands_for(key[: -len(own)], first - 1, stimulus):
            return (len(key) - len(own),)
    return ()


def _leading(key: str, index: int, stimulus: Stimulus) -> int:
    """The length of the stimulus word at the start of `key`, or 0."""
    if key.startswith(stimulus.keys[index]):
        return len(stimulus.keys[index])
    return len(stimulus.plain_keys[index]) if key.startswith(stimulus.plain_keys[index]) else 0


def _stands_for(key: str, index: int, stimulus: Stimulus) -> bool:
    found = stimulus.read(key).matches.get(index) if len(key) > 1 and key[0].isalnum() else None
    return found is not None and found.repeated > 0.9


def _second_attempt(words: Sequence[Word], stimulus: Stimulus) -> int | None:
    """Where the sentence begins again, after at least half of it."""
    count = len(stimulus.keys)
    initial = stimulus.keys[0][0]
    for start in range((count + 1) // 2, len(words)):
        key = words[start].key
        if key[0] != initial and key != words[0].key:
            continue
        again = [stimulus.read(word.key) for word in words[start : start + 2]]
        if len(again) == 2 and count > 1 and all(place in again[place].matches for place in (0, 1)):
            if not _continues(words, start, stimulus):
                return start
        elif _ends_sentence(words[start - 1], stimulus) and _is_beginning(words[start:], stimulus):
            return start
    return None


def _continues(words: Sequence[Word], start: int, stimulus: Stimulus) -> bool:
    """Whether the opening words are here for another reason: moved, or because the stimulus has them twice."""
    opening = [stimulus.read(word.key).matches for word in words[:start]]
    if sum(any(place in matches for matches in opening[:3]) for place in (0, 1, 2)) < 2:
        return True
    if _ends_sentence(words[start - 1], stimulus) and start >= len(stimulus.keys) - 1:
        return False
    first, second = (stimulus.read(word.key).matches for word in words[start : start + 2])
    return any(
        place
        and place + 1 in second
        and first[place].weight + second[place + 1].weight >= first[0].weight + second[1].weight
        for place in first
    )


def _ends_sentence(word: Word, stimulus: Stimulus) -> bool:
    found = stimulus.read(word.key).matches.get(len(stimulus.keys) - 1)
    return found is not None and (found.relation in SLIPS or found.relation is Relation.FORM)


def _is_beginning(words: Sequence[Word], stimulus: Stimulus) -> bool:
    """A new attempt that the time limit cut short. Unlike an added word, it has a capital or follows a full stop."""
    typed = " ".join(stimulus.plain(word.key) for word in words[: len(stimulus.keys)])
    set_off = words[0].text[0].isupper() or _SENTENCE_END.search(words[0].before) is not None
    return set_off and " ".join(stimulus.plain_keys).startswith(typed)

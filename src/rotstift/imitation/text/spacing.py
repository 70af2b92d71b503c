"""Join and cut typed words so that they are spaced as in the stimulus: `Haus Tür` is one word, and `istzu` two."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word, text_and_key
from rotstift.language import Familiarity

_MOST_PARTS = 3
# Two halves of this length may have one wrong letter between them.
_LONG_HALF = 4
_REMEMBERED_WORDS = 1 << 14


def respace(typed: Sequence[Word], raw: str, stimulus: Stimulus) -> list[Word]:
    """Return the words with their spacing repaired. That takes at least one word that the stimulus lacks."""
    foreign = [word.key not in stimulus.known for word in typed]
    words: list[Word] = []
    index = 0
    while index < len(typed):
        if True in foreign[index : index + _MOST_PARTS]:
            repaired, used = _repair_first(typed[index : index + _MOST_PARTS], raw, stimulus)
            words += repaired
            index += used
        else:
            words.append(typed[index])
            index += 1
    return words


def _repair_first(typed: Sequence[Word], raw: str, stimulus: Stimulus) -> tuple[list[Word], int]:
    """Return what the first typed word becomes, and how many typed words that uses up."""
    word = typed[0]
    foreign = word.key not in stimulus.known
    if foreign and (fusion := _fusion(typed, stimulus)):
        return fusion
    if parts := _parts_of_one(typed, stimulus):
        start, end = word.span[0], parts[-1].span[1]
        return [Word(raw[start:end], "".join(part.key for part in parts), (start, end), word.before)], len(parts)
    start, end = word.span
    # Cuts are places in the key, and so hold for the raw text only if that has the same length.
    if foreign and len(word.key) == end - start and (cuts := _missing_spaces(word.key, stimulus)):
        edges = [start, *(start + cut for cut in cuts), end]
        pieces = [Word(*text_and_key(raw[left:right]), (left, right), "") for left, right in pairwise(edges)]
        return [replace(pieces[0], before=word.before), *pieces[1:]], 1
    return [word], 1


def _fusion(typed: Sequence[Word], stimulus: Stimulus) -> tuple[list[Word], int] | None:
    """Make one word of `geht es` where the stimulus has `geht's`, and two of `geht's` where it has `geht es`."""
    word = typed[0]
    following = typed[1].key if len(typed) > 1 else ""
    short = stimulus.language.clitics.get(following)
    if short and word.key + short in stimulus.known and following not in stimulus.known:
        return [replace(word, key=word.key + short, span=(word.span[0], typed[1].span[1]), note="fused")], 2
    if word.key not in stimulus.fusions:
        return None
    # `I'd` may stand for `I had` and for `I would` in one sentence. The next word tells which.
    start = max(stimulus.fusions[word.key], key=lambda start: stimulus.keys[start + 2 : start + 3] == [following])
    host, clitic = stimulus.keys[start : start + 2]
    if clitic == following:
        return None
    cut = min(word.span[0] + len(host), word.span[1])
    first = replace(word, text=word.text[: len(host)], key=host, span=(word.span[0], cut))
    return [first, Word(clitic, clitic, (cut, word.span[1]), "", "fused")], 1


def _parts_of_one(words: Sequence[Word], stimulus: Stimulus) -> Sequence[Word]:
    """Return the first words, if together they are one word of the stimulus."""
    joined, foreign = words[0].key, words[0].key not in stimulus.known
    for count, word in enumerate(words[1:], start=2):
        if word.before.strip(" -\u00a0"):
            break
        joined += word.key
        foreign = foreign or word.key not in stimulus.known
        if not foreign:
            continue
        long_halves = count == 2 and len(words[0].key) >= _LONG_HALF and len(word.key) >= _LONG_HALF
        if joined in stimulus.spellings or (long_halves and _is_one_edit_off(joined, stimulus)):
            return words[:count]
    return ()


def _is_one_edit_off(key: str, stimulus: Stimulus) -> bool:
    shortest = len(key) - 1
    return 1 in [OSA.distance(key, own) for own in stimulus.spellings if len(own) >= shortest]


@lru_cache(_REMEMBERED_WORDS)
def _missing_spaces(key: str, stimulus: Stimulus) -> tuple[int, ...]:
    """Find where to cut a word that is several neighbouring words of the stimulus, of which one may be misspelt."""
    if not (key.startswith(stimulus.spellings) or key.endswith(stimulus.spellings)):
        return ()
    reading = stimulus.read(key)
    if reading.entry.key in stimulus.known:
        return ()
    near_one = any(OSA.distance(reading.entry.key, stimulus.keys[index]) == 1 for index in reading.matches)
    may_have_slip = not near_one and reading.entry.familiarity is Familiarity.UNKNOWN
    for first, own in enumerate(stimulus.keys):
        if own not in key and stimulus.plain_keys[first] not in key:
            continue
        ends = _ends_of_leading_words(key, first, stimulus)
        if len(ends) > 1 and ends[-1] == len(key):
            return tuple(ends[:-1])
        if may_have_slip and ends and _stands_for(key[ends[-1] :], first + len(ends), stimulus):
            return tuple(ends)
        if may_have_slip and key.endswith(own) and _stands_for(key.removesuffix(own), first - 1, stimulus):
            return (len(key) - len(own),)
    return ()


def _ends_of_leading_words(key: str, first: int, stimulus: Stimulus) -> list[int]:
    """Read the stimulus's words, from `first` on and round again, off the start of a key. Return where each ends."""
    ends: list[int] = []
    end = 0
    while True:
        index = (first + len(ends)) % len(stimulus.keys)
        if key.startswith(stimulus.keys[index], end):
            end += len(stimulus.keys[index])
        elif key.startswith(stimulus.plain_keys[index], end):
            end += len(stimulus.plain_keys[index])
        else:
            return ends
        ends.append(end)


def _stands_for(key: str, index: int, stimulus: Stimulus) -> bool:
    match = stimulus.read(key).matches.get(index) if len(key) > 1 and key[0].isalnum() else None
    return match is not None and match.surely_repeated

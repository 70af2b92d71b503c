"""Step 1, preparing: the signs of a response. Nobody can hear whether the stimulus has `%` or `Prozent`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, repeat

from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word, is_sign, split_words


def response_words(raw: str, stimulus: Stimulus) -> list[Word]:
    """A response's words, with signs and their names as the stimulus has them, and without stray signs."""
    words = split_words(raw, stimulus.rubric.preparation, stimulus.language, loose_minus="-" in stimulus.signs)
    if not stimulus.signs and not any(is_sign(word.key) for word in words):
        return words
    words = _with_amounts_in_order(_as_in_stimulus(words, stimulus), stimulus)
    return words if stimulus.signs else _without_strays(words, raw, stimulus)


@lru_cache(maxsize=64)
def _spellings(stimulus: Stimulus) -> dict[tuple[str, ...], Sequence[Word]]:
    """For each other way to write a sign or a sign's name of the stimulus, the stimulus's own words."""
    spellings: dict[tuple[str, ...], Sequence[Word]] = {}
    for sign, names in stimulus.language.signs.items() if stimulus.rubric.preparation.digits_for_numbers else ():
        if sign in stimulus.signs:
            own = [stimulus.words[stimulus.keys.index(sign)]]
            spellings |= {name: own for name in names if _start_of(name, stimulus.keys) is None}
            continue
        for name in names:
            if (start := _start_of(name, stimulus.keys)) is not None:
                spellings.setdefault((sign,), stimulus.words[start : start + len(name)])
    return spellings


def _start_of(name: tuple[str, ...], keys: Sequence[str]) -> int | None:
    return next((start for start in range(len(keys)) if tuple(keys[start : start + len(name)]) == name), None)


def _as_in_stimulus(typed: Sequence[Word], stimulus: Stimulus) -> list[Word]:
    """Each word keeps the place of what was typed for it."""
    spellings, keys = _spellings(stimulus), tuple(word.key for word in typed)
    words: list[Word] = []
    index = 0
    while index < len(typed):
        first = typed[index]
        other = next((other for other in spellings if keys[index : index + len(other)] == other), ())
        if other:
            start, end = first.span[0], typed[index + len(other) - 1].span[1]
            head, *rest = spellings[other]
            words.append(Word(head.text, head.key, (start, end), first.before))
            words += [Word(word.text, word.key, (end, end), " ") for word in rest]
        else:
            words.append(first)
        index += len(other) or 1
    return words


def _with_amounts_in_order(typed: Sequence[Word], stimulus: Stimulus) -> list[Word]:
    """`5 dollars` is how `$5` is said. Number and currency take the stimulus's order, each in the other's place."""
    words, own = list(typed), set(pairwise(stimulus.keys))
    for index in range(len(words) - 1):
        first, second = words[index : index + 2]
        keys = stimulus.keys_of([first, second])
        amount = any(map(_is_currency, keys, repeat(stimulus))) and any(map(_is_number, keys, repeat(stimulus)))
        if amount and (keys[1], keys[0]) in own and (keys[0], keys[1]) not in own:
            words[index] = replace(first, text=second.text, key=second.key)
            words[index + 1] = replace(second, text=first.text, key=first.key)
    return words


def _is_currency(key: str, stimulus: Stimulus) -> bool:
    signs = [sign for sign, names in stimulus.language.signs.items() if (key,) in names]
    return any(unicodedata.category(sign[0]) == "Sc" for sign in (key, *signs))


def _without_strays(words: Sequence[Word], raw: str, stimulus: Stimulus) -> list[Word]:
    """Where the stimulus has no sign, one counts beside a number or between two of its words. Others are slips."""
    keys = ["", *(word.key for word in words), ""]
    kept: list[Word] = []
    dropped = False
    for word, *beside in zip(words, keys, keys[2:], strict=False):
        counts = not is_sign(word.key) or stimulus.known.issuperset(beside)
        if counts or any(_is_number(key, stimulus) for key in beside):
            kept.append(replace(word, before=raw[kept[-1].span[1] if kept else 0 : word.span[0]]) if dropped else word)
            dropped = False
        else:
            dropped = True
    return kept


def _is_number(key: str, stimulus: Stimulus) -> bool:
    return key[:1].isdigit() or key in stimulus.numerals

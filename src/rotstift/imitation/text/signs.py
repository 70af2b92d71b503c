"""Write a response's signs as the stimulus does. Nobody can hear whether that has `%` or `Prozent`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rotstift.imitation.equivalents.boundaries import divided_as_stimulus
from rotstift.imitation.equivalents.variants import written_as_stimulus
from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word, is_sign, may_have_sign, split_pieces
from rotstift.language.segmenting import has_loose_spacing


def response_words(raw: str, stimulus: Stimulus) -> list[Word]:
    """Return a response's words, with signs and their names as the stimulus has them, and without stray signs."""
    words = split_pieces(raw, stimulus.rubric.preparation, stimulus.language, loose_minus="-" in stimulus.signs)
    # A rubric of levels is for written tests, where the learner has seen how the stimulus is written.
    if stimulus.rubric.method != "levels":
        words = written_as_stimulus(words, raw, stimulus)
    if has_loose_spacing(raw):
        words = divided_as_stimulus(words, stimulus)
    if not stimulus.signs and not (may_have_sign(raw) and any(is_sign(word.key) for word in words)):
        return words
    words = _with_amounts_in_order(_as_in_stimulus(words, stimulus), stimulus)
    return words if stimulus.signs else _without_strays(words, raw, stimulus)


def _spellings(stimulus: Stimulus) -> dict[tuple[str, ...], Sequence[Word]]:
    """Map each other way to write a sign of the stimulus, or a sign's name in it, to the stimulus's own words."""
    spellings: dict[tuple[str, ...], Sequence[Word]] = {}
    if not stimulus.rubric.preparation.digits_for_numbers:
        return spellings
    for sign, names in stimulus.language.signs.items():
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
    """Replace signs and their names by the stimulus's words, each in the place of what was typed for it."""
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
    """Put number and currency in the stimulus's order, since `5 dollars` is how `$5` is said."""
    words, own = list(typed), set(pairwise(stimulus.keys))
    for index in range(len(words) - 1):
        first, second = words[index : index + 2]
        keys = stimulus.keys_of([first, second])
        amount = any(_is_currency(key, stimulus) for key in keys) and any(_is_number(key, stimulus) for key in keys)
        if amount and (keys[1], keys[0]) in own and (keys[0], keys[1]) not in own:
            words[index] = replace(first, text=second.text, key=second.key)
            words[index + 1] = replace(second, text=first.text, key=first.key)
    return words


def _is_currency(key: str, stimulus: Stimulus) -> bool:
    signs = [sign for sign, names in stimulus.language.signs.items() if (key,) in names]
    return any(unicodedata.category(sign[0]) == "Sc" for sign in (key, *signs))


def _without_strays(words: Sequence[Word], raw: str, stimulus: Stimulus) -> list[Word]:
    """Drop the signs that are slips: those neither beside a number nor between two words of the stimulus."""
    keys = ["", *(word.key for word in words), ""]
    kept: list[Word] = []
    after_stray = False
    for word, previous, following in zip(words, keys, keys[2:], strict=False):
        beside_number = _is_number(previous, stimulus) or _is_number(following, stimulus)
        if is_sign(word.key) and not beside_number and not stimulus.known.issuperset((previous, following)):
            after_stray = True
            continue
        end = kept[-1].span[1] if kept else 0
        kept.append(replace(word, before=raw[end : word.span[0]]) if after_stray else word)
        after_stray = False
    return kept


def _is_number(key: str, stimulus: Stimulus) -> bool:
    return key[:1].isdigit() or key in stimulus.numerals

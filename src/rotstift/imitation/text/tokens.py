"""Step 1, preparing: from raw text to the words that count, each with its place in the raw text."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import regex

from rotstift.imitation.results import Span
from rotstift.imitation.rubric.model import TextRules
from rotstift.language import Language
from rotstift.language.text import normalise

# Signs that are spoken. Arrows and bars only divide a text, and `+...` is a transcriber's mark.
_SIGN = r"""(?xV1)
    [<>!]= | (?!\+\.\.|\+/) [[\p{Sc}\p{Sm}%‰‱٪؉؊％﹪°℃℉&＆§\#＃@＠]--[−|~｜～¬\p{Block=Arrows}]]
    | (?P<between> (?<=\d)[-‐-–−－/*·^](?=\d) | (?<=\d\ )[-‐-–−－/*·^](?=\ \d) )
    | (?<![\p{L}\p{N}-])[-‐-–−－](?=\p{Sc}?\d) | − | (?P<loose> (?<!\S)[-–](?=\ \d) )
"""
# Most texts have only letters and sentence punctuation, and need no search for signs.
_MAY_HAVE_SIGN = re.compile(r"""[^\w\s.,;:!?'"()\[\]*…¿¡„“”’]|\d ?\*""")
_SAME_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥", "*": "×", "·": "×", "٪": "%", "÷": "/"}
# The key of a dash between two numbers, which may be a minus or a range.
_BETWEEN_NUMBERS = "–"
_GAP_WORD = re.compile("x{2,}")
_GAP_SIGN = re.compile(r"[*_…?]|\.\.|--|xx", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Word:
    """`key` is what is compared: lower case, without apostrophes. `before` is the raw text since the previous word.

    It is never changed. Freezing it would make it four times as dear to create.
    """

    text: str
    key: str
    span: Span
    before: str
    # "cut" or "fused", where `key` is the stimulus's word although the learner typed something else.
    note: str = ""

    @property
    def follows_gap(self) -> bool:
        return self.before != " " and _GAP_SIGN.search(self.before) is not None


def text_and_key(raw: str) -> tuple[str, str]:
    text = normalise(raw)
    return text, unicodedata.normalize("NFC", text.lower().replace("'", ""))


def is_sign(key: str) -> bool:
    return not key[0].isalnum()


def split_words(raw: str, rules: TextRules, language: Language, *, loose_minus: bool = False) -> list[Word]:
    """Signs such as `%` are words. Punctuation, gap marks and the texts that the rubric ignores are none.

    With `loose_minus`, a dash that stands apart from the number after it is a minus too.
    """
    for ignored in rules.ignore:
        if ignored and ignored.lower() in raw.lower():
            raw = re.sub(re.escape(ignored), lambda found: " " * len(found[0]), raw, flags=re.IGNORECASE)
    words = []
    start = end = 0
    for chunk in raw.split(" "):
        for text, key, first, last in _words_between_spaces(chunk, language, rules.gap_marks):
            words.append(Word(text, key, (start + first, start + last), raw[end : start + first]))
            end = start + last
        start += len(chunk) + 1
    return _with_signs(words, raw, loose_minus) if _MAY_HAVE_SIGN.search(raw) else words


def _with_signs(words: Sequence[Word], raw: str, loose_minus: bool) -> list[Word]:
    """A sign needs no space, so it and the word after it always have something `before` them."""
    signs = []
    for found in _sign_pattern().finditer(raw):
        sign = _SAME_SIGNS.get(text := normalise(found[0]), text)
        key = _BETWEEN_NUMBERS if found["between"] and sign == "-" else sign
        if sign in ("°C", "°F"):
            signs += [Word("°", "°", found.span(), ""), Word(*text_and_key(sign[1]), (found.end(),) * 2, "")]
        elif loose_minus or not found["loose"]:
            signs.append(Word(key, key, found.span(), ""))
    ordered = sorted((*words, *signs), key=lambda word: word.span)
    ends = [0, *(word.span[1] for word in ordered)]
    return [
        replace(word, before=raw[end : word.span[0]] or " " * bool(end))
        for word, end in zip(ordered, ends, strict=False)
    ]


@cache
def _sign_pattern() -> "regex.Pattern[str]":
    return regex.compile(_SIGN)


@lru_cache(maxsize=1 << 16)
def _words_between_spaces(chunk: str, language: Language, gap_marks: bool) -> list[tuple[str, str, int, int]]:
    words = [(*text_and_key(chunk[start:end]), start, end) for start, end in language.typed_word_spans(chunk)]
    return [word for word in words if word[1] and not (gap_marks and _GAP_WORD.fullmatch(word[1]))]

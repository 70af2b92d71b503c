"""Split a raw text into words and spoken signs, each with its place in that text."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, groupby

import regex

from rotstift.imitation.results import Span
from rotstift.imitation.rubric.model import TextRules
from rotstift.language import Language
from rotstift.language.segmenting import character_spans, ends_of, has_loose_spacing
from rotstift.language.text import normalise

# Signs that are spoken. Arrows and bars only divide a text, and `+...` is a transcriber's mark.
_SIGN = regex.compile(r"""(?xV1)
    [<>!]= | (?!\+\.\.|\+/) [[\p{Sc}\p{Sm}%‰‱٪؉؊％﹪°℃℉&＆§\#＃@＠]--[−|~｜～¬\p{Block=Arrows}]]
    | (?P<between> (?<=\d)[-‐-–−－/*·^](?=\d) | (?<=\d\ )[-‐-–−－/*·^](?=\ \d) )
    | (?<![\p{L}\p{N}-])[-‐-–−－](?=\p{Sc}?\d) | − | (?P<loose> (?<!\S)[-–](?=\ \d) )
""")
# Most texts have only letters and sentence punctuation, and need no search for signs.
may_have_sign = re.compile(r"""[^\w\s.,;:!?'"()\[\]*…¿¡„“”’]|\d ?\*""").search
_SAME_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥", "*": "×", "·": "×", "٪": "%", "÷": "/"}
# The key of a dash between two numbers, which may be a minus or a range.
_BETWEEN_NUMBERS = "–"
_GAP_WORD = re.compile("x{2,}")
_GAP_SIGN = re.compile(r"[*_…?]|\.\.|--|xx", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?…;*)\]\n。！？]")
_REMEMBERED_CHUNKS = 1 << 16


@dataclass(slots=True, eq=False)
class Word:
    """A word or a spoken sign in a raw text.

    `key` is what is compared: lower case, without apostrophes. `before` is the raw text since the previous word.
    A word is never changed, but freezing the class would make it four times as slow to create.
    """

    text: str
    key: str
    span: Span
    before: str
    # "cut" or "fused", where `key` is the stimulus's word although the learner typed something else.
    note: str = ""

    @property
    def follows_gap(self) -> bool:
        """Whether the learner marked that something is missing before this word."""
        return _GAP_SIGN.search(self.before) is not None

    @property
    def follows_sentence_end(self) -> bool:
        return _SENTENCE_END.search(self.before) is not None


def text_and_key(raw: str) -> tuple[str, str]:
    """Return the `text` and the `key` of a `Word`."""
    text = normalise(raw)
    return text, unicodedata.normalize("NFC", text.lower().replace("'", ""))


def is_sign(key: str) -> bool:
    return not key[0].isalnum()


def split_words(raw: str, rules: TextRules, language: Language, *, loose_minus: bool = False) -> list[Word]:
    """Split a text into words and signs such as `%`, without punctuation, gap marks and what the rubric ignores.

    With `loose_minus`, a dash that stands apart from the number after it is a minus too.
    """
    pieces = split_pieces(raw, rules, language, loose_minus=loose_minus)
    return joined_at(pieces, word_ends(pieces, language)) if has_loose_spacing(raw) else pieces


def word_ends(pieces: Sequence[Word], language: Language) -> set[int]:
    """Return after how many letters each word ends, by the text's spaces and the language's dictionary."""
    runs: list[str] = []
    for loose, group in groupby(pieces, lambda piece: has_loose_spacing(piece.key)):
        for index, piece in enumerate(group):
            if loose and index and not piece.before:
                runs[-1] += piece.key
            else:
                runs.append(piece.key)
    return ends_of([word for run in runs for word in (language.divide(run) if has_loose_spacing(run) else [run])])


def piece_ends(pieces: Iterable[Word]) -> list[int]:
    return list(accumulate(len(piece.key) for piece in pieces))


def joined_at(pieces: Sequence[Word], ends: Collection[int]) -> list[Word]:
    """Join pieces to words that end after these numbers of letters. No space is missing between such words."""
    words: list[Word] = []
    begins = True
    for piece, end in zip(pieces, piece_ends(pieces), strict=True):
        if begins:
            words.append(replace(piece, before=piece.before or " "))
        else:
            last = words[-1]
            words[-1] = Word(last.text + piece.text, last.key + piece.key, (last.span[0], piece.span[1]), last.before)
        begins = end in ends
    return words


def split_pieces(raw: str, rules: TextRules, language: Language, *, loose_minus: bool = False) -> list[Word]:
    """Split a text as `split_words` does, but into single characters where spaces do not show the words."""
    for ignored in rules.ignore:
        if ignored and ignored.lower() in raw.lower():
            raw = re.sub(re.escape(ignored), lambda found: " " * len(found[0]), raw, flags=re.IGNORECASE)
    words: list[Word] = []
    start = end = 0
    for chunk in raw.split(" "):
        for text, key, first, last in _words_between_spaces(chunk, language, rules.gap_marks):
            # An elided word needs no space after it.
            before = raw[end : start + first] or (" " if end and words[-1].text[-1] == "'" else "")
            words.append(Word(text, key, (start + first, start + last), before))
            end = start + last
        start += len(chunk) + 1
    return _with_signs(words, raw, loose_minus) if may_have_sign(raw) else words


def _with_signs(words: Sequence[Word], raw: str, loose_minus: bool) -> list[Word]:
    """Put the text's signs among its words."""
    signs = []
    for found in _SIGN.finditer(raw):
        text = normalise(found[0])
        sign = _SAME_SIGNS.get(text, text)
        key = _BETWEEN_NUMBERS if found["between"] and sign == "-" else sign
        if sign in ("°C", "°F"):
            signs += [Word("°", "°", found.span(), ""), Word(*text_and_key(sign[1]), (found.end(), found.end()), "")]
        elif loose_minus or not found["loose"]:
            signs.append(Word(key, key, found.span(), ""))
    ordered: list[Word] = []
    end = 0
    for word in sorted((*words, *signs), key=lambda word: word.span):
        before = raw[end : word.span[0]]
        # A sign needs no space, so its absence must not look like two words run together.
        apart = word.before or is_sign(word.key) or (ordered and is_sign(ordered[-1].key))
        ordered.append(replace(word, before=" " if end and apart and not before else before))
        end = word.span[1]
    return ordered


@lru_cache(_REMEMBERED_CHUNKS)
def _words_between_spaces(chunk: str, language: Language, gap_marks: bool) -> list[tuple[str, str, int, int]]:
    """Return the text, key, start and end of each word. Responses share most of their chunks, hence the cache."""
    words = []
    spans = language.typed_word_spans(chunk)
    if has_loose_spacing(chunk):
        spans = [(at + first, at + last) for at, end in spans for first, last in character_spans(chunk[at:end])]
    for start, end in spans:
        text, key = text_and_key(language.fold(normalise(chunk[start:end])))
        if key and not (gap_marks and _GAP_WORD.fullmatch(key)):
            words.append((text, key, start, end))
    return words

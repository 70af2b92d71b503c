"""Which differences between two texts are no differences, in any script."""

import re
import unicodedata
from functools import cache, lru_cache

import regex

# As they are typed on a keyboard without them.
WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛‹›´`ʼ′", "'") | dict.fromkeys("“”„‟«»″「」『』", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
# Most texts have none of these, and so need neither folding nor the rules for other scripts.
_UNUSUAL = re.compile("[^ -_a-~À-ÿ]")
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}\x00-\x08\x0e-\x1b\x7f]"
# Compatibility forms are folded, but for those that carry meaning: 10² is not 102, nor 1½ 11/2.
_FOLDABLE = r"[^\p{Decomposition_Type=Super}\p{Decomposition_Type=Sub}\p{Decomposition_Type=Fraction}]+"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = r"[\p{L}\p{M}\p{N}]"
_SENTENCE_PUNCTUATION = rf"""(?x)
    (?: (?<=\d)[.,:](?=\d) | (?<!{_LETTER}|[.,])[.,](?=\d) | (?<={_LETTER})'(?={_LETTER}) ) (*SKIP)(*FAIL)
    | [\p{{Terminal_Punctuation}}¿¡"']
"""
_DASH = r"(?<!\S)-+(?!\S)(?! \d)"
_NEEDLESS_SPACE = rf"(?<={_UNSPACED}) | (?={_UNSPACED})"
_WORD = rf"""(?x)
    (?={_UNSPACED})\X
    | (?:(?<!{_LETTER})-(?=\d))? (?: (?!{_UNSPACED}){_LETTER} | (?<=\d)[.,:](?=\d) | (?<={_LETTER})'(?=\p{{L}}) )+
"""
# Compiling them all would add to the start of every command.
_compiled = cache(regex.compile)


def normalise(text: str) -> str:
    """One Unicode form, plain quotes and dashes, single spaces, nothing invisible. Blank text becomes empty."""
    if _UNUSUAL.search(text):
        text = _compiled(_INVISIBLE).sub("", text).translate(_TYPOGRAPHY)
        if not unicodedata.is_normalized("NFKC", text):
            text = _compiled(_FOLDABLE).sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
            text = text.translate(_TYPOGRAPHY)
    return " ".join(text.split())


def answer_key(text: str, *, fold_sharp_s: bool = False) -> str:
    """Equal for answers that differ only in case and sentence punctuation; empty only for a blank.

    `Maße` and `Masse` are two words, so ß counts as ss only on request.
    """
    lowered = unicodedata.normalize("NFC", normalise(text).lower()).replace("ς", "σ")
    if fold_sharp_s:
        lowered = lowered.replace("ß", "ss")
    undashed = _compiled(_DASH).sub(" ", lowered) if "-" in lowered else lowered
    bare = " ".join(" ".join(map(_unpunctuated, undashed.split())).split())
    return (_compiled(_NEEDLESS_SPACE).sub("", bare) if _UNUSUAL.search(bare) else bare) or lowered


@lru_cache(maxsize=1 << 16)
def _unpunctuated(chunk: str) -> str:
    return chunk if chunk.isalpha() else str(_compiled(_SENTENCE_PUNCTUATION).sub(" ", chunk))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the words and numbers are. In scripts without spaces, each character is a word."""
    return [word.span() for word in _compiled(_WORD).finditer(text)]


def words(text: str) -> list[str]:
    return [word for chunk in text.split(" ") for word in _words_between_spaces(chunk)]


@lru_cache(maxsize=1 << 16)
def _words_between_spaces(chunk: str) -> tuple[str, ...]:
    return tuple(_compiled(_WORD).findall(chunk))

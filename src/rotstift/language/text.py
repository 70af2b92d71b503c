"""Which differences between two texts are no differences, in any script."""

import unicodedata

import regex

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛‹›´`ʼ′", "'") | dict.fromkeys("“”„‟«»″「」『』", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\x00-\x08\x0e-\x1b\x7f]")
# Compatibility forms are folded, but for those that carry meaning: 10² is not 102, nor 1½ 11/2.
_FOLDABLE = regex.compile(r"[^\p{Decomposition_Type=Super}\p{Decomposition_Type=Sub}\p{Decomposition_Type=Fraction}]+")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = r"[\p{L}\p{M}\p{N}]"
_SENTENCE_PUNCTUATION = regex.compile(
    rf"""
    (?: (?<=\d)[.,:](?=\d) | (?<!{_LETTER}|[.,])[.,](?=\d) | (?<={_LETTER})'(?={_LETTER}) ) (*SKIP)(*FAIL)
    | [\p{{Terminal_Punctuation}}¿¡"']
    | (?<!\S)-+(?!\S)(?!\ \d)
    """,
    regex.VERBOSE,
)
_NEEDLESS_SPACE = regex.compile(rf"(?<={_UNSPACED}) | (?={_UNSPACED})")
_WORD = regex.compile(
    rf"""
    (?={_UNSPACED})\X
    | (?:(?<!{_LETTER})-(?=\d))? (?: (?!{_UNSPACED}){_LETTER} | (?<=\d)[.,:](?=\d) | (?<={_LETTER})'(?=\p{{L}}) )+
    """,
    regex.VERBOSE,
)


def normalise(text: str) -> str:
    """One Unicode form, plain quotes and dashes, single spaces, nothing invisible. Blank text becomes empty."""
    text = _INVISIBLE.sub("", text).translate(_TYPOGRAPHY)
    if not unicodedata.is_normalized("NFKC", text):
        text = _FOLDABLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).translate(_TYPOGRAPHY)
    return " ".join(text.split())


def answer_key(text: str, *, fold_sharp_s: bool = False) -> str:
    """Equal for answers that differ only in case and sentence punctuation; empty only for a blank.

    `Maße` and `Masse` are two words, so ß counts as ss only on request.
    """
    lowered = unicodedata.normalize("NFC", normalise(text).lower()).replace("ς", "σ")
    if fold_sharp_s:
        lowered = lowered.replace("ß", "ss")
    bare = " ".join(_SENTENCE_PUNCTUATION.sub(" ", lowered).split())
    return _NEEDLESS_SPACE.sub("", bare) or lowered


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the words and numbers are. In scripts without spaces, each character is a word."""
    return [word.span() for word in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    return list(_WORD.findall(text))

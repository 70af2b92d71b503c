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
_OPERAND_BEFORE = rf"(?<=(?:\d\p{{L}}?|(?<!{_LETTER}|')\p{{L}}|\)) )"
_OPERAND_AFTER = rf"(?= (?:\d|\(?\p{{L}}(?!{_LETTER}|')))"
_SENTENCE_PUNCTUATION = rf"""(?x)
    (?: (?<=\d)[.,:](?=\d) | (?<!{_LETTER}|[.,])[.,](?=\d)          # 1,5  .5
      | (?<=\d)\.(?=\s)                                             # 3. Mai
      | (?<={_LETTER})'+ | '(?={_LETTER}) | (?<=\d)"                # students'  'n  5"
      | [!:](?==) | (?<=\d|\)|^[a-z])! | ^!(?={_LETTER}|\()         # !=  5!  n!  !x
    ) (*SKIP)(*FAIL)
    | [\p{{Terminal_Punctuation}}¿¡"']
"""
_QUOTED = rf"""(?<!{_LETTER})(['"])(?=\S)(.+?)\1(?!{_LETTER})"""
_ORDINAL_WITHOUT_SPACE = r"(?<=\d)\.(?=\p{L})"
# A dash between spaces is a minus before a number, and where it stands between two terms such as x or 2y.
_DASH = rf"(?:{_OPERAND_BEFORE}-{_OPERAND_AFTER}|-(?= \d))(*SKIP)(*FAIL)|(?<!\S)-+(?!\S)"
_SIGN = r"""[\p{S}%‰!'"]|\.(?= )|(?<!\S)-"""
_NEEDLESS_SPACE = rf"(?<={_UNSPACED}) | (?={_UNSPACED})"
_WORD = rf"""(?x)
    (?={_UNSPACED})\X
    | (?:(?<!{_LETTER})-(?=\d))? (?: (?!{_UNSPACED}){_LETTER} | (?<=\d)[.,:](?=\d) | (?<={_LETTER})'(?=\p{{L}}) )+
"""
_TYPED_LETTERS = rf"[\p{{L}}\p{{N}}]{_LETTER}*"
_TYPED_WORD = (
    rf"{_TYPED_LETTERS}(?:(?:['’‘´`′]|[\u00ad\u200b-\u200d\u2060\ufeff]+|(?<=\d)[.,:](?=\d)){_TYPED_LETTERS})*"
)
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


def spelling_key(text: str, *, fold_sharp_s: bool = False) -> str:
    """Equal for texts that are spelt alike, capitals and punctuation included.

    `Maße` and `Masse` are two words, so ß counts as ss only on request.
    """
    plain = normalise(text)
    return plain.replace("ß", "ss").replace("ẞ", "SS") if fold_sharp_s else plain


def answer_key(text: str, *, fold_sharp_s: bool = False) -> str:
    """Equal for answers that differ only in case and sentence punctuation; empty only for a blank."""
    lowered = unicodedata.normalize("NFC", spelling_key(text, fold_sharp_s=fold_sharp_s).lower()).replace("ς", "σ")
    bare = _compiled(_QUOTED).sub(r" \2 ", lowered) if "'" in lowered or '"' in lowered else lowered
    if "-" in bare:
        bare = _compiled(_DASH).sub(" ", bare)
    *leading, last = bare.split() or [""]
    bare = " ".join(" ".join([*(_unpunctuated(chunk, " ") for chunk in leading), _unpunctuated(last, "")]).split())
    return (_compiled(_NEEDLESS_SPACE).sub("", bare) if _UNUSUAL.search(bare) else bare) or lowered


@lru_cache(maxsize=1 << 16)
def _unpunctuated(chunk: str, following: str) -> str:
    """Remove sentence punctuation from what stands between two spaces. `following` is empty at the text's end."""
    if chunk.isalpha():
        return chunk
    spaced = _compiled(_ORDINAL_WITHOUT_SPACE).sub(". ", chunk) + following
    return str(_compiled(_SENTENCE_PUNCTUATION).sub(" ", spaced))


def signs(key: str) -> tuple[str, ...]:
    """The signs in an `answer_key` that may change what it says, such as those of `x != 3` and `3. Mai`."""
    return tuple(_compiled(_SIGN).findall(key))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the words and numbers are. In scripts without spaces, each character is a word."""
    return [word.span() for word in _compiled(_WORD).finditer(text)]


def typed_word_spans(raw: str) -> list[tuple[int, int]]:
    return [word.span() for word in _compiled(_TYPED_WORD).finditer(raw)]


def words(text: str) -> list[str]:
    return [word for chunk in text.split(" ") for word in _words_between_spaces(chunk)]


@lru_cache(maxsize=1 << 16)
def _words_between_spaces(chunk: str) -> tuple[str, ...]:
    return tuple(_compiled(_WORD).findall(chunk))

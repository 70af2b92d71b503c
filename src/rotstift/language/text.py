"""Normalising texts and splitting them into words, in any script."""

import re
import unicodedata

import regex

# As they are typed on a keyboard without them.
WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛‹›´`ʼ′", "'") | dict.fromkeys("“”„‟«»″「」『』", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
# Most texts have none of these, and so need neither folding nor the rules for other scripts.
_UNUSUAL = re.compile("[^ -_a-~À-ÿ]")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\x00-\x08\x0e-\x1b\x7f]")
# Compatibility forms are folded, but for those that carry meaning: 10² is not 102, nor 1½ 11/2.
_FOLDABLE = regex.compile(r"[^\p{Decomposition_Type=Super}\p{Decomposition_Type=Sub}\p{Decomposition_Type=Fraction}]+")

# Parts of patterns.
_LETTER = r"[\p{L}\p{M}\p{N}]"
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_WITHIN_NUMBER = r"(?<=\d)[.,:](?=\d)"
_OPERAND_BEFORE = rf"(?<=(?:\d\p{{L}}?|(?<!{_LETTER}|')\p{{L}}|\)) )"
_OPERAND_AFTER = rf"(?= (?:\d|\(?\p{{L}}(?!{_LETTER}|')))"
_TYPED_LETTERS = rf"[\p{{L}}\p{{N}}]{_LETTER}*"
_TYPED_JOINT = rf"['’‘´`′]|[\u00ad\u200b-\u200d\u2060\ufeff]+|{_WITHIN_NUMBER}"

_SENTENCE_PUNCTUATION = regex.compile(rf"""(?x)
    (?: {_WITHIN_NUMBER} | (?<!{_LETTER}|[.,])[.,](?=\d)            # 1,5  .5
      | (?<=\d)\.(?=\s)                                             # 3. Mai
      | (?<={_LETTER})'+ | '(?={_LETTER}) | (?<=\d)"                # students'  'n  5"
      | [!:](?==) | (?<=\d|\)|^[a-z])! | ^!(?={_LETTER}|\()         # !=  5!  n!  !x
    ) (*SKIP)(*FAIL)
    | [\p{{Terminal_Punctuation}}¿¡"']
""")
_QUOTED = regex.compile(rf"""(?<!{_LETTER})(['"])(?=\S)(.+?)\1(?!{_LETTER})""")
_ORDINAL_WITHOUT_SPACE = regex.compile(r"(?<=\d)\.(?=\p{L})")
# A dash between spaces is a minus before a number, and where it stands between two terms such as x or 2y.
_DASH = regex.compile(rf"(?:{_OPERAND_BEFORE}-{_OPERAND_AFTER}|-(?= \d))(*SKIP)(*FAIL)|(?<!\S)-+(?!\S)")
_SIGN = regex.compile(r"""[\p{S}%‰!'"]|\.(?= )|(?<!\S)-""")
_NEEDLESS_SPACE = regex.compile(rf"(?<={UNSPACED}) | (?={UNSPACED})")
_WORD = regex.compile(rf"""(?x)
    (?={UNSPACED})\X
    | (?:(?<!{_LETTER})-(?=\d))? (?: (?!{UNSPACED}){_LETTER} | {_WITHIN_NUMBER} | (?<={_LETTER})'(?=\p{{L}}) )+
""")
_TYPED_WORD = regex.compile(rf"{_TYPED_LETTERS}(?:(?:{_TYPED_JOINT}){_TYPED_LETTERS})*")


def normalise(text: str) -> str:
    """Return the text in one Unicode form, with plain quotes and dashes, single spaces and nothing invisible."""
    if _UNUSUAL.search(text):
        text = _INVISIBLE.sub("", text).translate(_TYPOGRAPHY)
        text = _FOLDABLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).translate(_TYPOGRAPHY)
    return " ".join(text.split())


def spelling_key(text: str, *, fold_sharp_s: bool = False) -> str:
    """Return a key that is equal for texts that are spelt alike, capitals and punctuation included.

    `Maße` and `Masse` are two words, so ß counts as ss only on request.
    """
    plain = normalise(text)
    return plain.replace("ß", "ss").replace("ẞ", "SS") if fold_sharp_s else plain


def answer_key(text: str, *, fold_sharp_s: bool = False) -> str:
    """Return a key that is equal for texts that differ only in case and sentence punctuation; empty only for blanks."""
    lowered = unicodedata.normalize("NFC", spelling_key(text, fold_sharp_s=fold_sharp_s).lower()).replace("ς", "σ")
    bare = _QUOTED.sub(r" \2 ", lowered) if "'" in lowered or '"' in lowered else lowered
    if "-" in bare:
        bare = _DASH.sub(" ", bare)
    *leading, last = bare.split() or [""]
    chunks = [*(_unpunctuated(chunk, " ") for chunk in leading), _unpunctuated(last, "")]
    bare = " ".join(" ".join(chunks).split())
    if _UNUSUAL.search(bare):
        bare = _NEEDLESS_SPACE.sub("", bare)
    return bare or lowered


def _unpunctuated(chunk: str, following: str) -> str:
    """Remove sentence punctuation from what stands between two spaces. `following` is empty at the text's end."""
    if chunk.isalpha():
        return chunk
    return str(_SENTENCE_PUNCTUATION.sub(" ", _ORDINAL_WITHOUT_SPACE.sub(". ", chunk) + following))


def signs(key: str) -> tuple[str, ...]:
    """Return the signs in an `answer_key` that may change what it says, such as those of `x != 3` and `3. Mai`."""
    return tuple(_SIGN.findall(key))


def words(text: str) -> list[str]:
    """Split a normalised text into its words and numbers. In scripts without spaces, each character is a word."""
    return list(_WORD.findall(text))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Return where the `words` of a normalised text are."""
    return [word.span() for word in _WORD.finditer(text)]


def typed_word_spans(raw: str) -> list[tuple[int, int]]:
    """Return where the words are in a text that is not normalised. A minus is no part of its number here."""
    return [word.span() for word in _TYPED_WORD.finditer(raw)]

"""German's cases: whether a changed noun phrase is still in one that its place allows.

An article alone does not tell: `die` can replace `den` in `für den Hund`, but not in `mit den Kindern`.
Cells are written as case and gender, with p for the plural: `dat.p`.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from rotstift.language.base import Language
from rotstift.language.entries import CaseChange, ChangedPhrase, WordClass

# Not bis, ohne, seit, statt, um and während: they also open clauses, and then govern nothing.
_PREPOSITIONS = {
    ("acc",): "durch für gegen",
    ("dat",): "aus bei mit nach von zu",
    ("acc", "dat"): "an auf hinter in neben über unter vor zwischen",
    ("gen", "dat"): "außerhalb innerhalb trotz wegen",
}
_GOVERNED_CASES = {word: cases for cases, words in _PREPOSITIONS.items() for word in words.split()}
# In these cells a noun needs one of these endings.
_CASE_ENDINGS = {"dat.p": ("n", "s"), "gen.m": ("s", "n"), "gen.n": ("s",)}
# Weak nouns have a suffix in every cell but the nominative singular: den Studenten, die Studenten.
_WEAK_SUFFIXES = ("n", "en")
_WEAK_NOUNS = "bär bauer buchstabe fürst gedanke graf held herr junge mensch nachbar name neffe prinz"
# So have nouns with these endings, if there is a feminine noun to match: Kollege, but not Blume.
_WEAK_ENDINGS = ("e", "ant", "at", "ent", "graf", "ist", "nom", "ot", "soph")
# Masculine and neuter nouns with these endings can be their own plural: das Fenster, die Fenster.
_OWN_PLURAL_ENDINGS = ("el", "en", "er", "lein")
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü"}


class _NounPhrase(NamedTuple):
    """The words that show a phrase's case, and the cells that all three allow."""

    preposition: str
    determiner: str
    noun: str
    cells: frozenset[str]


class CaseChecker:
    """Judges the case of German noun phrases, with the help of the language's dictionary."""

    def __init__(self, german: Language) -> None:
        self._german = german

    def check(self, phrase: ChangedPhrase) -> CaseChange:
        """Judge a phrase that has a new determiner, if the old one has a known case."""
        old, new = self._read(phrase.old), self._read(phrase.new)
        if not old.cells or new.determiner in ("", old.determiner):
            return CaseChange.NO_OBJECTION
        if new.preposition != old.preposition:
            allowed = bool(new.cells)
        elif phrase.noun_replaced:
            # Another noun may have another gender and number.
            allowed = not _cases(old.cells).isdisjoint(_cases(new.cells))
        else:
            allowed = not old.cells.isdisjoint(new.cells)
            if not allowed and (self._is_plural(new, old) or self._is_plural(old, new)):
                return self._other_number(phrase, old)
        return CaseChange.NO_OBJECTION if allowed else CaseChange.WRONG

    def _other_number(self, phrase: ChangedPhrase, old: _NounPhrase) -> CaseChange:
        """Judge a phrase whose determiner shows another number."""
        if phrase.noun_inflected:
            return CaseChange.NO_OBJECTION
        # A subject's verb and an adjective would have to follow, and `die Wetter` is rather a mistake of gender.
        cases = _cases(old.cells)
        sure = len(cases) == 1 and "nom" not in cases and not phrase.has_adjective and self._weak_stem(old.noun)
        return CaseChange.OTHER_NUMBER if sure else CaseChange.PERHAPS_OTHER_NUMBER

    def _read(self, keys: Sequence[str]) -> _NounPhrase:
        *before, noun = self._german.expand(keys)
        preposition, _ = self._first_of_class(before, WordClass.PREPOSITION)
        determiner, cells = self._first_of_class(before, WordClass.DETERMINER)
        if preposition in _GOVERNED_CASES:
            cells = [cell for cell in cells if _case(cell) in _GOVERNED_CASES[preposition]]
        return _NounPhrase(preposition, determiner, noun, frozenset(cell for cell in cells if self._fills(noun, cell)))

    def _first_of_class(self, keys: Sequence[str], word_class: WordClass) -> tuple[str, list[str]]:
        """Return the first word that can be of a closed class, and its cells in that class."""
        for key in keys:
            readings = [reading for reading in self._german.listed.get(key, ()) if reading.word_class is word_class]
            if readings:
                return key, [cell for reading in readings for cell in reading.cells]
        return "", []

    def _fills(self, noun: str, cell: str) -> bool:
        """Tell whether a noun has the ending that a cell demands."""
        if stem := self._weak_stem(noun):
            return cell.endswith((".m", ".p")) and (noun == stem) == (cell == "nom.m")
        return cell not in _CASE_ENDINGS or noun.endswith(_CASE_ENDINGS[cell])

    def _is_plural(self, plural: _NounPhrase, singular: _NounPhrase) -> bool:
        """Tell whether the first phrase can be the second one's plural, in the same case."""
        weak = bool(self._weak_stem(singular.noun))
        if plural.noun == singular.noun and not weak and not self._is_own_plural(singular.noun):
            return False
        is_lemma = self._is_form_of(singular.noun, singular.noun)
        return any(
            many != one and many == f"{_case(one)}.p" and (is_lemma or weak or one in _CASE_ENDINGS)
            for many, one in product(plural.cells, singular.cells)
        )

    def _weak_stem(self, noun: str) -> str:
        """Return the nominative singular of a weak noun, or "" for any other noun."""
        for stem in map(noun.removesuffix, (*_WEAK_SUFFIXES, "")):
            if stem in _WEAK_NOUNS.split():
                return stem
            if stem.endswith(_WEAK_ENDINGS) and self._german.is_word(stem.removesuffix("e") + "innen"):
                return stem
        return ""

    def _is_own_plural(self, noun: str) -> bool:
        """Tell whether a noun is the same in the plural: not if it takes an umlaut, or has no genitive in -s."""
        if not noun.endswith(_OWN_PLURAL_ENDINGS) or not self._is_form_of(noun + "s", noun):
            return False
        umlauted = (noun[:at] + _UMLAUTS[vowel] + noun[at + 1 :] for at, vowel in enumerate(noun) if vowel in _UMLAUTS)
        return not any(self._is_form_of(word, noun) for word in umlauted)

    def _is_form_of(self, word: str, noun: str) -> bool:
        return noun in map(str.lower, self._german.lemmas(word))


def _case(cell: str) -> str:
    return cell.partition(".")[0]


def _cases(cells: Iterable[str]) -> set[str]:
    return set(map(_case, cells))

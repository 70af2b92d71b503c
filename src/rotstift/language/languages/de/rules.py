"""German's own rules for words: capitalised nouns, umlauts, compounds, participles and feminine nouns."""

import re
from collections.abc import Sequence

from rotstift.language.base import Language
from rotstift.language.entries import CaseChange, ChangedPhrase, LexicalEntry
from rotstift.language.languages.de.cases import CaseChecker
from rotstift.language.languages.de.sentence import GermanSentence
from rotstift.language.lexicon import COMMON_ZIPF
from rotstift.language.sentence import Sentence
from rotstift.language.spelling import without_accents

_DIGRAPHS = {"ä": "ae", "ö": "oe", "ü": "ue"}
_UMLAUTS = {digraph[0]: umlaut for umlaut, digraph in _DIGRAPHS.items()}
# Without umlauts on the keyboard, learners put the dots after the letter. Only inside a word is that no punctuation.
_DOTS = ':"“”'
_DOTS_AFTER = re.compile(f"([aouAOU])[{_DOTS}](?=[a-zß])")
_FEMININE_ENDINGS = ("in", "innen")
_PARTICIPLE_PREFIX = "ge"
_SHORTEST_PART = 4
# A shorter part of a compound must be in use, since almost any few letters are in the dictionary.
_SHORTEST_RARE_PART = 6
_LONGEST_COMPOUND = 40


class German(Language):
    """The German language. `Language` says what each method is for."""

    def typed_word_spans(self, raw: str) -> list[tuple[int, int]]:
        spans = super().typed_word_spans(raw)
        if not _DOTS_AFTER.search(raw):
            return spans
        # A whole word before the sign is followed by punctuation that lacks its space: `also:komm`.
        first = raw[slice(*spans[0])]
        if len(first) >= _SHORTEST_PART and self.zipf(first) >= COMMON_ZIPF:
            return spans
        return super().typed_word_spans(_DOTS_AFTER.sub(r"\1e", raw))

    def with_digraphs(self, key: str) -> str:
        key = _DOTS_AFTER.sub(r"\1e", key)
        for umlaut, digraph in _DIGRAPHS.items():
            key = key.replace(umlaut, digraph)
        return key

    def respellings(self, key: str, *, digraphs: bool, sharp_s: bool) -> list[str]:
        spellings = [key]
        if digraphs and _DOTS_AFTER.search(key):
            spellings.append(_DOTS_AFTER.sub(lambda found: _UMLAUTS[found[1]], key))
        for umlaut, digraph in _DIGRAPHS.items():
            if digraphs and digraph in key:
                spellings += [spelling.replace(digraph, umlaut) for spelling in spellings]
        if sharp_s and "ss" in key:
            spellings += [spelling.replace("ss", "ß") for spelling in spellings]
        return spellings

    def differ_in_gender(self, first: str, second: str) -> bool:
        masculine, feminine = (first, second) if len(first) <= len(second) else (second, first)
        if not feminine.endswith(_FEMININE_ENDINGS):
            return False
        stem = without_accents(masculine).removesuffix("e")
        return any(without_accents(feminine) == stem + ending for ending in _FEMININE_ENDINGS)

    def adds_participle_prefix(self, right: str, typed: str) -> bool:
        return typed == _PARTICIPLE_PREFIX + right

    def compound_head(self, key: str) -> LexicalEntry | None:
        if len(key) > _LONGEST_COMPOUND:
            return None
        for cut in range(_SHORTEST_PART, len(key) - _SHORTEST_PART + 1):
            first, last = key[:cut], key[cut:]
            # An s may link the parts: Arbeitszimmer.
            if self._is_part(last) and (self._is_part(first) or self._is_part(first.removesuffix("s"))):
                return self.look_up(last)
        return None

    def parse(self, words: Sequence[str], entries: Sequence[LexicalEntry], punctuation: Sequence[str]) -> Sentence:
        return GermanSentence(words, entries, punctuation, self.endings)

    def check_case(self, phrase: ChangedPhrase) -> CaseChange:
        return CaseChecker(self).check(phrase)

    def keywords_among(self, content_words: list[str]) -> list[str]:
        """Choose the nouns and numbers, as the paper does, unless there are none."""
        return [word for word in content_words if not word[0].islower()] or content_words

    def _is_part(self, word: str) -> bool:
        return (len(word) >= _SHORTEST_RARE_PART or self.zipf(word) > 0) and self.is_word(word)

    def _is_noun(self, lemma: str) -> bool:
        return lemma[0].isupper()

    def _open_class_lemmas(self, key: str) -> tuple[str, ...]:
        """Add the verb of a participle that the dictionary files under a noun or under itself: `gefahren`."""
        lemmas = self.lemmas(key)
        stem = key.removeprefix(_PARTICIPLE_PREFIX)
        if key not in lemmas or stem == key:
            return lemmas
        weak = [stem.removesuffix("t") + ending for ending in ("en", "n")] if stem.endswith("t") else []
        verbs = [verb for verb in (stem, *weak) if verb.endswith(self.infinitives) and verb in self.lemmas(verb)]
        return tuple(dict.fromkeys((*verbs[:1], *lemmas)))

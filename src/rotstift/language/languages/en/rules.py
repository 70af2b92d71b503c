"""English's own rules: nothing in a word shows a verb, so its other forms and its neighbours must."""

from collections.abc import Sequence

from rotstift.language.base import Language
from rotstift.language.entries import FRAME, VERBS, LexicalEntry, WordClass
from rotstift.language.sentence import Sentence

# A word is mostly a verb if one of its participles is at least a tenth as frequent as the word itself.
_PARTICIPLE_LAG_ZIPF = 1.0


class English(Language):
    """The English language. `Language` says what each method is for."""

    def cells(self, entry: LexicalEntry, word_class: WordClass) -> frozenset[str]:
        irregular_past = len(entry.families) > 1 and not entry.listed and not entry.key.endswith(self.endings)
        if word_class in VERBS and irregular_past:
            return frozenset({"1s", "3s", "plural", "participle"})
        return super().cells(entry, word_class)

    def parse(self, words: Sequence[str], entries: Sequence[LexicalEntry], punctuation: Sequence[str]) -> Sentence:
        return EnglishSentence(words, entries, punctuation)

    def _open_class(self, key: str, lemma: str) -> WordClass:
        stems = (lemma, lemma.removesuffix("e"), lemma + lemma[-1], lemma.removesuffix("y") + "i")
        participles = max(self.zipf(stem + ending) for stem in stems for ending in ("ed", "ing"))
        is_past = key != lemma and not key.endswith(("s", "er", "est"))
        is_verb = participles and (is_past or participles >= self.zipf(lemma) - _PARTICIPLE_LAG_ZIPF)
        return WordClass.VERB if is_verb else WordClass.MODIFIER


class EnglishSentence(Sentence):
    """An English sentence, in which the word before tells a verb from a noun."""

    def _class_alone(self, index: int) -> WordClass:
        entry = self.entries[index]
        earlier = [other for other in self.entries[:index] if other.classes[0] is not WordClass.ADVERB]
        if entry.listed or not earlier or self.punctuation[index - 1]:
            return entry.classes[0]
        before = earlier[-1]
        cells = {cell for reading in before.listed for cell in reading.cells}
        if before.classes[0] is WordClass.MODAL or (cells and all(cell.startswith("nom") for cell in cells)):
            return WordClass.VERB
        return WordClass.MODIFIER if before.classes[0] in FRAME and before.key != "to" else entry.classes[0]

    def _phrase_end(self, start: int) -> int | None:
        opens_infinitive = self.entries[start].key == "to" and self.classes[start + 1 : start + 2] == [WordClass.VERB]
        return None if opens_infinitive else super()._phrase_end(start)

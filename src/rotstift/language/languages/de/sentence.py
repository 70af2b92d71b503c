"""The parse of a German sentence, in which a capital marks each noun."""

from collections.abc import Sequence

from rotstift.language.entries import FRAME, VERBS, Familiarity, LexicalEntry, WordClass
from rotstift.language.sentence import FULL_STOPS, Sentence


class GermanSentence(Sentence):
    """A German sentence. `endings` are the language's inflectional endings."""

    def __init__(
        self,
        words: Sequence[str],
        entries: Sequence[LexicalEntry],
        punctuation: Sequence[str],
        endings: tuple[str, ...],
    ) -> None:
        self._endings = endings
        super().__init__(words, entries, punctuation)

    def _class_alone(self, index: int) -> WordClass:
        entry = self.entries[index]
        may_be_noun = WordClass.NOUN in entry.classes
        if entry.listed and (index == 0 or not may_be_noun):
            return entry.classes[0]
        if self.words[index][0].isupper():
            if not self.opens_sentence(index) or entry.familiarity is Familiarity.UNKNOWN:
                return WordClass.NOUN
            if may_be_noun and not self._is_leading_verb(index):
                return WordClass.NOUN
        return next((other for other in entry.classes if other is not WordClass.NOUN), WordClass.MODIFIER)

    def _is_leading_verb(self, index: int) -> bool:
        """Tell whether a sentence's first word is the verb of a command or a question: `Fragen Sie ihn!`"""
        following = self.entries[index + 1].classes if index + 1 < len(self.entries) else ()
        if WordClass.VERB not in self.entries[index].classes or (following and following[0] in VERBS):
            return False
        end = next((mark for mark in self.punctuation[index:] if mark in FULL_STOPS), ".")
        return end != "." or WordClass.PRONOUN in following

    def _phrase_end(self, start: int) -> int | None:
        """Find the noun of a phrase that begins here: preposition, determiner, adverbs and adjectives, noun."""
        if self.classes[start] not in (*FRAME, WordClass.MODIFIER, WordClass.NOUN):
            return None
        for index in range(start, len(self.words)):
            if self.classes[index] is WordClass.NOUN:
                return index
            if self.punctuation[index] or not (self._is_adjective(index) or self._leads_to_noun(index, start)):
                break
        return None

    def _is_adjective(self, index: int) -> bool:
        """Tell whether a word is an adjective, or a verb form that is declined like one before a noun."""
        if self.classes[index] is not WordClass.VERB:
            return self.classes[index] is WordClass.MODIFIER
        before_noun = index + 1 < len(self.words) and self.words[index + 1][0].isupper()
        return before_noun and self.entries[index].key.endswith(self._endings)

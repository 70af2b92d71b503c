"""A shallow parse of a sentence, from its closed-class words and its punctuation."""

from collections.abc import Sequence

from rotstift.language.entries import CONTENT, FRAME, VERBS, LexicalEntry, WordClass

FULL_STOPS = (".", "!", "?")


class Sentence:
    """The word classes, noun phrases and clauses of a sentence. Each list holds one value per word.

    `punctuation` is the mark after each word, or "". `phrases` holds the index at which a word's noun phrase begins,
    or None outside any. `clauses` numbers the clauses from 0.
    """

    def __init__(self, words: Sequence[str], entries: Sequence[LexicalEntry], punctuation: Sequence[str]) -> None:
        self.words = words
        self.entries = entries
        self.punctuation = punctuation
        self.classes = [self._class_alone(index) for index in range(len(words))]
        self.phrases: list[int | None] = [None] * len(words)
        self._mark_phrases()
        self.clauses = self._number_clauses()

    def opens_sentence(self, index: int) -> bool:
        """Tell whether a word is the first, or follows a full stop."""
        return index == 0 or self.punctuation[index - 1] in FULL_STOPS

    def is_finite(self, index: int) -> bool:
        """Tell whether a verb is finite. A full verb is not after a particle, or beside an auxiliary or a modal."""
        if self.classes[index] is not WordClass.VERB:
            return True
        beside = {self.classes[other] for other, clause in enumerate(self.clauses) if clause == self.clauses[index]}
        after_particle = index > 0 and self.classes[index - 1] is WordClass.PREPOSITION
        return not after_particle and beside.isdisjoint((WordClass.AUXILIARY, WordClass.MODAL))

    def _class_alone(self, index: int) -> WordClass:
        """Guess a word's class before the phrases are known."""
        return self.entries[index].classes[0]

    def _mark_phrases(self) -> None:
        """Fill in `phrases`, and correct the classes that a word's place in a phrase decides."""
        start = 0
        while start < len(self.words):
            end = self._phrase_end(start)
            if end is None:
                # With no noun after it, a determiner has its next reading: `her` is then the pronoun.
                other_classes = self.entries[start].classes[1:]
                if self.classes[start] is WordClass.DETERMINER and other_classes:
                    self.classes[start] = other_classes[0]
                start += 1
                continue
            for index in range(start, end + 1):
                self.phrases[index] = start
                if self.classes[index] in CONTENT:
                    self.classes[index] = WordClass.NOUN if index == end else WordClass.MODIFIER
            start = end + 1

    def _phrase_end(self, start: int) -> int | None:
        """Find the noun of a phrase that begins here: the last open-class word after a preposition or a determiner."""
        if self.classes[start] not in FRAME:
            return None
        noun = None
        for index in range(start, len(self.words)):
            word_class = self.classes[index]
            if word_class is WordClass.MODIFIER or (word_class is WordClass.VERB and noun is None):
                noun = index
            elif not self._leads_to_noun(index, start):
                break
            if self.punctuation[index]:
                break
        return noun

    def _leads_to_noun(self, index: int, start: int) -> bool:
        """Tell whether a word is the first of its phrase, the determiner after a preposition, or an adverb."""
        after_preposition = index == start + 1 and self.classes[start] is WordClass.PREPOSITION
        word_class = self.classes[index]
        is_article = after_preposition and word_class is WordClass.DETERMINER
        return index == start or is_article or word_class is WordClass.ADVERB

    def _number_clauses(self) -> list[int]:
        """Begin a clause after each punctuation mark, and at each conjunction that has a verb on either side."""
        clauses = [0]
        for index in range(1, len(self.words)):
            first = clauses.index(clauses[-1])
            joins_verbs = (
                self.classes[index] is WordClass.CONJUNCTION
                and not VERBS.isdisjoint(self.classes[first:index])
                and not VERBS.isdisjoint(self.classes[index:])
            )
            clauses.append(clauses[-1] + 1 if self.punctuation[index - 1] or joins_verbs else clauses[-1])
        return clauses

"""Answers with the same words that differ in what the methods cannot see: capitals, punctuation or a sign."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rotstift.language import Language
from rotstift.language.text import signs


class Lookalikes:
    """An index of the lookalikes among answers. Two have one key only where a rater keeps their spellings apart."""

    def __init__(self, keys: Sequence[str], references: Iterable[str], language: Language) -> None:
        self._keys = keys
        by_words: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for answer, key in enumerate(keys):
            by_words[tuple(language.words(key))].append(answer)
        self._families = {answer: family for family in by_words.values() if len(family) > 1 for answer in family}
        self.of_references = [
            answer
            for reference in references
            for answer in by_words.get(tuple(language.words(reference)), ())
            if signs(keys[answer]) != signs(reference)
        ]

    def of(self, answers: Iterable[int]) -> list[int]:
        """Return the lookalikes of any of these answers."""
        return [other for answer in answers for other in self._families.get(answer, ()) if self.are(answer, other)]

    def are(self, first: int, second: int) -> bool:
        if first == second or second not in self._families.get(first, ()):
            return False
        one, other = self._keys[first], self._keys[second]
        return one == other or signs(one) != signs(other)

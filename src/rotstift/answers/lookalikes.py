"""Answers with the same words that differ in what the methods cannot see: capitals, punctuation or a sign."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rotstift.language.text import signs, words


class Lookalikes:
    """Finds them among answers' keys. Two answers have one key only where a rater keeps their spellings apart."""

    def __init__(self, keys: Sequence[str], references: Iterable[str]) -> None:
        self._keys = keys
        by_words: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for answer, key in enumerate(keys):
            by_words[tuple(words(key))].append(answer)
        self._families = {answer: family for family in by_words.values() if len(family) > 1 for answer in family}
        self.of_references = [
            answer
            for reference in references
            for answer in by_words.get(tuple(words(reference)), ())
            if signs(keys[answer]) != signs(reference)
        ]

    def of(self, answers: Iterable[int]) -> list[int]:
        """The lookalikes of any of these answers."""
        return [other for answer in answers for other in self._families.get(answer, ()) if self.are(answer, other)]

    def are(self, first: int, second: int) -> bool:
        if first == second or second not in self._families.get(first, ()):
            return False
        one, other = self._keys[first], self._keys[second]
        return one == other or signs(one) != signs(other)

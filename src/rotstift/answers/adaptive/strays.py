"""Answers that look like another one but may say something else: a negation, another number, another word."""

import numpy as np

from rotstift.answers.method import Floats, Indices, Mask
from rotstift.answers.ngrams import contiguous, word_ngrams
from rotstift.answers.wording import Wording
from rotstift.language import Language

# The highest confidence in a grade that is inherited across a negation or another number, and across another word.
TURNED_CEILING, WORD_CEILING = 0.6, 0.85

# A word that is commoner than one in a thousand is taken for an article, a pronoun or the like.
_FUNCTION_WORD_ZIPF = 6
# There are countless ways to be wrong. After this many, only a dropped negation makes a stray of the lowest grade.
_ENOUGH_REJECTIONS = 5


class Strays:
    """Compares answers by their content words, with spelling repaired and endings dropped."""

    def __init__(self, wording: Wording, language: Language) -> None:
        self._wording = wording
        content = {term for term in set().union(*wording.terms) if language.zipf(term) < _FUNCTION_WORD_ZIPF}
        texts = [[term for term in text if term in content] for text in wording.terms]
        self._terms = word_ngrams(texts, [contiguous(1)])
        self._sizes = np.diff(self._terms.indptr)

    def differ(self, answers: Indices, other: int) -> Mask:
        """Tell whether each differs from the other answer in a way that may change its grade."""
        others = np.full(len(answers), other)
        negation, number = self._turns(answers, others)
        shared = self._terms[answers] @ self._terms[[other]].toarray()[0]
        return negation | number | self._other_word(self._sizes[answers] - shared, self._sizes[other] - shared)

    def ceilings(self, grade_indices: Indices, sources: Indices, graded: Indices, given_indices: Indices) -> Floats:
        """Return the highest confidence allowed in each answer's grade, which comes mainly from its source.

        A stray is the same as its source but for one thing. A word is no such thing once another answer with
        that word has been given this grade.
        """
        answers = np.arange(len(grade_indices))
        own = self._terms[: len(grade_indices)]
        extra = own - own * self._terms[sources]
        added = np.diff(extra.indptr)
        dropped = self._sizes[sources] - self._sizes[answers] + added
        taught = self._terms[graded].tocoo()
        width = self._terms.shape[1]
        vouched = np.isin(
            np.repeat(grade_indices, added) * width + extra.indices, given_indices[taught.row] * width + taught.col
        )
        unheard = np.bincount(np.repeat(answers, added), ~vouched, len(answers)) > 0

        negation, number = self._turns(answers, sources)
        word = unheard & self._other_word(added, dropped)
        ceilings = np.select([negation | number, word], [TURNED_CEILING, WORD_CEILING], 1)
        strays = (added <= 1) & (dropped <= 1) & np.isin(grade_indices, given_indices)
        if np.sum(given_indices == 0) >= _ENOUGH_REJECTIONS:
            strays &= (grade_indices > 0) | (negation & self._wording.negated[sources])
        return np.where(strays, ceilings, 1)

    def _turns(self, answers: Indices, others: Indices) -> tuple[Mask, Mask]:
        """Mark the pairs that differ in negation, and those that differ in their numbers."""
        negated, numbers = self._wording.negated, self._wording.number_labels
        return negated[answers] != negated[others], numbers[answers] != numbers[others]

    def _other_word(self, added: np.ndarray, dropped: np.ndarray) -> Mask:
        """Mark where one word replaces another. If the negations are not known, any word more or less counts."""
        return (added > 0) & (dropped > 0) if self._wording.knows_negations else (added > 0) | (dropped > 0)

"""The paper's features (section 2.2), in its four conditions."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from rapidfuzz.distance import OSA
from scipy import sparse

from rotstift.answers.ngrams import character_ngrams, contiguous, unit_rows, word_ngrams
from rotstift.answers.wording import allowed_edits
from rotstift.language import Language, get_language
from rotstift.language.text import answer_key, normalise

# The paper repeats each keyword feature 100 times. One column of height √100 gives the same cosines.
KEYWORD_REPEATS = 100
# The paper allows any gap. Eight words cover that for nearly all its answers, and keep long ones linear in cost.
SKIP_WINDOW = 8

# A keyword is rarer than about one word in 2,000; that leaves out the function words.
_KEYWORD_ZIPF = 5.7
_CHARACTER_LENGTHS = (2, 3, 4)
_SKIP_GRAMS = [[(0, *rest) for rest in combinations(range(1, SKIP_WINDOW), size)] for size in (1, 2)]


def features(
    answers: Sequence[str],
    question: str = "",
    references: Sequence[str] = (),
    language: str = "de",
    *,
    keywords: Sequence[str] = (),
    key: bool = True,
    question_material: bool = False,
) -> sparse.csr_array:
    """Return the feature vectors of the answers, one row of unit length each.

    `key=True` is KEY+; without `keywords`, they are taken from the references.
    `question_material=False` is QM+: the question's words are left out.
    """
    rules = get_language(language)
    whole = [_words(answer, rules) for answer in answers]
    lemma_of = {word: rules.lemma(word).lower() for word in set().union(*whole)}
    asked = set() if question_material else _lemmas(question, rules)
    # An answer made only of the question's words keeps them: "Bonn or Köln?" has two different answers.
    kept = [[word for word in text if lemma_of[word] not in asked] or text for text in whole]
    lemmas = [[lemma_of[word] for word in text] for text in kept]
    blocks = [
        word_ngrams(lemmas, [contiguous(1), contiguous(2), contiguous(3), *_SKIP_GRAMS]),
        character_ngrams([" ".join(text) for text in kept], _CHARACTER_LENGTHS),
    ]
    if key:
        wanted = [_words(keyword, rules) for keyword in keywords or reference_keywords(references, question, language)]
        blocks.append(_keyword_columns(whole, [phrase for phrase in wanted if phrase], rules))
    return unit_rows(sparse.hstack(blocks, format="csr"))


def reference_keywords(references: Sequence[str], question: str = "", language: str = "de") -> list[str]:
    """Return the references' content words that the question does not give away, as far as they suit the language."""
    rules = get_language(language)
    asked = _lemmas(question, rules)
    keywords = []
    for reference in references:
        new = [word for word in rules.words(normalise(reference)) if rules.lemma(word.lower()).lower() not in asked]
        content = [word for word in new if rules.zipf(word) < _KEYWORD_ZIPF or word.isdigit()]
        keywords += [word.lower() for word in rules.keywords_among(content)]
    return list(dict.fromkeys(keywords))


def _words(text: str, language: Language) -> list[str]:
    key = answer_key(text)
    return language.words(key) or key.split()


def _lemmas(text: str, language: Language) -> set[str]:
    return {language.lemma(word).lower() for word in _words(text, language)}


def _keyword_columns(texts: list[list[str]], phrases: list[list[str]], language: Language) -> sparse.csr_array:
    """Mark the texts that hold each key phrase, in any form and with small misspellings."""
    lemmas = {word: language.lemma(word).lower() for word in set().union(*texts, *phrases)}

    def spellings(keyword: str) -> set[str]:
        edits = allowed_edits(keyword)
        return {word for word in lemmas if lemmas[word] == lemmas[keyword] or OSA.distance(word, keyword) <= edits}

    present = np.zeros((len(texts), len(phrases)), dtype=bool)
    for column, phrase in enumerate(phrases):
        parts = list(map(spellings, phrase))
        present[:, column] = [not parts[0].isdisjoint(text) and _has_phrase(text, parts) for text in texts]
    return sparse.csr_array(present).astype(np.float32) * KEYWORD_REPEATS**0.5


def _has_phrase(text: list[str], parts: list[set[str]]) -> bool:
    starts = range(len(text) - len(parts) + 1)
    return any(all(text[start + offset] in part for offset, part in enumerate(parts)) for start in starts)

"""What answers say once their spelling is repaired: their words, their numbers, and whether they are negated."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import regex
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from rotstift.answers.method import GivenGrade, Task
from rotstift.language import Language
from rotstift.language.text import WITHOUT_UMLAUTS

_NUMBER = regex.compile(r"(?:(?<!\w)-)?\d+(?:[.,:/]\d+)*")
# A misspelling is looked for among this many of the commonest words with its first letter.
_CANDIDATES = 400
# Lengths in letters.
_SHORTEST_REPAIRED, _ONE_EDIT_FROM, _TWO_EDITS_FROM = 3, 4, 7
# A word that is this many times as common as another is no slip for it, whatever the dictionary lacks.
_TOO_COMMON_FOR_A_SLIP = 3


def allowed_edits(word: str) -> int:
    """Return how many edits a misspelling may be from this word: none from a number or a very short word."""
    if any(map(str.isdigit, word)) or len(word) < _ONE_EDIT_FROM:
        return 0
    return 1 if len(word) < _TWO_EDITS_FROM else 2


class Wording:
    """The repaired texts, lemmas (`terms`), numbers and negations of a question's answers, examples and references.

    `words` are each text's words after repair, and `slips` the repairs, as (typed, meant).
    """

    def __init__(self, task: Task) -> None:
        language = task.language
        negations, number_words = language.negations_in_answers, language.numerals
        self.keys = keys = [*task.keys, *task.earlier_keys, *map(task.key, task.references)]
        texts = [language.words(key) for key in keys]
        trusted = (task.question, *task.references, *task.keywords)
        spelt_right = {word for text in trusted for word in language.words(task.key(text))} | {
            *negations,
            *number_words,
        }
        counts: Counter[str] = Counter()
        for text, learners in zip(texts, task.counts.tolist() + [1] * len(task.earlier_keys), strict=False):
            for word in text:
                counts[word] += learners
        repairs = _repairs(counts, spelt_right, language)
        self.words = spelt = [[repairs.get(word, word) for word in text] for text in texts]
        self.slips = [[(word, repairs[word]) for word in text if word in repairs] for text in texts]
        self.repaired = [_repair(key, text, repairs) for key, text in zip(keys, texts, strict=True)]

        term_of = {word: number_words.get(word) or language.lemma(word).lower() for word in set().union(*spelt)}
        self.terms = [[term_of[word] for word in text] or key.split() for key, text in zip(keys, spelt, strict=True)]
        self.knows_negations = bool(negations)
        negation = _negation_pattern(language)
        self.negated = np.array([negation.search(" ".join(text)) is not None for text in spelt], dtype=bool)
        self.numbers = [_numbers(key, text, number_words) for key, text in zip(keys, spelt, strict=True)]
        labels: dict[frozenset[str], int] = {}
        self.number_labels = np.array([labels.setdefault(numbers, len(labels)) for numbers in self.numbers])

    def contradictions(self, decisions: Sequence[GivenGrade]) -> list[tuple[int, int]]:
        """Pair each answer with the earliest that differs only in spelling, spaces or hyphens but got another grade."""
        graded: dict[object, dict[int, int]] = defaultdict(dict)
        pairs = []
        for answer, grade_index, _ in decisions:
            by_grade = graded[self.repaired[answer].replace(" ", "").replace("-", ""), self.numbers[answer]]
            disagreeing = [earlier for other, earlier in by_grade.items() if other != grade_index]
            if disagreeing:
                pairs.append((disagreeing[0], answer))
            by_grade.setdefault(grade_index, answer)
        return pairs


def _negation_pattern(language: Language) -> regex.Pattern:
    """Build a pattern that finds a negation among words divided by spaces."""
    choices = []
    for negation in language.negations_in_answers:
        start = "" if negation.startswith("-") else r"(?<!\S)"
        choices.append(start + regex.escape(" ".join(language.words(negation))))
    return regex.compile(rf"(?:{'|'.join(choices) or '(*FAIL)'})(?!\S)")


def _numbers(key: str, text: Sequence[str], number_words: dict[str, str]) -> frozenset[str]:
    """Return the numbers in a text, in any script's digits or in words, as Western digits with a decimal point."""
    written = ("".join(str(unicodedata.decimal(sign, sign)) for sign in number) for number in _NUMBER.findall(key))
    spoken = (number_words[word] for word in text if word in number_words)
    return frozenset(number.replace(",", ".") for number in (*written, *spoken))


def _repair(key: str, text: Sequence[str], repairs: dict[str, str]) -> str:
    """Return the key with its misspelt words replaced, and its signs left in place."""
    parts, position = [], 0
    for word in text:
        start = key.index(word, position)
        parts += [key[position:start], repairs.get(word, word)]
        position = start + len(word)
    return "".join(parts) + key[position:]


def _repairs(counts: Counter[str], spelt_right: Collection[str], language: Language) -> dict[str, str]:
    """Map each word that no dictionary knows to the nearest word of the answers that is known or else commoner."""
    known = {word for word in counts if language.is_word(word) or language.zipf(word)}.union(spelt_right)
    by_initial = defaultdict(list)
    for word in sorted({*counts, *spelt_right}, key=lambda word: (word not in known, -counts[word], word)):
        if len(word) >= _SHORTEST_REPAIRED and not any(map(str.isdigit, word)):
            by_initial[word.translate(WITHOUT_UMLAUTS)[0]].append(word)
    repairs: dict[str, str] = {}
    for ranked in by_initial.values():
        plain = [word.translate(WITHOUT_UMLAUTS) for word in ranked]
        distances = cdist(plain, plain[:_CANDIDATES], scorer=OSA.distance, score_cutoff=2, dtype=np.int8)
        limits = np.array([allowed_edits(word) for word in ranked[:_CANDIDATES]])
        for rank, word in enumerate(ranked):
            if word in known:
                continue
            near = np.flatnonzero(distances[rank, :rank] <= limits[:rank]).tolist()
            for target in (ranked[other] for other in sorted(near, key=distances[rank].item)):
                may_be_slip = target in spelt_right or counts[word] <= _TOO_COMMON_FOR_A_SLIP * counts[target]
                if may_be_slip and target not in repairs:
                    repairs[word] = target
                    break
    return repairs

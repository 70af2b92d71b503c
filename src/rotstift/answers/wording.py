"""What answers say once their spelling is repaired: their words, their numbers, and whether they are negated."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np
import regex
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from rotstift.answers.method import Decision, Task
from rotstift.language import Language
from rotstift.language.text import WITHOUT_UMLAUTS

_NUMBER = regex.compile(r"(?:(?<!\w)-)?\d+(?:[.,:/]\d+)*")
# A misspelling is looked for among this many of the commonest words with its first letter.
_CANDIDATES = 400


def allowed_edits(word: str) -> int:
    """How far a misspelling may be from this word: not at all in a number or a very short word, else 1 or 2 edits."""
    return 0 if any(map(str.isdigit, word)) else (len(word) >= 4) + (len(word) >= 7)


class Wording:
    """Each sequence has an entry per answer, and then one per reference."""

    def __init__(self, task: Task) -> None:
        language = task.language
        negations, number_words = language.negations_in_answers, language.numerals
        self.keys = keys = [*task.keys, *map(task.key, task.references)]
        texts = [language.words(key) for key in keys]
        trusted = (task.question, *task.references, *task.keywords)
        spelt_right = {word for text in trusted for word in language.words(task.key(text))} | {
            *negations,
            *number_words,
        }
        counts: Counter[str] = Counter()
        for text, learners in zip(texts, task.counts.tolist(), strict=False):
            for word in text:
                counts[word] += learners
        repairs = _repairs(counts, spelt_right, task.language)
        spelt = [[repairs.get(word, word) for word in text] for text in texts]
        self.repaired = [_repair(key, text, repairs) for key, text in zip(keys, texts, strict=True)]

        term = cache(lambda word: number_words.get(word) or language.lemma(word).lower())
        self.terms = [list(map(term, text)) or key.split() for key, text in zip(keys, spelt, strict=True)]
        self.knows_negations = bool(negations)
        negation = _negation_pattern(language)
        self.negated = np.array([negation.search(" ".join(text)) is not None for text in spelt], dtype=bool)
        self.numbers = [_numbers(key, text, number_words) for key, text in zip(keys, spelt, strict=True)]
        labels: dict[frozenset[str], int] = {}
        self.number_labels = np.array([labels.setdefault(numbers, len(labels)) for numbers in self.numbers])

    def contradictions(self, decisions: Sequence[Decision]) -> list[tuple[int, int]]:
        """Answers that differ only in spelling, spaces or hyphens but got two grades: each with the earliest such."""
        graded: dict[object, dict[int, int]] = defaultdict(dict)
        pairs = []
        for answer, level, _ in decisions:
            by_level = graded[self.repaired[answer].replace(" ", "").replace("-", ""), self.numbers[answer]]
            pairs += [(earlier, answer) for other, earlier in by_level.items() if other != level][:1]
            by_level.setdefault(level, answer)
        return pairs


def _negation_pattern(language: Language) -> regex.Pattern:
    choices = [
        ("" if entry[0] == "-" else r"(?<!\S)") + regex.escape(" ".join(language.words(entry)))
        for entry in language.negations_in_answers
    ]
    return regex.compile(rf"(?:{'|'.join(choices) or '(*FAIL)'})(?!\S)")


def _numbers(key: str, text: Sequence[str], number_words: dict[str, str]) -> frozenset[str]:
    written = ("".join(str(unicodedata.decimal(c, c)) for c in number) for number in _NUMBER.findall(key))
    spoken = (number_words[word] for word in text if word in number_words)
    return frozenset(number.replace(",", ".") for number in (*written, *spoken))


def _repair(key: str, text: Sequence[str], repairs: dict[str, str]) -> str:
    """The key with its misspelt words replaced, and its signs left in place."""
    parts, position = [], 0
    for word in text:
        start = key.index(word, position)
        parts += [key[position:start], repairs.get(word, word)]
        position = start + len(word)
    return "".join(parts) + key[position:]


def _repairs(counts: Counter[str], spelt_right: Collection[str], language: Language) -> dict[str, str]:
    """For each word that no dictionary knows, the nearest word of the answers that is known or else commoner."""
    known = {word for word in counts if language.is_word(word) or language.zipf(word)}.union(spelt_right)
    by_initial = defaultdict(list)
    for word in sorted({*counts, *spelt_right}, key=lambda word: (word not in known, -counts[word], word)):
        if len(word) > 2 and not any(map(str.isdigit, word)):
            by_initial[word.translate(WITHOUT_UMLAUTS)[0]].append(word)
    repairs: dict[str, str] = {}
    for ranked in by_initial.values():
        plain = [word.translate(WITHOUT_UMLAUTS) for word in ranked]
        distances = cdist(plain, plain[:_CANDIDATES], scorer=OSA.distance, score_cutoff=2, dtype=np.int8)
        limits = np.array([allowed_edits(word) for word in ranked[:_CANDIDATES]])
        for rank, word in enumerate(ranked):
            near = [] if word in known else np.flatnonzero(distances[rank, :rank] <= limits[:rank]).tolist()
            for target in (ranked[other] for other in sorted(near, key=distances[rank].item)):
                # What many learners wrote is no slip for what few did, whatever the dictionary lacks.
                if target not in repairs and (target in spelt_right or counts[word] <= 3 * counts[target]):
                    repairs[word] = target
                    break
    return repairs

"""Pairs of texts that are the same but for one thing, and the kind of each difference.

Texts are coded with a character per word, so that fast string functions compare them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq, Postfix, Prefix
from rapidfuzz.process import cdist
from scipy import sparse

from rotstift.answers.method import Indices, Mask, Task
from rotstift.answers.stopping import frequent
from rotstift.answers.wording import Wording
from rotstift.language import Language
from rotstift.language.spelling import without_accents
from rotstift.language.text import WITHOUT_UMLAUTS

# Each text is compared with as many of the commonest as make this many pairs, and keeps the first few that are near.
_MOST_COMPARISONS, _NEIGHBOURS = 5_000_000, 8
# The references are models, and so are this many of the answers that several learners gave.
_COMMON_MODELS = 10
# In scripts without spaces, a word is taken to have up to this many characters.
_UNSPACED_WORD = 3
# A model of this many words is also recognised inside a longer answer.
_SHORTEST_QUOTED = 3
_ENDING_LETTERS = 2
# The code of what stands before and after every text.
_EDGE = "\0"


class Alteration(IntEnum):
    """The sorts of difference. A phrase is two words, and what is dropped may be one or two."""

    REPLACED = 0
    ADDED = 1
    DROPPED = 2
    PHRASE_REPLACED = 3
    PHRASE_ADDED = 4
    REORDERED = 5
    MISSPELT = 6


class _Variation(NamedTuple):
    variant: int
    base: int
    change: Alteration
    kind: Hashable
    upset: str
    novel: str
    quoted: bool = False


class Differences:
    """The differences among a question's texts. The arrays from `variants` to `turns` have an entry for each.

    A text in `variants` has one of `changes` against the text in `bases`. If that is `quoted`, the variant has further
    words around it. Differences are of one of `kinds` if the same words were changed in the same way; slips of
    spelling are sorted more broadly. `upset` is the wording that goes and `novel` the one that comes, each as a row
    of `holders`, which marks the texts that have it. A difference is `downhill` if its base is the commoner text,
    and `turns` the meaning if it brings a negation or another number.
    """

    def __init__(self, task: Task, wording: Wording) -> None:
        self._wording, self.answers, size = wording, len(task.keys), len(wording.keys)
        self._codes: dict[str, str] = defaultdict(map(chr, count(1)).__next__)
        self._texts = ["".join(map(self._codes.__getitem__, words)) for words in wording.words]
        self._lengths = np.array([len(text) for text in self._texts])
        unspaced = self._lengths > [2 * len(key.split()) for key in wording.keys]
        self._word_length = _UNSPACED_WORD if unspaced.mean() > 0.5 else 1

        self.references = dict.fromkeys(range(size - len(task.references), size), task.grade_count - 1)
        self.counts = np.pad(task.counts, (0, size - len(task.counts)), constant_values=1)
        commonest = np.argsort(-self.counts, kind="stable")[:_COMMON_MODELS]
        self.models: Mask = np.isin(np.arange(size), [*self.references, *commonest[self.counts[commonest] > 1]])
        self.frequent: Mask = np.pad(frequent(task.counts), (0, size - len(task.counts)))
        ranked = np.lexsort((self._lengths, -self.counts, ~self.models))

        kinds: dict[Hashable, int] = defaultdict(count().__next__)
        phrases: dict[str, int] = defaultdict(count().__next__)
        rows = [
            (variant, base, change, kinds[kind], phrases[upset], phrases[novel], quoted)
            for variant, base, change, kind, upset, novel, quoted in chain(self._edits(ranked), self._slips(task))
        ]
        columns = np.array(rows, dtype=np.intp).reshape(-1, len(_Variation._fields)).T.copy()
        self.variants, self.bases, self.changes, self.kinds, self.upset, self.novel, quoted = columns
        self.quoted: Mask = quoted == 1
        ranks = np.argsort(ranked)
        self.downhill: Mask = (ranks[self.variants] >= ranks[self.bases]) | (self.changes == Alteration.MISSPELT)
        self.phrase: Mask = np.isin(self.changes, [Alteration.PHRASE_REPLACED, Alteration.PHRASE_ADDED])
        meanings = 2 * wording.number_labels + wording.negated
        self.turns: Mask = meanings[self.variants] != meanings[self.bases]
        self.kind_count = len(kinds)
        self.holders = _holders(self._texts, phrases)

    def _edits(self, ranked: Indices) -> Iterator[_Variation]:
        """Yield the differences in words. `ranked` has the commonest texts first."""
        texts, pairs = self._texts, {*self._near_pairs(ranked), *self._reordered_pairs(ranked)}
        for variant, base in sorted(pairs):
            yield _Variation(variant, base, *self._compare(texts[variant], texts[base]))
        for base in np.flatnonzero(self.models & (self._lengths >= _SHORTEST_QUOTED)).tolist():
            model = texts[base]
            kept = cdist([model], texts, scorer=LCSseq.similarity)[0]
            for variant in np.flatnonzero((kept >= len(model) - 2) & (kept < len(model))).tolist():
                if (variant, base) not in pairs and (part := _misquoted(texts[variant], model)):
                    yield _Variation(variant, base, *self._compare(part, model), quoted=True)

    def _near_pairs(self, ranked: Indices) -> Iterator[tuple[int, int]]:
        """Yield the variants and bases that differ in a word, or in a phrase if they also share something."""
        bases = ranked[: _MOST_COMPARISONS // len(ranked)]
        base_texts, lengths = [self._texts[base] for base in bases], self._lengths.astype(np.int32)
        shared = cdist(self._texts, base_texts, scorer=Prefix.similarity, dtype=np.int32)
        shared += cdist(self._texts, base_texts, scorer=Postfix.similarity, dtype=np.int32)
        np.minimum(shared, np.minimum.outer(lengths, lengths[bases]), out=shared)
        changed = np.maximum.outer(lengths, lengths[bases]) - shared
        near = (changed > 0) & (changed <= np.clip(2 * shared, 1, 2 * self._word_length))
        near &= (np.cumsum(near, axis=1, dtype=np.int32) <= _NEIGHBOURS) | self.models[bases]
        variants, places = np.nonzero(near)
        return zip(variants.tolist(), bases[places].tolist(), strict=True)

    def _reordered_pairs(self, ranked: Indices) -> Iterator[tuple[int, int]]:
        """Yield those that have the same words but for their order and their endings."""
        by_terms = defaultdict(list)
        for row in ranked.tolist():
            by_terms[tuple(sorted(self._wording.terms[row]))].append(row)
        for rows in by_terms.values():
            yield from (
                (row, base) for row in rows for base in rows[:_NEIGHBOURS] if self._texts[row] != self._texts[base]
            )

    def _compare(self, text: str, base: str) -> tuple[Alteration, Hashable, str, str]:
        """Return the change that makes the text of the base, its kind, the wording that goes and that which comes."""
        start = Prefix.similarity(text, base)
        end = Postfix.similarity(text[start:], base[start:])
        new, old = text[start : len(text) - end], base[start : len(base) - end]
        longest = max(len(new), len(old))
        if longest > 2 * self._word_length or sorted(new) == sorted(old):
            change = Alteration.REORDERED
        elif not new:
            change = Alteration.DROPPED
        elif longest > self._word_length:
            change = Alteration.PHRASE_REPLACED if old else Alteration.PHRASE_ADDED
        else:
            change = Alteration.REPLACED if old else Alteration.ADDED
        # Where no word goes or none comes, the wording is the pair of words that meet at that place.
        upset, novel = (part[:2] or _edged(whole)[start : start + 2] for part, whole in ((old, base), (new, text)))
        return change, (old, new), upset, novel

    def _slips(self, task: Task) -> Iterator[_Variation]:
        """Yield the slips of spelling. The base is the same text spelt right or, if there is none, the text itself."""
        wording, language = self._wording, task.language
        # Backwards, so that an answer is taken before a reference.
        spelt_right = {self._texts[row]: row for row in reversed(range(len(self._texts))) if not wording.slips[row]}
        at_stake = {word for row in np.flatnonzero(self.models) for word in wording.words[row]}
        at_stake -= set(language.words(task.key(task.question)))
        for row, slips in enumerate(wording.slips):
            kinds = {
                _slip_kind(typed, meant, language) if meant in at_stake else "in another word": meant
                for typed, meant in slips
            }
            for kind, meant in kinds.items():
                base = spelt_right.get(self._texts[row], row)
                yield _Variation(row, base, Alteration.MISSPELT, kind, self._codes[meant], novel="")


def _edged(text: str) -> str:
    return f"{_EDGE}{text}{_EDGE}"


def _holders(texts: Sequence[str], phrases: dict[str, int]) -> sparse.csr_array:
    """Mark, as phrases × texts, where these phrases of one or two words occur."""
    cells = [
        (phrases[phrase], row)
        for row, text in enumerate(map(_edged, texts))
        for phrase in phrases.keys() & {*text, *map(str.__add__, text, text[1:])}
    ]
    places = np.array(cells, dtype=np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(cells)), tuple(places)), shape=(len(phrases), len(texts)))


def _misquoted(text: str, model: str) -> str:
    """Return the part of a text that is the model with one word replaced, or in another order; else nothing."""
    if len(set(model).difference(text)) > 1:
        return ""
    for start in range(len(text) - len(model) + 1):
        part = text[start : start + len(model)]
        missing = [old for old, new in zip(model, part, strict=True) if old != new]
        if (len(missing) == 1 and missing[0] not in text) or sorted(part) == sorted(model):
            return part
    return ""


def _slip_kind(typed: str, meant: str, language: Language) -> Hashable:
    """Sort a slip. One that may be another ending or, for lack of a dictionary, another word is a kind of its own."""
    if without_accents(typed) == without_accents(meant) or typed == meant.translate(WITHOUT_UMLAUTS):
        return "accents"
    if not language.is_word(meant):
        return "word", typed, meant
    stem = Prefix.similarity(typed, meant)
    return ("ending", typed[stem:], meant[stem:]) if stem >= len(meant) - _ENDING_LETTERS else "letters"

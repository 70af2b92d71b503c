"""Choosing a transcript among what was heard freely, the stimulus, and the texts between them.

The recogniser never sees the stimulus as a prompt. It only says how well each text fits the sound, and that is weighed
against how often learners differ from a stimulus in that way.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from rotstift.language import Language
from rotstift.speech.differences import ODDS, Difference, Odds, Spoken, differences, keys, rarity, space_after
from rotstift.speech.differences import spoken_words as split
from rotstift.speech.hearing import Doubt, Hearing
from rotstift.speech.recogniser import Clip, FreeText

_MOST_SINGLES = 8
_MOST_RIVALS = 3
_MOST_OTHERS = 6
_LEAST_CHANCE = 0.005
_UNCLEAR_FROM = 0.67  # what each word takes from the logarithm of the free transcript's probability
_TRUSTED_LEAD = 20.0  # with this, chances match how often transcripts of read English are right

Keys = tuple[str, ...]


def weigh(clip: Clip, free: FreeText, stimulus: str, language: Language, odds: Odds = ODDS) -> Hearing:
    """Return the likeliest transcript of a clip, of which `free` was heard, with its rivals."""
    heard, expected = split(free.text), split(stimulus)
    field = _Candidates(clip, heard, expected, language, odds)
    found = differences(heard, expected)
    groups = _groups(found)
    field.add(_restored(heard, group) for group in groups)
    field.add(_rivals(free, heard))
    # The repairs that stand up alone are then tried together, and each is taken back once.
    chosen: set[Difference] = set()
    gains = {group: field.merit(_restored(heard, group)) - field.merit(heard) for group in groups}
    for group in sorted(gains, key=lambda one: -gains[one]):
        if gains[group] > 0 and chosen.isdisjoint(group):
            chosen.update(group)
    together = [one for one in found if one in chosen]
    field.add([_restored(heard, together)])
    field.add(_restored(heard, [other for other in together if other != one]) for one in together[:_MOST_SINGLES])
    return _hearing(field.chances(), heard, expected, free.speech)


class _Candidate(NamedTuple):
    """A transcript's `fit` to the sound, and its `merit`, which is that less its rarity. Both are logarithms."""

    words: Sequence[Spoken]
    fit: float
    merit: float


class _Candidates:
    """The transcripts that have been tried for one clip."""

    def __init__(
        self, clip: Clip, heard: Sequence[Spoken], stimulus: Sequence[Spoken], language: Language, odds: Odds
    ) -> None:
        self._clip, self._stimulus, self._language = clip, stimulus, language
        [self._free_fit] = clip.likelihoods([_text(heard)])
        # Where the speech is clear, the stimulus gets no head start over a typical error.
        unclear = min(-self._free_fit / len(heard) / _UNCLEAR_FROM, 1)
        self._odds = odds._replace(typical=unclear * odds.typical)
        self._tried = {keys(heard): self._trial(heard, self._free_fit)}

    def _trial(self, words: Sequence[Spoken], fit: float) -> _Candidate:
        return _Candidate(words, fit, fit - rarity(words, self._stimulus, self._language, self._odds))

    def add(self, candidates: Iterable[Sequence[Spoken]]) -> None:
        new = {keys(words): words for words in candidates if keys(words) not in self._tried}
        fits = self._clip.likelihoods([_text(words) for words in new.values()])
        for (key, words), fit in zip(new.items(), fits, strict=True):
            self._tried[key] = self._trial(words, fit)

    def merit(self, words: Sequence[Spoken]) -> float:
        return self._tried[keys(words)].merit

    def chances(self) -> list[tuple[Sequence[Spoken], float]]:
        """Return the transcripts with their chances, the likeliest first."""
        ranked = sorted(self._tried.values(), key=lambda trial: -trial.merit)
        weights = [math.exp(trial.merit - ranked[0].merit) for trial in ranked]
        # The further the stimulus has led away from the sound, the likelier it is that something else was said.
        known = math.exp(-max(self._free_fit - ranked[0].fit, 0) / _TRUSTED_LEAD)
        return [(trial.words, known * weight / sum(weights)) for trial, weight in zip(ranked, weights, strict=True)]


def _groups(found: Sequence[Difference]) -> list[tuple[Difference, ...]]:
    """Return the sets of differences to repair on trial: all, each run of neighbours, and each alone."""
    runs: list[tuple[Difference, ...]] = []
    for one in found:
        if runs and runs[-1][-1].end == one.start:
            runs[-1] += (one,)
        else:
            runs.append((one,))
    singles = [(one,) for one in found]
    return list(dict.fromkeys([tuple(found), *runs[:_MOST_SINGLES], *singles[:_MOST_SINGLES]]))


def _rivals(free: FreeText, heard: Sequence[Spoken]) -> list[Sequence[Spoken]]:
    """Return the recogniser's first rivals that differ in a word, and not only in capitals or punctuation."""
    distinct: dict[Keys, Sequence[Spoken]] = {keys(heard): heard}
    for words in filter(None, map(split, free.rivals)):
        distinct.setdefault(keys(words), words)
    return list(distinct.values())[1 : 1 + _MOST_RIVALS]


def _restored(heard: Sequence[Spoken], repairs: Sequence[Difference]) -> list[Spoken]:
    """Put the stimulus's words in these places. The rest keeps the recogniser's style, which it finds likeliest."""
    words = list(heard)
    for one in reversed(repairs):
        words[one.start : one.end] = [word._replace(after=word.after.lstrip(".?!") or " ") for word in one.expected]
        if one.start:
            words[one.start - 1] = words[one.start - 1]._replace(after=space_after(words[one.start - 1]))
    if not (words and repairs):
        return list(heard)
    words[-1] = words[-1]._replace(after=heard[-1].after)
    first = words[0].written
    if heard[0].written[0].isupper():
        words[0] = words[0]._replace(written=first[0].upper() + first[1:])
    return words


def _text(words: Sequence[Spoken]) -> str:
    return "".join(word.written + word.after for word in words).strip()


def _as_in_stimulus(words: Sequence[Spoken], stimulus: Sequence[Spoken]) -> list[Spoken]:
    """Give the repeated words the stimulus's capitals and punctuation. Nobody speaks those, so they must not count."""
    styled = [word._replace(after=word.after if word.after == "-" else space_after(word)) for word in words]
    for block in Indel.opcodes(keys(words), keys(stimulus)).as_matching_blocks():
        for at in range(block.size):
            own, theirs = block.a + at, block.b + at
            after = stimulus[theirs].after if at + 1 < block.size else space_after(words[own])
            styled[own] = Spoken(stimulus[theirs].written, after)
    styled[-1] = styled[-1]._replace(after=stimulus[-1].after if stimulus else "")
    return styled


def _hearing(
    ranked: Sequence[tuple[Sequence[Spoken], float]], heard: Sequence[Spoken], stimulus: Sequence[Spoken], speech: float
) -> Hearing:
    (best, chance), *rest = ((_as_in_stimulus(words, stimulus), speech * share) for words, share in ranked)
    doubts: dict[int, float] = defaultdict(float)
    # What no candidate accounts for lies with the words that the stimulus has put in.
    unexplained = speech - chance - sum(share for _, share in rest)
    for words, share in [*rest, (list(heard), unexplained)]:
        for at in set(_disputed(keys(best), keys(words))):
            doubts[at] += share
    starts = accumulate((len(word.written + word.after) for word in best), initial=0)
    marks = [
        Doubt(start, start + len(word.written), round(doubts[at] + 1 - speech, 3))
        for at, (word, start) in enumerate(zip(best, starts, strict=False))
    ]
    others = sorted([*((_text(words), share) for words, share in rest), ("", 1 - speech)], key=lambda one: -one[1])
    listed = tuple((text, round(share, 3)) for text, share in others[:_MOST_OTHERS] if share >= _LEAST_CHANCE)
    return Hearing(_text(best), round(chance, 3), listed, tuple(marks))


def _disputed(best: Keys, other: Keys) -> Iterator[int]:
    """Yield the positions of the words that another transcript lacks, or before which it has a further one."""
    return (min(edit.src_pos, len(best) - 1) for edit in Levenshtein.editops(best, other))

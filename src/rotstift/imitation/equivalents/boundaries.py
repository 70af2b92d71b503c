"""Divide a response in a script without spaces as its stimulus is divided, wherever the two agree.

A dictionary divides the same letters differently in another context, and transcribers put spaces as they please.
Neither must look like a deviation.
"""

from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel

from rotstift.imitation.text.stimulus import Stimulus
from rotstift.imitation.text.tokens import Word, joined_at, piece_ends, word_ends


def divided_as_stimulus(pieces: Sequence[Word], stimulus: Stimulus) -> list[Word]:
    """Join a response's characters to words."""
    own, typed = "".join(stimulus.keys), "".join(piece.key for piece in pieces)
    own_ends, ends = [0, *piece_ends(stimulus.words)], {0, *word_ends(pieces, stimulus.language)}
    whole: list[tuple[int, int]] = []
    for own_start, start, size in Indel.opcodes(own, typed).as_matching_blocks():
        shared = [end - own_start + start for end in own_ends if own_start <= end <= own_start + size]
        whole += pairwise(shared)
    # A word that has moved is outside those blocks.
    for key in stimulus.keys:
        start = typed.find(key)
        end = start + len(key)
        if start >= 0 and len(key) > 1 and all(end <= first or last <= start for first, last in whole):
            whole.append((start, end))
    starts, stops = {start for start, _ in whole}, {end for _, end in whole}
    for start, end in sorted(whole):
        ends.difference_update(range(start + 1, end))
        following = min((at for at in (*ends, *starts) if at > end), default=end)
        if start in stops or (end - start > 1 and stimulus.language.may_follow_word(typed[start:end])):
            ends.add(start)
        if start in ends and stimulus.language.may_follow_word(typed[end:following]):
            ends.add(end)
    return joined_at(pieces, ends | _between_scripts(pieces))


def _between_scripts(pieces: Sequence[Word]) -> set[int]:
    """Return the ends of the numbers and Latin words, which stay words whatever letters they share with another."""
    ends = zip(pieces, piece_ends(pieces), strict=True)
    return {at for piece, end in ends if piece.key.isascii() for at in (end - len(piece.key), end)}

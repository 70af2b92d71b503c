"""The data split of Chifligarov et al. (2025, section 3.3), scaled to any file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rotstift.errors import InputError
from rotstift.language.text import normalise
from rotstift.records import Response

# The paper took 125 of 3,900 responses for validation, as many for the known items, and 2 of 20 items as unknown.
HELD_OUT_SHARE = 125 / 3900
UNKNOWN_SHARE = 2 / 20
# Where its unknown items, 4 and 18, stand among the 20 in order of length.
UNKNOWN_POSITIONS = (4 / 20, 18 / 20)
FEWEST_PER_SCORE = 5


@dataclass(frozen=True, slots=True)
class Split:
    training: tuple[Response, ...]
    validation: tuple[Response, ...]
    known: tuple[Response, ...]
    unknown: tuple[Response, ...]

    @property
    def test(self) -> tuple[Response, ...]:
        return self.known + self.unknown


def hold_out(
    responses: Sequence[Response], total: int, seed: int = 0
) -> tuple[tuple[Response, ...], tuple[Response, ...]]:
    """The rest, and a random sample with equally many of each score, whose size follows from the file's `total`.

    A rare score gives at most a quarter of its responses. The order of the file makes no difference.
    """
    by_score: dict[float | None, list[Response]] = defaultdict(list)
    for response in sorted(responses, key=lambda r: (r.score, normalise(r.stimulus), normalise(r.text), r.student)):
        by_score[response.score].append(response)
    random = np.random.default_rng(seed)
    rest: list[Response] = []
    sample: list[Response] = []
    for group in by_score.values():
        size = min(max(round(total * HELD_OUT_SHARE / len(by_score)), FEWEST_PER_SCORE), len(group) // 4)
        shuffled = [group[index] for index in random.permutation(len(group))]
        sample += shuffled[:size]
        rest += shuffled[size:]
    if not sample:
        raise InputError("There are too few scored responses to set some aside. Give a larger file.")
    return tuple(rest), tuple(sample)

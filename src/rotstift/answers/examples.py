"""Decisions from earlier sittings, and the answers that take their grade from one."""

from collections import defaultdict
from collections.abc import Sequence

from rotstift.answers.method import GivenGrade
from rotstift.answers.pool import Pool
from rotstift.records import MAX_AUTOMATIC_CHARACTERS


class Examples:
    """Earlier decisions, set against this sitting's answers. Of two on the same spelling, the later one stands.

    `keys` are the texts that nobody gave this time. They are numbered after the answers that a method may infer.
    `lessons` are what a method learns from, and `positions` says which example each of their numbers stands for.
    `carried` holds the position of the example for each answer that was graded before.
    """

    def __init__(self, examples: Sequence[tuple[str, int]], pool: Pool) -> None:
        self.grade_indices = [grade_index for _, grade_index in examples]
        latest = {pool.spelling(text): position for position, (text, _) in enumerate(examples)}
        by_identity = defaultdict(list)
        for position in sorted(latest.values()):
            by_identity[pool.identify(examples[position][0])].append(position)
        self.keys: list[str] = []
        self.positions: dict[int, int] = {}
        self.carried: dict[int, int] = {}
        for identity, (*others, position) in by_identity.items():
            # Spellings with different grades say nothing about the answer that they share.
            agreed = all(self.grade_indices[other] == self.grade_indices[position] for other in others)
            if not agreed or not identity[0] or len(examples[position][0]) > MAX_AUTOMATIC_CHARACTERS:
                continue
            answer = pool.numbers.get(identity)
            if answer is None:
                self.positions[pool.judged + len(self.keys)] = position
                self.keys.append(identity[0])
            elif answer < pool.judged:
                self.positions[answer] = self.carried[answer] = position
        self.lessons = [GivenGrade(row, self.grade_indices[at], False) for row, at in self.positions.items()]

"""What a project holds before an import, and how far a file's answers agree with that."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple, Self

from rotstift.language.text import normalise
from rotstift.project.storage import decision_log, imports, learners, responses
from rotstift.project.storage.imports import ImportedItem
from rotstift.project.storage.learners import ImportedLearner
from rotstift.project.storage.responses import ResponseKey, StoredResponse
from rotstift.project.storage.store import Store
from rotstift.records import Item, Person

# Two learners or two items are one if this share of their answers is the same.
SAME_ANSWERS = 0.8


@dataclass(frozen=True)
class ProjectContents:
    """The project by ids, as the files gave it: without merges. The `stored` ones include those of undone imports."""

    stored_learners: Mapping[str, ImportedLearner]
    stored_items: Mapping[str, ImportedItem]
    responses: Mapping[ResponseKey, StoredResponse]
    terms: Mapping[int, str]  # under which each item was last graded, by its number

    @classmethod
    def read(cls, store: Store) -> Self:
        terms = {item: made.terms for item, made in decision_log.with_items(store) if made.grade is not None}
        return cls(learners.imported_learners(store), imports.imported_items(store), responses.current(store), terms)

    @cached_property
    def learners(self) -> dict[str, Person]:
        return {key: stored.learner for key, stored in self.stored_learners.items() if stored.held}

    @cached_property
    def items(self) -> dict[str, Item]:
        """The items without the owner's edits."""
        return {key: stored.imported for key, stored in self.stored_items.items() if stored.held}

    def overlap(self, answers: Iterable[tuple[str, str, str]]) -> "AnswerOverlap":
        """Compare answers, each a learner's id, an item's id and a text, with those stored under these ids."""
        same, compared = [], 0
        for learner, item, text in answers:
            stored = self.responses.get((learner, item, 0))
            if stored and (stored.text or text):
                compared += 1
                if not differ(stored.text, text):
                    same.append(text)
        return AnswerOverlap(len(same), compared, len(set(same)))


class AnswerOverlap(NamedTuple):
    """How many of the compared answers are the same on both sides, and how many different texts those are."""

    same: int
    compared: int
    distinct: int

    @property
    def agrees(self) -> bool:
        return self.same > 0 and self.same >= SAME_ANSWERS * self.compared


def differ(one: str, other: str) -> bool:
    return one != other and normalise(one) != normalise(other)


def best_pairs(scores: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """Pair new ids with old ones, the highest score first, and each id at most once."""
    pairs: dict[str, str] = {}
    taken = set()
    for new, old in sorted(scores, key=lambda pair: (-scores[pair], pair)):
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def free_id(wanted: str, taken: Container[str]) -> str:
    """Return the id, or the first of `id (2)`, `id (3)` and so on that is not taken."""
    return next(name for name in chain([wanted], (f"{wanted} ({n})" for n in count(2))) if name not in taken)

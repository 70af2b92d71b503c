"""What earlier sittings decided on an item, and which of today's answers that grades."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rotstift.language.text import normalise
from rotstift.project.grading.answers import ItemAnswers
from rotstift.project.grading.spellings import Merging
from rotstift.project.grading.terms import Terms
from rotstift.project.kinds import KINDS
from rotstift.project.kinds.inference import Lesson
from rotstift.project.settings import Settings
from rotstift.project.storage import bank
from rotstift.project.storage.bank import EarlierItem, MatchEvidence, Precedent
from rotstift.project.storage.store import Store
from rotstift.records import Item


class Inheritance(NamedTuple):
    """The earlier items that are taken for an item, and their decisions that mean the same today, the oldest first."""

    matches: Sequence[EarlierItem]
    precedents: Sequence[Precedent]


def read_inheritance(store: Store, number: int, item: Item, settings: Settings, terms: Terms) -> Inheritance:
    matches = [earlier for earlier in bank.read_items(store, number) if earlier.evidence.matched]
    found = [precedent for earlier in matches for precedent in usable(store, earlier, item, settings, terms)]
    return Inheritance(matches, sorted(dict.fromkeys(found), key=lambda precedent: precedent.time))


def usable(store: Store, earlier: EarlierItem, item: Item, settings: Settings, terms: Terms) -> list[Precedent]:
    """Return those of an earlier item's decisions that mean the same under this item's scale, stimulus and rubric."""
    kind, then = KINDS[earlier.item.kind], replace(settings, rubric_text=earlier.sitting.rubric_text)
    if kind.identity(earlier.item, then) != KINDS[item.kind].identity(item, settings):
        return []
    given_under = terms.name if kind.has_rubric else kind.terms(earlier.item, then, ()).name
    precedents = bank.read_precedents(store, earlier.number).values()
    return [precedent for precedent in precedents if terms.counts(precedent.grade, given_under)]


def forget_answers(store: Store, item: int, merging: Merging, gone: Iterable[str], left: Iterable[str]) -> None:
    """Delete the earlier decisions on answers that go with an erased learner, who may have given them then too."""
    erased = set(map(merging.key, gone)) - set(map(merging.key, left))
    for earlier in bank.read_items(store):
        if earlier.here == item or not earlier.evidence.matched:
            precedents = bank.read_precedents(store, earlier.number).items()
            bank.delete_precedents(store, [number for number, old in precedents if merging.key(old.text) in erased])


class Carried:
    """An item's inheritance, sorted to its answers. The newest decision on an answer wins.

    `guessed`: it rests on a match that nobody has confirmed. `unseen` are the ids of today's texts that belong to a
    carried answer, but are spelt in a way that nobody saw with its grade.
    """

    def __init__(self, inheritance: Inheritance, answers: ItemAnswers) -> None:
        self.matches = inheritance.matches
        self.guessed = any(earlier.evidence is MatchEvidence.GUESS for earlier in self.matches)
        standing: dict[str, dict[str, Precedent]] = {}  # by answer, then by spelling
        for precedent in inheritance.precedents:
            if key := answers.merging.identify(precedent.text):
                agreeing = {form: old for form, old in standing.pop(key, {}).items() if old.grade == precedent.grade}
                agreeing.pop(normalise(precedent.text), None)
                standing[key] = agreeing | {normalise(precedent.text): precedent}
        self.precedents = [precedent for spellings in standing.values() for precedent in spellings.values()]
        self.standing: list[Precedent] = []  # one for each answer, whether or not anyone gave it this time
        self.by_answer: dict[int, Precedent] = {}
        self.unseen: set[int] = set()
        for spellings in standing.values():
            *_, newest = spellings.values()
            self.standing.append(newest)
            if answer := answers.find(newest.text):
                self.by_answer[answer.index] = newest
                texts = {row.text for row in answer.rows}
                self.unseen |= {text for text in texts if normalise(answers.texts[text]) not in spellings}
        self.examples = [(precedent.text, precedent.grade) for precedent in self.standing]
        self.lessons = {index: Lesson(precedent.grade) for index, precedent in self.by_answer.items()}

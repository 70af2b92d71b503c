"""Whether two participants have taken each other's roles, as when the cat chases the dog."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rotstift.imitation.align.word_match import SLIPS, Relation
from rotstift.imitation.text.stimulus import Reading, Stimulus
from rotstift.imitation.text.tokens import Word
from rotstift.language import LexicalEntry, WordClass
from rotstift.language.entries import VERBS

_SAME_WORD = SLIPS | {Relation.FORM}
_CASES = ("nom", "acc", "dat", "gen", "object")
_BEFORE_A_NOUN = (WordClass.DETERMINER, WordClass.MODIFIER)
# Comparing every pair of more participants would take long.
_MOST_PARTICIPANTS = 12


class Roles(IntEnum):
    """What became of who does what. They are in doubt where the object may only have been put first."""

    KEPT = 0
    IN_DOUBT = 1
    SWAPPED = 2


class _Slot(NamedTuple):
    """Where a participant stands: after which word, if any, and with which cases on its determiner or itself."""

    after: LexicalEntry | None
    cases: frozenset[str]


def find_roles(stimulus: Stimulus, words: Sequence[Word]) -> Roles:
    """Tell whether two nouns, names or pronouns each stand where the other stood."""
    readings = [stimulus.read(word.key) for word in words]
    places = {}
    for index in _participants(stimulus):
        found = [at for at, reading in enumerate(readings) if index in reading.matches and _is_word(reading, index)]
        if len(found) == 1:
            places[index] = found[0]
    crossed = [pair for pair in combinations(places, 2) if places[pair[0]] > places[pair[1]]]
    entries = [reading.entry for reading in readings]
    return max((_roles_of(*pair, places, entries, stimulus) for pair in crossed), default=Roles.KEPT)


def _is_word(reading: Reading, index: int) -> bool:
    return reading.matches[index].relation in _SAME_WORD


@lru_cache(maxsize=8)
def _participants(stimulus: Stimulus) -> list[int]:
    """Return the indices of the nouns, the names, and the pronouns that have a case."""
    return [
        index
        for index, (word, entry, word_class) in enumerate(
            zip(stimulus.words, stimulus.entries, stimulus.classes, strict=True)
        )
        if word_class is WordClass.NOUN
        or (word_class is WordClass.PRONOUN and _cases(entry))
        or (word_class is WordClass.MODIFIER and word.text[0].isupper() and not stimulus.language.capitalised_nouns)
    ][:_MOST_PARTICIPANTS]


def _roles_of(
    first: int, second: int, places: dict[int, int], entries: Sequence[LexicalEntry], stimulus: Stimulus
) -> Roles:
    between = set(stimulus.classes[first + 1 : second]) - set(_BEFORE_A_NOUN)
    comparison = first + 1 < second and stimulus.classes[first + 1] is WordClass.MODIFIER
    if (between == {WordClass.CONJUNCTION} and not comparison) or (not between and stimulus.punctuation[first]):
        return Roles.KEPT  # The members of a list share one role.
    old_first, old_second = (_slot(stimulus.entries, index, stimulus) for index in (first, second))
    new_first, new_second = (_slot(entries, places[index], stimulus) for index in (first, second))
    adjacent = not between and new_first.after is entries[places[second]]
    if not _is_same(new_second.after, old_first.after) or _is_same(old_first.after, old_second.after):
        return Roles.KEPT
    if not (adjacent or _is_same(new_first.after, old_second.after)):
        return Roles.KEPT
    link = old_second.after.classes[0] if old_second.after else None
    if link in (WordClass.PREPOSITION, WordClass.CONJUNCTION):
        return Roles.SWAPPED
    if (new_first.cases, new_second.cases) != (old_first.cases, old_second.cases):
        return Roles.SWAPPED
    # Cases that differ show the roles whatever the order, and `A is B` says what `B is A` says.
    if old_first.cases != old_second.cases or link is WordClass.AUXILIARY:
        return Roles.KEPT
    return Roles.IN_DOUBT if adjacent or (old_first.cases and link in VERBS) else Roles.SWAPPED


def _slot(entries: Sequence[LexicalEntry], index: int, stimulus: Stimulus) -> _Slot:
    """Go back from a participant over its adjectives and its determiner."""
    if entries[index].listed:
        return _Slot(entries[index - 1] if index else None, _cases(entries[index]))
    attributes = _attributes(stimulus)
    while index and not attributes.isdisjoint(entries[index - 1].families):
        index -= 1
    cases: frozenset[str] = frozenset()
    if index and entries[index - 1].classes[0] is WordClass.DETERMINER:
        index -= 1
        cases = _cases(entries[index])
    return _Slot(entries[index - 1] if index else None, cases)


@lru_cache(maxsize=8)
def _attributes(stimulus: Stimulus) -> frozenset[str]:
    """Return the families of the words that stand between a determiner and its noun."""
    inside = zip(stimulus.entries, stimulus.classes, stimulus.phrases, strict=True)
    modifiers = [entry for entry, own, phrase in inside if phrase is not None and own is WordClass.MODIFIER]
    return frozenset(family for entry in modifiers for family in entry.families)


def _cases(entry: LexicalEntry) -> frozenset[str]:
    return frozenset(case for reading in entry.listed for cell in reading.cells for case in _CASES if case in cell)


def _is_same(first: LexicalEntry | None, second: LexicalEntry | None) -> bool:
    return not first.families.isdisjoint(second.families) if first and second else first is second

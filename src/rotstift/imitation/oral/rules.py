"""The [meaning] section of a rubric file."""

from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache

from rotstift.errors import InputError
from rotstift.imitation.rubric import Section, between
from rotstift.messages import Message
from rotstift.records import Scale

LEVELS = 5


@dataclass(frozen=True, slots=True)
class MeaningRules:
    brackets: tuple[str, ...] = ("[]", "()", "<>", "{}")
    repairs: bool = True
    fillers: tuple[str, ...] = ()
    contrasts: tuple[str, ...] = ()
    leniency: float = between(0.0, -10, 10)

    def contrast(self, old: Set[str], new: Set[str]) -> bool | None:
        """Whether two words, each given by its spellings and lemmas, are different members of one list of contrasts.

        None unless a list has both.
        """
        for members in _members(self.contrasts):
            first, second = ({members[name] for name in names if name in members} for names in (old, new))
            if first and second:
                return first != second
        return None


@lru_cache(maxsize=16)
def _members(contrasts: tuple[str, ...]) -> list[dict[str, int]]:
    return [
        {spelling: number for number, member in enumerate(words.lower().split()) for spelling in member.split("/")}
        for words in contrasts
    ]


def read_rules(section: Section, scale: Scale) -> MeaningRules:
    if len(scale.grades) != LEVELS:
        raise InputError("{file}: scoring by meaning has five levels. Give a scale of five grades.", file=section.file)
    rules = section.read(MeaningRules)
    if any(len(pair) != 2 for pair in rules.brackets):
        raise section.fault("brackets", Message('a list of pairs of characters, such as "[]"'))
    return rules

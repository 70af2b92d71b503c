"""Rubrics: their settings, and which of them a file must give."""

import hashlib
import json
import tomllib
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, fields
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from rotstift.errors import InputError
from rotstift.imitation.results import Category
from rotstift.imitation.rubric.parsing import MAX_NUMBER, Section, between
from rotstift.language.keyboards import KEYBOARD_NAMES
from rotstift.messages import Message
from rotstift.records import MAX_GRADES, Scale

RUBRIC_NAMES = ("weit", "ortega", "binary", "points")
MAX_RUBRIC_CHARACTERS = 100_000
# The parser's time grows with the square of the dots in a key.
_MOST_DOTS = 500
MEANING_LEVELS = 5
_SHARED_SECTIONS = ("text", "typos", "counting")
_SECTIONS = {
    "levels": (*_SHARED_SECTIONS, "levels", "loss", "accumulation", "leniency"),
    "points": (*_SHARED_SECTIONS, "costs"),
    "meaning": (*_SHARED_SECTIONS, "meaning"),
}
# These describe the response as a whole, so a rubric that counts single deviations has no use for them.
WHOLE_RESPONSE = (Category.SEVERAL_OMITTED, Category.MUCH_LOST, Category.TOO_LITTLE)


@dataclass(frozen=True, slots=True)
class TextRules:
    ignore: tuple[str, ...] = (";timeout",)
    first_attempt_only: bool = True
    umlaut_digraphs: bool = True
    ss_for_sharp_s: bool = True
    digits_for_numbers: bool = True
    gap_marks: bool = True
    remove_remarks: bool = True
    more_remarks: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TypoRules:
    keyboard: str = field(default="auto", metadata={"choices": ("auto", *KEYBOARD_NAMES)})
    tolerated: int = between(2, 0, 100)
    real_words_count: bool = True
    doubled_letters: bool = False


@dataclass(frozen=True, slots=True)
class CountingRules:
    capitals_once: bool = True
    once_per_phrase: bool = True


@dataclass(frozen=True, slots=True)
class LossRules:
    least_repeated: float = between(0.5, 0, 1)
    repeated_correctly: bool = False
    short_syllables: int = between(15, 0, 1000)
    several_omitted: int = between(2, 2, 1000)
    much_omitted_short: int = between(3, 2, 1000)


@dataclass(frozen=True, slots=True)
class Accumulation:
    levels: tuple[float, ...] = ()
    count: int = between(2, 2, 100)
    repeatedly: bool = False


@dataclass(frozen=True, slots=True)
class Leniency:
    """Log-odds added in the learner's favour where a question is a matter of judgement."""

    grammar: float = between(0.0, -10, 10)
    sense: float = between(0.0, -10, 10)
    loss: float = between(0.0, -10, 10)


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


@dataclass(frozen=True, slots=True)
class Adapted:
    """What adapting writes into a rubric: the standard that it started from, and the identity that it ended with."""

    standard: str = ""
    identity: str = ""


@dataclass(frozen=True, eq=False)
class Rubric:
    """`text` is the TOML that it was read from. Only the settings of its `method` are filled from the file."""

    name: str
    text: str = field(repr=False)
    method: str
    scale: Scale
    languages: tuple[str, ...]
    preparation: TextRules
    typos: TypoRules
    counting: CountingRules
    loss: LossRules
    accumulation: Accumulation
    leniency: Leniency
    levels: Mapping[Category, float]
    costs: Mapping[Category, float]
    meaning: MeaningRules
    adapted: Adapted

    @cached_property
    def identity(self) -> str:
        """A hash of the settings that affect scores. Comments, order, languages and spelt-out defaults do not."""
        sections = (self.preparation, self.typos, self.counting, self.loss, self.accumulation, self.leniency)
        settings = [self.method, self.scale.grades, self.levels, self.costs, *map(_chosen, (*sections, self.meaning))]
        # Read back with every number as a float, since 1 and 1.0 are one setting.
        plain = json.dumps(json.loads(json.dumps(settings), parse_int=float), sort_keys=True)
        return hashlib.sha256(plain.encode()).hexdigest()[:16]

    @property
    def standard(self) -> str:
        """The identity of the rubric that people score by. Adapting keeps it, and an edit by hand does not."""
        return self.adapted.standard if self.adapted.identity == self.identity else self.identity


def _chosen(section: Any) -> dict[str, Any]:
    """The settings that differ from their defaults, so that a new setting changes no rubric's identity."""
    values = ((setting, getattr(section, setting.name)) for setting in fields(section))
    return {s.name: sorted(value) if isinstance(value, tuple) else value for s, value in values if value != s.default}


def load_rubric(rubric: "str | Path | Rubric") -> Rubric:
    """A shipped rubric by its name, or the user's own by its path."""
    if isinstance(rubric, Rubric):
        return rubric
    if isinstance(rubric, str) and rubric in RUBRIC_NAMES:
        return _shipped(rubric)
    try:
        with Path(rubric).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_RUBRIC_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise InputError("{file} is not UTF-8 text. Save the rubric as UTF-8.", file=str(rubric)) from error
    except (OSError, ValueError) as error:
        raise InputError(
            "The rubric {file} cannot be opened. Give the path of a rubric file, or one of: {names}.",
            file=str(rubric),
            names=", ".join(RUBRIC_NAMES),
        ) from error
    return parse_rubric(text, str(rubric))


@cache
def _shipped(name: str) -> Rubric:
    return parse_rubric((Path(__file__).parent / "shipped" / f"{name}.toml").read_text(encoding="utf-8"), name)


def parse_rubric(text: str, name: str) -> Rubric:
    top = Section(name, "", _parse_toml(text, name))
    method = top.choice("method", _SECTIONS)
    top.allow(("method", "scale", "languages", "adapted", *_SECTIONS[method]))
    scale = _scale(top)
    accumulation = top.section("accumulation").read(Accumulation)
    for level in accumulation.levels:
        top.section("accumulation").grade("levels", level, scale)
    return Rubric(
        name=name,
        text=text,
        method=method,
        scale=scale,
        languages=top.value("languages", tuple[str, ...]),
        preparation=top.section("text").read(TextRules),
        typos=top.section("typos").read(TypoRules),
        counting=top.section("counting").read(CountingRules),
        loss=top.section("loss").read(LossRules),
        accumulation=accumulation,
        leniency=top.section("leniency").read(Leniency),
        levels=_levels(top.section("levels"), scale) if method == "levels" else {},
        costs=_costs(top.section("costs")) if method == "points" else {},
        meaning=_meaning(top.section("meaning"), scale) if method == "meaning" else MeaningRules(),
        adapted=top.section("adapted").read(Adapted),
    )


def _parse_toml(text: str, name: str) -> dict[str, Any]:
    if len(text) > MAX_RUBRIC_CHARACTERS:
        raise InputError(
            "{file} is too large for a rubric: the limit is {most} characters.", file=name, most=MAX_RUBRIC_CHARACTERS
        )
    for number, line in enumerate(text.split("\n"), start=1):
        if line.count(".") > _MOST_DOTS:
            raise InputError(
                "{file}, line {line} has more than {most} full stops. Shorten the line, or divide it.",
                file=name,
                line=number,
                most=_MOST_DOTS,
            )
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            "{file} is not valid TOML: {cause}. Correct it there, or start from a fresh copy of a rubric.",
            file=name,
            cause=str(error),
        ) from error


def _scale(top: Section) -> Scale:
    grades = top.value("scale", tuple[float, ...])
    if not 2 <= len(set(grades)) == len(grades) <= MAX_GRADES:
        raise top.fault("scale", Message("a list of 2 to {most} different numbers", most=MAX_GRADES))
    return Scale.of(grades)


def _levels(section: Section, scale: Scale) -> dict[Category, float]:
    section.allow(tuple(Category))
    return {category: section.grade(category, section.value(category, float), scale) for category in Category}


def _costs(section: Section) -> dict[Category, float]:
    counted = [category for category in Category if category not in WHOLE_RESPONSE]
    section.allow(counted)
    return {category: section.value(category, float, (0, MAX_NUMBER)) for category in counted}


def _meaning(section: Section, scale: Scale) -> MeaningRules:
    if len(scale.grades) != MEANING_LEVELS:
        raise InputError("{file}: scoring by meaning has five levels. Give a scale of five grades.", file=section.file)
    rules = section.read(MeaningRules)
    if any(len(pair) != 2 for pair in rules.brackets):
        raise section.fault("brackets", Message('a list of pairs of characters, such as "[]"'))
    return rules

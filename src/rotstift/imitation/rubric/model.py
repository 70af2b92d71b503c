"""Rubrics: their settings, and loading them from TOML. The files in `shipped/` explain each setting."""

import hashlib
import json
import tomllib
from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass, field, fields
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from rotstift.errors import InputError
from rotstift.imitation.results import Category
from rotstift.imitation.rubric.parsing import MAX_NUMBER, RubricTable, between
from rotstift.language import Language, codes_with_grammar, get_language
from rotstift.language.codes import code_if_known
from rotstift.language.keyboards import KEYBOARD_NAMES
from rotstift.messages import Message
from rotstift.records import MAX_GRADES, Scale

RUBRIC_NAMES = ("weit", "ortega", "binary", "points", "structure")
MAX_RUBRIC_CHARACTERS = 100_000
# The parser's time grows with the square of the dots in a key.
_MOST_DOTS = 500
MEANING_LEVELS = 5
_IDENTITY_DIGITS = 16
_SHARED_SECTIONS = ("text", "typos", "counting")
_SECTIONS = {
    "levels": (*_SHARED_SECTIONS, "levels", "loss", "accumulation", "leniency"),
    "points": (*_SHARED_SECTIONS, "costs"),
    "meaning": (*_SHARED_SECTIONS, "meaning"),
    "structure": (*_SHARED_SECTIONS, "meaning", "structure"),
}
# These describe the response as a whole, so a rubric that counts single deviations has no use for them.
WHOLE_RESPONSE = (Category.SEVERAL_OMITTED, Category.MUCH_LOST, Category.TOO_LITTLE)


@dataclass(frozen=True, slots=True)
class TextRules:
    """The section [text]: what is removed from a response, and which spellings are accepted."""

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
    """The section [typos]: what counts as a typo, and how many are tolerated."""

    keyboard: str = field(default="auto", metadata={"choices": ("auto", *KEYBOARD_NAMES)})
    tolerated: int = between(2, 0, 100)
    real_words_count: bool = True
    doubled_letters: bool = False


@dataclass(frozen=True, slots=True)
class CountingRules:
    """The section [counting]: which changes count together as one."""

    capitals_once: bool = True
    once_per_phrase: bool = True


@dataclass(frozen=True, slots=True)
class LossRules:
    """The section [loss]: how many words may be left out."""

    least_repeated: float = between(0.5, 0, 1)
    repeated_correctly: bool = False
    short_syllables: int = between(15, 0, 1000)
    several_omitted: int = between(2, 2, 1000)
    much_omitted_short: int = between(3, 2, 1000)


@dataclass(frozen=True, slots=True)
class Accumulation:
    """The section [accumulation]: at which levels several deviations give the next lower grade."""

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
    """The section [meaning]: how transcripts are read and scored."""

    brackets: tuple[str, ...] = ("[]", "()", "<>", "{}")
    repairs: bool = True
    fillers: tuple[str, ...] = ()
    contrasts: tuple[str, ...] = ()
    leniency: float = between(0.0, -10, 10)


def contrast(contrasts: tuple[str, ...], old: Set[str], new: Set[str]) -> bool | None:
    """Tell whether two words are different members of one list of contrasts; None unless a list has both.

    Each word is given by its spellings and lemmas.
    """
    if _spellings(contrasts).isdisjoint(old):
        return None
    for members in _members(contrasts):
        first, second = ({members[name] for name in names if name in members} for names in (old, new))
        if first and second:
            return first != second
    return None


@lru_cache(maxsize=64)
def _spellings(contrasts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(spelling for members in _members(contrasts) for spelling in members)


@lru_cache(maxsize=64)
def _members(contrasts: tuple[str, ...]) -> list[dict[str, int]]:
    """Return, for each list of contrasts, the number of the member that each spelling stands for."""
    return [
        {spelling: number for number, member in enumerate(words.lower().split()) for spelling in member.split("/")}
        for words in contrasts
    ]


@dataclass(frozen=True, slots=True)
class StructureRules:
    """The section [structure]: the grade of each outcome, and whether a structure on another word counts."""

    right: float = 1.0
    wrong: float = 0.0
    no_context: float = 0.0
    other_words: bool = True


@dataclass(frozen=True, slots=True)
class WordLists:
    """A section such as [language.fr]: words that are added to a language's own lists."""

    negations: tuple[str, ...] = ()
    fillers: tuple[str, ...] = ()
    function_words: tuple[str, ...] = ()
    elided: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    contrasts: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Adapted:
    """What adapting writes into a rubric: the standard that it started from, and the identity that it ended with."""

    standard: str = ""
    identity: str = ""


@dataclass(frozen=True, eq=False)
class Rubric:
    """The rules by which imitations are scored.

    `text` is the TOML that it was read from. Only the settings of its `method` are filled from the file.
    `languages` are those to expect in a stimulus too short to tell; it is limited to them if `lists_languages`.
    """

    name: str
    text: str = field(repr=False)
    method: str
    scale: Scale
    languages: tuple[str, ...]
    lists_languages: bool
    preparation: TextRules
    typos: TypoRules
    counting: CountingRules
    loss: LossRules
    accumulation: Accumulation
    leniency: Leniency
    levels: Mapping[Category, float]
    costs: Mapping[Category, float]
    meaning: MeaningRules
    structure: StructureRules
    word_lists: Mapping[str, WordLists]
    adapted: Adapted

    def scores(self, code: str) -> bool:
        """Tell whether it can score a language. Levels of grammar take a language whose grammar Rotstift knows."""
        if self.method == "levels" and code not in codes_with_grammar():
            return False
        return not self.lists_languages or code in self.languages or code in self.word_lists

    def language(self, code: str) -> Language:
        """Return a language with the words that this rubric adds to it."""
        return _extended(code, self.word_lists[code]) if code in self.word_lists else get_language(code)

    @cached_property
    def identity(self) -> str:
        """A hash of the settings that affect scores. Comments, order, languages and spelt-out defaults do not."""
        sections = (self.preparation, self.typos, self.counting, self.loss, self.accumulation, self.leniency)
        settings = [self.method, self.scale.grades, self.levels, self.costs, *map(_chosen, (*sections, self.meaning))]
        lists = {code: _chosen(own) for code, own in self.word_lists.items()}
        # These count only where they are set, so that a rubric without them keeps the identity that projects stored.
        settings += filter(None, (_chosen(self.structure), lists))
        # Read back with every number as a float, since 1 and 1.0 are one setting.
        plain = json.dumps(json.loads(json.dumps(settings), parse_int=float), sort_keys=True)
        return hashlib.sha256(plain.encode()).hexdigest()[:_IDENTITY_DIGITS]

    @property
    def standard(self) -> str:
        """The identity of the rubric that people score by. Adapting keeps it, and an edit by hand does not."""
        return self.adapted.standard if self.adapted.identity == self.identity else self.identity


@lru_cache(maxsize=16)
def _extended(code: str, lists: WordLists) -> Language:
    return get_language(code).with_lists(asdict(lists))


def _chosen(section: Any) -> dict[str, Any]:
    """Return the settings that differ from their defaults, so that a new setting changes no rubric's identity."""
    values = asdict(section)
    chosen = {}
    for setting in fields(section):
        value = values[setting.name]
        if value != setting.default:
            chosen[setting.name] = sorted(value) if isinstance(value, tuple) else value
    return chosen


def load_rubric(rubric: "str | Path | Rubric") -> Rubric:
    """Load a shipped rubric by its name, or the user's own by its path."""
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
    """Read a rubric from its TOML text. Errors name it by `name`."""
    top = RubricTable(name, "", _parse_toml(text, name))
    method = top.choice("method", _SECTIONS)
    top.allow(("method", "scale", "languages", "language", "adapted", *_SECTIONS[method]))
    scale = _scale(top)
    if method == "meaning" and len(scale.grades) != MEANING_LEVELS:
        raise InputError("{file}: scoring by meaning has five levels. Give a scale of five grades.", file=name)
    accumulation = top.section("accumulation").read(Accumulation)
    for level in accumulation.levels:
        top.section("accumulation").grade("levels", level, scale)
    return Rubric(
        name=name,
        text=text,
        method=method,
        scale=scale,
        languages=top.value("languages", tuple[str, ...]) if "languages" in top.table else codes_with_grammar(),
        lists_languages="languages" in top.table,
        preparation=top.section("text").read(TextRules),
        typos=top.section("typos").read(TypoRules),
        counting=top.section("counting").read(CountingRules),
        loss=top.section("loss").read(LossRules),
        accumulation=accumulation,
        leniency=top.section("leniency").read(Leniency),
        levels=_levels(top.section("levels"), scale) if method == "levels" else {},
        costs=_costs(top.section("costs")) if method == "points" else {},
        meaning=_meaning(top.section("meaning")),
        structure=_structure(top.section("structure"), scale) if method == "structure" else StructureRules(),
        word_lists=_word_lists(top.section("language")),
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


def _scale(top: RubricTable) -> Scale:
    grades = top.value("scale", tuple[float, ...])
    if not 2 <= len(set(grades)) == len(grades) <= MAX_GRADES:
        raise top.error("scale", Message("a list of 2 to {most} different numbers", most=MAX_GRADES))
    return Scale.of(grades)


def _levels(section: RubricTable, scale: Scale) -> dict[Category, float]:
    section.allow(tuple(Category))
    return {category: section.grade(category, section.value(category, float), scale) for category in Category}


def _costs(section: RubricTable) -> dict[Category, float]:
    counted = [category for category in Category if category not in WHOLE_RESPONSE]
    section.allow(counted)
    return {category: section.value(category, float, (0, MAX_NUMBER)) for category in counted}


def _structure(section: RubricTable, scale: Scale) -> StructureRules:
    rules = section.read(StructureRules)
    for name in ("right", "wrong", "no_context"):
        section.grade(name, getattr(rules, name), scale)
    if rules.right in (rules.wrong, rules.no_context):
        raise section.error("right", Message("a grade that no other outcome has"))
    return rules


def _word_lists(section: RubricTable) -> dict[str, WordLists]:
    lists = {}
    for name in section.table:
        code = code_if_known(name)
        if not code or code in lists:
            raise section.error(name, Message("a section for one language, named by its code, such as [language.fr]"))
        lists[code] = section.section(name).read(WordLists)
    return lists


def _meaning(section: RubricTable) -> MeaningRules:
    rules = section.read(MeaningRules)
    if any(len(pair) != 2 for pair in rules.brackets):
        raise section.error("brackets", Message('a list of pairs of characters, such as "[]"'))
    return rules

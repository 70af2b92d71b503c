"""What the imitation scorers know about a language. Each language is one file in `profiles/`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

_FOLDER = Path(__file__).with_name("profiles")
_NEGATING_SIGNS = frozenset({"-", "≠"})
_OPPOSITE_SIGNS = (("+", "-"), ("+", "–"), ("<", ">"), ("≤", "≥"), ("×", "/"))


class WordClass(StrEnum):
    DETERMINER = "determiner"
    PRONOUN = "pronoun"
    PREPOSITION = "preposition"
    CONJUNCTION = "conjunction"
    AUXILIARY = "auxiliary"
    MODAL = "modal"
    ADVERB = "adverb"
    NOUN = "noun"
    VERB = "verb"
    # Adjectives, and every open-class word that cannot be told to be a noun or a verb.
    MODIFIER = "modifier"


class ListedWord(NamedTuple):
    """One reading of a closed-class word. Forms of one word share a `family`; `cells` are the places that it fits."""

    word_class: WordClass
    family: str
    cells: frozenset[str]


class Nouns(NamedTuple):
    """Which nouns look the same in both numbers. `de.toml` explains each list."""

    weak_suffixes: tuple[str, ...] = ()
    weak: tuple[str, ...] = ()
    weak_endings: tuple[str, ...] = ()
    plain_plurals: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Profile:
    """Words are in lower case and without apostrophes."""

    code: str
    # By interface language. Looking them up among all languages would slow the start of every command.
    names: Mapping[str, str]
    keyboard: str
    capitalised_nouns: bool
    syllable: re.Pattern[str]
    digraphs: Mapping[str, str]
    # The short form of each word that can be fused to the one before it: es in geht's.
    clitics: Mapping[str, str]
    endings: tuple[str, ...]
    noun_endings: tuple[str, ...]
    # From a small number in digits to its word, and back.
    numerals: Mapping[str, str]
    # The ways to say each sign, as their words.
    signs: Mapping[str, tuple[tuple[str, ...], ...]]
    infinitives: tuple[str, ...]
    feminine: tuple[str, ...]
    participle_prefix: str
    either_capital: frozenset[str]
    remarks: tuple[str, ...]
    negations: frozenset[str]
    sound_alike: tuple[tuple[str, str], ...]
    opposites: frozenset[frozenset[str]]
    contractions: Mapping[str, tuple[str, ...]]
    verb_endings: tuple[tuple[re.Pattern[str], frozenset[str]], ...]
    listed: Mapping[str, tuple[ListedWord, ...]]
    # The cases that a preposition takes, and the endings of which a noun needs one in a cell. Empty without cases.
    governs: Mapping[str, frozenset[str]]
    case_endings: Mapping[str, tuple[str, ...]]
    nouns: Nouns
    optional_conjunctions: frozenset[str]

    def syllables(self, word: str) -> int:
        """Vowel nuclei; a digit is spoken in about two."""
        return max(1, sum(1 for _ in self.syllable.finditer(word)) + 2 * sum(map(str.isdigit, word)))

    def verb_cells(self, word: str) -> frozenset[str]:
        return next((cells for ending, cells in self.verb_endings if ending.search(word)), frozenset())


@cache
def profile_codes() -> tuple[str, ...]:
    return tuple(sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir() if file.name.endswith(".toml")))


@cache
def profile(code: str) -> Profile:
    """`code` is one of `profile_codes()`."""
    data = tomllib.loads(_FOLDER.joinpath(f"{code}.toml").read_text(encoding="utf-8"))
    numerals = {str(number): word for number, word in enumerate(data["numerals"].split())}
    signs = data.get("signs", {})
    opposite_signs = {
        frozenset(pair)
        for first, second in _OPPOSITE_SIGNS
        for pair in product(*([sign, *signs.get(sign, "").split(", ")] for sign in (first, second)))
    }
    return Profile(
        code=code,
        names=data.get("names", {}),
        keyboard=data["keyboard"],
        capitalised_nouns=data["capitalised_nouns"],
        syllable=re.compile(data["syllable"]),
        digraphs=data["digraphs"],
        clitics={word: short for short, words in data["clitics"].items() for word in words.split()},
        endings=tuple(sorted(data["endings"].split(), key=len, reverse=True)),
        noun_endings=tuple(data["noun_endings"].split()),
        numerals=numerals | {word: digits for digits, word in numerals.items()},
        signs={sign: tuple(tuple(name.split()) for name in names.split(",")) for sign, names in signs.items()},
        infinitives=tuple(data["infinitives"].split()),
        feminine=tuple(data["feminine"].split()),
        participle_prefix=data["participle_prefix"],
        either_capital=frozenset(data["either_capital"].split()),
        remarks=tuple(data["remarks"]),
        negations=frozenset(data["negations"].replace("'", "").split()) | _NEGATING_SIGNS,
        sound_alike=tuple(map(tuple, data["sound_alike"])),
        opposites=frozenset(frozenset(pair.split("/")) for pair in data["opposites"].split()) | opposite_signs,
        contractions={word: tuple(parts.split()) for word, parts in data["contractions"].items()},
        verb_endings=tuple((re.compile(end), frozenset(cells.split())) for end, cells in data["verb_endings"].items()),
        listed=_listed_words(data),
        governs={
            word: frozenset(cases.split()) for cases, words in data.get("governs", {}).items() for word in words.split()
        },
        case_endings={cell: tuple(endings.split()) for cell, endings in data.get("case_endings", {}).items()},
        nouns=Nouns(**{name: tuple(words.split()) for name, words in data.get("nouns", {}).items()}),
        optional_conjunctions=frozenset(data.get("optional_conjunctions", "").split()),
    )


def _listed_words(data: Mapping[str, Any]) -> dict[str, tuple[ListedWord, ...]]:
    readings = defaultdict(list)
    for paradigm in data["paradigms"]:
        for stem in paradigm.get("stems", "").split() or [""]:
            family = stem + next(iter(paradigm["forms"]))
            for ending, cells in paradigm["forms"].items():
                readings[stem + ending].append(
                    ListedWord(WordClass(paradigm["class"]), family, frozenset(cells.split()))
                )
    for word_class, words in data["classes"].items():
        for word in words.split():
            readings[word].append(ListedWord(WordClass(word_class), word, frozenset()))
    for word, parts in data["contractions"].items():
        readings[word].append(ListedWord(WordClass.PREPOSITION, parts.split()[0], frozenset()))
    return {word: tuple(found) for word, found in readings.items()}

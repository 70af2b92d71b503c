"""The settings that hold for a whole project."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from rotstift.answers import METHODS
from rotstift.errors import InputError
from rotstift.imitation import Rubric, load_rubric, parse_rubric
from rotstift.imitation.api import OWN_SCORERS
from rotstift.language.codes import language_code
from rotstift.language.items import stored_languages
from rotstift.records import MAX_WEIGHT, Item, Missing, Part, Scale

DEFAULT_SCALE = Scale((0.0, 0.5, 1.0))
_LOWEST_TARGET = 0.5

# Parsed once, so that all sheets share one rubric.
parsed_rubric = lru_cache(maxsize=32)(parse_rubric)


@dataclass(frozen=True, slots=True)
class Settings:
    """A project's settings. They are checked when they are made."""

    title: str = ""
    simulated: bool = False
    language: str = ""  # of the items that name none; without it, each takes the language found in its texts
    target: float = 0.95
    method: str = "adaptive"
    embeddings: bool = True
    fold_sharp_s: bool = False
    tolerant_gaps: bool = False  # whether a misspelt key is right
    threshold: float | None = None
    budget: float | None = None
    seed: int = 0
    scorer: str = "hybrid"
    speech_model: str = ""  # that hears recordings, by its name or folder; empty for the usual one
    rubric: str = "weit"
    rubric_text: str = ""  # filled from `rubric`, so that neither an update nor a lost file changes it
    levels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()  # the lowest total of each level but the first
    parts: tuple[Part, ...] = ()  # a part that is not listed has the weight 1 and no minimum
    missing: str = Missing.OPEN
    origin: str = ""  # random; a package keeps that of the project which it came from
    package_for: str = ""  # in a package, the id of its rater
    copied_from: str = ""  # the name of a dropped file of which this project is a copy

    def __post_init__(self) -> None:
        if not _LOWEST_TARGET <= self.target <= 1:
            raise InputError("The target accuracy must be between 50% and 100%.")
        if self.method not in METHODS or self.scorer not in OWN_SCORERS:
            raise InputError("The method must be adaptive or paper, and the scorer hybrid or rules.")
        if self.threshold is not None and self.budget is not None:
            raise InputError("Give either a threshold or a budget, not both.")
        if not (0 <= (self.threshold or 0) <= 1 and (self.budget is None or 0 < self.budget <= 1)):
            raise InputError("A threshold lies between 0 and 1, and a budget between 1% and 100%.")
        if self.missing not in set(Missing):
            raise InputError("Missing answers are open, blank or unasked.")
        self._check_levels()
        for part in self.parts:
            self._check_part(part)
        if not self.rubric_text:
            object.__setattr__(self, "rubric_text", load_rubric(self.rubric).text)
        self.load_rubric()

    def changed(self, **changes: Any) -> "Settings":
        """Return a copy with fields as a user gives them: a language by any name, a rubric by its name or path."""
        if "language" in changes:
            changes["language"] = language_code(changes["language"] or "")
        if "rubric" in changes:
            changes = {"rubric_text": ""} | changes | {"rubric": str(changes["rubric"])}
        if "parts" in changes:
            changes["parts"] = tuple(changes["parts"])
        return replace(self, **changes)

    def part(self, name: str) -> Part:
        return next((part for part in self.parts if part.name == name), Part(name))

    def weight_of(self, item: Item) -> float:
        """Return the item's weight in the total."""
        return item.weight * self.part(item.part).weight

    def language_of(self, item: Item) -> str:
        """Return the code of the language that an item is graded in; empty where that is unclear."""
        return stored_languages([item], self.language).codes[item.id]

    def _check_levels(self) -> None:
        if (self.levels or self.cuts) and not (self.cuts and len(set(self.levels) - {""}) == len(self.cuts) + 1):
            raise InputError("Give at least two levels, each with a name of its own and, but for the lowest, a cut.")
        if not all(map(math.isfinite, self.cuts)) or any(low >= high for low, high in pairwise(self.cuts)):
            raise InputError("The cut scores must rise from each level to the next.")

    def _check_part(self, part: Part) -> None:
        if not part.name or not 0 <= part.weight <= MAX_WEIGHT:
            raise InputError("A part needs a name, and a weight between 0 and {most}.", most=MAX_WEIGHT)
        for level, least in part.minimums.items():
            if level not in self.levels[1:] or not math.isfinite(least):
                raise InputError(
                    "The part “{part}” has a minimum for “{level}”. Give a number, and a level that has a cut score.",
                    part=part.name,
                    level=level,
                )

    def load_rubric(self) -> Rubric:
        return parsed_rubric(self.rubric_text, self.rubric)

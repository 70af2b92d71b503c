"""What holds for a whole project, and how it and the items' definitions are stored."""

import json
import math
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from rotstift.answers import METHODS
from rotstift.errors import InputError
from rotstift.imitation import Rubric, load_rubric, parse_rubric, score_imitations
from rotstift.imitation.api import OWN_SCORERS
from rotstift.language.codes import language_code
from rotstift.language.items import stored_languages
from rotstift.project.storage.store import Store
from rotstift.records import Item, Kind, Missing, Scale

DEFAULT_SCALE = Scale((0.0, 0.5, 1.0))
MAX_WEIGHT = 1000

_OF_METHOD = {
    Kind.SHORT_ANSWER: ("method", "embeddings", "fold_sharp_s", "threshold", "budget", "seed"),
    Kind.IMITATION: ("scorer", "rubric", "rubric_text"),
}
_parsed = lru_cache(maxsize=32)(parse_rubric)


@dataclass(frozen=True, slots=True)
class Settings:
    title: str = ""
    simulated: bool = False
    language: str = ""  # of the items that name none; without it, each takes the language found in its texts
    target: float = 0.95
    method: str = "adaptive"
    embeddings: bool = True
    fold_sharp_s: bool = False
    threshold: float | None = None
    budget: float | None = None
    seed: int = 0
    scorer: str = "hybrid"
    rubric: str = "weit"
    rubric_text: str = ""  # filled from `rubric`, so that neither an update nor a lost file changes it
    levels: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()  # the lowest total of each level but the first
    missing: str = Missing.OPEN
    origin: str = ""  # random; a package keeps that of the project which it came from
    package_for: str = ""  # in a package, the id of its rater
    copied_from: str = ""  # the name of a dropped file of which this project is a copy

    def __post_init__(self) -> None:
        if not 0.5 <= self.target <= 1:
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
        if not self.rubric_text:
            object.__setattr__(self, "rubric_text", load_rubric(self.rubric).text)
        self.load_rubric()

    def changed(self, **changes: Any) -> "Settings":
        """With these fields as a user gave them: a language by any of its names, a rubric by its name or path."""
        if "language" in changes:
            changes["language"] = language_code(changes["language"] or "")
        if "rubric" in changes:
            changes = {"rubric_text": ""} | changes | {"rubric": str(changes["rubric"])}
        return replace(self, **changes)

    def language_of(self, item: Item) -> str:
        """The code of the language that an item is graded in; empty where that is unclear."""
        return stored_languages([item], self.language).codes[item.id]

    def _check_levels(self) -> None:
        if (self.levels or self.cuts) and not (self.cuts and len(set(self.levels) - {""}) == len(self.cuts) + 1):
            raise InputError("Give at least two levels, each with a name of its own and, but for the lowest, a cut.")
        if not all(map(math.isfinite, self.cuts)) or any(low >= high for low, high in pairwise(self.cuts)):
            raise InputError("The cut scores must rise from each level to the next.")

    def of_method(self, kind: Kind) -> "Settings":
        """Only those that the method for this kind of item depends on."""
        return Settings(**{name: getattr(self, name) for name in _OF_METHOD[kind]})

    def load_rubric(self) -> Rubric:
        return _parsed(self.rubric_text, self.rubric)


def check_item(item: Item, settings: Settings) -> None:
    if not 0 <= item.weight <= MAX_WEIGHT:
        raise InputError("The weight of item {item} must lie between 0 and {most}.", item=item.id, most=MAX_WEIGHT)
    if item.included and item.kind is Kind.IMITATION:
        if not item.stimulus.strip():
            raise InputError("Item {item} is an imitation item, and needs its stimulus.", item=item.id)
        if not settings.language_of(item):
            raise InputError(
                "The language of item {item} is unclear. Choose it on the page, or name it with --language.",
                item=item.id,
            )
        # Refuses a rubric, language and scorer that do not go together.
        score_imitations([], settings.load_rubric(), settings.language_of(item), settings.scorer)


def read_settings(store: Store) -> Settings:
    stored = {name: json.loads(value) for name, value in store.rows("SELECT name, value FROM settings")}
    stored.update(levels=tuple(stored["levels"]), cuts=tuple(stored["cuts"]))
    return Settings(**stored)


def write_settings(store: Store, settings: Settings) -> None:
    values = ((name, json.dumps(value)) for name, value in asdict(settings).items())
    with store.transaction():
        store.write_many("INSERT OR REPLACE INTO settings VALUES (?, ?)", values)
        store.write("INSERT OR IGNORE INTO rubrics (name, text) VALUES (?, ?)", settings.rubric, settings.rubric_text)


def read_rubrics(store: Store) -> list[Rubric]:
    """Every rubric that the project has had, the earliest first."""
    return [_parsed(text, name) for name, text in store.rows("SELECT name, text FROM rubrics ORDER BY id")]


def item_to_json(item: Item) -> str:
    scale = item.scale
    return json.dumps(
        asdict(item) | {"scale": scale and scale.grades, "lower_is_better": scale and scale.lower_is_better}
    )


def item_from_json(text: str) -> Item:
    stored = json.loads(text)
    lower_is_better = stored.pop("lower_is_better", None)
    stored |= {
        "kind": Kind(stored["kind"]),
        "references": tuple(stored["references"]),
        "keywords": tuple(stored["keywords"]),
        "scale": stored["scale"] and Scale(tuple(stored["scale"]), lower_is_better),
    }
    return Item(**stored)

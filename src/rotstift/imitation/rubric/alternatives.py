"""The settings of a rubric that adapting may change, and changing them in the file's own text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import Item, Table

from rotstift.imitation.results import Category
from rotstift.imitation.rubric.model import Rubric, parse_rubric

_LENIENCIES = (-3.0, -1.5, 0.0, 1.5, 3.0)
_EITHER = (True, False)
_WORD_SETTINGS: Mapping[str, Mapping[str, Iterable[Any]]] = {
    "text": {
        "first_attempt_only": _EITHER,
        "umlaut_digraphs": _EITHER,
        "ss_for_sharp_s": _EITHER,
        "digits_for_numbers": _EITHER,
    },
    "counting": {"capitals_once": _EITHER, "once_per_phrase": _EITHER},
    "typos": {"real_words_count": _EITHER, "doubled_letters": _EITHER},
}
_LEVEL_SETTINGS: Mapping[str, Mapping[str, Iterable[Any]]] = {
    "typos": {"tolerated": (0, 1, 2, 3)},
    "loss": {
        "least_repeated": (0.4, 0.5, 0.51, 0.6),
        "repeated_correctly": _EITHER,
        "several_omitted": (2, 3),
        "much_omitted_short": (2, 3, 4, 5),
    },
    "accumulation": {"count": (2, 3), "repeatedly": _EITHER},
    "leniency": {"grammar": _LENIENCIES, "sense": _LENIENCIES, "loss": _LENIENCIES},
}


class Setting(NamedTuple):
    """One line of a rubric file with a new value, and the value that it had."""

    section: str
    key: str
    value: Any
    was: Any

    def __str__(self) -> str:
        return f"[{self.section}] {self.key} = {_toml(self.value)} (was {_toml(self.was)})"


def _toml(value: Any) -> str:
    return str(tomlkit.item(value).as_string())


def alternatives(rubric: Rubric, present: Iterable[Category]) -> list[Setting]:
    """Each single change worth trying, for responses in which these categories occur."""
    return [setting for setting in _settings(rubric, sorted(set(present))) if setting.value != setting.was]


def _settings(rubric: Rubric, present: Iterable[Category]) -> Iterator[Setting]:
    if rubric.method == "meaning":
        for value in (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0):
            yield Setting("meaning", "leniency", value, rubric.meaning.leniency)
        return
    grades = rubric.scale.grades
    for category in present:
        if rubric.levels:
            place = grades.index(rubric.levels[category])
            nearby = grades[max(place - 2, 0) : place + 3]
            yield from (Setting("levels", category.value, grade, grades[place]) for grade in nearby)
        else:
            yield from (Setting("costs", category.value, cost, rubric.costs[category]) for cost in (0, 0.5, 1, 2))
    for table in (_WORD_SETTINGS, _LEVEL_SETTINGS) if rubric.levels else (_WORD_SETTINGS,):
        for section, keys in table.items():
            current = rubric.preparation if section == "text" else getattr(rubric, section)
            for key, values in keys.items():
                yield from (Setting(section, key, value, getattr(current, key)) for value in values)
    adding = list(rubric.accumulation.levels)
    for dropped in (*([level] for level in adding), adding):
        yield Setting("accumulation", "levels", [level for level in adding if level not in dropped], adding)


def with_settings(rubric: Rubric, settings: Iterable[Setting]) -> Rubric:
    """The rubric's file with these lines changed and marked. All else stays as the user wrote it."""
    document: Any = tomlkit.parse(rubric.text.removeprefix("\ufeff"))
    for setting in settings:
        table = document.setdefault(setting.section, tomlkit.table())
        table[setting.key] = setting.value
        if isinstance(table, Table) and isinstance(line := table.item(setting.key), Item):
            line.comment(f"adapted to the raters; was {_toml(setting.was)}")
    identity = parse_rubric(tomlkit.dumps(document), rubric.name).identity
    document["adapted"] = {"standard": rubric.standard, "identity": identity}
    document["adapted"].comment("people's scores under the original rubric hold under this one")
    return parse_rubric(tomlkit.dumps(document), rubric.name)

"""The settings of a rubric that adapting may change, and changing them in the file's own text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from rotstift.imitation.results import Category
from rotstift.imitation.rubric.model import Rubric, parse_rubric

_LENIENCIES = (-3.0, -1.5, 0.0, 1.5, 3.0)
_MEANING_LENIENCIES = (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0)
_COSTS = (0, 0.5, 1, 2)
# How many grades up or down the level of a category may move.
_MOST_GRADES_MOVED = 2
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
    import tomlkit

    return str(tomlkit.item(value).as_string())


def alternatives(rubric: Rubric, present: Iterable[Category]) -> list[Setting]:
    """Return each single change of a setting that is worth trying, where these categories occur."""
    return [setting for setting in _settings(rubric, sorted(set(present))) if setting.value != setting.was]


def _settings(rubric: Rubric, present: Iterable[Category]) -> Iterator[Setting]:
    if rubric.method == "meaning":
        for value in _MEANING_LENIENCIES:
            yield Setting("meaning", "leniency", value, rubric.meaning.leniency)
        return
    grades = rubric.scale.grades
    for category in present:
        if rubric.levels:
            grade_index = grades.index(rubric.levels[category])
            nearby = grades[max(grade_index - _MOST_GRADES_MOVED, 0) : grade_index + _MOST_GRADES_MOVED + 1]
            yield from (Setting("levels", category.value, grade, grades[grade_index]) for grade in nearby)
        else:
            yield from (Setting("costs", category.value, cost, rubric.costs[category]) for cost in _COSTS)
    current = {
        "text": asdict(rubric.preparation),
        "counting": asdict(rubric.counting),
        "typos": asdict(rubric.typos),
        "loss": asdict(rubric.loss),
        "accumulation": asdict(rubric.accumulation),
        "leniency": asdict(rubric.leniency),
    }
    sections = list(_WORD_SETTINGS.items())
    if rubric.levels:
        sections += _LEVEL_SETTINGS.items()
    for section, keys in sections:
        for key, values in keys.items():
            yield from (Setting(section, key, value, current[section][key]) for value in values)
    adding = list(rubric.accumulation.levels)
    for dropped in adding:
        yield Setting("accumulation", "levels", [level for level in adding if level != dropped], adding)
    yield Setting("accumulation", "levels", [], adding)


def with_settings(rubric: Rubric, settings: Iterable[Setting]) -> Rubric:
    """Return the rubric with these lines of its file changed and marked. All else stays as the user wrote it."""
    import tomlkit
    from tomlkit.items import Item, Table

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

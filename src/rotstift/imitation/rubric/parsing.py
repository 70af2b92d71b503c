"""Reading a table of a rubric file, with errors that name the place."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.records import Scale

MAX_NUMBER = 1_000_000
_QUOTED_CHARACTERS = 80

Settings = TypeVar("Settings")


def between(default: float, lowest: float, highest: float) -> Any:
    """Declare a numeric setting with its bounds."""
    return field(default=default, metadata={"bounds": (lowest, highest)})


@dataclass(frozen=True, slots=True)
class RubricTable:
    """One table of a rubric file. Its methods return checked values, or raise an error that names the setting."""

    file: str
    title: str
    table: Mapping[str, Any]

    def section(self, key: str) -> "RubricTable":
        table = self.table.get(key, {})
        title = f"{self.title}.{key}" if self.title else key
        if not isinstance(table, dict):
            raise self.error(key, Message("a section that begins with [{title}]", title=title))
        return RubricTable(self.file, title, table)

    def read(self, expected: type[Settings]) -> Settings:
        """Fill a dataclass. A setting that the file leaves out keeps its default."""
        fields = {setting.name: setting for setting in dataclasses.fields(expected)}  # type: ignore[arg-type]
        self.allow(fields)
        return expected(**{key: self._setting(fields[key]) for key in self.table})

    def _setting(self, setting: "dataclasses.Field[Any]") -> Any:
        if "choices" in setting.metadata:
            return self.choice(setting.name, setting.metadata["choices"])
        return self.value(setting.name, setting.type, setting.metadata.get("bounds"))

    def allow(self, keys: Collection[str]) -> None:
        """Refuse every key but these."""
        for key in self.table:
            if key not in keys:
                raise InputError(
                    "{file}: {setting} is not a setting. Check its spelling; the settings here are: {known}.",
                    file=self.file,
                    setting=self._place(key[:_QUOTED_CHARACTERS]),
                    known=", ".join(keys),
                )

    def value(self, key: str, expected: Any, bounds: tuple[float, float] | None = None) -> Any:
        """Return a value of the `expected` type, which is one of `_TYPE_NAMES`."""
        value = self.table.get(key)
        if not _fits(value, expected):
            raise self.error(key, _TYPE_NAMES[expected])
        if bounds and not bounds[0] <= value <= bounds[1]:  # type: ignore[operator]
            raise self.error(key, Message("a number from {lowest} to {highest}", lowest=bounds[0], highest=bounds[1]))
        return tuple(value) if isinstance(value, list) else value

    def choice(self, key: str, choices: Collection[str]) -> str:
        value = self.table.get(key)
        if not isinstance(value, str) or value not in choices:
            raise self.error(key, Message("one of {choices}", choices=", ".join(f'"{name}"' for name in choices)))
        return value

    def grade(self, key: str, value: float, scale: Scale) -> float:
        if value not in scale.grades:
            raise self.error(key, Message("on the scale {scale}", scale=scale))
        return scale.grades[scale.grades.index(value)]

    def error(self, key: str, wanted: Message) -> InputError:
        """Return the error for a setting that is missing, or is not what is `wanted`."""
        values = {"file": self.file, "setting": self._place(key), "wanted": wanted}
        if key not in self.table:
            return InputError("{file}: {setting} is missing. Add it; it must be {wanted}.", **values)
        return InputError("{file}: {setting} must be {wanted}. Correct it in the file.", **values)

    def _place(self, key: str) -> str:
        return f"[{self.title}] {key}" if self.title else key


_TYPE_NAMES: dict[Any, Message] = {
    bool: Message("true or false"),
    int: Message("a whole number"),
    float: Message("a number"),
    str: Message("text in quotation marks"),
    tuple[str, ...]: Message("a list of texts in square brackets"),
    tuple[float, ...]: Message("a list of numbers in square brackets"),
}


def _fits(value: object, expected: Any) -> bool:
    if expected in (tuple[str, ...], tuple[float, ...]):
        return isinstance(value, list) and all(_fits(member, expected.__args__[0]) for member in value)
    if expected is float:
        return isinstance(value, int | float) and type(value) is not bool and abs(value) <= MAX_NUMBER
    return type(value) is expected

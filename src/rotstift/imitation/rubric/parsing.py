"""Reading a table of a rubric file, with errors that name the place."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.records import Scale

MAX_NUMBER = 1_000_000

Settings = TypeVar("Settings")


def between(default: float, lowest: float, highest: float) -> Any:
    """A numeric setting with its bounds."""
    return field(default=default, metadata={"bounds": (lowest, highest)})


@dataclass(frozen=True, slots=True)
class Section:
    """One table of a rubric file. Its methods return checked values, or raise an error that names the setting."""

    file: str
    title: str
    table: Mapping[str, Any]

    def section(self, key: str) -> "Section":
        table = self.table.get(key, {})
        if not isinstance(table, dict):
            raise self.fault(key, Message("a section that begins with [{title}]", title=key))
        return Section(self.file, key, table)

    def read(self, kind: type[Settings]) -> Settings:
        """Fill a dataclass. A setting that the file leaves out keeps its default."""
        fields = {setting.name: setting for setting in dataclasses.fields(kind)}  # type: ignore[arg-type]
        self.allow(fields)
        return kind(**{key: self._setting(fields[key]) for key in self.table})

    def _setting(self, setting: "dataclasses.Field[Any]") -> Any:
        if "choices" in setting.metadata:
            return self.choice(setting.name, setting.metadata["choices"])
        return self.value(setting.name, setting.type, setting.metadata.get("bounds"))

    def allow(self, keys: Collection[str]) -> None:
        for key in self.table:
            if key not in keys:
                raise InputError(
                    "{file}: {setting} is not a setting. Check its spelling; the settings here are: {known}.",
                    file=self.file,
                    setting=self._place(key[:80]),
                    known=", ".join(keys),
                )

    def value(self, key: str, kind: Any, bounds: tuple[float, float] | None = None) -> Any:
        """`kind` is bool, int, float, str, tuple[str, ...] or tuple[float, ...]."""
        value = self.table.get(key)
        if not _fits(value, kind):
            raise self.fault(key, _KIND_NAMES[kind])
        if bounds and not bounds[0] <= value <= bounds[1]:  # type: ignore[operator]
            raise self.fault(key, Message("a number from {lowest} to {highest}", lowest=bounds[0], highest=bounds[1]))
        return tuple(value) if isinstance(value, list) else value

    def choice(self, key: str, choices: Collection[str]) -> str:
        value = self.table.get(key)
        if not isinstance(value, str) or value not in choices:
            raise self.fault(key, Message("one of {choices}", choices=", ".join(f'"{c}"' for c in choices)))
        return value

    def grade(self, key: str, value: float, scale: Scale) -> float:
        if value not in scale.grades:
            raise self.fault(key, Message("on the scale {scale}", scale=scale))
        return scale.grades[scale.grades.index(value)]

    def fault(self, key: str, wanted: Message) -> InputError:
        values = {"file": self.file, "setting": self._place(key), "wanted": wanted}
        if key not in self.table:
            return InputError("{file}: {setting} is missing. Add it; it must be {wanted}.", **values)
        return InputError("{file}: {setting} must be {wanted}. Correct it in the file.", **values)

    def _place(self, key: str) -> str:
        return f"[{self.title}] {key}" if self.title else key


_KIND_NAMES: dict[Any, Message] = {
    bool: Message("true or false"),
    int: Message("a whole number"),
    float: Message("a number"),
    str: Message("text in quotation marks"),
    tuple[str, ...]: Message("a list of texts in square brackets"),
    tuple[float, ...]: Message("a list of numbers in square brackets"),
}


def _fits(value: object, kind: Any) -> bool:
    if kind in (tuple[str, ...], tuple[float, ...]):
        return isinstance(value, list) and all(_fits(member, kind.__args__[0]) for member in value)
    if kind is float:
        return isinstance(value, int | float) and type(value) is not bool and abs(value) <= MAX_NUMBER
    return type(value) is kind

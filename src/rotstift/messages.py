"""Sentences for users, kept apart from their values so that each reader gets them in their own language."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import polib

INTERFACE_LANGUAGES = ("en", "de")


class Notation(NamedTuple):
    """The signs with which a language writes numbers."""

    decimal: str = "."
    thousands: str = ","
    percent: str = "%"


_NOTATIONS = {"de": Notation(",", ".", "\N{NO-BREAK SPACE}%")}


def notation(language: str) -> Notation:
    return _NOTATIONS.get(language, Notation())


def decimal_sign(number: str, language: str) -> str:
    """Replace the decimal points in written numbers by the language's own sign."""
    return number.replace(".", notation(language).decimal)


@cache
def _translations(language: str) -> dict[str, str]:
    """Read a language's catalogue. English is the source and has none."""
    if language not in INTERFACE_LANGUAGES[1:]:
        return {}
    source = Path(__file__).parent.joinpath("locale", f"{language}.po").read_text(encoding="utf-8")
    return {entry.msgid: entry.msgstr for entry in polib.pofile(source).translated_entries()}


class Localised:
    """A value that each language writes in its own way."""

    __slots__ = ()

    def text(self, language: str = "en") -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.text()


class Message(Localised):
    """A literal English template with `{named}` values, which may be messages themselves."""

    __slots__ = ("_texts", "template", "values")

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values
        self._texts: dict[str, str] = {}  # many responses share one reason

    def text(self, language: str = "en") -> str:
        if language not in self._texts:
            values = {name: _written(value, language) for name, value in self.values.items()}
            self._texts[language] = _translations(language).get(self.template, self.template).format(**values)
        return self._texts[language]

    def __repr__(self) -> str:
        return f"Message({self.text()!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.template, self.values) == (other.template, other.values)

    def __hash__(self) -> int:
        return hash(self.template)


def _written(value: object, language: str) -> object:
    if isinstance(value, float):
        return decimal_sign(f"{value:.15g}", language)
    return value.text(language) if isinstance(value, Localised) else value

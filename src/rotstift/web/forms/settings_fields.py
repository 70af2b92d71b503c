"""A project's settings as the fields of the page Settings, and back."""

from collections.abc import Callable, Mapping
from typing import Any

from rotstift.errors import InputError
from rotstift.imitation import RUBRIC_NAMES, load_rubric
from rotstift.language.codes import language_code, language_name
from rotstift.messages import Localised, Message, decimal_sign
from rotstift.project import Project, fingerprint
from rotstift.project.raters import OWNER
from rotstift.project.settings import Settings
from rotstift.records import format_number
from rotstift.web.forms.fields import Field
from rotstift.web.routing.visit import SHORT_FIELD_CHARACTERS, decimal_number

MAX_TITLE_CHARACTERS = 100
# Rounding to these digits removes the noise of dividing a percentage by 100.
_SHARE_DIGITS = 8

_METHODS = {"adaptive": Message("Learn from each decision"), "paper": Message("Cluster once (Horbach et al. 2014)")}
_SCORERS = {"hybrid": Message("Rules and a language model"), "rules": Message("Rules alone")}


def fields(project: Project, language: str) -> dict[str, Field]:
    """Return the fields by name, written in the reader's `language`."""

    def number(value: float | None, factor: int = 1) -> str:
        return "" if value is None else decimal_sign(format_number(value * factor), language)

    settings = project.settings
    return {
        "title": Field(Message("Title"), settings.title),
        "owner": Field(
            Message("Your name, as it will stand beside your grades"), project.raters.get(OWNER).name_in(language)
        ),
        "target": Field(Message("Target accuracy in percent"), number(settings.target, 100)),
        "language": Field(
            Message("Language of the items that name none"), language_name(settings.language).text(language)
        ),
        "method": Field(Message("Method"), settings.method, _METHODS),
        "budget": Field(Message("Budget in percent of the answers"), number(settings.budget, 100)),
        "threshold": Field(Message("Or a similarity threshold from 0 to 1"), number(settings.threshold)),
        "embeddings": Field.checkbox(
            Message("Compare meanings with a language model, not only the wording"), settings.embeddings
        ),
        "fold_sharp_s": Field.checkbox(
            Message("Treat ß and ss as the same, even in Maße and Masse"), settings.fold_sharp_s
        ),
        "tolerant_gaps": Field.checkbox(
            Message("Spelling-tolerant: a misspelt key is right, unless it makes another word"), settings.tolerant_gaps
        ),
        "scorer": Field(Message("Scorer"), settings.scorer, _SCORERS),
        "rubric": _rubric(settings),
    }


def _rubric(settings: Settings) -> Field:
    """Return the list of the shipped rubrics, after the project's own where that is none of them."""
    name, text = settings.rubric, settings.rubric_text
    shipped: dict[str, Localised | str] = {other: other for other in RUBRIC_NAMES}
    if name in shipped:
        if text == load_rubric(name).text:
            return Field(Message("Rubric"), name, shipped)
        shipped[name] = Message("{rubric}, as it comes with Rotstift now", rubric=name)
    stored = fingerprint(text)
    return Field(Message("Rubric"), stored, {stored: Message("{rubric}, as in this project", rubric=name), **shipped})


def shipped_rubric(name: str) -> str:
    """Return the name if it is that of a shipped rubric. A name from the page must never be read as a path."""
    if name not in RUBRIC_NAMES:
        raise InputError("There is no rubric “{name}”. Choose one from the list.", name=name[:SHORT_FIELD_CHARACTERS])
    return name


def _share(percent: str) -> float:
    return round(decimal_number(percent.removesuffix("%")) / 100, _SHARE_DIGITS)


_READERS: dict[str, Callable[[str], object]] = {
    "title": lambda text: text[:MAX_TITLE_CHARACTERS],
    "target": _share,
    "language": language_code,
    "method": str,
    "budget": lambda text: _share(text) if text else None,
    "threshold": lambda text: decimal_number(text) if text else None,
    "embeddings": bool,
    "fold_sharp_s": bool,
    "tolerant_gaps": bool,
    "scorer": str,
}


def edited(changed: Mapping[str, str], stored: Mapping[str, Field]) -> dict[str, Any]:
    """Return the new values of `Settings` in the changed fields, but for the rubric. A title cannot be emptied."""
    values = {}
    for name, read in _READERS.items():
        if name in changed and (changed[name] or name != "title"):
            try:
                values[name] = read(changed[name])
            except InputError as error:
                raise InputError("{field}: {problem}", field=stored[name].label, problem=error.message) from error
    return values

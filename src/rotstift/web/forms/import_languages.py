"""The languages on the import page: what was found, and what the user makes of it."""

from collections.abc import Sequence
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.language.codes import language_code
from rotstift.language.items import LanguageGroup, choose_languages
from rotstift.project.settings import Settings
from rotstift.tables import Sitting


def language_groups(sitting: Sitting, settings: Settings) -> list[LanguageGroup]:
    """Group the items that will be graded by their language. The page has a list to choose from for each group."""
    among = settings.load_rubric().languages
    languages = choose_languages(sitting.items, sitting.responses, settings.language, among=among)
    return languages.of(item.id for item in sitting.items if item.included).groups()


def with_chosen(sitting: Sitting, settings: Settings, names: Sequence[str]) -> tuple[Sitting, str]:
    """Return the sitting and the project's language, given a choice for each group. One left alone stays a guess."""
    if not names:
        return sitting, settings.language
    groups = language_groups(sitting, settings)
    if len(names) != len(groups):
        raise InputError("The file has been read again since. Reload this page.")
    codes = map(language_code, names)
    chosen = {
        item: code for group, code in zip(groups, codes, strict=True) if code != group.code for item in group.items
    }
    if chosen and len(groups) == 1 and not any(item.language for item in sitting.items):
        return sitting, language_code(names[0])
    items = [replace(item, language=chosen.get(item.id, item.language)) for item in sitting.items]
    return replace(sitting, items=items), settings.language

"""Language codes and names: from whatever a user calls a language to its code, and back."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from string import ascii_lowercase

from rotstift.errors import InputError
from rotstift.language.languages import codes_with_grammar, get_language
from rotstift.language.spelling import without_accents
from rotstift.messages import Localised, Message

_TAG = re.compile(r"([a-z]{2,3})(?:[-_.@][-_.@a-z0-9]+)?")
_BETWEEN_NAMES = re.compile(r"\s*[/,;+&|]\s*| (?:and|und|or|oder) ")
_ALSO_LISTED = ("grc", "gsw", "hsb", "nds", "yue")
_LONGEST_NAME, _QUOTED_CHARACTERS = 80, 40
# Codes for "undetermined", "several", "uncoded" and "not language".
_PLACEHOLDERS = frozenset({"und", "mul", "mis", "zxx"})


def language_code(name: str) -> str:
    """Return a language's plain code: `de` for `de-DE`, `deu`, `Deutsch` and `German`. Blank stays blank."""
    code = code_if_known(name)
    if name.strip() and not code:
        raise InputError(
            "“{name}” is not a language. Give its name or its code, such as German or de.",
            name=name.strip()[:_QUOTED_CHARACTERS],
        )
    return code


def code_if_known(name: str) -> str:
    """Return what `language_code` does, but a blank for what is no language."""
    name = name.strip().lower()
    tag = _TAG.fullmatch(name)
    # Most runs name one of these, and need not wait for the registry of all languages.
    if tag and tag[1] in codes_with_grammar():
        return tag[1]
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        return ""
    code = (_by_code(tag[1]) if tag else "") or _by_name(name)
    return "" if code in _PLACEHOLDERS else code


def _by_code(code: str) -> str:
    import langcodes

    language = langcodes.Language.get(code).prefer_macrolanguage()
    return (language.language or "") if language.is_valid() and _is_taught(language.language) else ""


def _by_name(name: str) -> str:
    """Return the code for the name of one language, or a blank."""
    # The library reads only a name's beginning, and would take `German/English` for German.
    codes = {_named(part) for part in _BETWEEN_NAMES.split(name)} - {""}
    return "" if len(codes) > 1 else _named(name) or _by_unaccented_name().get(name, "")


def _named(name: str) -> str:
    import langcodes

    try:
        return _by_code(langcodes.find(name).language or "und")
    except LookupError:
        return ""


@cache
def _by_unaccented_name() -> dict[str, str]:
    """Map names such as `espanol` and `aleman` to their codes, for the languages that have a grammar."""
    names = (
        (language_name(code).text(tongue), code) for code in codes_with_grammar() for tongue in codes_with_grammar()
    )
    return {without_accents(name).lower(): code for name, code in names}


def _is_taught(code: str | None) -> bool:
    """Tell whether a language is known well enough to have a German name.

    Among the 7,000 without one, nearly any three letters are a code.
    """
    from language_data.names import code_to_names

    return code is not None and "de" in code_to_names(code)


@cache
def language_choices(interface: str) -> list[tuple[str, str]]:
    """Return the codes and names to offer, sorted by name: all languages with a two-letter code, and a few more."""
    two_letters = {_by_code(first + second) for first, second in product(ascii_lowercase, repeat=2)}
    codes = {*two_letters, *_ALSO_LISTED} - {""}
    names = ((code, language_name(code).text(interface)) for code in codes)
    return sorted(names, key=lambda choice: without_accents(choice[1]).casefold())


@dataclass(frozen=True, slots=True)
class _Name(Localised):
    """A language's name, which is put into the interface language when it is shown."""

    code: str

    def text(self, language: str = "en") -> str:
        code = code_if_known(self.code)
        if language in get_language(code).names:
            return get_language(code).names[language]
        import langcodes

        return langcodes.Language.get(code).language_name(language) if code else self.code


def language_name(code: str) -> Localised:
    """Return a language's name for a message: `German` in an English one, `Deutsch` in a German one."""
    return _Name(code)


def language_label(code: str) -> Message:
    """Return a language's name with its code: `German (de)`."""
    return Message("{name} ({code})", name=language_name(code), code=code)

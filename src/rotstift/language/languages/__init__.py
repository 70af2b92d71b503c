"""One folder per language, named by its code. A language without a folder gets the neutral defaults.

- `words.toml` lists its negations and numerals, and for imitations its fillers, function words and contrasts.
- `grammar.toml`, if there is one, holds what telling right grammar from wrong takes.
- `rules.py`, if there is one, holds a subclass of `Language`, which is entered in `_OWN_RULES` below.

docs/languages.md and docs/rubrics.md explain each setting.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from rotstift.language.base import Language
from rotstift.language.languages.de.rules import German
from rotstift.language.languages.en.rules import English
from rotstift.language.languages.es.rules import Spanish
from rotstift.language.languages.ja.rules import Japanese
from rotstift.language.languages.ko.rules import Korean
from rotstift.language.languages.zh.rules import Chinese

_OWN_RULES: dict[str, type[Language]] = {
    "de": German,
    "en": English,
    "es": Spanish,
    "ja": Japanese,
    "ko": Korean,
    "zh": Chinese,
}
_FOLDER = Path(__file__).parent
_PLAIN_CODE = re.compile(r"[a-z]{2,3}(?=$|[-_])")


def get_language(code: str) -> Language:
    """Return the language with this code, whatever its region. Anything that is no code gives the neutral language."""
    plain = _PLAIN_CODE.match(code.lower())
    return _load(plain[0] if plain else "")


@cache
def codes_with_grammar() -> tuple[str, ...]:
    """Return the codes of the languages that have a `grammar.toml`."""
    return tuple(sorted(file.parent.name for file in _FOLDER.glob("*/grammar.toml")))


@cache
def _load(code: str) -> Language:
    data: dict[str, Any] = {}
    for file in (_FOLDER / code).glob("*.toml"):
        data |= tomllib.loads(file.read_text(encoding="utf-8"))
    return _OWN_RULES.get(code, Language)(code, data)

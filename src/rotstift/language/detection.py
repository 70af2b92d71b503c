"""Finding the language of texts."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from rotstift.language.codes import code_if_known

_MOST_CHARACTERS = 5000
_SURE = 0.9


def find_language(texts: Iterable[str]) -> str | None:
    """The code of the language that the texts are in; None where that is unclear."""
    code, chance = _identifier().classify(" ".join(dict.fromkeys(texts))[:_MOST_CHARACTERS])
    return (code_if_known(code) or None) if chance >= _SURE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

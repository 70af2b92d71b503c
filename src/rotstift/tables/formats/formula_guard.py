"""The apostrophe that keeps a spreadsheet from taking text for a formula."""

import re
from collections.abc import Collection

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r\n])")
_HARMLESS = re.compile(r"-|[-+][\d.,]+")


def mask(text: str) -> str:
    """Put an apostrophe before text that looks like a formula. Masked text gets another, so that this is reversible."""
    return "'" + text if _FORMULA.match(text) else text


def unmask(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_masked(column: Collection[str]) -> bool:
    """Return whether a column's writer masked formulas.

    A writer that masks does so throughout: beside a bare `=1+1`, the apostrophe in `'=2` was typed.
    """
    formulas = [text for text in filter(_FORMULA.match, column) if not _HARMLESS.fullmatch(text)]
    return bool(formulas) and all(text.startswith("'") for text in formulas)

"""Keyboard layouts, and which keys lie beside each other."""

from collections.abc import Mapping
from functools import cache

_ROWS = {
    "qwertz": ("1234567890ß", "qwertzuiopü", "asdfghjklöä", "yxcvbnm"),
    "qwerty": ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"),
    "qwerty-es": ("1234567890", "qwertyuiop", "asdfghjklñ", "zxcvbnm"),
    "azerty": ("1234567890", "azertyuiop", "qsdfghjklm", "wxcvbn"),
}
KEYBOARD_NAMES = tuple(_ROWS)
# Each row is shifted to the right of the one above, so a key touches two keys above and two below.
_TOUCHING = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


@cache
def neighbours(keyboard: str) -> Mapping[str, frozenset[str]]:
    """Map each key of a layout to the keys that it touches."""
    keys = {(y, x): key for y, row in enumerate(_ROWS[keyboard]) for x, key in enumerate(row)}
    return {
        key: frozenset(keys[y + down, x + right] for down, right in _TOUCHING if (y + down, x + right) in keys)
        for (y, x), key in keys.items()
    }

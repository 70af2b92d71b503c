import pytest

from rotstift.language import codes_with_grammar, get_language
from rotstift.language.keyboards import KEYBOARD_NAMES, neighbours
from rotstift.language.spelling import is_typo


@pytest.mark.parametrize(
    ("right", "typed", "expected"),
    [
        ("lernt", "lenrt", True),
        ("lernt", "lernz", True),
        ("lernt", "lerny", False),
        ("lernt", "lertnt", True),
        ("lernt", "lrnt", True),
        ("lernt", "lern", False),
        ("kommt", "komt", False),
        ("herr", "her", True),
        ("lernt", "elrtn", False),
        ("lernt", "lernt", False),
    ],
)
def test_typos_on_qwertz(right, typed, expected):
    assert is_typo(right, typed, "qwertz") is expected


@pytest.mark.parametrize("keyboard", KEYBOARD_NAMES)
def test_keys_touch_each_other(keyboard):
    keys = neighbours(keyboard)
    assert all(key in keys[other] for key in keys for other in keys[key])
    assert keys["f"] == set("drtgvc")


def test_spelling_by_ear():
    german = get_language("de")
    assert german.sound("wohnung") == german.sound("vonunk") != german.sound("wanne")


@pytest.mark.parametrize(("code", "word", "count"), [("es", "ciudad", 2), ("es", "había", 3), ("en", "liked", 1)])
def test_syllables(code, word, count):
    assert get_language(code).syllables(word) == count


@pytest.mark.parametrize("code", codes_with_grammar())
def test_grammars_are_consistent(code):
    language = get_language(code)
    assert language.keyboard in KEYBOARD_NAMES
    assert all(part in language.listed for parts in language.contractions.values() for part in parts)

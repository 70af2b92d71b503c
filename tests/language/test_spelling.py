import pytest

from rotstift.language.keyboards import KEYBOARD_NAMES, neighbours
from rotstift.language.profile import profile, profile_codes
from rotstift.language.spelling import is_typo, sound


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
    german = profile("de")
    assert sound("wohnung", german) == sound("vonunk", german) != sound("wanne", german)


@pytest.mark.parametrize(("code", "word", "count"), [("es", "ciudad", 2), ("es", "había", 3), ("en", "liked", 1)])
def test_syllables(code, word, count):
    assert profile(code).syllables(word) == count


@pytest.mark.parametrize("code", profile_codes())
def test_profiles_are_consistent(code):
    language = profile(code)
    assert language.keyboard in KEYBOARD_NAMES
    assert all(part in language.listed for parts in language.contractions.values() for part in parts)

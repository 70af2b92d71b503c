import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotstift.language.text import answer_key, normalise, words


@pytest.mark.parametrize(
    "variants",
    [
        [
            "in Bonn",
            "In Bonn.",
            "in\u00a0Bonn",
            "in Bonn\u200b",
            " IN  BONN! ",
            "in Bo\u00adnn",
            "- in Bonn",
            "in Bonn…",
        ],
        ["Wie geht's?", "Wie geht’s", "wie geht´s"],
        ['"Faust"', "„Faust“", "»Faust«", "‚Faust‘", "Faust"],
        ["schön", "scho\u0308n", "SCHÖN"],
        ["-5", "−5", "–5.", "-５"],
        ["ja, gut", "ja,gut", "Ja - gut"],
        ["北京，中国。", "北京中国", "北京 中国"],
        ["दस किग्रा।", "दस किग्रा"],
        ["¿Qué?", "qué"],
        ["ΟΔΟΣ", "οδος"],
        ["am 3. Mai", "Am 3.Mai.", "am 3. Mai!"],
        ["um 7", "Um 7.", '"um 7"', "'um 7'."],
        ["the students' books", "The students’ books."],
        ["he said 'yes' twice", 'he said "yes" twice', "He said yes, twice!"],
        ["no - I do", "No, I do."],
    ],
)
def test_case_punctuation_and_typography_make_no_difference(variants):
    assert len({answer_key(text) for text in variants}) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ["-5", "5", "+5", ".5", "5%", "<5", ">5"],
        ["1,5", "15", "1.5", "1 5", "1/5", "1:5", "1-5", "1 - 5"],
        ["schön", "schon"],
        ["Maße", "Masse"],
        ["10²", "102"],
        ["007", "7"],
        ["students'", "students", "student's", "'students"],
        ["3. Mai", "3 Mai"],
        ["x - y", "x y", "x + y"],
        ["2x - (y + 1)", "2x (y + 1)"],
        ["x != 3", "x = 3", "x := 3"],
        ["5!", "5", "5'", '5"'],
        ["n!", "n", "!n"],
        ["f'(x)", "f(x)", "f''(x)"],
        ["we're", "were"],
        ["(1+2)*3", "1+2*3"],
        ["कल", "काल", "कील"],
        ["ไม่", "ไม้"],
        ["?", "-", "...", ""],
    ],
)
def test_differences_of_meaning_stay(texts):
    assert len({answer_key(text) for text in texts}) == len(texts)


def test_sharp_s_is_ss_only_on_request():
    assert answer_key("Fußball") != answer_key("FUSSBALL")
    assert answer_key("Fußball", fold_sharp_s=True) == answer_key("FUSSBALL", fold_sharp_s=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in\u00a0Bonn\u200b", ["in", "Bonn"]),
        ("es sind -1,5 Grad, geht's?", ["es", "sind", "-1,5", "Grad", "geht's"]),
        ("दस किग्रा", ["दस", "किग्रा"]),
        ("在Bonn住", ["在", "Bonn", "住"]),
    ],
)
def test_words(text, expected):
    assert words(normalise(text)) == expected


@given(st.text())
def test_only_a_blank_has_an_empty_key(text):
    assert bool(answer_key(text)) == bool(normalise(text))


@given(st.text(st.characters(max_codepoint=0x17F)))
def test_decomposed_text_has_the_same_key(text):
    assert answer_key(unicodedata.normalize("NFD", text)) == answer_key(text)

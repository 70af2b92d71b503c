import pytest

from rotstift.language.folding import folded, matches, search_words, searchable


@pytest.mark.parametrize(
    ("query", "text", "found"),
    [
        ("Fahrrad platt", "Ein Platten am Fahrrad.", True),
        ("Fahrrad platt", "Das Fahrrad ist kaputt.", False),
        ("faehrt", "Er fährt ab", True),
        ("fahrt", "Er fährt ab", True),
        ("fährt", "Er faehrt ab", True),
        ("STRASSE", "Straße", True),
        ("Straße", "strasse", True),
        ("soeur ecole", "L’école de ma sœur", True),
        ("Mueller,Lukasz", "Łukasz Müller", True),
        ("„Köln.“", "in Ko\u0308ln", True),
        ("3,5", "5 oder 3", False),
        ("?", "Wo?", True),
        ("?", "Wo", False),
        ("学校", "我在学校。", True),
    ],
)
def test_words_are_found_in_any_order_and_from_any_keyboard(query, text, found):
    assert matches(search_words(query), searchable(text)) == found


def test_folded_text_sorts_beside_its_plain_spelling():
    assert folded("Émile Østergård-Weiß") == "emile ostergard-weiss"

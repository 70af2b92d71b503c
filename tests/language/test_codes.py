import pytest

from rotstift.errors import InputError
from rotstift.language import get_language
from rotstift.language.codes import code_if_known, language_choices, language_code, language_name
from rotstift.messages import Message


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("de", ["de", " DE ", "de-DE", "DE_at", "de_DE.UTF-8", "deu", "ger", "Deutsch", "German", "German (Austria)"]),
        ("en", ["en-GB", "Englisch", "British English", "eng"]),
        ("es", ["español", "espanol", "Spanisch", "spa"]),
        ("zh", ["zh-Hant", "Mandarin", "中文"]),
        ("he", ["iw", "Hebräisch"]),
        ("", ["", "  "]),
    ],
)
def test_every_name_of_a_language_gives_its_code(code, names):
    assert [language_code(name) for name in names] == [code] * len(names)


@pytest.mark.parametrize(
    "name", ["xx", "foo", "und", "Deutch", "A2", "-", "../de", "Deutsch/Englisch", "\ud800", "x" * 999]
)
def test_what_is_no_language(name):
    assert code_if_known(name) == ""
    with pytest.raises(InputError, match="Give its name or its code"):
        language_code(name)


def test_a_message_names_a_language_in_its_readers():
    message = Message("{name}", name=language_name("es"))
    assert (message.text("en"), message.text("de")) == ("Spanish", "Spanisch")


@pytest.mark.parametrize("interface", ["en", "de"])
def test_each_name_in_the_list_means_its_code(interface):
    choices = dict(language_choices(interface))
    assert {"de", "ko", "la", "grc", "fil"} <= choices.keys()
    assert len(set(choices.values())) == len(choices)
    assert all(language_code(code) == code for code in choices)


def test_dictionaries_that_are_filed_under_another_code():
    assert get_language(language_code("Norwegian")).is_word("huset")
    assert get_language(language_code("Kroatisch")).zipf("kuća") > 4

import pytest

from rotstift.language import Familiarity, Language, WordClass, codes_with_grammar, get_language
from rotstift.language.entries import CaseChange, ChangedPhrase

GERMAN, ENGLISH = get_language("de"), get_language("en")


def parse(language, text):
    words = language.words(text)
    return language.parse(words, [language.look_up(word.lower()) for word in words], [""] * len(words))


def test_lemmas():
    assert (GERMAN.lemma("Häusern"), GERMAN.lemma("häusern"), ENGLISH.lemma("went")) == ("Haus", "Haus", "go")
    assert GERMAN.lemmas("Fahrt") == ("Fahrt", "fahren")
    assert GERMAN.is_word("Katze")
    assert not GERMAN.is_word("Katye")
    assert GERMAN.zipf("und") > GERMAN.zipf("Katze") > GERMAN.zipf("Katye") == 0


def test_a_region_makes_no_other_language():
    assert get_language("de-AT") is get_language("DE_ch") is GERMAN


@pytest.mark.parametrize("code", ["zz", "", "../de", "日本"])
def test_a_language_of_which_nothing_is_known(code):
    language = get_language(code)
    assert type(language) is Language
    assert (language.lemma("Häuser"), language.is_word("Häuser"), language.zipf("und")) == ("Häuser", False, 0)
    assert language.look_up("häuser").familiarity is Familiarity.UNKNOWN
    assert language.syllables("banana") == 3
    assert parse(language, "Due case").phrases == [None, None]


def test_a_language_without_a_grammar_has_its_dictionary_and_its_words():
    french = get_language("fr")
    assert "fr" not in codes_with_grammar()
    assert french.look_up("maisons").families == {"maisons", "maison"}
    assert ("pas" in french.negations, french.numerals["deux"]) == (True, "2")


def test_a_capital_marks_a_noun_only_in_german():
    assert parse(GERMAN, "Wir kaufen frisches Brot").classes[2:] == [WordClass.MODIFIER, WordClass.NOUN]
    assert WordClass.NOUN not in parse(ENGLISH, "We buy fresh Bread").classes
    assert GERMAN.keywords_among(["frisches", "Brot"]) == ["Brot"]
    assert ENGLISH.keywords_among(["fresh", "Bread"]) == ["fresh", "Bread"]


def test_compounds_and_digraphs_are_german():
    assert GERMAN.compound_head("katzenfenster").key == "fenster"
    assert ENGLISH.compound_head("kittenwindow") is None
    assert GERMAN.respellings("tuer", digraphs=True, sharp_s=True) == ["tuer", "tür"]
    assert ENGLISH.respellings("true", digraphs=True, sharp_s=True) == ["true"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("mit dem hund", "mit einem hund", CaseChange.NO_OBJECTION),
        ("mit dem hund", "mit den hund", CaseChange.WRONG),
        ("mit dem kollegen", "mit den kollegen", CaseChange.OTHER_NUMBER),
    ],
)
def test_german_cases(old, new, expected):
    phrase = ChangedPhrase(old.split(), new.split(), noun_replaced=False, noun_inflected=False, has_adjective=False)
    assert GERMAN.check_case(phrase) is expected
    assert ENGLISH.check_case(phrase) is CaseChange.NO_OBJECTION

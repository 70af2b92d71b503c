import subprocess
import sys

import pytest

from rotstift.language.detection import find_language
from rotstift.language.items import choose_languages, find_answer_language
from rotstift.records import Item, Response

GERMAN = ["Der Bus hatte Verspätung.", "Er hat den Wecker nicht gehört", "weil sein Fahrrad kaputt war"]
ENGLISH = ["She does not live in Boston", "he missed the early train", "because they were tired"]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Anna ist älter als Ben."),
        ("de", "ich hoffe dass sie kommen"),
        ("en", "she does not live in Boston"),
        ("es", "El libro está en la mesa."),
        ("fr", "Ma voisine promène son chien tous les soirs."),
        ("it", "Il libro è sul tavolo della cucina."),
        ("pt", "O livro está em cima da mesa."),
        ("nl", "De kinderen spelen in de tuin."),
        ("tr", "Çocuklar bahçede top oynuyor."),
        ("ru", "Дети играют в саду."),
        ("ko", "아이들이 정원에서 놀고 있습니다."),
        ("ja", "子供たちは庭で遊んでいます。"),
        ("zh", "孩子们每天都在花园里玩。"),
        ("sw", "Watoto wanacheza katika bustani kila siku asubuhi."),
    ],
)
def test_one_sentence_is_enough(code, text):
    assert find_language([text]) == code


@pytest.mark.parametrize(
    "texts", [[], [""], ["42", "3,5", "?"], ["Hotel"], ["Anna", "Paris"], ["a", "b", "c"], ["asdf qwer"], ["\ud800"]]
)
def test_thin_texts_are_unclear(texts):
    assert find_language(texts) is None


def test_two_languages_in_equal_parts_are_unclear_but_a_stray_answer_does_not_matter():
    assert find_language([*GERMAN, *ENGLISH]) is None
    assert find_language([*GERMAN, "I don't know"]) == "de"


@pytest.mark.parametrize(
    ("question", "answers", "code"),
    [
        ("Why was he late for his first lesson this morning? Answer in German.", GERMAN, "de"),
        ("Wo wohnt die Frau, und warum kommt sie zu spät?", ENGLISH, "en"),
        ("Wo wohnt Anna?", ["in Köln", "Bonn"], "de"),
        ("Wann beginnt der Unterricht?", ["um 7", "8"], "de"),
        ("Which animal do you see in the picture?", ["Hund"], None),
        ("", ["7", "8"], None),
    ],
)
def test_the_question_settles_a_doubt_but_never_outvotes_the_answers(question, answers, code):
    assert find_answer_language(question, [], answers) == code


def chosen(answers, given="", **languages):
    items = [Item(name, language=languages.get(name, "")) for name in answers]
    responses = [Response("1", name, text) for name, texts in answers.items() for text in texts]
    return choose_languages(items, responses, given)


def test_a_thin_item_takes_the_language_on_which_the_others_agree():
    assert chosen({"a": GERMAN, "b": ["7", "Paris"]}).codes == {"a": "de", "b": "de"}
    assert chosen({"a": GERMAN, "b": ["7", "Paris"], "c": ENGLISH}).codes == {"a": "de", "b": "", "c": "en"}


def test_gaps_that_are_each_too_thin_tell_their_language_together():
    gaps = {word: [word] for word in ["ist", "dem", "hat", "wir", "also", "bald"]}
    assert set(chosen(gaps).codes.values()) == {"de"}


def test_what_is_given_comes_first_and_the_notes_tell_it_from_what_was_found():
    answers = {"a": GERMAN, "b": ENGLISH}
    assert chosen(answers, "Spanisch", a="fr").codes == {"a": "fr", "b": "es"}
    assert list(map(str, chosen(answers, a="de").notes())) == [
        "Language of item “a”: German (de), as given.",
        "Language of item “b”: English (en), found from the texts.",
    ]


def test_scoring_plain_stimuli_and_naming_their_language_needs_no_slow_library(tmp_path):
    path = tmp_path / "study.csv"
    path.write_text("stimulus,response\nDer Zug kommt heute an.,Der Zug\nBring Wein.,Wein", encoding="utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "rotstift", "score", path, "--scorer", "rules"]
    # The first run may have to index the word lists.
    _, said = [subprocess.run(command, check=True, capture_output=True).stderr for _ in range(2)]
    assert b"German (de), found" in said
    assert [name for name in (b"py3langid", b"langcodes", b"wordfreq", b"numpy") if name in said] == []

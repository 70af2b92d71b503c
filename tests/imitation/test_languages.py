"""Without a language, each stimulus is scored in its own."""

import pytest

from rotstift import score_imitations
from rotstift.errors import InputError
from rotstift.imitation import compare_with_raters, stimulus_languages

GERMAN = "Der Zug kommt heute später.", "Der Zug kommt heute nicht später."
ENGLISH = "The children are playing in the garden.", "The children are not playing in the garden."
SPANISH = "El libro está en la mesa.", "El libro no está en la mesa."
FRENCH = "Ma voisine promène son chien tous les soirs.", "Ma voisine"


@pytest.mark.parametrize(("rubric", "score"), [("weit", 1), ("ortega", 2)])
def test_an_added_negation_is_seen_in_every_language_of_one_call(rubric, score):
    steps = []
    results = score_imitations([SPANISH, GERMAN, ENGLISH], rubric, scorer="rules", progress=lambda *s: steps.append(s))
    assert [result.score for result in results] == [score] * 3
    assert steps == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    "stimulus", ["Guten Tag!", "Danke.", "Es hagelt.", "Gehst du mit?", "Bring Wein.", "Tom ist YouTuber."]
)
def test_a_single_short_german_stimulus(stimulus):
    assert stimulus_languages([(stimulus, "")]) == {stimulus: "de"}


def test_responses_and_other_stimuli_settle_a_doubt():
    assert stimulus_languages([("Anna, Paris", "ich weiß es nicht mehr")])["Anna, Paris"] == "de"
    assert stimulus_languages([("Anna, Paris", ""), SPANISH])["Anna, Paris"] == "es"
    assert stimulus_languages([(GERMAN[0], "I am sorry, I did not understand that")])[GERMAN[0]] == "de"


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([("12 34", "12")], "“12 34” is unclear. Give the argument language"),
        ([GERMAN, FRENCH], r"cannot score the language French \(fr\).* found in “Ma voisine.*argument language"),
        ([("O livro está em cima da mesa.", ""), SPANISH], "Portuguese"),
        ([("De kinderen spelen in de tuin.", ""), GERMAN], "Dutch"),
    ],
)
def test_no_other_language_is_scored_as_one_of_the_rubrics(pairs, message):
    with pytest.raises(InputError, match=message):
        score_imitations(pairs, scorer="rules")


def test_a_language_by_its_name_overrules_the_texts():
    assert score_imitations([ENGLISH], language="Deutsch", scorer="rules")[0].score == 3


def test_comparing_with_raters_finds_the_language():
    assert compare_with_raters([ENGLISH] * 20, [1] * 20, scorer="rules").before.accuracy == 1
    with pytest.raises(InputError, match="several languages: de, en"):
        compare_with_raters([ENGLISH, GERMAN] * 10, [1] * 20, scorer="rules")

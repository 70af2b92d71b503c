"""What real learners do: stop early, misspell much, lack umlauts, rebuild the sentence. And how sure the scores are."""

import pytest

from rotstift import score_imitations
from rotstift.imitation import load_rubric, parse_rubric

ONKEL = "Mein Onkel fährt oft mit dem alten Auto."
SCHWESTER = "Meine Schwester wohnt seit drei Jahren in Hamburg."
GESCHENK = "Ich habe mich über das Geschenk sehr gefreut."
ZUG = "Der Zug nach München fährt um acht Uhr ab."


def scored(stimulus, response, rubric="weit", language="de", scorer="rules"):
    return score_imitations([(stimulus, response)], rubric, language, scorer)[0]


@pytest.mark.parametrize(
    ("stimulus", "response", "score"),
    [
        (ONKEL, "Mein Onkel fährt oft", 1),
        (ONKEL, "mein onkel fähtr oft", 1),
        (ONKEL, "Mein Oncel fährt oft", 1),
        (ONKEL, "Mein Ankl fährt oft", 0),
        (ONKEL, "Mein Onkel fahren oft", 0),
        (ONKEL, "Onkel mein oft fährt", 0),
        ("Die Kinder spielen draußen.", "Das Kind spielt draußen.", 2),
    ],
)
def test_only_words_that_are_repeated_correctly_make_up_the_half(stimulus, response, score):
    assert min(scored(stimulus, response).score, 2) == score


def test_the_reason_for_0_counts_fewer_than_half_of_the_words():
    assert "Words repeated correctly: 3 of 8" in scored(ONKEL, "Mein Onkel fahren oft").reasons()


def test_a_rubric_file_that_is_silent_keeps_the_lenient_count():
    silent = parse_rubric(load_rubric("weit").text.replace("repeated_correctly = true", ""), "mine")
    assert scored(ONKEL, "Mein Onkel fahren oft", silent).score == 1


@pytest.mark.parametrize("dots", [":", '"', "“"])
def test_dots_after_a_letter_stand_for_an_umlaut(dots):
    response = ZUG.replace("ü", f"u{dots}").replace("ä", f"a{dots}")
    assert scored(ZUG, response).deviations == ()
    without = parse_rubric(load_rubric("weit").text.replace("digraphs = true", "digraphs = false"), "mine")
    assert [deviation.category for deviation in scored(ZUG, response, without).deviations] == ["spelling"] * 2


def test_a_colon_after_a_whole_word_is_punctuation():
    assert scored("Er sagt also: komm her.", "Er sagt also:komm her.").deviations == ()


@pytest.mark.parametrize(
    ("stimulus", "typed", "cut"),
    [
        ("Wenn es warm ist, ist er draußen.", "Wenn es warm ist, is", "ist"),
        ("Sie spricht mit dem Mann, den du kennst.", "Sie spricht mit de", "dem"),
        ("Wir fahren morgen nach Süddeutschland.", "Wir fahren morgen nach Suddeut", "Süddeutschland"),
    ],
)
def test_a_cut_word_is_the_next_one_that_begins_so(stimulus, typed, cut):
    deviations = scored(stimulus, f"{typed};timeout").deviations
    assert [deviation.expected for deviation in deviations if "time limit" in str(deviation.explanation)] == [cut]


@pytest.mark.parametrize(
    ("language", "stimulus", "response", "swapped"),
    [
        ("de", "Anna ist älter als Ben.", "Ben ist älter als Anna.", True),
        ("de", "Der Hund beißt den Mann.", "Der Mann beißt den Hund.", True),
        ("de", "Wir fahren von Köln nach Bonn.", "Wir fahren von Bonn nach Köln.", True),
        ("de", "Ich habe ihn gestern im Park gesehen.", "Er hat mich gestern im Park gesehen.", True),
        ("en", "The dog chased the cat into the garden.", "The cat chased the dog into the garden.", True),
        ("en", "Anna is older than Ben.", "Ben is older than Anna.", True),
        ("es", "El perro persigue al gato.", "El gato persigue al perro.", True),
        ("de", "Anna und Ben kommen heute.", "Ben und Anna kommen heute.", False),
        ("de", "Der Hund beißt den Mann.", "Den Mann beißt der Hund.", False),
        ("de", "Wir fahren von Köln nach Bonn.", "Wir fahren nach Bonn von Köln.", False),
        ("de", "Berlin ist die Hauptstadt.", "Die Hauptstadt ist Berlin.", False),
        ("de", "Jeden Morgen kommt der Bäcker.", "Der Bäcker kommt jeden Morgen.", False),
        ("en", "We bought the milk and the bread.", "We bought the bread and the milk.", False),
    ],
)
def test_swapped_roles_lose_the_meaning(language, stimulus, response, swapped):
    result = scored(stimulus, response, language=language)
    assert ("Two roles are swapped" in result.reasons()) == swapped
    assert result.score == 1 or not swapped


@pytest.mark.parametrize(
    ("stimulus", "response", "scores"),
    [
        (SCHWESTER, "Seit drei Jahren lebt meine Schwester in Hamburg.", {2}),
        (SCHWESTER, SCHWESTER.replace("seit", "seid"), {2}),
        (GESCHENK, "Ich freute mich sehr über das Geschenk.", {2, 3}),
        (GESCHENK, GESCHENK.replace("gefreut", "geärgert"), {1}),
        ("Es werden immer mehr Fahrräder verkauft.", "Es werden immer mehr Fahrräder gekauft.", {3}),
        ("Ich glaube nicht, dass er gut fahren kann.", "Ich glaube nicht, dass er gut Auto fahren kann.", {3}),
    ],
)
def test_rebuilt_sentences_and_near_words(stimulus, response, scores):
    assert scored(stimulus, response, scorer="hybrid").score in scores


def test_confidence_falls_with_each_deviation():
    responses = [ONKEL]
    for old, new in [("dem", "den"), ("Onkel", "Oncel"), ("Auto", "auto")]:
        responses.append(responses[-1].replace(old, new))
    results = [scored(ONKEL, response) for response in responses]
    confidences = [result.confidence for result in results]
    assert [result.score for result in results] == [4, 2, 2, 2]
    assert confidences[0] > 0.99 > confidences[1] > confidences[2] > confidences[3] < 0.8


def test_confidence_falls_near_the_half():
    far, near = (scored(ONKEL, response) for response in ("Mein", "Mein Onkel fahren oft"))
    assert (far.score, near.score) == (0, 0)
    assert far.confidence > 0.99 > 0.8 > near.confidence


def test_confidence_is_lower_where_nothing_was_measured_but_not_for_an_exact_repetition():
    pairs = {
        "de": ("Das Hotel ist modern.", "Das Hottel ist modern."),
        "es": ("El hotel es caro.", "El hottel es caro."),
    }
    german, spanish = (scored(*pair, language=language) for language, pair in pairs.items())
    assert german.score == spanish.score == 3
    assert spanish.confidence < german.confidence - 0.03
    assert scored("El hotel es caro.", "el hotel es caro", language="es").confidence > 0.99


def test_a_rubric_that_takes_no_judgement_is_sure():
    assert scored(ONKEL, "Mein Oknel fährt mit den Auto", "binary").confidence > 0.99

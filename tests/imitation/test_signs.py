"""Signs that carry meaning are words of an imitation."""

import pytest

from rotstift import score_imitations
from rotstift.imitation import RUBRIC_NAMES, load_rubric, parse_rubric

WHOLE_SENTENCE = [name for name in RUBRIC_NAMES if name != "structure"]

COLD = "Heute sind es {} Grad in Berlin."
RENT = "Die Miete steigt um {} im Jahr."
TICKET = "The ticket costs {} at the door."
PRICE = "El precio sube un {} cada año."
SUM = "Wir wissen, dass {} ist."
GARDEN = "Wir spielen mit {} im Garten."


def scored(frame, asked, typed, rubric="weit", scorer="rules"):
    return score_imitations([(frame.format(asked), frame.format(typed))], rubric, scorer=scorer)[0]


@pytest.mark.parametrize("rubric", WHOLE_SENTENCE)
@pytest.mark.parametrize(
    ("frame", "asked", "typed"),
    [
        (COLD, "-5", "+5"),
        (COLD, "-5", "5"),
        (COLD, "5", "-5"),
        (RENT, "5 %", "5 €"),
        (RENT, "5 %", "5"),
        (RENT, "5", "5 ٪"),
        (RENT, "fünf Prozent", "5 ₹"),
        (TICKET, "$5", "£5"),
        (SUM, "3 < 5 und 7 > 2", "3 > 5 und 7 > 2"),
        (SUM, "x = 3", "x != 3"),
        (SUM, "2 + 2 vier", "2 - 2 vier"),
        (SUM, "es 1/2", "es 1 2"),
        (GARDEN, "Anna & Ben", "Anna Ben"),
        (GARDEN, "Anna, Ben", "Anna + Ben"),
    ],
)
def test_another_sign_is_a_deviation(frame, asked, typed, rubric):
    result = scored(frame, asked, typed, rubric)
    assert result.score < load_rubric(rubric).scale.highest
    assert result.measures.word_error_rate > 0
    for deviation in result.deviations:
        assert frame.format(typed)[slice(*deviation.response_span)] == deviation.found


@pytest.mark.parametrize("scorer", ["rules", "hybrid"])
def test_the_scores_for_a_reversed_and_for_a_replaced_sign(scorer):
    reversed_sign, replaced = (COLD, "-5", "+5"), (RENT, "5 %", "5 €")
    assert [scored(*reversed_sign, rubric, scorer).score for rubric in ("weit", "ortega")] == [1, 2]
    assert [scored(*replaced, rubric, scorer).score for rubric in ("weit", "ortega")] == [3, 2]
    assert "“€” for “%”" in scored(*replaced, scorer=scorer).reasons()


@pytest.mark.parametrize("rubric", WHOLE_SENTENCE)
@pytest.mark.parametrize(
    ("frame", "asked", "typed"),
    [
        (COLD, "-5", "−5"),
        (COLD, "-5", "- 5"),
        (COLD, "-5", "minus fünf"),
        (RENT, "5 %", "5%"),
        (RENT, "5%", "5 ％"),
        (RENT, "5 %", "5 Prozent"),
        (RENT, "fünf Prozent", "5%"),
        (RENT, "3-5 €", "3 bis 5 Euro"),
        (RENT, "20 °C", "20℃"),
        (TICKET, "$5", "five dollars"),
        (TICKET, "five dollars", "$5"),
        (PRICE, "cinco por ciento", "5%"),
        (PRICE, "5 %", "cinco por ciento"),
        (SUM, "3 < 5 und 7 > 2", "3<5 und 7>2"),
        (GARDEN, "Anna und Ben", "Anna & Ben"),
        (GARDEN, "Anna – 5 Jahre alt –", "Anna, 5 Jahre alt,"),
        ("Der Zug kommt heute {}", "später.", "später+"),
        ("Der Zug kommt heute {}", "später.", "später =) 😀"),
    ],
)
def test_what_sounds_the_same_is_exact(frame, asked, typed, rubric):
    result = scored(frame, asked, typed, rubric)
    assert (result.score, result.deviations) == (load_rubric(rubric).scale.highest, ())


def test_a_slip_in_a_signs_name_is_a_slip():
    assert [deviation.category for deviation in scored(RENT, "5 %", "5 Prozemt").deviations] == ["typo"]


def test_a_rubric_that_wants_numbers_written_out_wants_signs_written_out():
    text = load_rubric("weit").text.replace("digits_for_numbers = true", "digits_for_numbers = false")
    assert scored(RENT, "fünf Prozent", "fünf %", parse_rubric(text, "strict")).score == 3

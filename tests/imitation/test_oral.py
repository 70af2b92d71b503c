import unicodedata
from collections import defaultdict
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rotstift import score_imitations
from rotstift.errors import InputError
from rotstift.imitation import oral
from rotstift.imitation.oral import transcript
from rotstift.imitation.results import Category, ImitationScore
from rotstift.imitation.rubric.model import load_rubric, parse_rubric

SPANISH = "Mi abuelo vendió la barca que tenía en el puerto"
GERMAN = "Er geht um sieben Uhr mit dem Hund in den Park"
ENGLISH = "The woman next door has painted her kitchen blue"
SCORERS = ("rules", "hybrid")


def score(stimulus, response, language, scorer="rules", rubric="ortega"):
    return score_imitations([(stimulus, response)], rubric, language, scorer)[0]


@pytest.fixture
def level_3_for_any_change(monkeypatch):
    """Replace the fitted weights, so that a test of the rules does not depend on the fit."""
    weights = defaultdict(lambda: [0.0] * 4, start=[9.0, 9.0, 2.0, -2.0])
    monkeypatch.setattr(oral, "shipped_weights", lambda scorer: weights)


def changed_rubric(old, new):
    text = load_rubric("ortega").text
    assert old in text
    return parse_rubric(text.replace(old, new), "own.toml")


@pytest.mark.parametrize(
    "response",
    [
        "mi abuelo vendio la barca que tenia en el puerto.",
        unicodedata.normalize("NFD", SPANISH),
        "[Mi abue-] Mi abuelo vendió [...] la barca que tenía (tos) en el puerto",
        "Mi abuelo [ven- [risa] compró] vendió la barca que tenía en el puerto",
        "Mi abuelo ven- vendió la bar- barca que tenía en el puerto",
        "Mi abuelo, eeeh, vendió la barca mmm que tenía en el puerto",
        "Mi abuelo vendió la la barca que que tenía en el puerto",
        "Mi abuelo vendió el... la barca que tenía en el puerto",
        "Mi abuelo compró... mi abuelo vendió la barca que tenía en el puerto",
        "Mi abuelo vendió la barca que tenía en el puerto. Mi abuelo vendió",
        "Mi abuelo vende una barca en el puerto. Mi abuelo vendió la barca que tenía en el puerto.",
        "Mi abuelo &-eh vendió la barca- que tenía en el puerto",
    ],
)
def test_notes_hesitations_and_repairs_cost_nothing(response):
    result = score(SPANISH, response, "es")
    assert (result.score, result.deviations, result.measures.word_error_rate) == (4, (), 0)


@pytest.mark.usefixtures("level_3_for_any_change")
def test_a_complete_later_attempt_replaces_the_earlier_one():
    result = score(SPANISH, f"{SPANISH}. Mi abuelo vende la barca que tenía en el puerto.", "es")
    assert [(deviation.found, deviation.level) for deviation in result.deviations] == [("vende", 3)]


LEVELS = [
    ("es", SPANISH, "Mi abuelo vendió el barca que tenía en puerto", 3),
    ("es", SPANISH, "Mi abuelo no vendió la barca que tenía en el puerto", 2),
    ("es", SPANISH, "Mi abuelo vendió xxx que tenía xxx puerto", 2),
    ("es", SPANISH, "Mi abuelo vendió la [...]", 1),
    ("es", SPANISH, "abuelo", 0),
    ("es", SPANISH, "[no responde]", 0),
    ("es", SPANISH, "xxx xxx", 0),
    ("es", SPANISH, "no sé", 0),
    ("de", GERMAN, "Er geht ähm um 7 Uhr mit dem Hund in den Park", 4),
    ("de", GERMAN, "Er geht um sieben Uhr mit den Hund in der Park", 3),
    ("de", GERMAN, "Er geht um acht Uhr mit dem Hund in den Park", 2),
    ("de", GERMAN, "Er geht um sieben [Pause]", 1),
    ("de", GERMAN, "", 0),
    ("en", ENGLISH, "The woman, um, next door has er painted her kitchen blue", 4),
    ("en", ENGLISH, "The woman next door have painted the kitchen blue", 3),
    ("en", ENGLISH, "The woman has painted her kitchen", 2),
    ("en", ENGLISH, "The woman next door xxx", 1),
    ("en", ENGLISH, "The woman next door has paint painted her kitchen blue", 4),
    ("en", ENGLISH, "The weather is very cold today", 0),
    ("de", "Der Fuchs hat den Hasen gesehen", "Den Hasen hat der Fuchs gesehen", 3),
    ("en", "The dog chased the cat", "The cat chased the dog", 2),
    ("de", "Die Katze sieht die Maus", "Die Maus sieht die Katze", 2),
    ("de", "Wir kaufen heute frische Äpfel und Birnen", "Wir kaufen heute frische Birnen und Äpfel", 3),
]


@pytest.mark.parametrize("scorer", SCORERS)
def test_nearly_all_clear_cases_get_their_level_and_none_is_far_off(scorer):
    misses = []
    for language, stimulus, response, expected in LEVELS:
        result = score(stimulus, response, language, scorer)
        assert min((deviation.level for deviation in result.deviations), default=4) == result.score
        misses.append(abs(result.score - expected))
    assert mean(miss == 0 for miss in misses) >= 0.85
    assert max(misses) <= 1


@pytest.mark.usefixtures("level_3_for_any_change")
@pytest.mark.parametrize(
    ("language", "stimulus", "response", "expected"),
    [case for case in LEVELS if case[-1] in (3, 4)]
    + [
        ("es", SPANISH, "Mi abuelo no vendió la barca que tenía en el puerto", 2),
        ("de", GERMAN, "Er geht um acht Uhr mit dem Hund in den Park", 2),
        ("en", "The dog chased the cat", "The cat chased the dog", 2),
        ("de", "Die Katze sieht die Maus", "Die Maus sieht die Katze", 2),
        ("es", SPANISH, "abuelo", 0),
        ("es", SPANISH, "[no responde]", 0),
        ("es", SPANISH, "xxx xxx", 0),
        ("es", SPANISH, "no sé", 0),
        ("de", GERMAN, "", 0),
    ],
)
def test_the_levels_that_the_rubric_s_wording_leaves_open(language, stimulus, response, expected):
    assert score(stimulus, response, language).score == expected


def test_the_model_mostly_tells_a_synonym_from_another_word():
    changes = [
        ("woman", "lady", "horse"),
        ("woman", "neighbour", "engine"),
        ("painted", "coloured", "eaten"),
        ("kitchen", "cookhouse", "bicycle"),
    ]

    def meaning_kept(old, new):
        return sum(score(ENGLISH, ENGLISH.replace(old, new), "en", "hybrid").probabilities[3:])

    assert mean(meaning_kept(old, near) > meaning_kept(old, far) + 0.05 for old, near, far in changes) >= 0.75


def test_a_word_that_the_stimulus_has_twice_is_no_repetition():
    stimulus = "Ich kenne die Frau, die die Blumen verkauft"
    assert score(stimulus, "Ich kenne äh die Frau die die Blumen verkauft", "de").score == 4
    assert score(stimulus, "Ich kenne die Frau die die Blumen verkaufen", "de").deviations[0].found == "verkaufen"


@pytest.mark.usefixtures("level_3_for_any_change")
def test_deviations_point_into_the_raw_transcript():
    response = "[Mi tí-] Mi abuelo vendió el [eh] barca que tenía en el puerto"
    (deviation,) = score(SPANISH, response, "es").deviations
    assert (deviation.category, deviation.response_span) == (Category.WRONG_FORM, (26, 28))
    assert str(deviation.explanation) == "“el” for “la”: another form, level 3"


@pytest.mark.usefixtures("level_3_for_any_change")
def test_the_rubric_file_decides():
    doubled = "Mi abuelo vendió la barca barca que tenía en el puerto"
    assert score(SPANISH, doubled, "es", rubric=changed_rubric("repairs = true", "repairs = false")).score == 3
    assert score(SPANISH, SPANISH, "es", rubric=changed_rubric("[0, 1, 2, 3, 4]", "[1, 2, 3, 4, 5]")).score == 5
    faulty = "Mi abuelo vendió el barca que tenía en puerto"
    assert score(SPANISH, faulty, "es", rubric=changed_rubric("leniency = 0.0", "leniency = -4")).score < 3


@pytest.mark.parametrize(
    ("old", "new", "named"), [("[0, 1, 2, 3, 4]", "[0, 1]", "five grades"), ('"[]", ', '"[", ', "brackets")]
)
def test_a_faulty_rubric_is_refused(old, new, named):
    with pytest.raises(InputError, match=f"own.toml.*{named}"):
        changed_rubric(old, new)


@given(
    st.lists(
        st.sampled_from([*SPANISH.split(), *"[]()<-,…", "xxx", "eh", "barxxx", "no", "İ", "e\u0301l"]), max_size=25
    )
)
def test_any_transcript_gets_a_consistent_result(parts):
    response = " ".join(parts)
    result = score(SPANISH, response, "es")
    assert sum(result.probabilities) == pytest.approx(1, abs=1e-3)
    assert result.confidence == result.probabilities[int(result.score)]
    assert min((deviation.level for deviation in result.deviations), default=4) == result.score
    assert all(response[slice(*deviation.response_span)] == deviation.found for deviation in result.deviations)
    assert ImitationScore.from_json(result.to_json()) == result


def test_the_search_for_repairs_is_bounded_where_the_stimulus_repeats_a_word(monkeypatch):
    tried = []
    real = transcript._abandoned
    monkeypatch.setattr(transcript, "_abandoned", lambda *given: (tried.append(one) or one for one in real(*given)))
    stimulus = "Der Zug " + "ja " * 110
    (result,) = score_imitations([(stimulus, stimulus + "kam")], "ortega", "de", "rules")
    assert [deviation.found for deviation in result.deviations] == ["kam"]
    assert 0 < len(tried) <= 1000

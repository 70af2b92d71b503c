"""The default scorer, with the real model."""

import pytest

from rotstift import score_imitations
from rotstift.imitation import judge
from rotstift.imitation.score import pipeline

STIMULUS = "Die Kinder freuen sich schon auf den Besuch."


@pytest.mark.parametrize(
    ("stimulus", "response", "score", "category"),
    [
        ("Wir bleiben hier, weil es regnet.", "Wir bleiben hier, da es regnet.", 3, "replaced_word"),
        ("Wir bleiben hier, weil es regnet.", "Wir bleiben hier, trotz es regnet.", 2, "wrong_word"),
        ("Sie wartet vor dem Kino.", "Sie wartet neben dem Kino.", 3, "grammatical_change"),
        ("Sie wartet auf den Bus.", "Sie wartet für den Bus.", 2, "wrong_preposition"),
        ("Mein Vater trinkt gern Kaffee.", "Mein Vater trinkt gern Fenster.", 2, "not_meaningful"),
        ("Ich kenne den Lehrer gut.", "Ich kenne die Lehrer gut.", 3, "grammatical_change"),
        ("Ich kenne den Vater gut.", "Ich kenne die Vater gut.", 2, "wrong_form"),
        ("Der Lehrer kommt heute.", "Die Lehrer kommt heute.", 2, "wrong_form"),
        ("Anna wohnt in Bremen.", "Annas Bruder wohnt in Bremen.", 3, "grammatical_change"),
        ("Mein Vater trinkt gern Kaffee.", "Mein Vater trinkt gern Tee.", 3, "replaced_word"),
    ],
)
def test_the_model_tells_changes_of_one_kind_apart(stimulus, response, score, category):
    (result,) = score_imitations([(stimulus, response)])
    assert (result.score, [deviation.category for deviation in result.deviations]) == (score, [category])


def test_the_model_is_asked_once_and_only_where_it_can_change_the_score(monkeypatch):
    asked = []
    real = judge.judge_changes
    monkeypatch.setattr(judge, "judge_changes", lambda pairs, model: asked.extend(pairs) or real(pairs, model))
    changed = STIMULUS.replace("schon", "sehr")
    responses = [STIMULUS, "Die Kinder lachen", "Das Kinder freuen sich", changed, changed.replace("Kinder", "Kidner")]
    score_imitations([(STIMULUS, response) for response in responses])
    score_imitations([(STIMULUS, "Die Kinder freuen sich auf den Besuch.")], "binary")
    assert [" ".join(words) for _, words in asked] == ["Die Kinder freuen sich sehr auf den Besuch ."]


def test_a_language_without_a_model_is_scored_as_by_the_rules():
    pairs = [("My sister buys red apples.", "My sister buy green apples.")]
    assert score_imitations(pairs, language="en") == score_imitations(pairs, language="en", scorer="rules")


def test_a_change_that_is_right_alone_does_not_excuse_a_distant_error():
    (result,) = score_imitations([("Er ist viel größer als Anna.", "Sie ist viel größer wie Anna.")])
    assert len(result.deviations) == 2


def test_batches_that_overlap_give_the_scores_of_one(monkeypatch):
    words = ["sehr", "gern", "Fenster", "der", "immer", "essen", "nie"]
    pairs = [(STIMULUS, STIMULUS.replace(old, new)) for old in ("schon", "Besuch") for new in words]
    together = score_imitations(pairs)
    monkeypatch.setattr(pipeline, "_FIRST_BATCH", 1)
    monkeypatch.setattr(pipeline, "_BATCH", 1)
    assert score_imitations(pairs) == together


@pytest.mark.parametrize("scorer", ["hybrid", "rules"])
@pytest.mark.parametrize("word", ["magi", "bonito", "flurbig"])
@pytest.mark.parametrize("response", ["Wir {} gern frisches Obst.", "Wir essen sehr gern {} frisches Obst."])
def test_a_non_word_is_no_correct_wording_even_if_a_dictionary_lists_such_a_noun(scorer, word, response):
    (result,) = score_imitations([("Wir essen sehr gern frisches Obst.", response.format(word))], scorer=scorer)
    (deviation,) = [deviation for deviation in result.deviations if word in deviation.found]
    assert deviation.category in ("wrong_word", "extra_structure")


@pytest.mark.parametrize("word", ["Quitten", "quitten"])
def test_a_rare_noun_in_a_noun_s_place_is_a_word(word):
    (result,) = score_imitations([("Wir essen sehr gern Obst.", f"Wir essen sehr gern {word}.")])
    assert "replaced_word" in [deviation.category for deviation in result.deviations]

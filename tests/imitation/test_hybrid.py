"""The default scorer, with the real model. Where fitted weights decide, the tests ask for rates over sets of cases."""

from itertools import product
from statistics import mean

import pytest

from rotstift import score_imitations
from rotstift.imitation import judge, load_rubric
from rotstift.imitation.classify.analysis import analyse
from rotstift.imitation.classify.change_types import ChangeType
from rotstift.imitation.judge.probe import shipped_probe
from rotstift.imitation.score import judge_queries, pipeline
from rotstift.imitation.score.weights import shipped_weights, weights_file
from rotstift.language import codes_with_grammar

STIMULUS = "Die Kinder freuen sich schon auf den Besuch."
# Changes of one type with opposite outcomes, which the rules alone cannot tell apart.
CONTRASTS = [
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
    ("Er wartet hinter der Schule.", "Er wartet vor der Schule.", 3, "grammatical_change"),
    ("Das Buch liegt auf dem Tisch.", "Das Buch liegt unter dem Tisch.", 3, "grammatical_change"),
    ("Wir denken oft an den Urlaub.", "Wir denken oft um den Urlaub.", 2, "wrong_preposition"),
    ("Die Kinder essen einen Apfel.", "Die Kinder essen einen Kuchen.", 3, "replaced_word"),
    ("Die Kinder essen einen Apfel.", "Die Kinder essen einen Bahnhof.", 2, "not_meaningful"),
    ("Meine Schwester liest ein Buch.", "Meine Schwester trinkt ein Buch.", 2, "not_meaningful"),
]


def categories(result):
    return [deviation.category for deviation in result.deviations]


def test_the_model_tells_most_changes_of_one_type_apart():
    results = score_imitations([case[:2] for case in CONTRASTS], language="de")
    right = [
        (result.score, categories(result)) == (score, [category])
        for result, (_, _, score, category) in zip(results, CONTRASTS, strict=True)
    ]
    assert mean(right) >= 0.75


def test_the_model_is_asked_once_and_only_where_it_can_change_the_score(monkeypatch):
    asked = []
    real = judge.judge_changes
    monkeypatch.setattr(judge, "judge_changes", lambda pairs, *rest: asked.extend(pairs) or real(pairs, *rest))
    # With these weights every change is a toss-up, so what is asked does not depend on the fit.
    even = {**shipped_weights(), "grammar": dict.fromkeys(ChangeType, 0.0)}
    monkeypatch.setattr(pipeline, "shipped_weights", lambda _: even)
    changed = STIMULUS.replace("schon", "sehr")
    responses = [STIMULUS, "Die Kinder lachen", "Das Kinder freuen sich", changed, changed.replace("Kinder", "Kidner")]
    score_imitations([(STIMULUS, response) for response in responses])
    score_imitations([(STIMULUS, "Die Kinder freuen sich auf den Besuch.")], "binary")
    assert [" ".join(words) for _, words in asked] == ["Die Kinder freuen sich sehr auf den Besuch ."]


def test_english_has_a_judge_of_its_own():
    stimulus = "The children are playing in the garden with their friends."
    right = [("are playing", "play"), ("in the", "behind the"), ("their", "some"), ("garden", "yard")]
    wrong = [("are", "is"), ("in the", "in"), ("with", "at"), ("garden", "gardening"), ("playing", "play")]
    results = score_imitations([(stimulus, stimulus.replace(*change)) for change in right + wrong], language="en")
    expected = [3] * len(right) + [2] * len(wrong)
    assert mean(result.score == score for result, score in zip(results, expected, strict=True)) >= 0.85


def test_only_the_model_of_the_language_in_use_is_asked_for(monkeypatch):
    fetched, real = [], judge_queries.masked_model
    monkeypatch.setattr(judge_queries, "masked_model", lambda language: fetched.append(language) or real(language))
    score_imitations([("Wir warten auf den Bus.", "Wir warten.")])
    score_imitations([("El libro está en la mesa.", "El libro.")], "binary")
    score_imitations([("Le livre est sur la table.", "Le livre.")], "points")
    assert fetched == ["de"]


@pytest.mark.parametrize("language", ["de", "en", "es"])
def test_each_judge_has_its_weights_and_a_grammar(language):
    assert pipeline.has_judge(language)
    assert language in codes_with_grammar()
    assert shipped_probe(language).projection.shape[0] == 768
    assert weights_file(language).exists()


def test_a_change_that_is_right_alone_seldom_excuses_a_distant_error():
    pairs = [
        ("Er ist viel größer als Anna.", "Sie ist viel größer wie Anna."),
        ("Er läuft viel schneller als Paul.", "Sie läuft viel schneller wie Paul."),
        ("Er wartet schon lange auf den Bus.", "Sie wartet schon lange für den Bus."),
        ("Er denkt sehr oft an den Urlaub.", "Sie denkt sehr oft um den Urlaub."),
    ]
    assert mean(len(result.deviations) == 2 for result in score_imitations(pairs, language="de")) >= 0.75


def test_two_changes_are_one_if_the_model_finds_them_right_only_together(monkeypatch):
    def only_together(pairs, *_):
        return [judge.Judgement(0.99 if {"hat", "Hunger"} <= set(words) else 0.01, 0.99) for _, words in pairs]

    monkeypatch.setattr(judge, "judge_changes", only_together)
    (result,) = score_imitations([("Das Kind ist heute hungrig.", "Das Kind hat heute Hunger.")], language="de")
    assert [deviation.found for deviation in result.deviations] == ["hat heute Hunger"]


def test_batches_that_overlap_give_the_scores_of_one(monkeypatch):
    words = ["sehr", "gern", "Fenster", "der", "immer", "essen", "nie"]
    pairs = [(STIMULUS, STIMULUS.replace(old, new)) for old in ("schon", "Besuch") for new in words]
    together = score_imitations(pairs)
    monkeypatch.setattr(pipeline, "_FIRST_BATCH", 1)
    monkeypatch.setattr(pipeline, "_BATCH", 1)
    assert score_imitations(pairs) == together


def change_types(stimulus, response):
    return [change.type for change in analyse(stimulus, response, load_rubric("weit"), "de").changes]


@pytest.mark.parametrize("scorer", ["hybrid", "rules"])
def test_a_non_word_is_no_correct_wording_even_if_a_dictionary_lists_such_a_noun(scorer):
    frames = ["Wir {} gern frisches Obst.", "Wir essen sehr gern {} frisches Obst."]
    responses = [frame.format(word) for frame, word in product(frames, ["magi", "bonito", "flurbig"])]
    pairs = [("Wir essen sehr gern frisches Obst.", response) for response in responses]
    for pair in pairs:
        assert {ChangeType.REPLACED_UNKNOWN_WORD, ChangeType.ADDED_UNKNOWN_WORD} & set(change_types(*pair))
    results = score_imitations(pairs, scorer=scorer)
    assert mean(bool({"wrong_word", "extra_structure"} & set(categories(result))) for result in results) >= 0.8


@pytest.mark.parametrize("word", ["Quitten", "quitten"])
def test_a_rare_noun_in_a_noun_s_place_is_a_word(word):
    assert change_types("Wir essen sehr gern Obst.", f"Wir essen sehr gern {word}.") == [ChangeType.REPLACED_NOUN]

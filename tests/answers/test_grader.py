"""What every method promises."""

import os
import subprocess
import sys

import numpy as np
import pytest

from rotstift import Grader
from rotstift.errors import InputError
from rotstift.records import MAX_AUTOMATIC_CHARACTERS

ANSWERS = ["in Köln", "In Köln.", "", "in Bonn", "Köln", "Bonn", "sie wohnt in Köln", "weiß nicht"]


@pytest.fixture(params=["adaptive", "paper"])
def make(request):
    def grader(answers=ANSWERS, scale=(0, 0.5, 1), **options):
        return Grader(answers, scale, "Wo wohnt sie?", ["in Köln"], method=request.param, embeddings=False, **options)

    return grader


def grade_all(grader, answers):
    asked = []
    while (index := grader.next()) is not None:
        asked.append(index)
        grader.record(index, int("Köln" in answers[index]))
    return asked


def test_nothing_is_known_before_a_decision_but_the_blank(make):
    grader = make()
    assert grader.grades() == [None, None, 0, None, None, None, None, None]
    assert grader.expected_accuracy() == 0
    assert not grader.done(0.5)


def test_each_distinct_answer_is_asked_once_and_the_blank_never(make):
    grader = make()
    assert sorted(grade_all(grader, ANSWERS)) == [0, 3, 4, 5, 6, 7]
    assert grader.grades() == [1, 1, 0, 0, 1, 0, 1, 0]
    assert grader.expected_accuracy() == 1
    assert grader.done(1)


@pytest.mark.parametrize(
    ("answers", "asked"),
    [([], 0), (["", " \u200b"], 0), (["Köln"], 1), (["Köln"] * 50, 1), (["?", "🙂", "-"], 3), (["科隆", "ไม่รู้"], 2)],
)
def test_small_and_odd_questions(make, answers, asked):
    grader = make(answers)
    assert grader.done(0.95) == (asked == 0)
    assert len(grade_all(grader, answers)) == asked
    assert grader.done(0.95)
    assert grader.probabilities().shape == (len(answers), 3)


def test_the_later_decision_stands_for_all_who_gave_the_answer(make):
    grader = make()
    grader.record(0, 1)
    grader.record(1, 0.5)
    assert grader.grades()[:2] == [0.5, 0.5]
    assert grader.confidences()[:2].tolist() == [1, 1]


def test_a_blank_can_be_given_a_grade(make):
    grader = make()
    grader.record(2, 1)
    assert grader.grades() == [None, None, 1, None, None, None, None, None]


@pytest.mark.parametrize("decision", [(3, 2, False), (3, float("nan"), False), (8, 1, False), (-1, 1, False)])
def test_a_faulty_decision_is_refused_with_its_batch(make, decision):
    grader = make()
    with pytest.raises(InputError):
        grader.record_many([(0, 1, False), decision])
    assert grader.grades()[0] is None


@pytest.mark.parametrize(
    "options",
    [
        {"method": "magic"},
        {"threshold": 0.4},
        {"method": "paper", "threshold": 0.4, "budget": 0.4},
        {"method": "paper", "threshold": 1.5},
        {"method": "paper", "budget": 40},
        {"references": "in Köln"},
        {"seed": -1},
    ],
)
def test_faulty_settings_are_refused(options):
    with pytest.raises(InputError):
        Grader(ANSWERS, [0, 1], embeddings=False, **options)


def test_skipped_answers_are_not_offered(make):
    grader = make()
    assert grader.next(skip=[1, 3, 4, 5, 6]) == 7
    assert grader.next(skip=range(8)) is None


def test_a_separated_answer_waits_for_a_person(make):
    grader = make()
    grader.record_many([(index, int("Köln" in ANSWERS[index]), False) for index in (0, 3, 4, 5, 7)])
    before = grader.grades()
    grader.separate(6)
    assert (grader.grades()[6], grader.next(), grader.done(0.1)) == (None, 6, False)
    assert 6 not in grader.followers(0)
    grader.forget(6)
    assert grader.grades() == before


def test_an_overlong_answer_is_never_inferred(make):
    grader = make(["in Köln", "in Köln " * MAX_AUTOMATIC_CHARACTERS])
    grader.record(0, 1)
    assert (grader.grades(), grader.done(0.1), grader.next()) == ([1, None], False, 1)


def test_probabilities_agree_with_grades_and_confidences(make):
    grader = make(scale=range(101))
    grader.record_many([(0, 100, False), (3, 0, False), (7, 40, False)])
    probabilities = grader.probabilities()
    known = [index for index, grade in enumerate(grader.grades()) if grade is not None]
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert probabilities.argmax(axis=1)[known].tolist() == [grader.grades()[index] for index in known]
    assert np.allclose(probabilities.max(axis=1)[known], grader.confidences()[known])


def test_contradictions_are_answers_that_differ_only_in_spelling(make):
    grader = make(["in Köln", "in Koeln", "nicht in Köln", "-5", "5", "1 2", "12", "inKöln"])
    grader.record_many([(index, grade, False) for index, grade in enumerate([1, 0, 0, 0, 1, 0, 1, 1])])
    assert grader.contradictions() == [(0, 1), (1, 7)]


def test_sharp_s_is_folded_only_on_request(make):
    for fold, asked in ((False, 2), (True, 1)):
        assert len(grade_all(make(["Fußball", "Fussball"], fold_sharp_s=fold), ["", ""])) == asked


def test_without_the_model_the_error_offers_the_lexical_setting(tmp_path):
    script = "import rotstift; rotstift.Grader(['a', 'b'], [0, 1], embeddings=False); rotstift.Grader(['a'], [0, 1])"
    environment = os.environ | {"ROTSTIFT_MODELS": str(tmp_path), "PYTHONUTF8": "1"}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, encoding="utf-8")
    message = run.stderr[run.stderr.rindex("ModelError:") :]
    assert "embeddings=False" in message

"""The adaptive method, on made-up questions."""

import numpy as np
import pytest
from made_up_question import ANSWERS, GRADES, accuracy, grade_until_done

from rotstift import Grader
from rotstift.answers.adaptive import posterior


def make(answers=ANSWERS, **options):
    options = {"question": "Wo wohnt sie?", "references": ["in Köln"], "embeddings": False} | options
    return Grader(answers, [0, 1], **options)


@pytest.mark.parametrize("options", [{}, {"embeddings": True}, {"question": "", "references": [], "language": "xx"}])
def test_an_easy_question_takes_few_decisions(options):
    grader = make(**options)
    assert len(grade_until_done(grader, GRADES)) < 0.2 * len(ANSWERS)
    assert accuracy(grader, GRADES) >= 0.95
    assert not grader.better_by_hand(0.95)


def test_grades_that_follow_no_pattern_are_left_to_the_rater():
    grades, grader = np.random.default_rng(0).integers(2, size=len(ANSWERS)), make()
    decisions = 0
    while not grader.better_by_hand(0.95):
        grader.record(index := grader.next(), grades[index])
        decisions += 1
    assert decisions < 0.5 * len(ANSWERS)
    grade_until_done(grader, grades)
    assert accuracy(grader, grades) >= 0.93


def test_one_decision_never_ends_a_question():
    grader = make([answer for answer, grade in zip(ANSWERS, GRADES, strict=True) if grade])
    assert 3 <= len(grade_until_done(grader, [1] * len(ANSWERS))) < 30
    assert set(grader.grades()) == {1}


def test_frequent_and_unusual_answers_are_seen_by_a_person():
    answers = [*ANSWERS, "qxz 0815 ffff", *["sie lebt in Köln allein"] * 30]
    grader = make(answers)
    asked = [answers[index] for index in grade_until_done(grader, [*GRADES, 0, *[1] * 30])]
    assert asked[0] == "sie lebt in Köln allein"
    assert "qxz 0815 ffff" in asked
    for text in answers[-1], "qxz 0815 ffff":
        grader.forget(index := answers.index(text))
        assert not grader.done(0.5)
        grader.record(index, int("Köln" in text))


@pytest.mark.parametrize("embeddings", [False, True])
@pytest.mark.parametrize(
    ("language", "graded", "misspelt", "stray", "wrong"),
    [
        ("de", "in Köln", "in Koeln", "nicht in Köln", "am Meer"),
        ("de", "Angola", "Angloa", "England", "am Meer"),
        ("de", "sie kommt aus dem Iran", "sie komt aus dem Iran", "sie kommt aus dem Irak", "am Meer"),
        ("de", "der Zug fährt um 7 Uhr", "der Zug färt um 7 Uhr", "der Zug fährt um 17 Uhr", "am Meer"),
        ("en", "the bulb is connected", "the bulb is conected", "the bulb isn't connected", "a red car"),
        ("zh", "她住在北京", "她 住在 北京 啊", "她不住在北京", "红色"),
        ("xx", "anaishi mjini Nairobi", "anaishi mjini Nairobbi", "si anaishi mjini Nairobi", "gari"),
    ],
)
def test_a_stray_is_doubted_although_a_misspelling_passed(language, graded, misspelt, stray, wrong, embeddings):
    grader = make(
        [graded, misspelt, stray, wrong], question="", references=[graded], language=language, embeddings=embeddings
    )
    assert grader.followers(0) == []
    grader.record_many([(0, 1, False), (3, 0, False)])
    assert (grader.grades()[1], grader.basis(1)) == (1, [0])
    grader.record(1, 1)
    assert grader.probabilities()[2, 1] <= 0.75
    assert grader.grades()[2] == 0 or not grader.done(0.9)


def test_the_state_depends_on_the_decisions_alone():
    grades = np.where(np.random.default_rng(0).random(len(GRADES)) < 0.1, 1 - GRADES, GRADES)
    stepwise, log = make(), []
    for step in range(100):
        index = stepwise.next()
        stepwise.record(index, 1 - grades[index])
        stepwise.followers(index)
        stepwise.forget(index)
        log.append((index, grades[index], step % 5 == 0))
        stepwise.record_many(log[-1:])
        if step in (11, 31, 47, 70):
            stepwise.done(0.95)
            stepwise.forget(log.pop(step // 3)[0])
    replayed = make()
    replayed.record_many(log)
    assert np.array_equal(stepwise.probabilities(), replayed.probabilities())
    assert stepwise.next() == replayed.next()


def test_group_confirmations_raise_the_estimate_less_than_single_decisions():
    estimates = {}
    for group in (False, True):
        grader = make()
        grader.record_many([(index, GRADES[index], False) for index in (0, 10)])
        grader.record_many([(index, grader.grades()[index], group) for index in range(1, 225, 4)])
        estimates[group] = grader.expected_accuracy()
    assert estimates[True] < estimates[False]


def test_decisions_beyond_the_memory_limit_stand(monkeypatch):
    monkeypatch.setattr(posterior, "MAX_CELLS", 20 * len(ANSWERS))
    grader = make()
    grades = np.random.default_rng(0).integers(2, size=60)
    grader.record_many([(index, grade, False) for index, grade in enumerate(grades)])
    assert grader.grades()[:60] == grades.tolist()
    assert grader.next() >= 60

"""Decisions from earlier sittings."""

import numpy as np
import pytest
from made_up_question import ANSWERS, GRADES, accuracy, grade_until_done

from rotstift import Grader
from rotstift.answers import Trust
from rotstift.errors import InputError


def make(answers, examples, **options):
    return Grader(answers, [0, 1], "Wo wohnt sie?", language="de", examples=examples, embeddings=False, **options)


@pytest.mark.parametrize("method", ["adaptive", "paper"])
def test_a_grade_is_carried_from_the_latest_example_until_the_rater_decides(method):
    examples = [("in Köln", 0), ("am Meer", 0), ("in Bonn", 0), ("in Köln", 1), ("", 1)]
    grader = make(["In Köln.", "in Bonn", "in köln", ""], examples, method=method)
    assert (grader.grades(), grader.carried()) == ([1, 0, 1, 0], [3, 2, 3, None])
    grader.record(1, 0)
    grader.separate(0)
    assert (grader.grades(), grader.carried()) == ([None, 0, None, 0], [None] * 4)


def test_a_text_that_nobody_gave_this_time_teaches():
    grader = make(["sie wohnt in Köln", "sie lebt am Meer"], [("am Meer", 0), ("wohnt in Köln", 1)])
    assert (grader.grades(), grader.carried()) == ([1, 0], [None, None])
    assert (grader.basis(0), grader.example_basis(0), grader.example_basis(1)) == ([], [1], [0])


def test_no_grade_is_carried_across_a_spelling_that_counts():
    assert make(["Weg", "weg"], [("Weg", 1)], exact_spelling=True).carried() == [0, None]
    assert make(["Weg", "weg"], [("Weg", 1), ("weg", 0)]).carried() == [None, None]


@pytest.mark.parametrize("examples", [[("in Köln", 2)], ["in Köln"], [(1, "in Köln")], {"in Köln": 1}])
def test_faulty_examples_are_refused(examples):
    with pytest.raises(InputError):
        make(["in Köln"], examples)


def test_no_grade_is_inherited_from_an_example_across_a_sign():
    assert make(["x != 3", "y"], [("x = 3", 1), ("y", 0)]).grades() == [None, 0]


EARLIER = list(zip(ANSWERS, GRADES.tolist(), strict=True))


@pytest.mark.parametrize("method", ["adaptive", "paper"])
def test_a_few_spot_checks_come_before_the_end_even_if_every_grade_is_carried(method):
    grader = make(ANSWERS, EARLIER, method=method)
    assert (grader.trust(), grader.done(0.5), accuracy(grader, GRADES)) == (Trust.CHECKING, False, 1)
    due = grader.spot_checks_left()
    assert 2 <= due == len(grade_until_done(grader, GRADES)) <= 4
    assert (grader.trust(), grader.spot_checks_left()) == (Trust.CONFIRMED, 0)


def test_examples_on_other_texts_save_decisions():
    answers, grades = ANSWERS[1::2], GRADES[1::2]
    again, fresh = make(answers, EARLIER[::2]), make(answers, [])
    assert fresh.trust() is Trust.NO_EXAMPLES
    assert len(grade_until_done(again, grades)) <= len(grade_until_done(fresh, grades)) / 2
    assert accuracy(again, grades) == 1


@pytest.mark.parametrize(
    "now",
    [["Hamburg" in text for text in ANSWERS], GRADES * ["mitten" not in text for text in ANSWERS]],
    ids=["another question", "a stricter rater"],
)
def test_a_change_is_noticed_and_the_examples_lose_their_weight(now):
    now, grader, asked = np.array(now, dtype=int), make(ANSWERS, EARLIER, references=["in Köln"]), []
    while grader.trust() is Trust.CHECKING:
        asked.append(grader.next())
        grader.record(asked[-1], now[asked[-1]])
    assert (grader.trust(), set(grader.carried()), len(asked) <= 6) == (Trust.REFUTED, {None}, True)
    grader.forget(asked[-1])
    assert grader.trust() is Trust.CHECKING
    grade_until_done(grader, now)
    assert accuracy(grader, now) >= 0.95


def test_the_commonest_answer_with_credit_is_checked_first():
    grader = make([*ANSWERS, *["sie ist in Köln"] * 30], EARLIER)
    assert ANSWERS[grader.next()] == "sie ist in Köln"


def test_one_slip_of_the_rater_refutes_nothing():
    grader = make(ANSWERS, EARLIER)
    grader.record(index := grader.next(), 1 - GRADES[index])
    assert len(grade_until_done(grader, GRADES)) <= 6
    assert grader.trust() is Trust.CONFIRMED


def test_a_group_confirmed_at_a_glance_is_no_spot_check():
    grader = make(ANSWERS, EARLIER)
    grader.record_many([(index, GRADES[index], True) for index in range(100)])
    assert grader.trust() is Trust.CHECKING


@pytest.mark.parametrize("now", [GRADES, 1 - GRADES], ids=["confirmed", "refuted"])
def test_replaying_the_decisions_gives_the_same_state(now):
    stepwise, replayed = make(ANSWERS, EARLIER[::5]), make(ANSWERS, EARLIER[::5])
    replayed.record_many([(index, now[index], False) for index in grade_until_done(stepwise, now)])
    assert np.array_equal(stepwise.probabilities(), replayed.probabilities())
    assert (stepwise.trust(), stepwise.next()) == (replayed.trust(), replayed.next())

"""Decisions from earlier sittings."""

import pytest

from rotstift import Grader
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

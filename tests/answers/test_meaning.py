"""What the grader must not pass over: signs, exact spelling, the language, and which end of a scale is the best."""

from dataclasses import replace

import pytest

from rotstift import Grader
from rotstift.errors import InputError
from rotstift.records import Scale


@pytest.fixture(params=["adaptive", "paper"])
def make(request):
    return lambda answers, scale=(0, 1), **options: Grader(
        answers, scale, method=request.param, embeddings=False, **options
    )


@pytest.mark.parametrize(
    "pair",
    [
        ("the students' books", "the students books"),
        ("am 3. Mai", "am 3 Mai"),
        ("x - y", "x y"),
        ("x != 3", "x = 3"),
        ("5!", "5"),
        ("5 %", "5 €"),
    ],
)
@pytest.mark.parametrize("decided", [0, 1])
def test_no_grade_is_inherited_across_a_sign(make, pair, decided):
    grader = make(pair, language="")
    assert grader.followers(decided) == []
    grader.record(decided, 1)
    assert (grader.grades()[1 - decided], grader.next(), grader.done(0.5)) == (None, 1 - decided, False)
    grader.record(1 - decided, 0)
    assert grader.contradictions() == []


def test_no_grade_is_inherited_from_a_reference_across_a_sign(make):
    grader = make(["x != 3", "weiß nicht"], references=["x = 3"], language="de")
    grader.record(1, 0)
    assert grader.grades() == [None, 0]


SPELLINGS = [
    "Ich hoffe, dass Sie kommen.",
    "ich hoffe dass sie kommen",
    "Ich hoffe, dass Sie  kommen.",
    "ICH HOFFE DASS SIE KOMMEN",
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [1, 1, 1, 1]), ({"apart": [1]}, [1, None, 1, 1]), ({"exact_spelling": True}, [1, None, 1, None])],
)
def test_spellings_share_a_grade_unless_they_are_kept_apart(make, options, expected):
    grader = make(SPELLINGS, **options)
    grader.record(0, 1)
    assert grader.grades() == expected


def test_where_spelling_counts_only_a_person_gives_credit(make):
    answers = ["Sie wohnt in Köln.", *(f"sie wohnt {word} in köln" for word in ["da", "ja", "nun", "doch", "wohl"])]
    grader = make(answers, references=answers[:1], exact_spelling=True)
    while not grader.done(0.5):
        index = grader.next()
        grader.record(index, int(index == 0))
    assert grader.grades() == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("scale", "blank"),
    [(Scale.parse("6-1"), 6), (Scale.parse("1-6"), None), (replace(Scale.parse("1-6"), lower_is_better=False), 1)],
)
def test_blank_gets_the_worst_mark_and_none_while_that_is_unclear(make, scale, blank):
    grader = make(["in Köln", ""], scale)
    grader.record(0, 2)
    assert (grader.grades(), grader.next(), grader.done(1)) == ([2, blank], None, True)
    assert grader.probabilities()[0].tolist() == [0, 1, 0, 0, 0, 0]


def test_reference_is_an_example_of_the_best_mark():
    answers = ["Sie wohnt in Köln", "Der Zug ist blau"]
    grader = Grader(answers, Scale.parse("6-1"), references=answers[:1], embeddings=False)
    grader.record(1, 6)
    assert grader.grades() == [1, 6]


def test_language_is_found_so_that_an_english_negation_is_no_twin():
    answers = ["she does live in Boston", "she does not live in Boston", "I think it is New York"]
    grader = Grader(answers, [0, 1], "Where does she live?", ["She lives in Boston"], embeddings=False)
    grader.record(0, 1)
    assert (grader.language, grader.followers(0)) == ("en", [])
    assert grader.confidences()[1] <= 0.6


@pytest.mark.parametrize(("name", "code"), [("Deutsch", "de"), ("de-DE", "de"), ("German", "de"), (None, None)])
def test_language_by_any_of_its_names(make, name, code):
    assert make(["1", "2"], language=name).language == code


def test_what_is_no_language_is_refused(make):
    with pytest.raises(InputError, match="not a language"):
        make(["1"], language="Klasse 7b")


def test_check_settles_its_answer_and_moves_no_other(make):
    grader = make(["in Köln", "in Köln am Rhein", "in Köln am Dom"], language="de")
    grader.record(0, 1)
    before = grader.probabilities()[2].tolist()
    grader.record_check(1, 0)
    assert (grader.grades()[1], grader.probabilities()[2].tolist(), grader.next()) == (0, before, 2)

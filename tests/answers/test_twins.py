"""Answers that differ from a right one in one thing. The cases are constructed and model-labelled."""

from itertools import product

import pytest

from rotstift import Grader


def grade(right, others, wrong, language):
    """Grade until done. Return the grades by text, the texts asked, and those offered along with a right answer."""
    answers = [*[right] * 20, *others, *wrong]
    grader = Grader(answers, [0, 1], "", [right], language, embeddings=False)
    asked, offered = [], set()
    while not grader.done(0.95):
        index = grader.next()
        asked.append(answers[index])
        if answers[index] not in wrong:
            offered |= {answers[other] for other in grader.followers(index)}
        grader.record(index, int(answers[index] not in wrong))
    return dict(zip(answers, grader.grades(), strict=True)), asked, offered


@pytest.mark.parametrize(
    ("language", "right", "twin"),
    [
        ("de", "sie nimmt es vor dem Essen", "sie nimmt es nach dem Essen"),
        ("de", "Anna ist älter als Ben", "Ben ist älter als Anna"),
        ("de", "das Wort heißt Rhythmus", "das Wort heißt Rythmus"),
        ("de", "ich helfe dem alten Mann", "ich helfe dem alte Mann"),
        ("en", "she passed the test", "she almost passed the test"),
        ("en", "it costs less than ten pounds", "it costs ten pounds"),
        ("en", "the key is under the mat", "my guess would be that the key is on the mat"),
        ("ru", "мама позвонила сыну", "сыну позвонила мама"),
        ("zh", "他吃饭以前吃药", "他吃饭以后吃药"),
        ("xx", "Juma alimpiga Ali jana", "Juma atampiga Ali jana"),
    ],
)
def test_a_twin_is_asked_early_and_never_offered(language, right, twin):
    others = [f"{start} {right} {end}" for start, end in product(["aa bb cc", "dd ee ff", "gg hh ii"], "uvwxyz")]
    grades, asked, offered = grade(right, others, [twin], language)
    assert (grades[twin], twin in asked[:5], twin in offered) == (0, True, False)
    assert {grades[text] for text in others} == {1}
    assert len(asked) < len(others)


SLIPS = ["Rythmus", "Rhytmus", "Rhüthmus", "Rhyhtmus", "Rhytthmus"]


def dictation():
    grader = Grader([*["Rhythmus"] * 9, "Musik", *SLIPS], [0, 1, 2], "", ["Rhythmus"], "de", embeddings=False)
    grader.record_many([(0, 2, False), (9, 0, False)])
    return grader


def test_a_misspelling_is_in_doubt_until_the_rater_has_graded_one():
    grader = dictation()
    assert max(grader.confidences()[10:]) <= 0.6
    assert (grader.next() >= 10, grader.done(0.5), grader.followers(0)) == (True, False, [])


@pytest.mark.parametrize("given", [0, 1, 2])
def test_one_decision_settles_the_other_misspellings(given):
    grader = dictation()
    grader.record(10, given)
    assert grader.grades()[10:] == [given] * len(SLIPS)
    assert min(grader.confidences()[10:]) > 0.6
    assert grader.basis(11)[0] in (0, 10)


def test_where_the_rater_wavers_the_other_misspellings_are_asked():
    grader = dictation()
    grader.record_many([(10, 0, False), (11, 2, False)])
    assert not grader.done(0.5)


def test_a_harmless_word_vouches_for_its_own_kind_only():
    answers = [
        "dogs must be on a lead",
        "they must be on a lead",
        "dogs must stay on a lead",
        "they must stay on a lead",
    ]
    answers += ["dogs may be on a lead"]
    grader = Grader([*answers, *answers[:2] * 9], [0, 1], "", answers[:1], "en", embeddings=False)
    grader.record_many([(index, 1, False) for index in range(3)])
    assert (grader.next(), grader.confidences()[3] > 0.85, grader.confidences()[4] <= 0.6) == (4, True, True)


def test_a_twin_leads_no_group():
    answers = [*["vor dem Essen"] * 9, "nach dem Essen", "sie nimmt sie immer vor dem Essen"]
    grader = Grader(answers, [0, 1], "", answers[:1], "de", embeddings=False)
    grader.record(0, 1)
    assert (grader.followers(0), grader.followers(9)) == ([10], [])

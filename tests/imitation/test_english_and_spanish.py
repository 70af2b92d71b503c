"""What the rules must know of English and Spanish before the judge is asked."""

import pytest

from rotstift import score_imitations
from rotstift.imitation import load_rubric
from rotstift.imitation.classify.analysis import analyse
from rotstift.imitation.classify.change_types import ChangeType


@pytest.mark.parametrize(
    ("language", "stimulus", "old", "new", "expected"),
    [
        ("en", "She doesn't like coffee.", "doesn't", "don't", ChangeType.FORM_VERB_CLASHES),
        ("en", "I would recommend this book.", "recommend", "recommended", ChangeType.FORM_VERB_CLASHES),
        ("en", "I want to recommend this book.", "recommend", "recommended", ChangeType.FORM_VERB_CLASHES),
        ("en", "They buy a book.", "buy", "bought", ChangeType.FORM_VERB_TENSE),
        ("en", "They buy a book.", "book", "books", ChangeType.FORM_NOUN),
        ("en", "They buy a book.", "They", "They'd", ChangeType.FORM_PRONOUN_AGREES),
        ("es", "Espero que mis amigos lleguen hoy.", "lleguen", "llegan", ChangeType.FORM_VERB_CLASHES),
        ("es", "Creo que mis amigos llegan hoy.", "llegan", "llegaron", ChangeType.FORM_VERB_TENSE),
        ("es", "Mi hermana trabaja en un hospital.", "hermana", "hermano", ChangeType.REPLACED_NOUN),
    ],
)
def test_the_type_of_a_change(language, stimulus, old, new, expected):
    analysis = analyse(stimulus, stimulus.replace(old, new), load_rubric("weit"), language)
    assert [change.type for change in analysis.changes] == [expected]


def explanations(stimulus, response, language):
    (result,) = score_imitations([(stimulus, response)], language=language, scorer="rules")
    return [str(deviation.explanation) for deviation in result.deviations]


def test_a_verb_is_explained_as_a_verb():
    assert explanations("I would recommend this book.", "I would recommended this book.", "en") == [
        "“recommended” for “recommend”: wrong verb form, level 2"
    ]


def test_one_short_form_may_stand_for_two_words_of_a_sentence():
    assert explanations("If I had known, I would have come.", "If I'd known, I'd have come.", "en") == [
        "“I'd” for “I had”: grammatical change, still correct, level 3",
        "“I'd” for “I would”: grammatical change, still correct, level 3",
    ]


def test_a_second_spanish_negation_reverses_nothing():
    reversal = "The meaning is reversed, level 1"
    assert reversal not in explanations("Mi padre no come carne.", "Mi padre no come nunca carne.", "es")
    assert reversal in explanations("Mi padre come carne.", "Mi padre nunca come carne.", "es")

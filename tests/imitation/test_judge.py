import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rotstift.imitation.judge import judge_changes
from rotstift.imitation.judge.pairing import Role, link_words
from rotstift.models import masked_model

# Neither this sentence nor its changes are among those that the judge was fitted on.
STIMULUS = "Der Gärtner hat heute die jungen Bäume hinter dem Rathaus gegossen ."
CORRECT = [
    ("heute ", ""),
    ("hat", "hatte"),
    ("die jungen Bäume", "den jungen Baum"),
    ("Bäume", "Sträucher"),
    ("gegossen", "bewässert"),
    ("hinter", "vor"),
    ("Der Gärtner hat heute", "Heute hat der Gärtner"),
]
UNGRAMMATICAL = [
    ("hat", "haben"),
    ("hat ", ""),
    ("jungen", "junge"),
    ("dem", "der"),
    ("gegossen", "gießen"),
    ("Der Gärtner hat heute", "Heute der Gärtner hat"),
]
SENSELESS = [("Bäume", "Träume"), ("gegossen", "gelesen")]
WORDS = st.lists(st.sampled_from(["der", "Der", "Baum", "ist", ",", ".", "$", "^", ""]), max_size=9)


def judge(changes, stimulus=STIMULUS):
    pairs = [(stimulus.split(), stimulus.replace(old, new).split()) for old, new in changes]
    return judge_changes(pairs, masked_model("de"))


@pytest.mark.parametrize("change", CORRECT)
def test_a_correct_variant_passes(change):
    assert min(judge([change])[0]) > 0.5


@pytest.mark.parametrize("change", UNGRAMMATICAL)
def test_an_error_is_caught(change):
    assert judge([change])[0].grammatical < 0.5


@pytest.mark.parametrize("change", SENSELESS)
def test_nonsense_is_grammatical_but_not_meaningful(change):
    (verdict,) = judge([change])
    assert verdict.meaningful < 0.5 < verdict.grammatical


def test_a_verdict_depends_neither_on_the_batch_nor_on_the_final_stop():
    changes = CORRECT + UNGRAMMATICAL
    assert judge(changes) == [judge([change], STIMULUS.removesuffix(" ."))[0] for change in changes]


def test_a_change_is_found_at_the_end_of_a_long_text():
    text = "Es war ein warmer Tag . " * 100 + STIMULUS
    correct, wrong = judge([("hat", "hatte"), ("jungen", "junge")], text)
    assert wrong.grammatical < 0.5 < correct.grammatical


def test_roles():
    links = link_words(["Er", "kommt", "heute", "sehr", "spät"], ["Heute", "kommt", "er", "spät", "an"])
    assert sorted(link.role for link in links if link.role > Role.AFTER) == [
        Role.ADDED,
        Role.REMOVED,
        Role.MOVED,
        Role.MOVED,
    ]


@given(WORDS, WORDS)
def test_every_word_is_linked_once(stimulus, changed):
    links = link_words(stimulus, changed)
    for side, words in enumerate((stimulus, changed)):
        assert sorted(link[side] for link in links if link[side] is not None) == list(range(len(words) + 2))


@settings(max_examples=20)
@given(WORDS, WORDS)
def test_any_pair_gets_probabilities(stimulus, changed):
    (verdict,) = judge_changes([(stimulus, changed)], masked_model("de"))
    assert all(0 <= chance <= 1 for chance in verdict)

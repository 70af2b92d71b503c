"""The judge, with the real model. Its weights are fitted, so the tests ask for rates and not for single outputs."""

from itertools import product
from statistics import mean

from hypothesis import given, settings
from hypothesis import strategies as st

from rotstift.imitation.judge import judge_changes
from rotstift.imitation.judge.pairing import LinkRole, link_words
from rotstift.models import masked_model

# Neither these sentences nor their changes are among those that the judge was fitted on.
STIMULUS = "Der Gärtner hat heute die jungen Bäume hinter dem Rathaus gegossen ."
OTHER = "Unsere Nachbarin bringt am Montag einen warmen Kuchen in die Werkstatt ."
CORRECT = {
    STIMULUS: [
        ("heute ", ""),
        ("hat", "hatte"),
        ("die jungen Bäume", "den jungen Baum"),
        ("Bäume", "Sträucher"),
        ("gegossen", "bewässert"),
        ("hinter", "vor"),
        ("Der Gärtner hat heute", "Heute hat der Gärtner"),
    ],
    OTHER: [
        ("warmen ", ""),
        ("bringt", "brachte"),
        ("Unsere", "Meine"),
        ("Montag", "Freitag"),
        ("einen warmen Kuchen", "eine warme Suppe"),
        ("Werkstatt", "Schule"),
        ("Unsere Nachbarin bringt am Montag", "Am Montag bringt unsere Nachbarin"),
    ],
}
UNGRAMMATICAL = {
    STIMULUS: [
        ("hat", "haben"),
        ("hat ", ""),
        ("jungen", "junge"),
        ("dem", "der"),
        ("gegossen", "gießen"),
        ("Der Gärtner hat heute", "Heute der Gärtner hat"),
    ],
    OTHER: [
        ("bringt", "bringen"),
        ("Unsere", "Unser"),
        ("warmen", "warmes"),
        ("in die", "in das"),
        ("am ", "an "),
        ("Unsere Nachbarin bringt am Montag", "Am Montag unsere Nachbarin bringt"),
    ],
}
SENSELESS = {
    STIMULUS: [("Bäume", "Träume"), ("gegossen", "gelesen"), ("gegossen", "gesungen"), ("Gärtner", "Teller")],
    OTHER: [("Kuchen", "Zweifel"), ("bringt", "schläft"), ("Werkstatt", "Geduld"), ("Nachbarin", "Gabel")],
}
# A judge that always says the same, or that guesses, stays far below these rates.
LEAST_RATE, LEAST_RANKED = 0.75, 0.9
WORDS = st.lists(st.sampled_from(["der", "Der", "Baum", "ist", ",", ".", "$", "^", ""]), max_size=9)


def judge(changes, stimulus=STIMULUS):
    pairs = [(stimulus.split(), stimulus.replace(old, new).split()) for old, new in changes]
    return judge_changes(pairs, masked_model("de"))


def judge_all(changes, before=""):
    return [judgement for stimulus, own in changes.items() for judgement in judge(own, before + stimulus)]


def test_most_correct_variants_pass():
    assert mean(min(judgement) > 0.5 for judgement in judge_all(CORRECT)) >= LEAST_RATE


def test_most_errors_are_caught():
    assert mean(judgement.grammatical < 0.5 for judgement in judge_all(UNGRAMMATICAL)) >= LEAST_RATE


def test_nonsense_is_mostly_grammatical_and_less_meaningful_than_a_correct_variant():
    senseless = judge_all(SENSELESS)
    assert mean(judgement.grammatical > 0.5 for judgement in senseless) >= LEAST_RATE
    assert mean(judgement.meaningful < 0.5 for judgement in senseless) >= 0.5
    ranked = [bad.meaningful < good.meaningful for bad, good in product(senseless, judge_all(CORRECT))]
    assert mean(ranked) >= LEAST_RANKED


def test_a_judgement_depends_neither_on_the_batch_nor_on_the_final_stop():
    changes = CORRECT[STIMULUS] + UNGRAMMATICAL[STIMULUS]
    assert judge(changes) == [judge([change], STIMULUS.removesuffix(" ."))[0] for change in changes]


def test_calls_that_share_the_states_of_a_stimulus_judge_as_one_call_does():
    pairs = [(STIMULUS.split(), STIMULUS.replace(*change).split()) for change in CORRECT[STIMULUS][:3]]
    model, states = masked_model("de"), {}
    assert [judge_changes([pair], model, states)[0] for pair in pairs] == judge_changes(pairs, model)
    assert list(states) == [tuple(STIMULUS.split())]


def test_changes_are_found_at_the_end_of_a_long_text():
    before = "Es war ein warmer Tag . " * 100
    pairs = product(judge_all(UNGRAMMATICAL, before), judge_all(CORRECT, before))
    assert mean(wrong.grammatical < correct.grammatical for wrong, correct in pairs) >= LEAST_RANKED


def test_roles():
    links = link_words(["Er", "kommt", "heute", "sehr", "spät"], ["Heute", "kommt", "er", "spät", "an"])
    assert sorted(link.role for link in links if link.role > LinkRole.AFTER) == [
        LinkRole.ADDED,
        LinkRole.REMOVED,
        LinkRole.MOVED,
        LinkRole.MOVED,
    ]


@given(WORDS, WORDS)
def test_every_word_is_linked_once(stimulus, changed):
    links = link_words(stimulus, changed)
    for side, words in enumerate((stimulus, changed)):
        assert sorted(link[side] for link in links if link[side] is not None) == list(range(len(words) + 2))


@settings(max_examples=20)
@given(WORDS, WORDS)
def test_any_pair_gets_probabilities(stimulus, changed):
    (judgement,) = judge_changes([(stimulus, changed)], masked_model("de"))
    assert all(0 <= probability <= 1 for probability in judgement)

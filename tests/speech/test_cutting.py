import pytest
from voices import ToneRecogniser, recording

from rotstift.records import Audio
from rotstift.speech import cut_recording

STIMULI = A, B, C, D, E = (
    "The dog barks at night.",
    "We walk to the old station.",
    "She has never seen snow.",
    "My brother bought a yellow bicycle.",
    "Nobody knows why it is closed.",
)
WEAK_A, WEAK_B, WEAK_D = "the dog bark night", "we walking station", "my brother buy bicycle"


def cuts(*parts, **options):
    """Return what lies in each item's cut, and the items whose cut is unsure."""
    found = cut_recording(Audio("t.wav", data=recording(*parts)), STIMULI, "en", ToneRecogniser(), **options)
    spoken, time = [], 0
    for part in parts:
        spoken += [(time, part)] if isinstance(part, str) else []
        time += 1 if isinstance(part, str) else part
    inside = [cut and [text for start, text in spoken if cut.start <= start < cut.end] for cut in found]
    return inside, [stimulus for stimulus, cut in zip(STIMULI, found, strict=True) if cut and cut.chance < 1]


def test_played_stimuli_are_left_out_whatever_the_learner_does():
    parts = ("Please repeat each sentence", 3, A, 2, A, 5, B, 9, D, 2, "my brother", 2, "bicycle", 5, E, 2, "um", 3)
    assert cuts(*parts) == ([[A], [], None, ["my brother", "bicycle"], ["um"]], [])


def test_a_perfect_repetition_is_told_from_its_stimulus_by_its_place():
    found = cut_recording(Audio("t.wav", data=recording(A, 2, A, 3, B, 2, B, 1)), [A, B], "en", ToneRecogniser())
    assert found == [(3, 4, 1), (10, 11, 1)]


def test_a_misheard_stimulus_does_not_turn_its_response_into_a_sure_blank():
    others = (5, B, 2, WEAK_B, 5, D, 2, WEAK_D, 5, C, 2, C, 1)
    inside, unsure = cuts("He dock parks at night", 2, A, *others)
    assert (inside[0], unsure) == ([A], [])
    assert A in cuts("a duck parked tonight", 2, A, *others)[1]


def test_items_may_come_in_any_order():
    assert cuts(D, 2, WEAK_D, 5, A, 2, WEAK_A, 5, C, 2, C, 1) == ([[WEAK_A], None, [C], [WEAK_D], None], [])


def test_with_headphones_all_speech_is_the_learners_and_an_unrecognisable_response_is_unsure():
    parts = (WEAK_A, 8, WEAK_B, 8, "um I forgot", 8, WEAK_D, 8, E, 1)
    assert cuts(*parts) == ([[WEAK_A], [WEAK_B], ["um I forgot"], [WEAK_D], [E]], [C])
    assert cuts(WEAK_A, 8, WEAK_B, 16, WEAK_D, 8, E, 1)[0] == [[WEAK_A], [WEAK_B], None, [WEAK_D], [E]]


def test_a_silent_learner_is_not_taken_for_a_perfect_one_with_confidence():
    parts = (A, 8, B, 8, C, 8, D, 8, E, 8)
    assert cuts(*parts)[1] == list(STIMULI)
    assert cuts(*parts, played=True) == ([[]] * 5, [])
    assert cuts(*parts, played=False) == ([[one] for one in STIMULI], [])


def test_a_stimulus_that_runs_into_its_response_is_not_scored_as_one():
    inside, unsure = cuts(A, 2, WEAK_A, 5, B, WEAK_B, 6, C, 2, C, 5, D, 2, WEAK_D, 1)
    assert inside[0] == [WEAK_A] or A in unsure
    assert inside[1] in (None, [WEAK_B]) or B in unsure


@pytest.mark.parametrize("played", [None, True, False])
def test_a_silent_recording_holds_no_item(played):
    assert cuts(5, played=played) == ([None] * 5, [])

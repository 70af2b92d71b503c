from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from voices import ToneClip, ToneRecogniser, recording, tone

from rotstift.imitation import RUBRIC_NAMES, score_imitations
from rotstift.language import get_language
from rotstift.records import Audio, Target
from rotstift.speech import Hearing, hear, hear_all, score_hearings
from rotstift.speech.recogniser import FreeText
from rotstift.speech.weighing import weigh

RAIN = "She loves the light rain in May."


def heard(said, clarity=20.0, stimulus=RAIN, language="en"):
    return hear(Audio("a.wav", data=recording(1, said, 1, clarity=clarity)), stimulus, language, ToneRecogniser())


class Fitting:
    """A clip that fits every text equally well."""

    def likelihoods(self, texts):
        return [-10.0] * len(texts)


def test_the_same_evidence_keeps_a_learners_error_and_mends_a_mishearing():
    assert heard("She love the light ring in May", clarity=4).text == "She love the light rain in May."
    assert heard("She loves a light rain May", clarity=4).text == "She loves a light rain May."


def test_in_clear_speech_the_slightest_evidence_keeps_a_typical_error():
    said = "She love the light rain in May."

    def transcript(fit):
        clip = Fitting()
        clip.likelihoods = lambda texts: [fit - (text != said) for text in texts]
        return weigh(clip, FreeText(said), RAIN, get_language("en")).text

    assert (transcript(-0.5), transcript(-7)) == (said, RAIN)


@pytest.mark.parametrize("said", ["She loves the light snow in May", "She loves", "I do not know"])
def test_what_is_clearly_heard_stands(said):
    assert heard(said).text == f"{said}."


def test_the_doubtful_word_is_marked_and_the_other_transcript_is_listed():
    hearing = heard("She love the light rain in May", clarity=2.5)
    assert hearing.doubtful_words() == ["love"]
    assert hearing.others == ((RAIN, pytest.approx(1 - hearing.chance, abs=0.002)),)
    assert Hearing.from_json(hearing.to_json()) == hearing
    assert heard("She love the light rain in May").doubtful_words() == []


def test_a_word_that_the_stimulus_put_in_against_the_sound_carries_that_doubt():
    clip = ToneClip(tone("The old man is reading a long cook.", 5.0))
    hearing = weigh(clip, clip.transcribe(False), "The old man is reading a long book.", get_language("en"))
    assert (hearing.doubtful_words(), hearing.doubts[-1].chance) == (
        ["book"],
        pytest.approx(1 - hearing.chance, abs=0.002),
    )


def test_a_rival_puts_an_exact_repetition_in_doubt():
    free = FreeText(RAIN, ["she loves the light rain, in May", "She love the light rain in May."])
    clip = Fitting()
    clip.likelihoods = lambda texts: [-1.0] * len(texts)
    hearing = weigh(clip, free, RAIN, get_language("en"))
    assert (hearing.text, hearing.doubtful_words()) == (RAIN, ["loves"])


@pytest.mark.parametrize(
    ("language", "stimulus", "said", "text"),
    [
        ("de", "Er weiß, dass wir essen.", "er weiß dass wir Essen!", "Er weiß, dass wir essen."),
        ("es", "¿Qué dice usted?", "Qué dices usted", "Qué dices usted?"),
        ("zh", "我想去理发。", "我想去学校", "我想去学校。"),
    ],
)
def test_capitals_and_punctuation_are_the_stimuluss(language, stimulus, said, text):
    assert heard(said, stimulus=stimulus, language=language).text == text


sentences = st.lists(st.sampled_from(["the", "a", "dog", "dogs", "bark", "barks", "loudly"]), min_size=1, max_size=7)


@given(sentences, sentences)
def test_any_transcript_has_a_doubt_for_each_word_and_chances_within_one(said, stimulus):
    hearing = weigh(Fitting(), FreeText(" ".join(said)), " ".join(stimulus), get_language("en"))
    assert hearing.text == " ".join(stimulus)  # since the sound says nothing
    assert [hearing.text[start:end] for start, end, _ in hearing.doubts] == stimulus
    assert hearing.chance + sum(chance for _, chance in hearing.others) <= 1.005


def test_silence_is_a_blank_that_the_recogniser_never_gets(recogniser):
    assert hear(Audio("a.wav", data=recording(3)), RAIN, "en", recogniser) == Hearing(model="tones")
    assert recogniser.clips == 0


@pytest.mark.parametrize("rubric", RUBRIC_NAMES)
def test_doubt_lowers_the_confidence_under_every_rubric_and_a_problem_gives_no_score(rubric, recogniser):
    target, wrong = Target("loves"), "She love the light rain in May."
    missing = hear(Audio("absent.wav"), RAIN, "en", recogniser)
    hearings = [Hearing(RAIN), Hearing(RAIN, 0.6, ((wrong, 0.4),)), Hearing(RAIN, 0.6, ((RAIN[:-1], 0.4),)), missing]
    sure, unsure, harmless, none = score_hearings([(RAIN, one, target) for one in hearings], rubric, "en", "rules")
    [typed] = score_imitations([(RAIN, RAIN, target)], rubric, "en", "rules")
    assert sure.score == unsure.score == typed.score
    assert (sure.confidence, harmless.confidence) == pytest.approx((typed.confidence,) * 2, abs=0.001)
    assert unsure.confidence < 0.7 < sure.confidence
    assert none.score is None
    assert "absent.wav" in none.reasons()
    assert str(Hearing.from_json(missing.to_json()).problem) == str(missing.problem)


def test_recordings_are_taken_only_as_they_are_needed(recogniser):
    taken = count()
    endless = ((Audio("a.wav", data=recording(RAIN)), RAIN, "en") for _ in taken)
    assert [one.text for one in islice(hear_all(endless, recogniser), 3)] == [RAIN] * 3
    assert next(taken) <= 5

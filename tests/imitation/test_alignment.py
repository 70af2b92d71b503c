from hypothesis import given, settings
from hypothesis import strategies as st

from rotstift import RotstiftError, score_imitations
from rotstift.imitation import ImitationScore, load_rubric
from rotstift.imitation.align.alignment import Action
from rotstift.imitation.classify.analysis import analyse

WEIT = load_rubric("weit")
STIMULUS = "Der Mann, der die Haustür streicht, hat es im Sommer nicht sehr leicht."
NEAR = "der die das dem Mann man Haus Tür tür Haustuer streicht gestrichen hat ist es er im in beim Sommer nicht sehr"
OTHER = "leicht liecht hates Sommernicht derMann * ... xxx , . - ;timeout keine Ahnung sorry 3,5 İ ß ﬁ geht's \u200b"
WORDS = st.sampled_from([*NEAR.split(), *OTHER.split()])
SENTENCES = st.lists(WORDS, max_size=18).flatmap(lambda words: st.sampled_from([" ".join(words), "".join(words)]))


def side_by_side(stimulus, response):
    (result,) = score_imitations([(stimulus, response)], language="de", scorer="rules")
    return [(above and stimulus[slice(*above)], below and response[slice(*below)]) for above, below in result.columns]


def test_short_words_are_not_paired_by_chance():
    assert side_by_side("Er ist in Bonn.", "Er in Bonn") == [
        ("Er", "Er"),
        ("ist", None),
        ("in", "in"),
        ("Bonn", "Bonn"),
    ]


def test_merged_and_split_words():
    assert side_by_side("Die Haustür ist zu.", "Die Haus Tür istzu") == [
        ("Die", "Die"),
        ("Haustür", "Haus Tür"),
        ("ist", "ist"),
        ("zu", "zu"),
    ]


def test_a_judge_sees_one_change_with_the_spelling_repaired():
    analysis = analyse(
        "Heute kommt der Zug, der nach Bonn fährt.", "der zug komt heute der nach Köln faehrt", WEIT, "de"
    )
    assert [" ".join(analysis.sentence_pair(change)[1]) for change in analysis.changes] == [
        "Heute kommt der Zug , der nach Köln fährt .",
        "Der Zug kommt heute , der nach Bonn fährt .",
    ]


@settings(max_examples=400)
@given(st.just(STIMULUS) | SENTENCES.map(lambda text: f"Da {text}"), SENTENCES)
def test_every_word_has_one_column_and_both_orders_are_kept(stimulus, response):
    analysis = analyse(stimulus, response, WEIT, "de")
    above = [step.stimulus_index for step in analysis.steps if step.action not in (Action.ADDED, Action.MOVED_TO)]
    below = [step.response_index for step in analysis.steps if step.action not in (Action.OMITTED, Action.MOVED_FROM)]
    assert above == list(range(len(analysis.stimulus.words)))
    assert below == list(range(len(analysis.words)))
    assert all(all(analysis.sentence_pair(change)[1]) for change in analysis.changes)


@settings(max_examples=400)
@given(
    st.just(STIMULUS) | SENTENCES | st.text(max_size=40),
    SENTENCES | st.text(max_size=60),
    st.sampled_from(["weit", "points", "binary"]),
    st.sampled_from(["de", "de", "es", "en"]),
)
def test_any_input_gives_a_sound_result_or_our_error(stimulus, response, rubric, language):
    try:
        result, itself = score_imitations([(stimulus, response), (stimulus, stimulus)], rubric, language, "rules")
    except RotstiftError as error:
        assert "has no words" in str(error)
        return
    grades = load_rubric(rubric).scale.grades
    assert (itself.score, itself.deviations) == (grades[-1], ())
    assert result.confidence == result.probabilities[grades.index(result.score)]
    assert abs(sum(result.probabilities) - 1) < 0.001
    assert result.score == grades[-1] or result.deviations
    for deviation in result.deviations:
        assert stimulus[slice(*deviation.stimulus_span)] == deviation.expected
        assert response[slice(*deviation.response_span)] == deviation.found
    assert ImitationScore.from_json(result.to_json()) == result


def test_a_score_as_released_projects_store_it():
    stored = (
        '[2,0.9,[0.0,0.1,0.9,0.0,0.0],[["wrong_form",2,[0,3],[0,3],"Der","Die",{"":"{deviation}, level {level}",'
        '"deviation":{"":"wrong form"},"level":2}]],{"":"Nothing is repeated."},[0.5,2,50.0,100.0],'
        "[[[0,3],[0,3]],[[4,7],null]]]"
    )
    result = ImitationScore.from_json(stored)
    assert (result.score, result.deviations[0].found, result.measures.edit_distance) == (2, "Die", 2)
    assert (result.reasons(), result.columns[1]) == ("wrong form, level 2 | Nothing is repeated.", ((4, 7), None))
    assert ImitationScore.from_json(result.to_json()) == result

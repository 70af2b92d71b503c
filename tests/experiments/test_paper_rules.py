import pytest

from rotstift import score_imitations
from rotstift.errors import InputError, ModelError
from rotstift.imitation import Category, ImitationScore, load_rubric
from rotstift.imitation.baselines import annotation, paper_rules
from rotstift.imitation.baselines.categories import align

pytest.importorskip("de_core_news_sm")

WEIT = load_rubric("weit")
SHORT = "Bei einem Praktikum lernt man viel."
LONG = "Meine kleine Schwester kauft jeden Morgen beim Bäcker an der Ecke sehr frische Brötchen."
TWO_LEFT_OUT = "Meine Schwester kauft jeden Morgen beim Bäcker an der Ecke frische Brötchen."


def scored(response, stimulus=SHORT):
    return score_imitations([(stimulus, response)], scorer="paper-rules")[0]


def test_words_pair_within_distance_three_nearest_first_and_in_any_order():
    assert align(["katze", "schläft", "heute"], ["heute", "kazte"]) == {0: 1, 2: 0}
    assert align(["abcdefg"], ["abcdxyz"]) == {0: 0}
    assert align(["abcdefg"], ["abcwxyz"]) == {}
    assert align(["die", "der"], ["der"]) == {1: 0}


@pytest.mark.parametrize(
    ("response", "score", "categories"),
    [
        ("", 0, ["too_little"]),
        ("Bein praktikum", 0, ["too_little"]),
        ("Bei einem Praktikum * * *", 1, ["much_lost"]),
        ("Bei ein Praktikum lernt man viel.", 2, ["wrong_form"]),
        ("Bei einem Praktikum lenrt man viel.", 4, ["typo"]),
        ("Bei einemPraktikum lernt man viel.", 4, ["typo"]),
        (f"{SHORT} {SHORT} Bei einem;timeout", 4, []),
        # The paper's raters give this a 3, by a category that its rules lack.
        ("Beim Praktikum lernt man viel.", 2, ["wrong_preposition"]),
        ("Bei Praktikum lernt man viel.", 2, ["missing_structure"]),
        ("Bei einem Praktikum lernt man.", 3, ["omitted_word"]),
        ("Bei einem Praktikum lernt.", 2, ["several_omitted"]),
        ("Bei einem Praktikum erfährt man viel.", 3, ["replaced_word"]),
        ("Bei einem Praktikum lernt man wirklich viel.", 3, ["added_word"]),
        ("Bei einem praktikum lernt man viel.", 3, ["capitals"]),
        ("Man lernt viel bei einem Praktikum.", 3, ["changed_order"]),
        ("Bei einem Praktikum erfährt man wirklich viel.", 2, ["replaced_word", "added_word"]),
        ("Auf ein Praktikum lernt man viel.", 1, ["wrong_preposition", "wrong_form"]),
    ],
)
def test_the_rules(response, score, categories):
    result = scored(response)
    assert (result.score, [deviation.category for deviation in result.deviations]) == (score, categories)
    assert sum(result.probabilities) == pytest.approx(1)
    assert ImitationScore.from_json(result.to_json()) == result


def test_a_verb_must_agree_with_its_subject():
    result = scored("Der Mann spielen heute im Garten.", "Der Mann spielt heute im Garten.")
    assert [deviation.category for deviation in result.deviations] == [Category.WRONG_FORM]


def test_spans_point_into_the_raw_texts():
    response = "  bei   ein Praktikum lernt man viel"
    (deviation,) = scored(response).deviations
    assert (SHORT[slice(*deviation.stimulus_span)], response[slice(*deviation.response_span)]) == ("einem", "ein")


def test_omissions_from_a_long_stimulus_turn_on_the_similarity_threshold():
    (case,) = paper_rules.examine([(LONG, TWO_LEFT_OUT)], WEIT, "de")
    assert case.comparison.dependency_loss() < 0.3
    assert 0.8 < case.similarity < 1
    assert (case.score(case.similarity - 0.01).score, case.score(case.similarity + 0.01).score) == (2, 1)
    assert paper_rules.tune_threshold([(LONG, TWO_LEFT_OUT)], [2], WEIT) <= case.similarity
    assert paper_rules.tune_threshold([(LONG, TWO_LEFT_OUT)], [1], WEIT) > case.similarity
    assert paper_rules.tune_threshold([(SHORT, SHORT)], [4], WEIT) == 0.987


def test_lost_dependencies_give_1_whatever_the_threshold():
    response = "Meine kleine jeden Morgen beim Bäcker an der Ecke sehr frische"
    assert paper_rules.score([(LONG, response)], WEIT, threshold=0)[0].score == 1


def test_other_languages_are_refused():
    with pytest.raises(InputError, match="only German"):
        score_imitations([("It rains today.", "It rains")], language="en", scorer="paper-rules")


def test_a_missing_spacy_model_names_its_download(monkeypatch):
    monkeypatch.setattr(annotation, "SPACY_MODEL", "de_core_news_none")
    with pytest.raises(ModelError, match="python -m spacy download"):
        annotation._pipeline.__wrapped__()

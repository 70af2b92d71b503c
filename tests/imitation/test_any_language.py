"""Transcripts and typed responses in languages for which Rotstift has no grammar."""

import csv
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rotstift import score_imitations
from rotstift.errors import InputError
from rotstift.imitation import ImitationScore, load_rubric, parse_rubric, stimulus_languages
from rotstift.imitation.text.stimulus import read_stimulus

DATA = Path(__file__).parent / "data"
ORTEGA = load_rubric("ortega")
FRENCH = "Ma voisine promène son chien tous les soirs."
YORUBA = "Àwọn ọmọ náà ra ìwé tuntun ní ọjà lánàá."


def written_cases():
    for line in (DATA / "any_language.txt").read_text(encoding="utf-8").splitlines()[1:]:
        if line[2] == ":":
            language, stimulus = line[:2], line[4:]
        else:
            yield from ((language, stimulus, response, int(line[0])) for response in line[2:].split("|"))
    with (DATA / "ortega_languages.csv").open(encoding="utf-8", newline="") as file:
        yield from ((*row[:3], int(row[3])) for row in list(csv.reader(file))[1:])


CASES = list(written_cases())


def one(stimulus, response, rubric="ortega", language=None):
    return score_imitations([(stimulus, response)], rubric, language, "rules")[0]


@pytest.mark.parametrize("language", sorted({case[0] for case in CASES}))
def test_transcripts_get_their_level(language):
    own = [case for case in CASES if case[0] == language]
    results = score_imitations([case[1:3] for case in own], "ortega", language, "rules")
    assert {case[2]: result.score for case, result in zip(own, results, strict=True)} == dict(c[2:] for c in own)


@pytest.mark.parametrize(
    ("language", "stimulus", "words"),
    [
        ("fr", "Qu'il aille à l’école aujourd'hui !", "qu il aille à l école aujourdhui"),
        ("zh", "我的朋友不是学生。", "我 的 朋友 不 是 学生"),
        ("ja", "昨日は学校に行きませんでした。", "昨日 は 学校 に 行きませんでした"),
        ("ko", "동생은 자전거를 탑니다.", "동생은 자전거를 탑니다"),
        ("th", "ฉันไม่ชอบกิน", "ฉัน ไม่ ชอบ กิน"),
    ],
)
def test_word_boundaries(language, stimulus, words):
    assert read_stimulus(stimulus, ORTEGA, language).keys == words.split()


@pytest.mark.parametrize(
    ("stimulus", "response", "points", "rate"),
    [
        ("我的朋友坐地铁去学校。", "我的朋友 坐地铁 去医院", 3, 0.2),
        ("제 동생은 자전거를 탑니다.", "제동생은 자전거 를 탑니다", 4, 0),
        (FRENCH, unicodedata.normalize("NFD", FRENCH), 4, 0),
        (FRENCH, "Ma voisine promène son chat tous les soirs", 3, round(3 / 43, 4)),
    ],
)
def test_points_and_character_error_rate_in_a_language_that_is_found(stimulus, response, points, rate):
    result = one(stimulus, response, "points")
    assert (result.score, result.measures.character_error_rate) == (points, rate)
    assert "correct" not in result.reasons()
    assert one(stimulus, response, "binary").score == (points == 4)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"昨日は学校に行きませんでした동생은กิน", " ", "、", "3", "xxx", "l'", "%", "\u0301"])))
def test_words_of_any_response_lie_in_order_within_it(parts):
    response = "".join(parts)
    result = one("昨日は3時に学校に行きませんでした。", response, "ortega", "ja")
    edges = [edge for _, span in result.columns if span for edge in span]
    assert edges == sorted(edges)
    assert all(edge <= len(response) for edge in edges)


def test_unmeasured_accuracy_is_said_and_lowers_the_confidence():
    pair = "El libro está en la mesa.", "El libro no está en la mesa."
    measured, unmeasured = one(*pair, language="es"), one(*pair, language="eu")
    assert (measured.caveat, "unmeasured" in str(unmeasured.caveat)) == (None, True)
    assert unmeasured.confidence < measured.confidence - 0.05
    assert sum(unmeasured.probabilities) == pytest.approx(1, abs=1e-3)
    assert ImitationScore.from_json(unmeasured.to_json()) == unmeasured


@pytest.mark.parametrize(
    ("stimulus", "code"), [("我想喝水", "zh"), ("Книга лежит на столе.", "ru"), ("Il pleut.", "fr")]
)
def test_the_language_of_one_short_stimulus_is_found(stimulus, code):
    assert stimulus_languages([(stimulus, "")], "ortega") == {stimulus: code}


def test_weit_names_the_rubrics_that_work():
    with pytest.raises(InputError, match=r"French \(fr\).*grammar judge.*ortega, binary, points, structure"):
        one(FRENCH, FRENCH, "weit")


def test_a_rubric_file_adds_a_languages_lists():
    own = parse_rubric(ORTEGA.text + '[language.yo]\nnegations = ["kò"]\nfillers = ["ẹn"]', "ours.toml")
    hesitant, negated = YORUBA.replace(" ra", " ẹnn ra"), YORUBA.replace(" ra", " kò ra")
    assert [one(YORUBA, text, ORTEGA, "yo").score for text in (hesitant, negated)] == [3, 3]
    assert [one(YORUBA, text, own, "yo").score for text in (hesitant, negated)] == [4, 2]
    assert own.identity != ORTEGA.identity


@pytest.mark.parametrize(
    ("section", "problem"),
    [
        ("[language.qqq]", r"\[language\] qqq must be a section for one language"),
        ('[language.fr]\nnegation = ["ne"]', r"\[language.fr\] negation is not a setting"),
        ('[language.fr]\nfillers = "euh"', r"\[language.fr\] fillers must be a list"),
    ],
)
def test_faulty_lists_name_their_place(section, problem):
    with pytest.raises(InputError, match=problem):
        parse_rubric(ORTEGA.text + section, "ours.toml")


@pytest.mark.parametrize(
    ("name", "identity"),
    [("ortega", "75c50792a785edb5"), ("binary", "aca6f9504d4a4d9d"), ("points", "b9890cbc1188a501")],
)
def test_a_rubric_that_lists_languages_keeps_its_identity_and_its_limit(name, identity):
    """Projects know their decisions by the identity that an earlier version stored."""
    limited = parse_rubric('languages = ["de", "es", "en"]\n' + load_rubric(name).text, "ours.toml")
    assert limited.identity == load_rubric(name).identity == identity
    with pytest.raises(InputError, match="Remove the line “languages”"):
        one(FRENCH, FRENCH, limited, "fr")

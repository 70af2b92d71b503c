import csv
import subprocess
import sys
from pathlib import Path

import pytest

from rotstift import score_imitations
from rotstift.errors import InputError
from rotstift.imitation import load_rubric
from rotstift.imitation.text.stimulus import read_stimulus

DATA = Path(__file__).parents[2] / "benchmarks" / "data"
ZUG = "Der Zug kommt heute später."


def rows(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def scores(stimulus, responses, **options):
    return [result.score for result in score_imitations([(stimulus, r) for r in responses], scorer="rules", **options)]


def test_the_papers_syllable_counts():
    items = rows("weit_items.csv")
    counted = [read_stimulus(item["stimulus"], load_rubric("weit"), "de").syllables for item in items]
    assert counted == [int(item["syllables"]) for item in items]


@pytest.mark.parametrize(("scorer", "least"), [("rules", 0.87), ("hybrid", 0.9)])
def test_accuracy_and_calibration_on_stimuli_that_nothing_was_fitted_to(scorer, least):
    sample = rows("weit_fresh_test.csv")
    results = score_imitations([(row["stimulus"], row["response"]) for row in sample], scorer=scorer)
    accuracy = sum(result.score == int(row["score"]) for result, row in zip(results, sample, strict=True)) / len(sample)
    assert accuracy >= least
    # Confidence allows for a person's lapses, which these labels do not have.
    assert accuracy - 0.12 < sum(result.confidence for result in results) / len(results) < accuracy


def test_binary_and_points():
    responses = [ZUG, "der Zug kommt heute spaeter", "Der Zug komtm heute später", "Die Zug kommt", "", "a b c d e f g"]
    assert scores(ZUG, responses, rubric="binary") == [1, 1, 0, 0, 0, 0]
    assert scores(ZUG, responses, rubric="points") == [4, 4, 3, 1, 0, 0]


def test_nothing_repeated_is_the_lowest_grade_however_short_the_stimulus():
    assert scores("Guten Tag!", ["", "Hallo", "Guten"], rubric="points") == [0, 0, 3]


@pytest.mark.usefixtures("unfitted")
def test_spanish():
    stimulus = "Los niños compran una casa muy bonita."
    edits = [
        ("compran", "comrpan"),
        ("muy ", ""),
        ("bonita", "bonito"),
        ("Los", "Las"),
        ("una", "la"),
        (" muy bonita", ""),
    ]
    assert scores(stimulus, [stimulus.replace(*edit) for edit in edits], language="es") == [4, 3, 2, 2, 3, 2]


@pytest.mark.usefixtures("unfitted")
def test_english():
    stimulus = "My sister always buys the red apples."
    edits = [("sister", "sitser"), ("always ", ""), ("buys", "buy"), ("sister", "brother"), ("apples", "abbles")]
    assert scores(stimulus, [stimulus.replace(*edit) for edit in edits], language="en-GB") == [4, 3, 2, 3, 3]


def test_measures():
    (result,) = score_imitations([(ZUG, "Der Zug kam heute")], scorer="rules")
    assert result.measures._asdict() == {
        "word_error_rate": 0.4,
        "edit_distance": 10,
        "percent_words": 60,
        "percent_lemmas": 80,
        "character_error_rate": 0.3846,
    }


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        ([], {"language": "fi"}, r"weit cannot score the language Finnish \(fi\). It supports: de, es, en"),
        ([], {"scorer": "best"}, "not a scorer"),
        ([], {"model": "folder"}, "neural"),
        ([(" ? ", "Der Zug")], {}, "has no words"),
        ([("Zug " * 300, "Der Zug")], {}, "more than 1000 characters"),
        ([(ZUG, ZUG), (ZUG, None)], {}, "Pair 2"),
        ([ZUG], {}, "Pair 1"),
    ],
)
def test_refusals(pairs, options, message):
    with pytest.raises(InputError, match=message):
        score_imitations(pairs, **options)


def test_identical_responses_are_scored_once_and_a_pasted_page_is_left_to_a_person():
    steps = []
    pairs = [(ZUG, "Der Zug"), (ZUG, "Zug " * 600), (ZUG, "Der Zug")]
    first, pasted, again = score_imitations(iter(pairs), scorer="rules", progress=lambda *step: steps.append(step))
    assert first is again
    assert (pasted.score, pasted.confidence) == (None, 0)
    assert steps == [(1, 1)]


def test_rules_and_an_empty_request_load_no_model():
    program = (
        "import sys, rotstift; rotstift.score_imitations([]);"
        "rotstift.score_imitations([('Der Zug kommt.', 'Ein Bus kommt.')], scorer='rules');"
        "assert not {'ctranslate2', 'huggingface_hub', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)

import csv
import random
from pathlib import Path

import pytest

from rotstift import score_imitations
from rotstift.errors import InputError
from rotstift.imitation import Category, compare_with_raters, load_rubric, parse_rubric
from rotstift.imitation.rubric.adaptation import _RubricTrials
from rotstift.imitation.rubric.alternatives import Setting, alternatives, with_settings

WEIT = load_rubric("weit")
with (Path(__file__).parents[2] / "benchmarks" / "data" / "weit_fresh_test.csv").open(encoding="utf-8") as file:
    PAIRS = [(row["stimulus"], row["response"]) for row in csv.DictReader(file)]


def scores(rubric):
    return [result.score for result in score_imitations(PAIRS, rubric, scorer="rules")]


def test_raters_who_forgive_spelling_get_a_rubric_that_does():
    raters = scores(parse_rubric(WEIT.text.replace("spelling = 3", "spelling = 4"), "raters"))
    adaptation = compare_with_raters(PAIRS, raters, scorer="rules")
    worst = adaptation.disagreements[0]
    assert (worst.category, worst.raters_lower) == (Category.SPELLING, 0)
    assert adaptation.helps
    assert adaptation.before.accuracy < adaptation.after.accuracy == 1
    assert list(map(str, adaptation.changes)) == ["[levels] spelling = 4 (was 3)"]
    assert scores(parse_rubric(adaptation.rubric.text, "adapted")) == raters
    assert adaptation.rubric.standard == WEIT.standard
    changed = set(adaptation.rubric.text.partition("[adapted]")[0].splitlines()) - set(WEIT.text.splitlines())
    assert [" ".join(line.split()) for line in changed] == ["spelling = 4 # adapted to the raters; was 3"]


def test_careless_raters_change_nothing():
    chance = random.Random(0)
    raters = [chance.randrange(5) if chance.random() < 0.15 else score for score in scores(WEIT)]
    adaptation = compare_with_raters(PAIRS, raters, scorer="rules")
    assert (adaptation.helps, adaptation.changes, adaptation.rubric) == (False, (), WEIT)


def test_a_setting_that_the_file_leaves_out_is_added():
    bare = parse_rubric(WEIT.text[: WEIT.text.index("# Where a case")], "bare")
    assert with_settings(bare, [Setting("leniency", "loss", 1.5, 0.0)]).leniency.loss == 1.5


@pytest.mark.parametrize(
    ("count", "score", "scorer", "message"),
    [(5, 4, "rules", "at least 20"), (30, 7, "rules", "7 is not on"), (30, 4, "neural", "hybrid, rules")],
)
def test_refusals(count, score, scorer, message):
    with pytest.raises(InputError, match=message):
        compare_with_raters(PAIRS[:count], [score] * count, scorer=scorer)


def test_the_costs_of_a_points_rubric_are_adapted():
    raters = scores(parse_rubric(load_rubric("points").text.replace("typo = 1", "typo = 0"), "raters"))
    adaptation = compare_with_raters(PAIRS, raters, rubric="points", scorer="rules")
    assert list(map(str, adaptation.changes)) == ["[costs] typo = 0 (was 1)"]


def test_every_trial_gives_the_scores_that_scoring_gives_with_its_rubric():
    pairs = PAIRS[::8]
    trials = _RubricTrials(pairs, [4] * len(pairs), WEIT, "de", "hybrid")
    tried = [
        s for s in alternatives(WEIT, [Category.WRONG_FORM]) if s.section in ("accumulation", "levels", "leniency")
    ]
    for settings in (*([setting] for setting in reversed(tried)), []):
        scored = score_imitations(pairs, with_settings(WEIT, settings))
        assert list(trials.scores(settings)) == [result.score for result in scored], settings

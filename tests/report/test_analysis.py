import json

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy import stats
from sittings import read_csv

import rotstift
from rotstift.cli import main
from rotstift.errors import InputError

LEARNERS, ITEMS = 120, 8
RANDOM = np.random.default_rng(3)
ABILITY = RANDOM.normal(size=LEARNERS)
SCORES = RANDOM.binomial(2, 1 / (1 + np.exp(np.linspace(-1, 1, ITEMS) - 1.5 * ABILITY[:, None]))) / 2


def alpha_of(scores):
    count = scores.shape[1]
    return count / (count - 1) * (1 - scores.var(axis=0).sum() / scores.sum(axis=1).var())


def written(path, headers, rows, separator=","):
    path.write_text("\n".join(separator.join(map(str, row)) for row in [headers, *rows]), encoding="utf-8")
    return path


def long(folder, scores=SCORES, **columns):
    """Each of `columns` gives a cell for a learner's and an item's number."""
    rows = [
        [f"p{who}", f"q{item}", "" if np.isnan(score) else score, *(cell(who, item) for cell in columns.values())]
        for (who, item), score in np.ndenumerate(scores)
    ]
    return written(folder / "scores.csv", ["student", "item", "score", *columns], rows)


def test_the_command_gives_the_textbook_figures_a_report_and_the_abilities(tmp_path):
    files = ["-o", str(tmp_path / "report.html"), "--abilities", str(tmp_path / "abilities.csv")]
    found = json.loads(CliRunner().invoke(main, ["analyse", str(long(tmp_path)), "--json", *files]).stdout)
    totals = SCORES.sum(axis=1)
    assert (found["alpha"], found["sem"]) == approx(
        (alpha_of(SCORES), totals.std(ddof=1) * (1 - found["alpha"]) ** 0.5)
    )
    for at, item in enumerate(found["items"]):
        rest = np.delete(SCORES, at, axis=1)
        expected = SCORES[:, at].mean(), np.corrcoef(SCORES[:, at], rest.sum(axis=1))[0, 1], alpha_of(rest)
        assert (item["difficulty"], item["discrimination"], item["alpha_without"]) == approx(expected)
    abilities = [float(row["ability"]) for row in read_csv(tmp_path / "abilities.csv")]
    assert stats.spearmanr(abilities, totals).statistic == approx(1)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (report.count("<svg"), "p119" in report) == (2, False)


def test_a_german_matrix_gives_the_same_and_its_sum_is_no_item(tmp_path):
    rows = [[f"p{who}", *(str(s).replace(".", ",") for s in [*own, own.sum()]), who] for who, own in enumerate(SCORES)]
    path = written(tmp_path / "m.csv", ["Name", *"ABCDEFGH", "Summe", "Alter"], rows, ";")
    found = rotstift.analyse(path, own=["Alter"])
    assert (found.alpha, [own.column for own in found.correlations]) == (approx(alpha_of(SCORES)), ["Alter"])


def test_a_missing_score_is_never_zero(tmp_path):
    scores = SCORES.copy()
    scores[np.argsort(-ABILITY)[:30], 0] = np.nan
    found = rotstift.analyse(long(tmp_path, scores))
    assert (found.test.learners, found.items[0].learners) == (90, 90)
    assert (found.test.mean, found.items[0].mean) == approx((np.nanmean(scores.sum(axis=1)), np.nanmean(scores[:, 0])))


def test_gaps_of_one_text_are_one_item_and_parts_and_weights_count(tmp_path):
    columns = {"passage": lambda _, i: "Text" * (i < 4), "part": lambda _, i: "CG"[i > 5], "weight": lambda _, i: 1 + i}
    found, points = rotstift.analyse(long(tmp_path, **columns)), SCORES * np.arange(1, 9)
    assert [item.item for item in found.items] == ["Text", "q4", "q5", "q6", "q7"]
    assert found.alpha == approx(alpha_of(np.column_stack([points[:, :4].sum(axis=1), points[:, 4:]])))
    assert (found.parts[1].mean, found.parts[1].alpha.value) == approx(
        (points[:, 6:].sum(1).mean(), alpha_of(points[:, 6:]))
    )


def test_poor_items_are_flagged_but_not_on_a_handful_of_learners(tmp_path):
    noise, nearly_all = np.arange(LEARNERS) % 2, np.arange(LEARNERS) > 1
    scores = np.column_stack([SCORES, 1 - SCORES[:, 4], noise, nearly_all, np.zeros(LEARNERS)])
    flags = [item.flag for item in rotstift.analyse(long(tmp_path, scores)).items]
    assert flags == [*[None] * ITEMS, "weak learners do better", "separates poorly", "too easy", "same score for all"]
    assert not any(item.flag or item.rasch for item in rotstift.analyse(long(tmp_path, scores[:12])).items)


def test_own_columns_are_compared_as_scipy_does(tmp_path):
    columns = {
        "L1": lambda who, _: "ab"[who % 3 > 0],
        "cefr": lambda who, _: ABILITY[who],
        "list": lambda _, i: "xy"[i > 3],
    }
    found, totals = rotstift.analyse(long(tmp_path, **columns)), SCORES.sum(axis=1)
    pearson, first = stats.pearsonr(ABILITY, totals), np.arange(LEARNERS) % 3 == 0
    assert found.correlations[0].pearson == approx((pearson.statistic, *pearson.confidence_interval()))
    assert found.correlations[0].spearman == approx(stats.spearmanr(ABILITY, totals).statistic)
    welch = stats.ttest_ind(totals[first], totals[~first], equal_var=False)
    assert found.groups[0].difference[1:] == approx(tuple(welch.confidence_interval()))
    assert [own.difficulty.value for own in found.conditions] == approx([SCORES[:, :4].mean(), SCORES[:, 4:].mean()])


def test_a_pre_test_and_a_post_test_have_totals_of_their_own(tmp_path):
    tests = {"pre": SCORES, "post": np.maximum(SCORES, 0.5)}
    rows = [[who, item, s, name] for name, own in tests.items() for (who, item), s in np.ndenumerate(own)]
    found = rotstift.analyse(written(tmp_path / "both.csv", ["student", "item", "score", "time"], rows))
    means = [own.sum(axis=1).mean() for own in tests.values()]
    assert [own.mean for own in found.occasions] == approx(means)
    assert (found.gains[0].learners, found.gains[0].gain.value) == approx((LEARNERS, means[1] - means[0]))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("student,item,score\na,1,1\nb,1,x", "row 3: “x”"),
        ("student,item,score\na,1,1\n,1,0", "row 3: the column “student” is empty"),
        ("student,item,response\na,1,ja", "no column “score”"),
        ("student,item,score\na,1,\nb,1,", "holds no scores"),
        ("student,A,B\na,1,0\na,1,1", "“a” has several rows"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, text, said):
    (tmp_path / "bad.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=said):
        rotstift.analyse(tmp_path / "bad.csv")


@pytest.mark.parametrize("scores", [np.ones((1, 1)), np.ones((30, 3)), SCORES[:, :1], SCORES[:2]])
def test_too_little_for_a_figure_still_gives_a_report(tmp_path, scores):
    result = CliRunner().invoke(main, ["analyse", str(long(tmp_path, scores)), "-o", str(tmp_path / "r.html")])
    assert (result.exit_code, "nan" in result.stdout) == (0, False)

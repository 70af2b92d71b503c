"""School marks, whose best may be the lowest."""

import json

import pytest
from sittings import WITHOUT_MODELS, grades, sitting

from rotstift.project import Project
from rotstift.records import Item, Scale, Source
from rotstift.report.validity import Ratings, evaluate, render_validity

MARKS = [1, 1, 2, 1, 2, 3, 3, 6]  # four people on two items
PEOPLE, ITEMS = list("aabbccdd"), ["1", "2"] * 4


def validity_of(scores=MARKS, **scales):
    return evaluate(Ratings(machine=scores, human={"Eva": scores}, students=PEOPLE, items=ITEMS, **scales))


def test_difficulty_and_totals_count_from_the_worst_mark():
    validity = validity_of(scale=Scale.parse("6-1"))
    assert [item["difficulty"].value for item in validity.analyses[0].items] == pytest.approx([0.8, 0.65])
    assert validity.totals.human == (1, 0.9, 0.7, 0.3)
    assert "On the scale 1–6, the lowest grade is the best." in validity.summary()


def test_marks_beside_points_give_the_figures_of_points():
    as_points = [6 - mark for mark in MARKS]
    mixed = [mark if item == "1" else 6 - mark for mark, item in zip(MARKS, ITEMS, strict=True)]
    expected = validity_of(as_points, scale=Scale.parse("0-5"))
    found = validity_of(mixed, scales={"1": Scale.parse("6-1"), "2": Scale.parse("0-5")})
    assert found.totals.human == expected.totals.human
    assert found.analyses[0].test["alpha"].value == pytest.approx(expected.analyses[0].test["alpha"].value)
    assert found.analyses[0].items[0]["discrimination"].value > 0


def test_while_the_best_end_is_unknown_no_item_is_called_easy():
    validity = validity_of()
    assert [item["difficulty"].value for item in validity.analyses[0].items] == [None, None]
    assert (validity.agreement["qwk"].value, validity.totals.figures["totals_correlation"].value) == pytest.approx(
        (1, 1)
    )
    page = render_validity(validity)
    assert "Give --best lowest or --best highest" in page and "People’s totals. On the dashed" not in page


@pytest.mark.parametrize(
    ("options", "difficulty"), [("--best lowest", 0.8), ("--best highest --scale 1-6", 0.2), ("--scale 6-1", 0.8)]
)
def test_evaluate_is_told_which_end_is_best(cli, tmp_path, options, difficulty):
    path, rows = tmp_path / "marks.csv", [f"{item},{mark},{mark}" for item, mark in zip(ITEMS, MARKS, strict=True)]
    path.write_text("\n".join(["item,gold,auto", *rows]), encoding="utf-8")
    figures = json.loads(
        cli("evaluate", path, "--gold", "gold", "--predicted", "auto", "--json", *options.split()).stdout
    )
    assert figures["items"][0]["human"]["difficulty"] == pytest.approx(difficulty)


@pytest.mark.parametrize(
    ("scale", "mark", "source"), [("6-1", 6, Source.BLANK), ("6-1", 1, Source.RATER), ("1-6", 1, Source.RATER)]
)
def test_a_file_s_mark_for_a_blank_is_a_decision_unless_it_is_the_worst(tmp_path, scale, mark, source):
    marked = sitting(("a", "1", "", mark), ("b", "1", "in Köln", 1), items=[Item("1", scale=Scale.parse(scale))])
    with Project.create(tmp_path / "p.rotstift", marked, scores_from="marks.csv", **WITHOUT_MODELS) as project:
        blank = grades(project)["a", "1"]
    assert (blank.value, blank.source) == (mark, source)

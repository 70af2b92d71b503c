"""Scales and languages that a file shows without declaring them."""

import pytest

from rotstift import read_sitting

MARKS = (1, 2, 3, 4, 5, 6)


@pytest.fixture
def sitting(tmp_path):
    def read(*rows, header="item,reference,response,score", **options):
        path = tmp_path / "answers.csv"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        return read_sitting(path, **options)

    return read


def notes(found):
    return " ".join(map(str, found.summary.notes))


def test_a_right_answer_without_a_score_can_get_full_marks(sitting):
    found = sitting("1,in Köln,in Köln,1", "1,in Köln,Bonn,0", "2,um 7,morgens,0.5", "2,um 7,abends,0", "2,um 7,um 7,")
    assert [item.scale.grades for item in found.items] == [(0, 0.5, 1), (0, 0.5, 1)]
    assert "The scale 0; 0.5; 1 is a guess for the items “2”." in notes(found)


@pytest.mark.parametrize(
    ("rows", "top"),
    [
        (["1,um 7,morgens,0.5", "1,um 7,abends,0"], 1),
        (["1,,morgens,1", "1,,um 7,", "2,,Bonn,3"], 3),
        ([*["1,um 7,morgens,1"] * 12, "1,um 7,Um 7.,", "2,,Bonn,3"], 3),
        ([*["1,,morgens,1"] * 12, "1,,um 7,", "2,,Bonn,3"], 1),
        (["1,um 7,um 7,0.5", "1,um 7,abends,", "2,,Bonn,3"], 0.5),
        (["1,,um 7,1.5", "1,,abends,0"], 1.5),
    ],
)
def test_an_item_ends_at_its_own_best_score_only_where_that_shows_full_marks(sitting, rows, top):
    assert sitting(*rows).items[0].scale.highest == top


@pytest.mark.parametrize(
    ("rows", "scale", "worst"),
    [
        (["1,in Köln,in Köln,1", "1,in Köln,Bonn,6", "1,in Köln,,"], "1-6", 6),
        (["1,in Köln,in Köln,1", "1,in Köln,Bonn,4", "1,in Köln,,"], None, 6),
        (["1,,Bonn,3", "1,,,6"], "1-6", 6),
        (["1,in Köln,in Köln,6", "1,in Köln,Bonn,2"], "1-6", 1),
        (["1,,Bonn,3", "1,,,1"], "1-6", 1),
        (["1,,Bonn,3"], "6-1", 6),
    ],
)
def test_the_scores_show_the_best_mark_for_all_items(sitting, rows, scale, worst):
    found = sitting(*rows, "2,,morgens,", scale=scale)
    assert [(item.scale.grades, item.scale.worst) for item in found.items] == [(MARKS, worst)] * 2
    assert (f"so a blank gets {worst}." in notes(found)) == (scale != "6-1")


@pytest.mark.parametrize("rows", [["1,,Bonn,1", "1,,Köln,6"], ["1,Köln,Köln,1", "1,Köln,,1"], ["1,Köln,Köln,"]])
def test_marks_whose_best_nothing_shows(sitting, rows):
    found = sitting(*rows, scale="1-6")
    assert found.items[0].scale.worst is None
    assert "The scale 6-1 makes 1 the best." in notes(found)


def test_points_are_not_taken_for_marks(sitting):
    found = sitting("1,Köln,Köln,1", "2,um 7,um 7,3", "2,um 7,morgens,1")
    assert [(item.scale.grades, item.scale.worst) for item in found.items] == [((0, 1), 0), ((0, 1, 2, 3), 0)]


def test_a_language_column_counts_only_where_it_names_the_items_language(sitting):
    rows = ["1,a,Deutsch", "1,b,de-AT", "2,a,Türkisch", "2,b,Polnisch", "2,c,Türkisch", "3,a,B2", "4,a,français"]
    found = sitting(*rows, header="item,response,language")
    assert [item.language for item in found.items] == ["de", "", "", "fr"]
    assert "differs within these items, and is not used: “2”" in notes(found)
    assert "are no languages: “B2”" in notes(found)

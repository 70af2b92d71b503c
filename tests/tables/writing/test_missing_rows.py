import random
import zipfile

import pytest
from sittings import read_csv

from rotstift.records import Grade, Item, Person, Response, Results, Scale, Source
from rotstift.tables import export
from rotstift.tables.writing.missing_rows import find_missing


def lacking(*groups):
    """Each group is a number of people and the items that they have. Returns what the first of each lacks."""
    answered = {(at, n): frozenset(items) for at, (count, items) in enumerate(groups) for n in range(count)}
    return {at: items for (at, n), items in find_missing(answered).items() if not n}


@pytest.mark.parametrize(
    ("groups", "found"),
    [
        pytest.param([(1, [1, 2, 3]), (1, [1])], {1: [2, 3]}, id="one of two"),
        pytest.param([(20, [1, 2, 3, 4]), (40, [1, 2])], {1: [3, 4]}, id="most missed a part"),
        pytest.param([(30, [1, 2]), (30, [3, 4])], {}, id="lists"),
        pytest.param([(40, [0, 1, 2, 3]), (20, [0, 4, 5])], {}, id="lists of two lengths"),
        pytest.param([(30, [0, 1, 2]), (30, [0, 3, 4]), (1, [0, 3])], {2: [4]}, id="a gap in one list"),
        pytest.param([(30, [1, 2]), (30, [3, 4]), (1, [1, 2, 3, 4])], {}, id="someone tried both lists"),
        pytest.param([(1, [1]), (1, [2]), (1, [3])], {}, id="each row a person"),
        pytest.param([(40, [1]), (30, [1, 2]), (20, [1, 2, 3])], {0: [2, 3], 1: [3]}, id="three parts"),
        pytest.param([*((20, [n]) for n in range(9)), (9, [1, 2]), (3, [1, 5, 7])], {}, id="free choice"),
        pytest.param([*((5, {1, 2, 3, 4} - {n}) for n in range(1, 5)), (1, [1, 2, 3, 4])], {}, id="three of four"),
        pytest.param([], {}, id="nobody"),
    ],
)
def test_missing_rows_are_told_from_lists(groups, found):
    assert lacking(*groups) == found


def test_random_questions_are_no_gap_but_a_missed_part_among_them_is():
    chance = random.Random(0)
    groups = [(1, [100, 101, *chance.sample(range(100), 10)]) for _ in range(500)]
    assert lacking(*groups) == {}
    assert lacking(*groups, (1, chance.sample(range(100), 10))) == {500: [100, 101]}


def test_a_missing_row_gives_no_total_and_is_named(tmp_path):
    scale = Scale.of([0, 1])
    items = [Item("1", scale=scale, weight=0.3), Item("2", scale=scale, weight=6), Item("3", scale=scale, weight=0)]
    responses = [Response("a", "1", "x"), Response("a", "2", "x"), Response("a", "3", "x"), Response("b", "1", "x")]
    results = Results([Person("a"), Person("b")], items, responses, [Grade(1, Source.RATER)] * 4)

    [note] = export(results, tmp_path / "totals.csv", "totals")
    export(results, tmp_path / "feedback.zip", "feedback")

    assert "“b” (2)" in str(note)
    rows = read_csv(tmp_path / "totals.csv")
    assert [(row["total"], row["graded_so_far"], row["missing"]) for row in rows] == [("6.3", "", ""), ("", "0.3", "2")]
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        page = archive.read("feedback-b.html").decode()
    assert ("Total:" in page, "for these items: “2”" in page) == (False, True)

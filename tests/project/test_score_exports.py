"""Parts, own columns and occasions in the exports, and the analysis of those."""

import random
import re
from dataclasses import replace
from zipfile import ZipFile

import pytest
from sittings import read_csv, sitting

from rotstift import analyse
from rotstift.project import Part, export
from rotstift.project.analysis import scores
from rotstift.project.imports.occasions import on_occasion
from rotstift.records import Item, Kind, Person
from rotstift.tables import read_sitting

ITEMS = [
    *(Item(f"g{at}", Kind.CLOSED, maximum=1, part="C-Test", passage="Zoo") for at in range(4)),
    Item("name", Kind.CLOSED, maximum=3, part="Hören", weight=2, own={"condition": "fast"}),
    Item("Summe", Kind.CLOSED, maximum=2, part="Hören", own={"condition": "slow"}),
]


def class_on(occasion, seed):
    dice = random.Random(seed)
    skills = {f"s{at}": dice.random() for at in range(24)}
    rows = [
        (
            who,
            item.id,
            f"Wort {dice.random():.2}",
            None,
            float(sum(dice.random() < skill for _ in range(int(item.maximum)))),
        )
        for who, skill in skills.items()
        for item in ITEMS
    ]
    given = sitting(*rows, items=ITEMS)
    people = [
        Person(who, f"<{who}>", own={"L1": "tr" if len(who) > 2 else "uk", "level": f"{skill:.2f}"})
        for who, skill in skills.items()
    ]
    responses = [
        replace(one, own={"rt": str(500 + at % 6 * 100 + at // 6), "list": "AB"[at // 6 % 2], "voice": "fm"[at % 2]})
        for at, one in enumerate(given.responses)
    ]
    return on_occasion(replace(given, people=people, responses=responses), occasion)


@pytest.fixture
def project(create):
    project = create(class_on("pre", 1), parts=[Part("C-Test", 1.5)], levels=("A2", "B1"), cuts=(7,), language="de")
    project.add(class_on("post", 2))
    return project


def written(project, layout, suffix=".csv"):
    export(project, path := project.path.with_name(layout + suffix), layout)
    return path


@pytest.mark.parametrize("layout", ["long", "tidy", "matrix"])
def test_an_export_is_analysed_like_the_project(project, layout):
    ours, theirs = analyse(project), analyse(written(project, layout))
    assert (theirs.alpha, theirs.sem) == pytest.approx((ours.alpha, ours.sem))
    assert 0.3 < ours.alpha < 1
    assert (
        [occasion.name for occasion in theirs.occasions]
        == [occasion.name for occasion in ours.occasions]
        == ["pre", "post"]
    )


def test_the_matrix_is_plain(project):
    assert list(read_csv(written(project, "matrix"))[0]) == ["student", "occasion", "Zoo", "score_name", "score_Summe"]


@pytest.mark.parametrize("layout", ["long", "wide", "totals"])
def test_subtotals_occasions_and_own_columns_stand_beside_the_total(project, layout):
    rows = read_csv(written(project, layout))
    assert [(row["student"], row["occasion"], row["L1"]) for row in (rows[0], rows[-1])] == [
        ("s0", "pre", "uk"),
        ("s23", "post", "tr"),
    ]
    assert (rows[0]["level"], rows[0]["own_level"]) == ("A2" if float(rows[0]["total"]) < 7 else "B1", "0.13")
    assert all(float(row["total"]) == float(row["subtotal_C-Test"]) + float(row["subtotal_Hören"]) for row in rows)


@pytest.mark.parametrize("layout", ["long", "tidy"])
def test_a_row_per_response_has_the_cells_of_its_item_and_its_own(project, layout):
    rows = read_csv(written(project, layout))
    cells = [[row[name] for name in ("part", "passage", "weight", "condition", "rt", "L1")] for row in rows[3:5]]
    assert cells == [["C-Test", "Zoo", "1.5", "", "800", "uk"], ["Hören", "", "2", "fast", "900", "uk"]]
    back = read_sitting(project.path.with_name(f"{layout}.csv"))
    assert len(back.responses) == len(rows)
    assert [(item.part, item.weight) for item in back.items if item.id == "name"] == [("Hören", 2)]


def test_the_analysis_has_the_own_columns(project):
    project.prepare()
    found = scores(project)
    assert {header: cells[0] for header, cells in found.columns.items()} == {
        "rt": "750",
        "list": "A",
        "L1": "uk",
        "level": "0.13",
    }
    assert found.items[-1].own == {"condition": "slow", "voice": "m"}
    assert (found.learners[24], found.occasions[24]) == ("s0", "post")


def test_a_post_test_with_more_items_leaves_the_pre_test_its_totals(create):
    pre = class_on("pre", 1)
    project = create(replace(pre, items=ITEMS[:5], responses=[one for one in pre.responses if one.item != "Summe"]))
    project.add(class_on("post", 2))
    assert all(row["total"] for row in read_csv(written(project, "totals")))


def test_lists_and_sheets_have_every_learner_with_their_parts(project):
    totals = read_csv(written(project, "totals"))
    pages = written(project, "levels", ".html").read_text(encoding="utf-8").split("<section>")[1:]
    assert [re.findall("&lt;(s.*?)&gt;", page) for page in pages] == [
        [row["student"] for row in totals if (row["occasion"], row["level"]) == (occasion, level)]
        for occasion in ("pre", "post")
        for level in ("A2", "B1")
    ]
    with ZipFile(written(project, "feedback", ".zip")) as sheets:
        assert f"Hören: {totals[0]['subtotal_Hören']} / 8" in sheets.read(sheets.namelist()[0]).decode()

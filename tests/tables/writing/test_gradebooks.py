"""The files for Moodle and Canvas, with the steps of their upload followed to the letter."""

import csv
import random
from dataclasses import replace
from itertools import count

import pytest
from moodle_gradebook import ImportFailed, Moodle
from outcomes import class_of, grade_all, response_of
from sittings import WITHOUT_MODELS, read_csv, sitting
from tables.table_files import SAMPLES

from rotstift import tables
from rotstift.errors import OutputError
from rotstift.project import Part, Project, export, results
from rotstift.project.imports.occasions import on_occasion
from rotstift.project.sending.exports import steps
from rotstift.records import Grade, Item, Kind, Person, Results, Source
from rotstift.tables.writing.class_list import ClassList, Outline
from rotstift.tables.writing.gradebook import upload_to
from rotstift.tables.writing.moodle import MOODLE

USERS = [f"{name}@x.de" for name in "abcd"]


@pytest.fixture
def create(tmp_path):
    opened, numbers = [], count()

    def make(given, **settings):
        path = tmp_path / f"{next(numbers)}.rotstift"
        opened.append(Project.create(path, given, **WITHOUT_MODELS | {"title": "T", "language": "de"} | settings))
        return opened[-1]

    yield make
    for project in opened:
        project.close()


def marked(points, maxima):
    """Return a sitting of closed questions, each a part, with the platform's points for each learner."""
    items = [Item(part, Kind.CLOSED, maximum=most, part=part) for part, most in maxima.items()]
    rows = [(who, part, "x", None, mark) for who, own in points.items() for part, mark in zip(maxima, own, strict=True)]
    return replace(sitting(*rows, items=items), people=[Person(who, details={"email": who}) for who in points])


def send(project, moodle, **options):
    """Upload by the steps, and check that nothing was harmed."""
    path, before = project.path.with_suffix(".csv"), [moodle.course_total(user) for user in moodle.users]
    receipt = export(project, path, "moodle", **options)
    moodle.follow(receipt.steps, path)
    assert (moodle.cut, moodle.erased, moodle.items["Quiz"].overridden) == ([], [], False)
    assert [moodle.course_total(user) for user in moodle.users] == before
    return receipt


def test_the_model_has_moodles_faults(tmp_path):
    moodle, path = Moodle(*USERS), tmp_path / "naive.csv"
    path.write_text("mail,points\na@x.de,25\nb@x.de,\nc@x.de,-1\n")
    moodle.upload(path, "mail", {"points": ("Quiz", "grade")})
    assert (moodle.cut, moodle.erased, moodle.items["Quiz"].overridden) == ([25, -1], [18], True)
    for row in ("a@x.de,101", "z@x.de,1"):
        path.write_text(f"mail,points\n{row}\n")
        with pytest.raises(ImportFailed):
            moodle.upload(path, "mail", {"points": ("Quiz", "grade")})


def test_total_parts_level_and_feedback_arrive(create):
    given = class_of()
    given = replace(
        given, items=[replace(item, part=part) for item, part in zip(given.items, ["<Ort>", "Zeit"], strict=True)]
    )
    project, moodle = grade_all(create(given, levels=("A2", "B1"), cuts=(2,))), Moodle(*USERS)
    project.split(response_of(project, "a"), 1, comment="<b>in</b> & an\nKöln")
    send(project, moodle)
    assert {name: (item.most, list(item.grades.values())) for name, item in list(moodle.items.items())[1:4]} == {
        "T: Total": (3, [3, 2, 1, 0.5]),
        "T: Part <Ort>": (1, [1, 0, 1, 0.5]),
        "T: Part Zeit": (2, [2, 2, 0, 0]),
    }
    assert list(moodle.items["T: Level"].grades.values()) == ["B1", "B1", "A2", "A2"]
    assert moodle.items["T: Total"].feedback["a@x.de"] == (
        "Total: 3 / 3. Level: B1\n<Ort>: 1 / 1\nZeit: 2 / 2\nItem place: <b>in</b> & an\nKöln"
    )


@pytest.mark.parametrize("seed", range(6))
def test_no_range_or_weight_gets_a_grade_cut_or_refused(create, seed):
    dice = random.Random(seed)
    maxima = {part: dice.choice([0.7, 10, 100, 180]) for part in ("p", "q")}
    points = {user: [round(dice.uniform(-0.5, 1.1) * most, 2) for most in maxima.values()] for user in USERS}
    weight = dice.choice([1, 1 / 3, 2])
    project, moodle = create(marked(points, maxima), parts=[Part("q", weight)]), Moodle(*USERS)
    send(project, moodle)
    totals = [first + weight * second for first, second in points.values()]
    most = max(maxima["p"] + weight * maxima["q"], *totals)
    expected = [total * (100 / most if most > 100 else 1) for total in totals]
    assert list(moodle.items["T: Total"].grades.values()) == pytest.approx(expected, abs=1e-4)
    assert [float(row["Points"]) for row in read_csv(project.path.with_suffix(".csv"))] == pytest.approx(
        totals, abs=1e-5
    )


def test_an_open_total_leaves_the_earlier_grade_alone(create):
    project, moodle = grade_all(create(class_of())), Moodle(*USERS)
    send(project, moodle)
    project.add(class_of({"a": ("in Köln", "morgen vielleicht")}))
    assert "Moodle keeps the total of an earlier one: “a”" in str(send(project, moodle).notes)
    assert moodle.items["T: Total"].grades["a@x.de"] == 3


def test_a_total_without_some_questions_is_not_the_tests(create):
    project, moodle = create(marked({"a@x.de": [4, 5]}, {"p": 10, "q": 10})), Moodle(*USERS)
    project.define([replace(project.sheet("q").item, included=False)])
    assert "not the total of the whole test, since it leaves out “q”" in str(send(project, moodle).steps[0].text)
    assert "T: Total" not in moodle.items
    assert "leaves out some" in moodle.items["T: Total without some questions"].feedback["a@x.de"]


@pytest.mark.parametrize("names", [("A2", "b1+"), ("<A1", "=B1, B2"), ("-", "+")])
def test_levels_are_spelt_exactly_and_a_provisional_one_says_so(tmp_path, names):
    given, path, moodle = (
        marked({"a@x.de": [1], "b@x.de": [2], "c@x.de": [2]}, {"p": 2}),
        tmp_path / "o.csv",
        Moodle(*USERS),
    )
    levels = dict(zip(USERS, [*names, names[1]], strict=False))
    found = Results(given.people, given.items, given.responses, [Grade(1, Source.RATER)] * 3, levels, {"c@x.de"})
    tables.export(found, path, "moodle", outline=(outline := Outline("T", names)))
    listed = ClassList.of(found, outline)
    moodle.follow(upload_to(MOODLE, listed, "en", []).steps, path)
    item = moodle.items["T: Level"]
    assert list((item.grades or item.feedback).values()) == [*names, f"{names[1]} (provisional)"]


def test_each_occasion_has_a_file_and_items_of_its_own(create):
    project, moodle = create(on_occasion(marked({"a@x.de": [4], "b@x.de": [1]}, {"p": 10}), "pre")), Moodle(*USERS)
    send(project, moodle)
    project.add(on_occasion(marked({"a@x.de": [9]}, {"p": 10}), "post"))
    receipt = send(project, moodle)
    assert "This file has “post”" in str(receipt.notes)
    assert "earlier one" not in str(receipt.notes)
    assert send(project, moodle, occasion="pre").moves == []
    assert moodle.items["T [pre]: Total"].grades == {"a@x.de": 4, "b@x.de": 1}
    assert moodle.items["T [post]: Total"].grades == {"a@x.de": 9}
    with pytest.raises(OutputError, match="Choose from: “pre”, “post”"):
        steps(project, "moodle", occasion="later")


def test_a_part_that_some_lack_is_only_in_the_feedback(create):
    given = marked({user: [1, 2, 3] for user in USERS}, {"p": 5, "q": 5, "r": 5})
    asked = [one for one in given.responses if one.item != ("q" if one.student < "c" else "r")]
    send(create(replace(given, responses=asked)), moodle := Moodle(*USERS))
    assert list(moodle.items) == ["Quiz", "T: Total", "T: Part p"]
    assert moodle.items["T: Total"].feedback["a@x.de"] == "Total: 4 / 10\np: 1 / 5\nr: 3 / 5"


def canvas_rows(tmp_path, found, **options):
    tables.export(found, tmp_path / "canvas.csv", "canvas", **options)
    with (tmp_path / "canvas.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_canvas_gets_its_own_ids_back(tmp_path):
    given = tables.read_sitting(SAMPLES / "canvas.csv")
    found = Results(given.people, given.items, given.responses, [Grade(1, Source.RATER)] * len(given.responses))
    header, possible, *rows = canvas_rows(tmp_path, found, outline=Outline("Final Score (2)"))
    assert header == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Final-Score (2): Total (Rotstift)"]
    assert possible == ["Points Possible", "", "", "", "", "3"]
    assert ["Person 06", "506", "0010006", "", "", "3"] in rows


def test_another_platforms_number_is_no_canvas_id(create, tmp_path):
    given = marked({"17": [150], "18": [20]}, {"p": 200})
    project = create(replace(given, people=[Person("17"), Person("18", "Bo", {"email": "bo@x.de"})]))
    assert canvas_rows(tmp_path, results(project))[1:] == [
        ["Points Possible", "", "", "", "", "200", "200"],
        ["17", "", "17", "", "", "150", "150"],
        ["Bo", "", "", "bo@x.de", "", "20", "20"],
    ]


def test_two_attempts_are_not_sent_to_one_canvas_account(tmp_path):
    given = tables.read_sitting(SAMPLES / "canvas.csv", attempts="all")
    found = Results(given.people, given.items, given.responses, [Grade(1, Source.RATER)] * len(given.responses))
    names = [learner.name for learner in given.people]
    once = [name for name in names if names.count(name) == 1]
    assert [row[0] for row in canvas_rows(tmp_path, found)[2:]] == once != names

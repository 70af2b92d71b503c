"""The two reports of a quiz in a running Moodle, against what was typed and marked there."""

import csv
from collections import defaultdict

import pytest
from tables.table_files import MOODLE, said, save

from rotstift.errors import InputError
from rotstift.tables import read_sitting

RESPONSES, GRADES = (sorted(path.name for path in MOODLE.glob(f"{report}_*")) for report in ("responses", "grades"))
KINDS = {"multichoice": "closed", "truefalse": "closed", "multianswer": "gap"}
# What the report itself makes of these answers.
REPORTED = {"-": "", "Sie hat verschlafen <oder> so": "Sie hat verschlafen so"}


def rows(name):
    with (MOODLE / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def truth(rule):
    header, *cells = rows("truth.csv")
    attempts = defaultdict(lambda: defaultdict(list))
    for row in (dict(zip(header, row, strict=True)) for row in cells):
        if row["state"] == "finished":
            attempts[row["email"]][row["attempt"]].append(row)
    return {email: own[rule(own)] for email, own in attempts.items()}


def plain(text):
    options = " ".join(text.split()).replace(" | ", "; ").split("; ")
    return sorted({"Wahr": "True", "Falsch": "False"}.get(option, option) for option in options)


@pytest.mark.parametrize("grades", GRADES)
@pytest.mark.parametrize("responses", RESPONSES)
def test_every_pair_gives_the_truth(responses, grades):
    for files, attempts, rule in (((responses, grades), "last", max), ((grades, responses), "first", min)):
        sitting = read_sitting(*(MOODLE / name for name in files), attempts=attempts)
        items, expected = {item.id: item for item in sitting.items}, truth(rule)
        assert {person.details["email"] for person in sitting.people} == expected.keys()
        assert len(items) == (19 if "full" in responses else 18)
        for person in sitting.people:
            own = [response for response in sitting.responses if response.student == person.id]
            assert sum(items[response.item].maximum for response in own) == 20
            for response, row in zip(own, expected[person.details["email"]], strict=True):
                item, typed = items[response.item], " ".join(row["text"].split())
                assert (item.place, item.kind) == (row["question"], KINDS.get(row["type"], "short answer"))
                if (typed, row["gap"]) != ("-", "3"):
                    typed = REPORTED.get(typed, typed)
                assert plain(response.text) == plain(typed)
                mark = row["mark"] and (row["gap_right"] or 0 if row["gap"] else row["mark"])
                assert response.points == (None if mark == "" else float(mark)), row


@pytest.mark.parametrize("responses", ["responses_de.csv", "responses_full_mixed_de.csv"])
def test_marks_show_the_keys(responses):
    gaps = [item for item in read_sitting(MOODLE / responses, MOODLE / GRADES[0]).items if item.place == "4"]
    keys = ["gen", "ie", "em", "ur", "fft", "re", "sen", "rn|rne", "er", "nen"]
    assert ["|".join(gap.references) for gap in gaps] == keys
    assert len({gap.passage for gap in gaps}) == 1
    assert gaps[1].question == (
        "Jeden Morgen fährt s_____ mit dem Fahrrad zur Universität." if "full" in responses else ""
    )


def test_the_grades_report_alone_is_points():
    sitting = read_sitting(MOODLE / "grades_de.csv")
    assert [(item.kind, item.maximum) for item in sitting.items] == [
        ("closed", n) for n in (1, 2, 1, 10, 1, 1, 1, 2, 1)
    ]
    assert [response.points for response in sitting.responses[:9]] == [1, 2, 1, 10, 1, 1, 1, None, 1]
    assert len(sitting.people) == 7


def test_attempts_are_paired_in_any_order_and_strays_are_named(tmp_path):
    header, first, *others, _ = rows("grades_de.csv")
    first[4] = "6. Oktober 2026  09:00"
    sitting = read_sitting(MOODLE / "responses_en.csv", save(tmp_path / "g.csv", [header, *others[::-1], first]))
    marks = {response.student: response.points for response in sitting.responses if response.item == "7"}
    assert (marks["juergen.mueller@example.org"], marks["anna.schmidt@example.org"]) == (None, 1)
    assert "row 10 of g.csv: no such attempt" in said(sitting)
    assert "have no marks. Download the Grades report again: 2." in said(sitting)
    with pytest.raises(InputError, match="no attempt in common"):
        read_sitting(MOODLE / "responses_en.csv", save(tmp_path / "g.csv", [header, first]))


def test_an_essay_that_was_marked_in_moodle_keeps_its_mark(tmp_path):
    table = rows("grades_de.csv")
    table[1][-2] = "1,50"
    sitting = read_sitting(MOODLE / "responses_en.csv", save(tmp_path / "g.csv", table))
    essays = [(response.points, response.score) for response in sitting.responses if response.item == "8"]
    assert essays == [(1.5, 1.5)] + [(None, None)] * 6
    assert sitting.items[-2].scale.grades == (0, 1, 1.5, 2)


def test_the_plan_corrects_kinds_and_gaps():
    files = MOODLE / "responses_en.csv", MOODLE / "grades_en.csv"
    plan = read_sitting(*files).plan.with_role(0, "Response 1", "response").with_role(0, "Response 4", "closed")
    kinds = {item.id: item.kind for item in read_sitting(*files, plan=plan).items}
    assert (kinds["1"], kinds["4"]) == ("short answer", "closed")

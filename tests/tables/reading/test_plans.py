"""The plan: it is data, every part can be set, and it serves a later export."""

import json
import random
import shlex

import pytest
from tables.table_files import BROUGHT, MOODLE, SAMPLES, rows_of, said, save, save_workbook, triples, write

from rotstift.errors import InputError
from rotstift.tables import ITEM_ORIGINS, PEOPLE_ORIGINS, ROLES, Plan, ReadingError, read_sitting

EVERY_KIND = [path for path in sorted(SAMPLES.iterdir()) if path.suffix != ".xls"]
EVERY_KIND += [BROUGHT / name for name in ("sheet_per_person.xlsx", "psychopy_unused_box")] + [
    MOODLE / "responses_full_en.csv"
]
SENTENCES = ["Der Zug kommt heute später", "Meine Schwester wohnt am Meer"]


def stored(plan):
    return Plan.from_json(json.loads(json.dumps(plan.to_json())))


def refusal(*paths, **options):
    with pytest.raises(ReadingError) as refused:
        read_sitting(*paths, **options)
    return refused.value


@pytest.mark.parametrize("path", EVERY_KIND, ids=lambda path: path.name)
def test_a_stored_plan_reads_the_same_again_and_names_no_learner(path):
    first = read_sitting(path)
    again = read_sitting(path, plan=stored(first.plan))
    assert (again.plan, again.responses, again.people) == (first.plan, first.responses, first.people)
    text = json.dumps(first.plan.to_json(), ensure_ascii=False)
    assert not [person for person in first.people if person.id in text or (person.name and person.name in text)]


def test_a_plan_serves_an_export_whose_columns_have_moved_and_grown(tmp_path):
    first = write(tmp_path / "a.csv", "wer,was,wie\na,1,x\n")
    plan = stored(read_sitting(first, columns={"student": "wer", "item": "was", "response": "wie"}).plan)
    later = write(tmp_path / "b.csv", "Nachzügler\nText;WIE;id;was;wer\nneu;y;7;1;b\n")
    assert triples(read_sitting(later, plan=plan)) == [("b", "1", "y")]


def test_a_form_keeps_its_ignored_column_and_gains_a_question(tmp_path):
    header, *rows = rows_of("google_forms_de.csv")
    plan = read_sitting(SAMPLES / "google_forms_de.csv").plan.with_role(0, header[2], "ignore")
    later = save(tmp_path / "b.csv", [[*header, "Wer kommt?"], [*rows[0], "Jonas"]])
    assert [item.id for item in read_sitting(later, plan=plan).items] == [*header[3:], "Wer kommt?"]
    assert read_sitting(SAMPLES / "canvas.csv", plan=plan).responses == read_sitting(SAMPLES / "canvas.csv").responses


def test_the_reading_that_version_0_2_stored_is_a_plan(tmp_path):
    plan = Plan.from_json({"attempts": "first", "columns": {"student": "wer", "response": ["wie"], "score": ""}})
    sitting = read_sitting(write(tmp_path / "a.csv", "wer,Versuch,wie,score\na,2,x,1\na,1,y,0\n"), plan=plan)
    assert [(r.student, r.text, r.score) for r in sitting.responses] == [("a", "y", None)]


def test_one_change_at_a_time(tmp_path):
    path = write(tmp_path / "a.csv", "id,Kürzel,Frage 1,Frage 2\n1,ab,x,y\n2,cd,x,z\n")
    plan = read_sitting(path).plan.with_role(0, "Kürzel", "student")
    assert triples(read_sitting(path, plan=plan))[-1] == ("cd", "Frage 2", "z")
    assert triples(read_sitting(path, plan=plan.with_role(0, "Frage 1", "item"))) == [
        ("ab", "x", "y"),
        ("cd", "x", "z"),
    ]
    assert read_sitting(path, plan=plan.with_table(0, people="row")).anonymous
    assert {item.language for item in read_sitting(path, plan=plan.changed(language="Polish")).items} == {"pl"}


def test_moodle_s_right_answer_can_be_ignored():
    path = SAMPLES / "moodle_de_full.xlsx"
    sitting = read_sitting(path, plan=read_sitting(path).plan.with_role(0, "Richtige Antwort 1", "ignore"))
    assert [item.references for item in sitting.items] == [(), (), ("007",)]


def test_the_header_row_can_be_set_and_is_found_again_when_it_moves(tmp_path):
    first = write(tmp_path / "a.csv", "item,response\nwas,wie\n1,x\n")
    sitting = read_sitting(first, header_row=2, columns={"item": "was", "response": "wie"})
    assert (triples(sitting), sitting.previews[0].header_row) == ([("#1", "1", "x")], 2)
    assert len(read_sitting(write(tmp_path / "b.csv", "was,wie\n1,x\n2,y\n"), plan=sitting.plan).responses) == 2


def test_rows_can_be_picked_and_a_platform_overruled():
    assert len(read_sitting(SAMPLES / "expected.csv", rows=["ITEM=1|3"]).responses) == 12
    assert str(read_sitting(SAMPLES / "google_forms_de.csv", platform="table").summary.platform).startswith("a table")


def test_a_refusal_shows_the_table_and_its_plan_can_be_mended(tmp_path):
    path = write(tmp_path / "a.csv", "student,item,getippt\na,1,x\n")
    refused = refusal(path)
    (preview,) = refused.previews
    assert (preview.roles, preview.rows) == (["student", "item", "ignore"], [("a", "1", "x")])
    assert triples(read_sitting(path, plan=refused.plan.with_role(0, "getippt", "response"))) == [("a", "1", "x")]


def test_a_column_per_person_is_offered_and_its_plan_names_nobody(tmp_path):
    rows = [["item", "stimulus", "Anna", "Ben"], *([str(n), text, text, text[4:]] for n, text in enumerate(SENTENCES))]
    path = save(tmp_path / "a.csv", rows)
    sitting = read_sitting(path, plan=refusal(path).choices[0].plan)
    assert triples(sitting)[-1] == ("Ben", "1", SENTENCES[1][4:])
    assert "Anna" not in str(sitting.plan)
    assert read_sitting(path, people="header").responses == sitting.responses


def test_sheets_and_files_name_people_or_items(tmp_path):
    rows = [["stimulus", "response"], *([text, text] for text in SENTENCES)]
    paths = [save(tmp_path / f"{name}.csv", rows) for name in ("p1", "p2")]
    sitting = read_sitting(*paths)
    assert [person.id for person in sitting.people] == ["p1", "p2"]
    assert read_sitting(paths[1], plan=sitting.plan).people[0].id == "p2"
    per_item = {name: [["student", "response"], ["a", "x"], ["b", "y"]] for name in ("Ort", "Grund")}
    assert [item.id for item in read_sitting(save_workbook(tmp_path / "a.xlsx", per_item)).items] == ["Ort", "Grund"]


@pytest.mark.parametrize("case", ["sheets", "long", "columns"])
def test_each_choice_has_an_option_that_reads_as_its_plan_does(cli, tmp_path, case):
    sheets = {name: [["Name", f"{name}?"], ["Anna", "in Köln"]] for name in ("Vorher", "Nachher")}
    path = {
        "sheets": save_workbook(tmp_path / "a.xlsx", sheets),
        "long": BROUGHT / "long_as_wide.csv",
        "columns": write(
            tmp_path / "a.csv", "wer,item,Coder A,Coder B\na,1,ja,ja!\na,2,so,so\nb,1,nein,nee\nb,2,da,da"
        ),
    }[case]
    choices, stopped = refusal(path).choices, cli("inspect", path)
    assert (len(choices) > 1, stopped.exit_code) == (True, 1)
    for choice in choices:
        assert str(choice.sentence) in stopped.stderr
        plan = Plan.from_json(json.loads(cli("inspect", path, "--json", *shlex.split(choice.option)).stdout))
        assert read_sitting(path, plan=plan).responses == read_sitting(path, plan=choice.plan).responses


def test_inspect_prints_a_plan_that_can_be_edited_and_given_back(cli, tmp_path):
    path = SAMPLES / "google_forms_de.csv"
    assert ["email", "E-Mail-Adresse", "person01@example.org"] in map(
        str.split, cli("inspect", path).stdout.split("\n")
    )
    edited = write(tmp_path / "plan.json", cli("inspect", path, "--json").stdout.replace('"response"', '"ignore"', 1))
    assert "Items: 2." in cli("inspect", path, "--plan", edited).stdout
    assert "is not JSON" in cli("inspect", path, "--plan", path).stderr


@pytest.mark.parametrize(
    "data",
    [[], {"colour": 1}, {"header_row": "2"}, {"tables": [{}]}, {"tables": [{"platform": "table", "people": "us"}]}],
)
def test_a_faulty_plan_is_refused(data):
    with pytest.raises(InputError, match=r"no plan|not one of"):
        Plan.from_json(data)


def test_a_column_that_has_gone_is_named(tmp_path):
    plan = read_sitting(write(tmp_path / "a.csv", "student,item,response,score\na,1,x,1\n")).plan
    later = read_sitting(write(tmp_path / "b.csv", "student,item,response\nb,1,y\n"), plan=plan)
    assert "b.csv lacks these columns of the plan: “score”" in said(later)


@pytest.mark.parametrize(
    "name", ["expected.csv", "moodle_de_full.xlsx", "jspsych.csv", "psychopy_person01.csv", "sosci.csv"]
)
def test_any_changes_give_a_sitting_or_a_refusal_with_its_preview(name):
    path, chance = SAMPLES / name, random.Random(1)
    first = read_sitting(path)
    for _ in range(25):
        plan = first.plan
        for _ in range(chance.randint(1, 4)):
            plan = plan.with_role(0, chance.choice(first.previews[0].headers), chance.choice(ROLES))
        if chance.random() < 0.5:
            plan = plan.with_table(0, people=chance.choice([*PEOPLE_ORIGINS]), items=chance.choice([*ITEM_ORIGINS]))
        try:
            sitting = read_sitting(path, plan=stored(plan))
        except ReadingError as error:
            assert error.previews
        else:
            assert {(r.student, r.item) for r in sitting.responses} <= {
                (p.id, i.id) for p in sitting.people for i in sitting.items
            }

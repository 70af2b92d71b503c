"""Logs of experiment software, as researchers set them up."""

import json
import shutil

import pytest
from tables.table_files import IMITATIONS, SAMPLES, rows_of, said, save, save_workbook, shape_of, triples, write

from rotstift.errors import InputError
from rotstift.records import Kind
from rotstift.tables import read_sitting

PSYCHOPY = sorted(SAMPLES.glob("psychopy*"))


def renamed(name, **headers):
    """A sample's rows with columns renamed, or dropped where the new name is None."""
    header, *rows = rows_of(name)
    header = [headers.get(old.removeprefix("Spreadsheet: "), old) for old in header]
    return [[cell for cell, kept in zip(row, header, strict=False) if kept] for row in (header, *rows)]


def test_a_folder_of_psychopy_files(tmp_path):
    for path in PSYCHOPY:
        shutil.copy(path, tmp_path)
    write(tmp_path / "person01.log", "log")
    write(tmp_path / "aborted.csv", "")
    write(tmp_path / "early.csv", "participant,psychopyVersion,hint\np9,2024.2,Tippen Sie den Satz\n")
    sitting = read_sitting(tmp_path)
    assert "early.csv holds no typed answers" in said(sitting)
    assert shape_of(sitting) == IMITATIONS
    assert {item.kind for item in sitting.items} == {Kind.IMITATION}
    assert "person01.log" in said(sitting)
    assert "aborted.csv is empty" in said(sitting)


@pytest.mark.parametrize("headers", [{"item": None}, {"sentence": "zeile", "item": "nummer"}, {"participant": None}])
def test_psychopy_with_the_researcher_s_own_names(tmp_path, headers):
    paths = [save(tmp_path / path.name, renamed(path.name, **headers)) for path in PSYCHOPY]
    assert shape_of(read_sitting(*paths)) == IMITATIONS


def test_psychopy_reads_every_text_box_in_its_own_loop(tmp_path):
    rows = [
        ["participant", "a.text", "b.text", "one.thisTrialN", "two.thisTrialN", "keys.thisTrialN", "item"],
        ["p", "x", "", "0", "", "", "1"],
        ["p", "", "", "1", "", "", "2"],
        ["p", "", "", "", "", "0", "9"],
        ["p", "", "y", "", "0", "", "3"],
    ]
    assert triples(read_sitting(save(tmp_path / "p.csv", rows))) == [("p", "1", "x"), ("p", "2", ""), ("p", "3", "y")]


@pytest.mark.parametrize(
    "headers",
    [{"item": None}, {"participant": None}, {"participant": "kürzel", "item": "nr"}, {"response": "responses"}],
)
def test_jspsych_with_the_researcher_s_own_names(tmp_path, headers):
    assert shape_of(read_sitting(save(tmp_path / "j.csv", renamed("jspsych.csv", **headers)))) == IMITATIONS


def test_jspsych_with_a_prompt_between_stimulus_and_answer(tmp_path):
    rows = [[cell.replace("+", "<p>Bitte tippen Sie den Satz.</p>") for cell in row] for row in rows_of("jspsych.csv")]
    assert shape_of(read_sitting(save(tmp_path / "j.csv", rows))) == IMITATIONS


def screens(path, *screens):
    trials = [
        {"trial_type": "survey-text", "response": screen}
        if isinstance(screen, dict)
        else {"trial_type": "html-keyboard-response", "stimulus": screen, "response": None}
        for screen in screens
    ]
    return write(path, json.dumps([trial | {"trial_index": at, "rt": 1} for at, trial in enumerate(trials)]))


def test_jspsych_json_with_named_questions_and_a_typed_id(tmp_path):
    sitting = read_sitting(screens(tmp_path / "j.json", {"participant": "007"}, "Hallo!", {"ort": "Köln", "grund": ""}))
    assert triples(sitting) == [("007", "ort", "Köln"), ("007", "grund", "")]
    assert {item.kind for item in sitting.items} == {Kind.SHORT_ANSWER}


def test_a_recording_names_its_item_but_is_no_stimulus(tmp_path):
    sitting = read_sitting(screens(tmp_path / "p1.json", "a/1.mp3", {"Q0": "Er kommt"}, "a/2.mp3", {"Q0": "Sie geht"}))
    assert triples(sitting) == [("p1", "a/1.mp3", "Er kommt"), ("p1", "a/2.mp3", "Sie geht")]
    assert [item.stimulus for item in sitting.items] == ["", ""]


@pytest.mark.parametrize("name", ["gorilla.csv", "gorilla_legacy.csv"])
@pytest.mark.parametrize("change", ["blinded", "no public id", "timed out", "workbook"])
def test_gorilla(tmp_path, name, change):
    rows = renamed(name, **({"Participant Public ID": None} if change == "no public id" else {}))
    if change == "blinded":
        rows = [["BLINDED" if cell.startswith("Person ") else cell for cell in row] for row in rows]
    if change == "timed out":
        rows = [row for row in rows if "Eingabe" not in row or row[rows[0].index("Response")]]
    assert shape_of(read_sitting(save(tmp_path / ("g.ods" if change == "workbook" else "g.csv"), rows))) == IMITATIONS


def pcibex(tmp_path, *replacements):
    text = (SAMPLES / "pcibex.csv").read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return read_sitting(write(tmp_path / "results.csv", text))


def test_pcibex_older_server_without_a_logged_id(tmp_path):
    names = ["Time results were received", "MD5 hash of participant's IP address", "Controller name", "Item number"]
    names += [
        "Element number",
        "Type",
        "Group",
        "PennElementType",
        "PennElementName",
        "Parameter",
        "Value",
        "EventTime",
    ]
    restated = "".join(f"# {number}. {name}.\n" for number, name in enumerate(names, 1))
    sitting = pcibex(
        tmp_path,
        ("Results reception time", names[0]),
        ("Order number of item", "Item number"),
        ("# 13. id.", f"# Columns below this comment are as follows:\n{restated}# 13. age."),
    )
    assert shape_of(sitting) == IMITATIONS


def test_pcibex_decodes_only_what_it_escaped(tmp_path):
    sitting = pcibex(tmp_path, ("Final,die Strassen diese Stadt sind breit", 'Final,"100%25 %C3%2C 5%'))
    assert '"100%25 %C3, 5%' in [response.text for response in sitting.responses]


def test_a_folder_has_one_line_for_each_reason_to_leave_something_out(tmp_path):
    for n in range(30):
        rows = [["student", "item", "response"], [f"p{n}", "1", "ja"], [f"p{n}", "", ""], [f"p{n}", "", ""]]
        save_workbook(tmp_path / f"p{n:02}.xlsx", {"Data": rows, "Notes": [["quiet room"]]})
    for name in "ab":
        write(tmp_path / f"{name}.csv", "")
    files, sheets, rows = (str(entry.line()) for entry in read_sitting(tmp_path).summary.left_out)
    assert files.startswith("Left out 2 files (a.csv, b.csv): all for the same reason as the first. a.csv is empty")
    names = "p00.xlsx, p01.xlsx, p02.xlsx and 27 more"
    assert sheets == f"Left out sheets “Notes” of {names}: not read as answers."
    assert rows == f"Left out 60 rows in 30 files or sheets ({names}): no item and no answer."


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("second", "expected"), [("s2 s1 s10", "s1 s2 s10"), ("s10 s2 s1", "s10 s2 s1"), ("s10 s1", "s10 s2 s1")]
)
def test_items_are_sorted_only_where_people_met_them_in_different_orders(tmp_path, together, second, expected):
    parts = [[[who, item, "ja"] for item in order.split()] for who, order in (("b", "s10 s2 s1"), ("a", second))]
    rows = parts[0] + parts[1]
    for n, part in enumerate([rows] if together else parts):
        save(tmp_path / f"{n}.csv", [["student", "item", "response"], *part])
    sitting = read_sitting(tmp_path)
    assert [item.id for item in sitting.items] == expected.split()
    assert [[r.student, r.item, r.text] for r in sitting.responses] == rows


def test_jspsych_survey_gives_its_texts_and_not_its_ratings(tmp_path):
    answers = [
        {"ort": "Köln", "sicher": 4, "mehr": {"wann": "heute"}, "email": "a@x.de"},
        {"ort": None, "sicher": None},
    ]
    trials = [
        {"trial_type": "survey", "trial_index": 0, "rt": 1, "subject": f"p{n}", "response": response}
        for n, response in enumerate(answers)
    ]
    expected = [("p0", "ort", "Köln"), ("p0", "mehr.wann", "heute"), ("p1", "ort", "")]
    assert triples(read_sitting(write(tmp_path / "j.json", json.dumps(trials)))) == expected


def test_a_log_without_typed_answers_says_so_and_its_rows_can_be_chosen(tmp_path):
    rows = [["trial_type", "trial_index", "rt", "item", "response"], ["my-plugin", "0", "9", "1", "ein Satz"]]
    path = save(tmp_path / "p1.csv", rows)
    with pytest.raises(InputError, match="no typed answers"):
        read_sitting(path)
    assert triples(read_sitting(path, rows=["trial_type=my-plugin"])) == [("p1", "1", "ein Satz")]


def test_gorilla_s_current_questionnaire_and_its_wide_form(tmp_path):
    start = "Event Index,Tree Node Key,Participant Public ID,Participant Private ID"
    long = f"""{start},Question,Response Type,Key,Response,Object Name,Object ID
1,q,BLINDED,71,,info,,BEGIN,,
2,q,BLINDED,71,<p>Wo?</p>,response,value,in Köln,Text Entry,object-1
3,q,BLINDED,71,Sicher?,response,value,ja,Rating Scale,object-2
4,q,BLINDED,71,Sicher?,response,quantised,1,Rating Scale,object-2
END OF FILE"""
    sitting = read_sitting(write(tmp_path / "l.csv", long))
    assert triples(sitting) == [("71", "object-1", "in Köln"), ("71", "object-2", "ja")]
    assert [(item.question, item.kind) for item in sitting.items] == [("Wo?", "short answer"), ("Sicher?", "closed")]
    wide = f"{start},response-1,task_aim,END QUESTIONNAIRE\n1,q,BLIND,71,in Köln,keins,900\nEND OF FILE"
    assert triples(read_sitting(write(tmp_path / "w.csv", wide))) == [
        ("71", "response-1", "in Köln"),
        ("71", "task_aim", "keins"),
    ]


def test_psychopy_s_later_loop_has_conditions_of_its_own(tmp_path):
    rows = [
        ["participant", "box.text", "a.thisTrialN", "a.thisIndex", "b.thisTrialN", "b.thisIndex", "sentence", "satz"]
    ]
    rows += [["p", "Er kommt heute", "0", "0", "", "", "Er kommt heute nicht", ""]]
    rows += [["p", f"Sie geht um {n}", "", "", str(n), str(n), "", f"Sie geht erst um {n}"] for n in range(9)]
    sitting = read_sitting(save(tmp_path / "p.csv", rows))
    assert [item.stimulus for item in sitting.items] == [row[-2] or row[-1] for row in rows[1:]]


def test_jspsych_reads_a_plugin_of_the_researcher_s_own_beside_a_questionnaire(tmp_path):
    rows = [["trial_type", "trial_index", "rt", "item", "response"], ["survey-text", "0", "9", "", '{"age": "27"}']]
    rows += [["my-plugin", str(n), "9", str(n), f"Satz Nummer {n}"] for n in range(1, 10)]
    sitting = read_sitting(save(tmp_path / "p1.csv", rows))
    assert [response.text for response in sitting.responses] == [row[-1] for row in rows[2:]]
    assert "row 2 of p1.csv: typed outside the trials" in said(sitting)

"""The content checks the plan: files as people bring them, and who and what stays the same within a reading."""

import json

import pytest
from tables.table_files import BROUGHT, MOODLE, rows_of, said, save, save_workbook, triples, write

from rotstift.records import Kind
from rotstift.tables import ReadingError, read_sitting

EXPECTED = json.loads((BROUGHT / "expected.json").read_text(encoding="utf-8"))
NAMES = ["Anna Li", "Ben Ott", "Cem Ay", "Dora van Berg", "Emil Roth", "Fatma Kaya"]


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_sitting(write(tmp_path / "a.csv", text), **options)


@pytest.mark.parametrize("name", EXPECTED)
def test_files_as_people_bring_them(name):
    try:
        sitting = read_sitting(BROUGHT / name)
    except ReadingError as error:
        assert name == "long_as_wide.csv"
        sitting = read_sitting(BROUGHT / name, plan=error.choices[0].plan)
    found = {
        "people": len(sitting.people),
        "items": len(sitting.items),
        "texts": sorted(response.text for response in sitting.responses if response.text),
        "stimuli": sorted(item.stimulus for item in sitting.items if item.stimulus),
    }
    assert found | EXPECTED[name] == found


@pytest.mark.parametrize(
    "cells",
    [
        NAMES,
        [f"p{n}@example.org" for n in range(6)],
        [f"{n + 1}.2.200{n}" for n in range(6)],
        [
            f"{street} {n}"
            for n, street in enumerate(["Ringstraße", "Talweg", "Domplatz", "Hofgasse", "Bachstr.", "Allee"])
        ],
        ["Lesen Sie den Text und antworten Sie dann in ganzen Sätzen."] * 6,
    ],
)
def test_personal_details_and_passages_are_no_questions_under_any_header(tmp_path, cells):
    rows = [["06.10.2025 10:13", cell, "Herr Kaya" if n else "Frau Roth"] for n, cell in enumerate(cells)]
    sitting = read_sitting(save(tmp_path / "a.csv", [["Zeitstempel", "Kim jesteś?", "Wer kommt?"], *rows]))
    assert [item.id for item in sitting.items] == ["Wer kommt?"]
    assert "The column “Kim jesteś?”" in said(sitting)


def test_what_the_user_decides_is_not_checked(tmp_path):
    path = save(tmp_path / "a.csv", [["id", "Wer?", "Wo?"], *([str(n), name, "da"] for n, name in enumerate(NAMES))])
    assert len(read_sitting(path).items) == 1
    assert len(read_sitting(path, columns={"response": ["Wer?", "Wo?"]}).items) == 2


def test_sentences_that_no_response_resembles_are_questions(read):
    sitting = read("student,Satz,Antwort\na,Mara wohnt in Köln.,richtig\nb,Mara wohnt in Köln.,stimmt nicht\n")
    assert [(item.kind, item.question) for item in sitting.items] == [(Kind.SHORT_ANSWER, "Mara wohnt in Köln.")]


def test_a_target_word_is_the_reference_of_its_cue(read):
    sitting = read("Subject,Cue,Target,Response\n1,harbour,ship,ship\n1,meadow,cow,cat\n2,harbour,ship,boat\n")
    assert [(item.id, item.kind, item.references) for item in sitting.items] == [
        ("harbour", Kind.SHORT_ANSWER, ("ship",)),
        ("meadow", Kind.SHORT_ANSWER, ("cow",)),
    ]


def test_a_target_sentence_without_spaces_is_a_stimulus(read):
    assert read("Target,Response\n我今天下午去图书馆,我今天去图书馆\n").items[0].kind is Kind.IMITATION


def test_row_numbers_give_way_to_the_column_in_step_with_the_items(read):
    sitting = read("id,code,item,response\n1,k,1,a\n2,k,2,b\n3,m,1,c\n4,m,2,d\n")
    assert [person.id for person in sitting.people] == ["k", "m"]
    for header in ("id", "student"):
        assert [person.id for person in read(f"{header},item,response\na,1,Bonn\nb,2,Ulm\n").people] == ["a", "b"]


def test_a_column_that_tells_a_person_s_answers_apart_names_the_items(read):
    assert triples(read("student,Bild,response\na,x,1\na,y,2\nb,y,3\nb,x,4\n"))[2] == ("b", "y", "3")


def test_most_of_the_typed_text_is_not_left_out_unasked(read):
    rows = "".join(f"{who},{n},{n},{who} sagt etwas zu Bild {n}\n" for who in "ab" for n in (1, 2))
    with pytest.raises(ReadingError) as refused:
        read(f"student,item,response,getippt\n{rows}")
    assert [choice.option for choice in refused.value.choices] == [
        "--column response=getippt",
        "--column response=response",
    ]


def test_first_languages_are_no_item_s_even_where_one_learner_answered_alone(read):
    assert {item.language for item in read_sitting(BROUGHT / "first_languages.csv").items} == {""}
    sitting = read("Name,Sprache,Aufgabe,Antwort\nA,Türkisch,1,x\nA,Türkisch,2,y\nB,Arabisch,1,z\n")
    assert [item.language for item in sitting.items] == ["", ""]


@pytest.mark.parametrize(("rule", "texts"), [("last", ["in Köln", "Bus kaputt"]), ("first", ["Berlin", "Stau"])])
def test_a_long_table_has_attempts(rule, texts):
    sitting = read_sitting(BROUGHT / "attempts.csv", attempts=rule)
    assert [response.text for response in sitting.responses if response.student == "A"] == texts


def test_a_count_of_trials_is_no_attempt(read):
    assert len(read("VP,Versuch,Aufgabe,Antwort\na,1,7,x\na,2,3,y\n").responses) == 2


def test_an_account_decides_over_a_name_in_any_case(read):
    sitting = read_sitting(BROUGHT / "form_address_case.csv")
    assert ("p02@uni.example", "Wo wohnt Mara?", "Köln") in triples(sitting)
    assert len(sitting.people) == 13
    retake = read_sitting(BROUGHT / "form_names_retake.csv")
    assert (len(retake.people), "share an account" in said(retake)) == (7, True)
    (person,) = read("email,name,item,response\nA@x.de,,1,x\na@X.de,Anna,2,y\n").people
    assert (person.id, person.name) == ("A@x.de", "Anna")


def test_shuffled_options_and_the_learner_s_language_split_no_item():
    mixed, english = (read_sitting(MOODLE / f"responses_full_{name}.csv") for name in ("mixed_de", "en"))
    assert [item.id for item in mixed.items] == [item.id for item in english.items]
    assert [item.kind for item in mixed.items] == ["closed"] * 3 + ["gap"] * 11 + ["short answer"] * 5
    assert max(len(item.references) for item in mixed.items) == 1


def test_a_question_s_id_decides_over_its_wording(tmp_path):
    header, *rows = rows_of("canvas.csv")
    reworded = [name.replace("Wo wohnt Mara?", "In welcher Stadt lebt sie?") for name in header]
    sitting = read_sitting(save(tmp_path / "a.csv", [header, *rows[:2]]), save(tmp_path / "b.csv", [reworded, rows[2]]))
    assert [item.platform_id for item in sitting.items] == ["9001", "9002", "9003"]


def qualtrics(tmp_path, *answers):
    header = ["StartDate", "EndDate", "ResponseId", "A1", "A2", "B1", "B2", "Alle"]
    rows = [["2025-10-06", "2025-10-06", f"R{n}", *row.split(",")] for n, row in enumerate(answers)]
    return read_sitting(save(tmp_path / "q.csv", [header, *rows]))


def test_the_questions_of_another_list_are_missing_and_a_skipped_one_is_blank(tmp_path):
    sitting = qualtrics(tmp_path, "a,b,,,e", "a,,,,e", ",,c,d,", ",,c,d,e")
    assert [(who, item) for who, item, text in triples(sitting) if not text] == [("R1", "A2"), ("R2", "Alle")]
    assert len(sitting.responses) == 12


def test_hard_questions_are_no_lists(tmp_path):
    assert len(qualtrics(tmp_path, "a,,,,e", ",b,,,e", ",,c,,e", *[",,,,e"] * 5).responses) == 40


def test_qualtrics_code_for_a_skipped_question_shows_what_was_never_seen(tmp_path):
    assert triples(qualtrics(tmp_path, "a,-99,,,")) == [("R0", "A1", "a"), ("R0", "A2", "")]


def test_sheets_of_one_person_each_may_differ_in_their_remarks(tmp_path):
    header, row = ["Sentence", "Stimulus", "Transcription Rater 1"], ["1", "El libro está aquí (6)", "el libro aquí"]
    sheets = {"Info": [["Participant", "Version"], ["A", "1"]], "A": [header, row], "B": [[*header, "Notes"], row]}
    assert triples(read_sitting(save_workbook(tmp_path / "a.xlsx", sheets))) == [(who, "1", row[2]) for who in "AB"]


def test_a_roster_does_not_hide_the_sheet_with_the_typed_text(tmp_path):
    sheets = {"Liste": [["Name", "Alter"], ["Anna", "12"]], "Daten": [["Code", "Getippt"], ["a", "der Bus kam spät"]]}
    with pytest.raises(ReadingError) as refused:
        read_sitting(save_workbook(tmp_path / "a.xlsx", sheets))
    assert [choice.option for choice in refused.value.choices] == ["--sheets 1", "--sheets 2", "--sheets 1,2"]


def test_an_id_that_never_varies_is_asked_about_where_another_column_could_be_the_people(read):
    with pytest.raises(ReadingError) as refused:
        read("student,code,item,response\nx,k,1,a\nx,k,2,b\nx,m,1,c\nx,m,2,d\n")
    assert [choice.plan.tables[0].headers("student") for choice in refused.value.choices] == [["code"], ["student"]]

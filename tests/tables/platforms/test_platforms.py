"""Every sample, and the variants of each platform that have no sample."""

import json

import pytest
from tables.table_files import (
    ANSWERS,
    IMITATIONS,
    SAMPLES,
    rows_of,
    said,
    save,
    save_workbook,
    shape_of,
    triples,
    write,
)

from rotstift.errors import InputError
from rotstift.tables import read_sitting

PLATFORMS = {
    "canvas": "Canvas",
    "google": "Google Forms",
    "ilias": "ILIAS",
    "limesurvey": "LimeSurvey",
    "microsoft": "Microsoft Forms",
    "moodle": "Moodle",
    "qualtrics": "Qualtrics",
    "sosci": "SoSci Survey",
    "gorilla": "Gorilla",
    "jspsych": "jsPsych",
    "pcibex": "PCIbex",
}
CASES = [(path, name) for start, name in PLATFORMS.items() for path in sorted(SAMPLES.glob(f"{start}*"))]
QUESTIONS = ["Wo wohnt Mara?", "Warum kommt Jonas zu spät?", "Welche Nummer hat der Raum?"]
PEOPLE = [row[1:] for row in rows_of("google_forms_de.csv")[1:]]


@pytest.mark.parametrize(("path", "platform"), CASES, ids=[path.name for path, _ in CASES])
def test_sample(path, platform):
    sitting = read_sitting(path)
    assert shape_of(sitting) == (IMITATIONS if platform in ("Gorilla", "jsPsych", "PCIbex") else ANSWERS)
    assert str(sitting.summary.platform) == platform
    assert sitting.summary.blanks == 1
    assert all(item.included for item in sitting.items)
    assert not sitting.anonymous


def test_moodle_gives_questions_right_answers_and_people():
    sitting = read_sitting(SAMPLES / "moodle_de_full.xlsx")
    assert [item.question for item in sitting.items] == QUESTIONS
    assert [item.references for item in sitting.items] == [("in Köln",), (), ("007",)]
    assert (sitting.people[0].name, sitting.people[0].details) == ("Person 01", {"email": "person01@example.org"})


@pytest.mark.parametrize(
    "headers",
    [
        "Nachname,Vorname,E-Mail-Adresse,Status,Begonnen am,Beendet,Verbrauchte Zeit,Bewertung/3,"
        "Frage,Antwort,Richtige Antwort",
        "Family,Given,Mail to,Status,Started,Completed,Duration,Grade/3.00,Task,Reply,Key",
        "Nom,Prénom,Adresse de courriel,État,Commencé,Terminé,Durée,Note/3,Question,Réponse,Réponse correcte",
    ],
)
def test_moodle_in_any_wording(tmp_path, headers):
    *fixed, question, response, right = headers.split(",")
    header = [*fixed, *(f"{stem} {number}" for number in "123" for stem in (question, response, right))]
    sitting = read_sitting(save(tmp_path / "m.csv", [header, *rows_of("moodle_en_old_full.csv")[1:]]))
    assert shape_of(sitting) == ANSWERS
    assert sitting.items[0].references == ("in Köln",)
    assert sitting.people[0].id == "person01@example.org"


@pytest.mark.parametrize("dropped", [{2}, {7}, {4, 5, 6}, {8, 11, 14}, {10, 13, 16}])
def test_moodle_without_optional_columns(tmp_path, dropped):
    rows = [[cell for at, cell in enumerate(row) if at not in dropped] for row in rows_of("moodle_en_old_full.csv")]
    assert shape_of(read_sitting(save(tmp_path / "m.csv", rows))) == ANSWERS


def test_moodle_json(tmp_path):
    header, *rows = rows_of("moodle_de.csv")
    keys = [name.lower().replace(" ", "").replace("/", "").replace(",", "") for name in header]
    path = write(tmp_path / "m.json", json.dumps([[dict(zip(keys, row, strict=True)) for row in rows]]))
    assert shape_of(read_sitting(path)) == ANSWERS


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("'- mit dem Zug", "- mit dem Zug"),
        ("'@home", "@home"),
        ("'s ist gut", "'s ist gut"),
        ("regelm&auml;&szlig;ig", "regelmäßig"),
        ("a < b &not c", "a < b &not c"),
    ],
)
def test_moodle_cells(tmp_path, cell, text):
    header, row, *_ = rows_of("moodle_en.csv")
    assert read_sitting(save(tmp_path / "m.csv", [header, [*row[:-1], cell]])).responses[-1].text == text


def test_reports_with_points_only_say_what_to_download(tmp_path):
    points = write(tmp_path / "i.csv", "Name;Benutzername;Testergebnis in Punkten;Wohnort\n01, Person;p1;1;1\n" * 2)
    with pytest.raises(InputError, match="for Excel"):
        read_sitting(points)


OVERVIEW = [
    ["Name", "Login", "Test Results in Points"],
    ["Li, Na", "li1", 0],
    ["Li, Na", "li2", 0],
    ["Ott, Bo", "ott", 0],
]


def title(attempt, name):
    return f"Results of Attempt {attempt} for {name}"


def old_block(attempt, name, *answers):
    blocks = ([["Essay", question], ["Result", text], ["", ""]] for question, text in answers)
    return [[title(attempt, name), ""], ["", ""], *(row for block in blocks for row in block)]


def new_block(attempt, name, *answers):
    rows = ([question, "Essay", text, "", "", 0, 1] for question, text in answers)
    return [[title(attempt, name)], list("abcdefg"), *rows, []]


@pytest.mark.parametrize("layout", ["beside", "stacked beside", "stacked below", "new"])
def test_ilias_attempts_namesakes_order_and_html(tmp_path, layout):
    block = new_block if layout == "new" else old_block
    early = block(1, "Li, Na", ("Ort", "Bonn"), ("Grund", "alt"))
    late = block(2, "Li, Na - Scored (last)", ("Grund", "<p>Bus<br />weg &amp; sp&auml;t</p>"), ("Ort", "a < b"))
    if layout == "new":
        first = early + late
    elif layout == "stacked below":
        first = early + [["", "", "", *row] for row in late]
    else:
        first = [[*left, "", *right] for left, right in zip(early, late, strict=True)]
    second, third = block(3, "Li, Na", ("Ort", ""), ("Grund", "Stau")), block(1, "Ott, Bo", ("Ort", "Ulm"))
    sheets = {"All": first + second + third} if "stacked" in layout else {"Li": first, "Li (1)": second, "Ott": third}
    sitting = read_sitting(save_workbook(tmp_path / "i.xlsx", {"Results": OVERVIEW, **sheets}))
    assert triples(sitting) == [
        ("li1", "Grund", "Bus\nweg & spät"),
        ("li1", "Ort", "a < b"),
        ("li2", "Ort", ""),
        ("li2", "Grund", "Stau"),
        ("ott", "Ort", "Ulm"),
    ]
    assert "another attempt than the one that the platform marks" in said(sitting)


def test_ilias_names_a_listed_person_without_answers(tmp_path):
    sheets = {"Results": OVERVIEW, "Ott": old_block(1, "Ott, Bo", ("Ort", "Ulm"))}
    assert "Left out “Li, Na”" in said(read_sitting(save_workbook(tmp_path / "i.xlsx", sheets)))


def test_canvas_translated(tmp_path):
    header, *rows = rows_of("canvas.csv")
    german = ["Name", "Nr", "SIS", "Abschnitt", "Abschnitts-Nr", "Abschnitts-SIS", "Abgegeben", "Versuch"]
    sitting = read_sitting(save(tmp_path / "c.csv", [[*german, *header[8:-3], "richtig", "falsch", "Punkte"], *rows]))
    assert shape_of(sitting) == ANSWERS
    assert sitting.people[0].details == {"idnumber": "0010001"}


def test_canvas_anonymous_with_undrawn_questions_and_commas(tmp_path):
    rows = [
        ["section", "section_id", "section_sis_id", "submitted", "1: Wo?", "1.0", "2: Wer?", "1.0", "score"],
        ["A", "7", "", "2025-10-06 08:15:00 UTC", "", "", "ja\\, er,sie", "0.0", "0"],
        ["A", "7", "", "2025-10-06 08:14:00 UTC", "", "0.0", "", "", "0"],
    ]
    sitting = read_sitting(save(tmp_path / "c.csv", rows))
    assert triples(sitting) == [("#1", "1", ""), ("#2", "2", "ja, er,sie")]
    assert sitting.anonymous


def test_canvas_choice_questions_are_closed(tmp_path):
    rows = rows_of("canvas_new_quizzes.csv")
    for row in rows[1:]:
        row[8] = "choice"
    assert [item.kind for item in read_sitting(save(tmp_path / "c.csv", rows)).items] == [
        "closed",
        *["short answer"] * 2,
    ]


@pytest.mark.parametrize(
    ("header", "metadata"),
    [
        ("ID,Startzeit,Fertigstellungszeit,E-Mail,Name", "{n},06.10.25 10:01,06.10.25 10:13,{mail},P {n}"),
        ("Id,Start time,Completion time,Email,Name,Last modified time", "{n},10/6/25,10/6/25,anonymous,,"),
        ("ID,Start time,Completion time,Email,Name,Name2", "{n},10/6/25,10/6/25,anonymous,,P {n}"),
        ("id,submitdate,lastpage,startlanguage,seed,name", "{n},2025-10-06 10:13:00,1,de,9,P {n}"),
        ("Response ID,Date submitted,Last page,Start language,Seed", "{n},2025-10-06 10:13:00,1,de,9"),
        ("Timestamp,Username,Total score", "2025/10/06 10:13:00 AM GMT+2,{mail},0.00 / 3"),
        ("Zeitstempel,Punktzahl", "06.10.2025 10:13:00,0 / 3"),
    ],
)
def test_forms_without_a_sample(tmp_path, header, metadata):
    rows = [[*metadata.format(n=n, mail=mail).split(","), *texts] for n, (mail, *texts) in enumerate(PEOPLE, 1)]
    path = save(tmp_path / "f.csv", [[*header.split(","), *QUESTIONS], *rows], delimiter=";", encoding="utf-8-sig")
    assert shape_of(read_sitting(path)) == ANSWERS


@pytest.mark.parametrize(
    ("start", "companion"), [(["Zeitstempel"], "{} [Punktzahl]"), (["Startzeit", "Fertigstellungszeit"], "Punkte – {}")]
)
def test_a_quiz_s_points_are_no_questions_in_any_language(tmp_path, start, companion):
    header = [*start, *(name for question in QUESTIONS for name in (question, companion.format(question)))]
    rows = [
        ["06.10.2025 10:13"] * len(start) + [cell for text in texts for cell in (text, "0")] for _, *texts in PEOPLE
    ]
    assert shape_of(read_sitting(save(tmp_path / "f.csv", [header, *rows]))) == ANSWERS


@pytest.mark.parametrize("kept", [(0, 1, 2), (0, 1), (0, 2), (0,)])
def test_qualtrics_keeps_its_first_learner_under_any_header_rows(tmp_path, kept):
    rows = rows_of("qualtrics_en.csv")
    rows[1][:2] = ["Startdatum", "Enddatum"]
    path = save(tmp_path / "q.tsv", [rows[at] for at in kept] + rows[3:], encoding="utf-16", delimiter="\t")
    sitting = read_sitting(path)
    assert shape_of(sitting) == ANSWERS
    assert [item.question for item in sitting.items] == (QUESTIONS if 1 in kept else ["", "", ""])


def test_qualtrics_legacy(tmp_path):
    labels = ["ResponseID", "ResponseSet", "Name", "EmailAddress", "Status", "StartDate", "EndDate", "Finished"]
    header = [[*(f"V{n}" for n in range(1, 9)), "Q1", "Q2", "Q3"], [*labels, *QUESTIONS]]
    rows = [[f"R_{mail}", "Default", "", mail, "0", "2015-10-06", "2015-10-06", "1", *texts] for mail, *texts in PEOPLE]
    assert shape_of(read_sitting(save(tmp_path / "q.csv", header + rows, encoding="utf-8-sig"))) == ANSWERS


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_sosci_labels_trial_runs_and_missing_codes(tmp_path, encoding):
    header, *rows = rows_of("sosci.csv")
    labels = [
        "Interview-Nummer (fortlaufend)",
        *["Etwas"] * 5,
        "Wohnort: [01]",
        "Grund: [01]",
        "Raum: [01]",
        *["x"] * 7,
    ]
    debug = ["100", "", "", "base", "debug", *rows[0][5:]]
    sitting = read_sitting(save(tmp_path / "s.csv", [header, labels, debug, *rows], encoding=encoding, delimiter="\t"))
    assert shape_of(sitting) == ANSWERS
    assert [item.question for item in sitting.items] == ["Wohnort", "Grund", "Raum"]
    assert "row 3 of s.csv: rows with MODE=debug are not read" in said(sitting)
    closed = [[*header, "SD01"], [*rows[0], "-9"], [*rows[1], "2"]]
    assert [r.text for r in read_sitting(save(tmp_path / "c.csv", closed)).responses if r.item == "SD01"] == ["", "2"]


def test_only_answers_that_nobody_could_have_typed_count_as_multiple_choice(tmp_path):
    rows = [
        ["06.10.2025 10:13", "ABC"[n % 3], ["Köln", "köln", "Bonn"][n % 3], ["Ulm", "Bonn"][n % 2]] for n in range(40)
    ]
    sitting = read_sitting(save(tmp_path / "g.csv", [["Zeitstempel", "Was?", "Wo?", "Wohin?"], *rows]))
    assert [item.kind for item in sitting.items] == ["closed", "short answer", "short answer"]
    assert "multiple choice" in said(sitting)


def with_column(tmp_path, sample, header):
    first, *rows = rows_of(sample)
    return save(tmp_path / "f.csv", [[*first, header], *([*row, "B"] for row in rows)])


@pytest.mark.parametrize("sample", ["google_forms_de.csv", "google_forms_en.csv"])
@pytest.mark.parametrize("header", ["Notiz", "Punkte Frage 2", "Teacher's notes", "Gesamtnote", "Total (%)"])
def test_a_teachers_own_column_is_left_out_and_named(tmp_path, sample, header):
    sitting = read_sitting(with_column(tmp_path, sample, header))
    assert shape_of(sitting) == ANSWERS
    assert f"“{header}”: not read as answers" in said(sitting)


@pytest.mark.parametrize("header", ["Welche Gruppe?", "Notenständer", "Frage 4", "Beschreiben Sie Ihre Klasse"])
def test_a_question_is_not_taken_for_a_teachers_column(tmp_path, header):
    assert read_sitting(with_column(tmp_path, "google_forms_de.csv", header)).items[3].included


def test_a_column_that_may_be_either_is_kept_ungraded_and_named(tmp_path):
    quiz = with_column(tmp_path, "google_forms_en.csv", "Raum 12")
    words = write(tmp_path / "w.csv", "Zeitstempel,Hund,Baum,Gruppe\n06.10.2025 10:13,dog,tree,group\n")
    for sitting, name in ((read_sitting(quiz), "Raum 12"), (read_sitting(words), "Gruppe")):
        assert [item.id for item in sitting.items if not item.included] == [name] == [sitting.responses[-1].item]
        assert f"someone added, and are not graded unless you include them: “{name}”" in said(sitting)
    assert all(item.included for item in read_sitting(words, columns={"response": ["Hund", "Gruppe"]}).items)


def test_moodle_with_all_tries_gives_each_questions_last(tmp_path):
    header, anna, bo, *_ = rows_of("moodle_en.csv")
    first, last = [*anna[:3], "", *anna[4:7], "", "Bonn", "Bus", "-"], [*anna[:2], "", *anna[3:8], "Köln", "-", "-"]
    sitting = read_sitting(save(tmp_path / "m.csv", [header, first, last, bo]))
    assert triples(sitting)[:3] == [(anna[2], "1", "Köln"), (anna[2], "2", "Bus"), (anna[2], "3", "")]
    assert len(sitting.people) == 2
    assert "row 2 of m.csv: an earlier try" in said(sitting)
    assert "did not finish" not in said(read_sitting(save(tmp_path / "first.csv", [header, first, bo])))


def test_canvas_translated_without_sis_ids(tmp_path):
    header, *rows = rows_of("canvas.csv")
    header[:8] = ["Name", "Nr", "", "Abschnitt", "Abschnitts-Nr", "", "Abgegeben", "Versuch"]
    sitting = read_sitting(save(tmp_path / "c.csv", [[*row[:2], *row[3:5], *row[6:]] for row in (header, *rows)]))
    assert (shape_of(sitting), sitting.people[0].id) == (ANSWERS, "501")


def test_pcibex_that_logs_only_presses_of_enter(tmp_path):
    text = (SAMPLES / "pcibex.csv").read_text(encoding="utf-8")
    lines = [line.replace(",Final,", ",EnterReturn,") for line in text.split("\n") if ",EnterReturn," not in line]
    assert shape_of(read_sitting(write(tmp_path / "p.csv", "\n".join(lines)))) == IMITATIONS


def test_people_keep_their_accounts_when_columns_are_moved_or_deleted(tmp_path):
    moodle = save(tmp_path / "m.csv", [[row[0], *row[2:]] for row in rows_of("moodle_en.csv")])
    assert read_sitting(moodle).people[0].id == "person01@example.org"
    overview = [[*"abcdef", *reversed(row)] for row in OVERVIEW]
    ilias = save_workbook(tmp_path / "i.xlsx", {"Results": overview, "Ott": old_block(1, "Ott, Bo", ("Ort", "Ulm"))})
    assert read_sitting(ilias).people[0].id == "ott"


def test_an_id_typed_in_wide_digits_is_pointed_out(tmp_path):
    assert "look alike" in said(read_sitting(write(tmp_path / "a.csv", "id,response\n42,a\n４２,b\n")))


def test_ilias_counts_the_attempt_that_it_marks(tmp_path):
    blocks = new_block(1, "Ott, Bo - Scored (best)", ("Ort", "Köln")) + new_block(2, "Ott, Bo", ("Ort", "Ulm"))
    path = save_workbook(tmp_path / "i.xlsx", {"Results": OVERVIEW, "Ott": blocks})
    assert [read_sitting(path, attempts=rule).responses[0].text for rule in (None, "last")] == ["Köln", "Ulm"]

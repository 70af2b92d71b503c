"""What goes out, and that it comes back the same."""

import csv
import io
import re
import unicodedata
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tables.table_files import SAMPLES, save, triples, write

from rotstift.errors import InputError, OutputError
from rotstift.imitation import score_imitations
from rotstift.project.kinds.imitation.explanation import ScoreExplanation
from rotstift.records import Grade, Item, Kind, Person, Response, Results, Scale, Source
from rotstift.tables import EXPORTS, csv_text, export, read_sitting, read_table, write_table

UNGRADED = Grade(None, Source.UNGRADED)
RESULTS = Results(
    [Person("0042", "Anna <Li>", {"email": "Li@x.de"}), Person("42", "Bo Ott", {"email": "ott@x.de"})],
    [
        Item("1", question="Wo?", references=("geheim",), scale=Scale.of([0, 0.5, 1])),
        Item("2", scale=Scale.of([0, 1]), weight=12),
    ],
    [
        Response("0042", "1", "=1+1"),
        Response("0042", "2", "<script>ä"),
        Response("42", "1", ""),
        Response("42", "2", "- Zug"),
    ],
    [
        Grade(0.5, Source.RATER, rater="Eva", comment="Fast & gut"),
        Grade(1, Source.INFERRED, 0.9),
        Grade(0, Source.BLANK),
        UNGRADED,
    ],
)


def exported(tmp_path, layout, results=RESULTS, **options):
    export(results, tmp_path / "out.csv", layout, **options)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def ungraded(sitting):
    return Results(sitting.people, sitting.items, sitting.responses, [UNGRADED] * len(sitting.responses))


def test_long(tmp_path):
    rows = exported(tmp_path, "long")
    assert [[row[name] for name in ("student", "item", "response", "score", "source", "total")] for row in rows] == [
        ["0042", "1", "'=1+1", "0.5", "rater", "12.5"],
        ["0042", "2", "<script>ä", "1", "inferred", "12.5"],
        ["42", "1", "", "0", "blank", ""],
        ["42", "2", "'- Zug", "", "ungraded", ""],
    ]


@pytest.mark.parametrize("layout", ["totals", "wide"])
def test_an_incomplete_total_is_no_total(tmp_path, layout):
    rows = exported(tmp_path, layout, replace(RESULTS, levels={"0042": "B1"}))
    cells = [[row[name] for name in ("total", "ungraded", "graded_so_far", "level")] for row in rows]
    assert cells == [["12.5", "0", "", "B1"], ["", "1", "0", ""]]


def test_german_excel(tmp_path):
    export(RESULTS, tmp_path / "out.csv", "totals", german_excel=True)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent;")
    assert b";12,5;" in (tmp_path / "out.csv").read_bytes()
    assert read_table(tmp_path / "out.csv").grades("total") == [12.5, None]
    with pytest.raises(InputError, match="holds totals"):
        read_sitting(tmp_path / "out.csv")


def test_german_excel_gets_a_decimal_comma_in_every_number_and_no_further_column():
    rows = [[0.5, 12.5, 1.33, 1250.0, "1.5"]]
    assert csv_text(list("abcde"), rows, german_excel=True) == 'a;b;c;d;e\n0,5;12,5;1,33;1250;"1.5"\n'


def test_a_workbook_has_text_and_numbers_but_no_formula(tmp_path):
    export(RESULTS, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:4]] == [
        ("0042", "s"),
        ("1", "s"),
        ("=1+1", "s"),
        (0.5, "n"),
    ]
    assert sheet["D5"].value is None


def test_moodle_gets_only_complete_totals_with_a_decimal_point(tmp_path):
    notes = export(RESULTS, tmp_path / "out.csv", "moodle", german_excel=True)
    assert (tmp_path / "out.csv").read_bytes() == (
        b"Email address,Points,Feedback\r\nLi@x.de,12.5,Total: 12.5 / 13<br>Item 1: Fast &amp; gut\r\n"
    )
    assert "“42”" in str(notes[0])


def test_moodle_gets_nobody_whom_it_cannot_match(tmp_path):
    graded = replace(RESULTS, grades=[Grade(1, Source.RATER)] * 4)
    notes = export(replace(graded, people=[RESULTS.people[0], Person("42")]), tmp_path / "out.csv", "moodle")
    assert "missing or shared: “42”" in str(notes[0])
    twice = replace(graded, responses=[*RESULTS.responses, RESULTS.responses[2]], grades=[Grade(1, Source.RATER)] * 5)
    assert [(row["Email address"], row["Points"]) for row in exported(tmp_path, "moodle", twice)] == [("Li@x.de", "13")]
    with pytest.raises(OutputError, match="nobody here has one"):
        export(replace(graded, people=[Person("0042", "Anna"), Person("42")]), tmp_path / "none.csv", "moodle")
    with pytest.raises(OutputError, match="Nobody has a complete total"):
        export(
            replace(graded, people=[replace(RESULTS.people[0], id=id) for id in ("0042", "42")]),
            tmp_path / "none.csv",
            "moodle",
        )
    assert not (tmp_path / "none.csv").exists()


def test_tidy_and_feedback_show_deviations(tmp_path):
    stimulus, text = "Der Zug kommt heute später.", "Der Zug komt heute später."
    (score,) = score_imitations([(stimulus, text)], scorer="rules")
    item = Item("1", Kind.IMITATION, stimulus=stimulus, scale=Scale.parse("0-4"))
    results = Results([Person("a")], [item], [Response("a", "1", text)], [Grade(score.score, Source.AUTOMATIC)])
    (row,) = exported(tmp_path, "tidy", results, explanations={0: ScoreExplanation({0: score}, 0)})
    assert (row["n_deviations"], row[f"n_{score.deviations[0].category}"], row["n_omitted_word"]) == ("1", "1", "0")
    assert "komt" in row["deviations"]
    export(results, tmp_path / "out.zip", "feedback", explanations={0: ScoreExplanation({0: score}, 0)})
    assert "<li>" in sheets(tmp_path / "out.zip")["feedback-a.html"]


def sheets(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode("utf-8") for name in archive.namelist()}


def test_feedback_is_escaped_and_private(tmp_path):
    export(RESULTS, tmp_path / "out.zip", "feedback")
    anna, bo = sheets(tmp_path / "out.zip").values()
    for shown in ("Anna &lt;Li&gt;", "&lt;script&gt;ä", "Fast &amp; gut", "Total: 12.5 / 13"):
        assert shown in anna
    for hidden in ("<script", "Ott", "geheim", "Eva", "http:", "https:"):
        assert hidden not in anna
    assert "No total yet" in bo
    export(RESULTS, tmp_path / "out.zip", "feedback", language="de")
    assert "12,5 / 13" in next(iter(sheets(tmp_path / "out.zip").values()))


SUGGESTED = replace(
    RESULTS, grades=[RESULTS.grades[0], replace(RESULTS.grades[1], suggested=True), *RESULTS.grades[2:]]
)


@pytest.mark.parametrize("layout", ["long", "tidy"])
def test_a_suggestion_keeps_its_value_and_is_marked_in_a_row_per_answer(tmp_path, layout):
    rows = exported(tmp_path, layout, SUGGESTED)
    assert [(row["score"], row["source"], row["suggested"]) for row in rows[:2]] == [
        ("0.5", "rater", ""),
        ("1", "inferred", "yes"),
    ]


def test_a_suggestion_is_no_grade_in_a_gradebook_or_in_feedback(tmp_path):
    anna = exported(tmp_path, "wide", SUGGESTED)[0]
    assert [anna[name] for name in ("2 [score]", "2 [source]", "total", "graded_so_far")] == ["", "ungraded", "", "0.5"]
    export(SUGGESTED, tmp_path / "out.zip", "feedback")
    page = next(iter(sheets(tmp_path / "out.zip").values()))
    assert ("not graded yet" in page, "No total yet" in page, "12" in page.split("<body>")[1]) == (True, True, False)
    with pytest.raises(OutputError, match=r"only suggestions.*“2”.*--accept"):
        export(SUGGESTED, tmp_path / "moodle.csv", "moodle")


@pytest.mark.parametrize("layout", EXPORTS)
def test_every_export_names_the_items_that_are_held_back(tmp_path, layout):
    results = replace(SUGGESTED, grades=[*SUGGESTED.grades[:3], Grade(0, Source.RATER)])
    notes = export(results, tmp_path / f"out{EXPORTS[layout].suffixes[0]}", layout)
    assert re.search(r"count as ungraded: “2”\. .*--accept", str(notes[0]))


def test_a_provisional_level_is_marked_and_stays_a_clean_value(tmp_path):
    graded = replace(RESULTS, grades=[Grade(1, Source.RATER)] * 4)
    results = replace(graded, levels={"0042": "B1", "42": "B1"}, provisional={"42"})
    for layout in ("long", "wide", "totals"):
        marks = {(row["student"], row["level"], row["provisional"]) for row in exported(tmp_path, layout, results)}
        assert marks == {("0042", "B1", ""), ("42", "B1", "yes")}
    export(results, tmp_path / "out.zip", "feedback")
    assert ["Level: B1 (provisional)" in page for page in sheets(tmp_path / "out.zip").values()] == [False, True]


@pytest.mark.parametrize("layout", ["long", "tidy"])
def test_a_row_per_answer_has_disputes_scorers_and_languages(tmp_path, layout):
    assert {"scorer", "language"}.isdisjoint(exported(tmp_path, layout)[0])
    grades = [
        Grade(0.5, Source.RATER, disputed=True),
        Grade(1, Source.AUTOMATIC, scorer="rules 1"),
        *RESULTS.grades[2:],
    ]
    results = replace(RESULTS, items=[RESULTS.items[0], replace(RESULTS.items[1], language="es")], grades=grades)
    rows = exported(tmp_path, layout, results)
    assert [(row["disputed"], row["scorer"], row["language"]) for row in rows[:2]] == [
        ("yes", "", ""),
        ("", "rules 1", "es"),
    ]


@pytest.mark.parametrize(
    ("scale", "shown"),
    [("6-1", "2 (best possible: 1)"), ("1-6", "2"), ("0-6", "2 / 6")],
    ids=["marks", "unclear", "points"],
)
def test_feedback_shows_the_best_grade_as_the_goal(tmp_path, scale, shown):
    items = [Item("1", scale=Scale.parse(scale))]
    export(
        Results([Person("a")], items, [Response("a", "1", "x")], [Grade(2, Source.RATER)]),
        tmp_path / "o.zip",
        "feedback",
    )
    assert re.findall(r'class="points">([^<]*)', sheets(tmp_path / "o.zip")["feedback-a.html"]) == [
        f"Total: {shown}",
        shown,
    ]


def test_feedback_file_names_keep_the_marks_of_any_script(tmp_path):
    ids = ["प्रिया शर्मा", "สมศักดิ์", "مُحَمَّد", "𠮷" * 80]
    results = Results(list(map(Person, ids)), [Item("1")], [Response(id, "1", "x") for id in ids], [UNGRADED] * 4)
    export(results, tmp_path / "out.zip", "feedback")
    *names, longest = sheets(tmp_path / "out.zip")
    assert names == [f"feedback-{unicodedata.normalize('NFC', id).replace(' ', '-')}.html" for id in ids[:3]]
    assert len(longest.encode()) <= 255


def test_feedback_file_names_are_safe_and_distinct(tmp_path):
    ids = ["../a", "A", "a", "#1"]
    results = Results(list(map(Person, ids)), [Item("1")], [Response(id, "1", "x") for id in ids], [UNGRADED] * 4)
    export(results, tmp_path / "out.zip", "feedback")
    names = list(sheets(tmp_path / "out.zip"))
    assert len({name.lower() for name in names}) == 4
    assert not any("/" in name for name in names)


def test_nothing_is_replaced_by_a_failed_or_forbidden_write(tmp_path):
    kept = write(tmp_path / "kept.xlsx", "old")
    with pytest.raises(OutputError, match="never replaced"):
        export(RESULTS, kept, inputs=[kept])
    with pytest.raises(OutputError, match=r"row 2: .*Write a CSV file"):
        write_table(kept, ["response"], [["x" * 40_000]])
    with pytest.raises(OutputError, match="End its name"):
        export(RESULTS, kept, "feedback")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("kept.xlsx", b"old")]


TEXTS = st.text("=+-@'\" \t\n,;aä1<&_") | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r"))


@pytest.mark.parametrize(
    ("layout", "name", "german"),
    [
        ("long", "o.csv", False),
        ("long", "o.xlsx", False),
        ("wide", "o.csv", True),
        ("wide", "o.xlsx", False),
        ("tidy", "o.csv", True),
    ],
)
@settings(max_examples=30)
@given(texts=st.lists(TEXTS.map(lambda text: text if text.strip() else ""), min_size=1, max_size=6))
@example(texts=["=1+1", "- mit dem Zug", "'=1+1", "''@", "-", "-5", " +1", "007", "NA"])
@example(texts=["'=1+1"])
@example(texts=["<r>a&b</r>", "_x000D_", "{=1}", "http://x.de", "a\x01b", "Summe"])
def test_export_import_export_gives_the_same_answers(tmp_path_factory, layout, name, german, texts):
    path = tmp_path_factory.getbasetemp() / name
    responses = [Response(f"-0{n // 2}", f"={n % 3}", text) for n, text in enumerate(texts)]
    people = list(map(Person, dict.fromkeys(response.student for response in responses)))
    results = Results(people, [Item(f"={n}") for n in range(3)], responses, [UNGRADED] * len(responses))
    for _ in range(2):
        export(results, path, layout, german_excel=german)
        sitting = read_sitting(path)
        assert sorted(triples(sitting)) == sorted((r.student, r.item, r.text) for r in responses)
        results = ungraded(sitting)


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_our_exports_read_back_with_people_scores_and_repeats(tmp_path, layout):
    responses = [*RESULTS.responses, Response("42", "2", "nochmal")]
    results = replace(RESULTS, responses=responses, grades=[*RESULTS.grades, UNGRADED], levels={"0042": "B1"})
    export(results, tmp_path / "out.csv", layout)
    sitting = read_sitting(tmp_path / "out.csv")
    assert triples(sitting) == [(r.student, r.item, r.text) for r in responses]
    assert [response.score for response in sitting.responses] == [0.5, None, None, None, None]
    assert list(sitting.people) == RESULTS.people


def test_masks_do_not_pile_up_when_a_spreadsheet_saves_our_file_again(tmp_path):
    sitting = read_sitting(SAMPLES / "moodle_de.csv")
    rows = exported(tmp_path, "long", ungraded(sitting))
    again = save(tmp_path / "again.xlsx", [list(rows[0]), *(list(row.values()) for row in rows)])
    assert triples(read_sitting(again)) == triples(sitting)


def test_a_typed_apostrophe_stays_in_a_file_that_masks_nothing(tmp_path):
    assert read_table(write(tmp_path / "a.csv", "response\n=1\n'=2\n")).column("response") == ["=1", "'=2"]


def test_printed_tables_are_masked_too():
    assert csv_text(["a", "b", "c"], [["=1", 0.5, None]], german_excel=True) == "a;b;c\n'=1;0,5;\n"


def test_rows_past_the_limit_of_a_sheet_go_on_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("rotstift.tables.writing.xlsx.WORKSHEET_ROWS", 4)
    notes = export(RESULTS, tmp_path / "out.xlsx")
    assert "goes on over 2 sheets" in str(notes[-1])
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [[cell.value for cell in sheet["A"]] for sheet in book] == [
        ["student", "0042", "0042", "42"],
        ["student", "42"],
    ]
    assert read_table(tmp_path / "out.xlsx").column("response") == [response.text for response in RESULTS.responses]
    assert len(read_sitting(tmp_path / "out.xlsx").responses) == 4
    assert write_table(tmp_path / "full.xlsx", ["a"], [["x"]] * 3) == []


def test_another_reader_finds_the_same_cells_in_a_workbook(tmp_path):
    row = [" a\n<b> & ", "%s #1", None, -0.25, float("nan"), *map(str, range(800))]
    write_table(tmp_path / "out.xlsx", [f"c{n}" for n in range(len(row))], [row])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[2]] == [*row[:4], None, *row[5:]]
    assert (sheet["A1"].font.b, sheet["A2"].number_format, sheet.freeze_panes) == (True, "@", "A2")
    with pytest.raises(OutputError, match="16384 columns"):
        write_table(tmp_path / "wide.xlsx", ["a"] * 16_385, [])


@given(st.lists(st.lists(st.text('a,;"\r\n\t '), min_size=1, max_size=3), min_size=1, max_size=3), st.booleans())
def test_pythons_reader_finds_the_same_cells_in_a_csv_file(rows, german):
    text = csv_text(rows[0], rows[1:], german_excel=german)
    read = csv.reader(io.StringIO(text, newline=""), delimiter=";" if german else ",", strict=True)
    assert [[cell.removeprefix("'") for cell in row] for row in read] == rows


def test_exports_say_whose_a_transcript_is(tmp_path):
    heard, unheard = (replace(RESULTS.responses[at], transcriber=who) for at, who in ((0, "machine"), (2, "none")))
    spoken = replace(RESULTS, responses=[heard, RESULTS.responses[1], unheard, RESULTS.responses[3]])
    for layout in ("long", "tidy"):
        assert [row["transcribed_by"] for row in exported(tmp_path, layout, spoken)] == ["machine", "", "none", ""]
    assert [row["1 [transcribed_by]"] for row in exported(tmp_path, "wide", spoken)] == ["machine", "none"]
    export(spoken, tmp_path / "sheets.zip", "feedback")
    with zipfile.ZipFile(tmp_path / "sheets.zip") as sheets:
        first, second = (sheets.read(name).decode() for name in sheets.namelist())
    assert "Automatic transcript" in first
    assert "Recording, not transcribed" in second

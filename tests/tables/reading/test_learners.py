"""Attempts, namesakes, random questions, and ids that a later export keeps."""

import pytest
from tables.table_files import said, save, triples, write

from rotstift.errors import InputError
from rotstift.tables import lookalike_ids, read_sitting

HEADER = [
    "Nachname",
    "Vorname",
    "E-Mail-Adresse",
    "Status",
    "Begonnen am",
    "Beendet",
    "Verbrauchte Zeit",
    "Bewertung/1,00",
]


def attempt(name, mail, finished, *cells):
    state = (
        ["Beendet", "1. Mai 2025  08:00", finished, "1 Minute", "0,00"] if finished else ["?", "1. Mai 2025", *"---"]
    )
    return [name, "Anna", mail, *state, *cells]


def moodle(tmp_path, *rows, columns=("Antwort 1",), name="m.csv", **options):
    return read_sitting(save(tmp_path / name, [[*HEADER, *columns], *rows]), **options)


ATTEMPTS = (
    attempt("Li", "li@x.de", "2. Dezember 2025  09:00", "last"),
    attempt("Li", "li@x.de", "", "unfinished"),
    attempt("Li", "li@x.de", "30. Oktober 2025  10:00", "first"),
)


@pytest.mark.parametrize(
    ("rule", "texts"), [("last", ["last"]), ("first", ["first"]), ("all", ["last", "unfinished", "first"])]
)
def test_the_rule_picks_by_time_not_by_row(tmp_path, rule, texts):
    sitting = moodle(tmp_path, *ATTEMPTS, attempts=rule)
    assert [response.text for response in sitting.responses] == texts
    assert len(sitting.people) == len(texts)
    assert ("row 3 of m.csv: an unfinished attempt" in said(sitting)) == (rule != "all")


def test_afternoon_comes_after_morning(tmp_path):
    times = ["6 October 2025  1:05 PM", "6 October 2025  12:30 PM", "October 6 2025  11:00 AM"]
    assert moodle(tmp_path, *(attempt("Li", "li@x.de", time, time) for time in times)).responses[0].text == times[0]


def test_an_only_attempt_is_kept_though_unfinished_and_an_absentee_is_reported(tmp_path):
    sitting = moodle(tmp_path, attempt("Li", "li@x.de", "", "Köln"), ["Ott", "Bo", "ott@x.de", *"------"])
    assert triples(sitting) == [("li@x.de", "1", "Köln")]
    assert "row 3 of m.csv: no finished attempt" in said(sitting)
    assert "did not finish" in said(sitting)


def test_siblings_who_share_an_address_stay_two(tmp_path):
    assert len(moodle(tmp_path, ATTEMPTS[0], attempt("Ott", "li@x.de", "3. Dezember 2025", "x")).people) == 2


def test_namesakes_keep_their_ids_when_a_latecomer_sorts_first(tmp_path):
    first, second, late = (attempt("Li", "", f"6. Oktober 2025  {hour}:00", str(hour)) for hour in (9, 10, 11))
    early, later = triples(moodle(tmp_path, second, first)), triples(moodle(tmp_path, late, first, second))
    assert set(early) < set(later)
    assert len({student for student, _, _ in later}) == 3


def test_random_questions_are_split_by_text_and_keep_their_ids(tmp_path):
    columns = ["Frage 1", "Antwort 1", "Frage 2", "Antwort 2"]
    one = attempt("Li", "a@x.de", "1. Mai 2025", "Wo?", "Köln", "Wer?", "Mara")
    two = attempt("Ott", "b@x.de", "1. Mai 2025", "Wann?", "heute", "Wo?", "Bonn")
    early, later = (moodle(tmp_path, *rows, columns=columns) for rows in ([one], [two, one]))
    assert set(early.responses) < set(later.responses)
    assert sorted(r.text for r in later.responses if r.question == "Wo?") == ["Bonn", "Köln"]
    assert len(later.items) == 3


def test_questions_that_share_a_text_stay_apart(tmp_path):
    columns = [f"{stem} {n}" for n in "12" for stem in ("Frage", "Antwort", "Richtige Antwort")]
    shuffled = (
        attempt("Li", "a@x.de", "1. Mai 2025", "Hören Sie.", "a1", "A", "Hören Sie.", "b1", "B"),
        attempt("Ott", "b@x.de", "1. Mai 2025", "Hören Sie.", "b2", "B", "Hören Sie.", "a2", "A"),
    )
    sitting = moodle(tmp_path, *shuffled, columns=columns)
    texts = {item.references: {r.text for r in sitting.responses if r.item == item.id} for item in sitting.items}
    assert texts == {("A",): {"a1", "a2"}, ("B",): {"b1", "b2"}}
    essays = attempt("Li", "a@x.de", "1. Mai 2025", "Hören Sie.", "a", "-", "Hören Sie.", "b", "-")
    assert len(moodle(tmp_path, essays, columns=columns).items) == 2


def test_shuffled_options_are_one_closed_question(tmp_path):
    rows = (
        attempt("Li", f"{n}@x.de", "1. Mai 2025", text, "a", "a") for n, text in enumerate(["Wo?: a; b", "Wo?: b\n; a"])
    )
    sitting = moodle(tmp_path, *rows, columns=["Frage 1", "Antwort 1", "Richtige Antwort 1"])
    assert [item.kind for item in sitting.items] == ["closed"]


def test_two_parts_of_a_test_are_not_two_attempts(tmp_path):
    paths = [
        save(tmp_path / f"{n}.csv", [["Zeitstempel", "E-Mail-Adresse", question], ["06.10.2025 10:13", "a@x.de", "x"]])
        for n, question in enumerate(["Wo?", "Wer?"])
    ]
    assert triples(read_sitting(*paths)) == [("a@x.de", "Wo?", "x"), ("a@x.de", "Wer?", "x")]


def test_other_files_keep_and_report_repeated_rows(tmp_path):
    long = read_sitting(write(tmp_path / "l.csv", "student,item,response\na,1,x\na,1,y\n"))
    assert triples(long) == [("a", "1", "x"), ("a", "1", "y")]
    assert "more than once" in said(long)
    wide = read_sitting(write(tmp_path / "w.csv", "Name,Wo?\nAnna,x\nAnna,y\nAnna (2),z\n"))
    assert [student for student, _, _ in triples(wide)] == ["Anna", "Anna (3)", "Anna (2)"]
    assert "several rows" in said(wide)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_ids_that_a_spreadsheet_may_have_changed_are_reported_not_joined(tmp_path, suffix):
    sitting = read_sitting(save(tmp_path / f"a{suffix}", [["student", "response"], ["0042", "x"], ["42", "y"]]))
    assert [person.id for person in sitting.people] == ["0042", "42"]
    assert "“0042”, “42”" in said(sitting)
    assert lookalike_ids(["007", "7.0", "70", "A@x.de", "a@x.de"]) == [("007", "7.0"), ("A@x.de", "a@x.de")]


def test_ids_rounded_by_a_spreadsheet_are_refused(tmp_path):
    with pytest.raises(InputError, match="rounded the id"):
        read_sitting(write(tmp_path / "a.csv", "student;response\n1,23457E+11;x\n1,23457E+11;y\n"))


def test_a_column_of_row_numbers_is_not_the_person(tmp_path):
    sitting = read_sitting(write(tmp_path / "a.csv", "ID,Name,Item,Response\n1,Anna,1,x\n2,Anna,2,y\n"))
    assert [person.id for person in sitting.people] == ["Anna"]

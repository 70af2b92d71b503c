"""Points, gaps, own columns and occasions in tables and in the platforms' files."""

import random

from tables.table_files import SAMPLES, rows_of, said, save, write

from rotstift.tables import read_sitting
from rotstift.tables.reading.gap_marks import divide_marks


def read(tmp_path, *texts, **options):
    return read_sitting(*(write(tmp_path / f"{at}.csv", text) for at, text in enumerate(texts)), **options)


def points(sitting):
    return {(own.student, own.item): own.points for own in sitting.responses}


def test_a_table_of_points(tmp_path):
    sitting = read(tmp_path, "email;L1;C-Test (max. 40);Grammatik;Summe\na@x.de;pl;37,5;0;37,5\nb@x.de;tr;;112;112\n")
    c_test = "C-Test (max. 40)"
    assert points(sitting) == {("a@x.de", c_test): 37.5, ("a@x.de", "Grammatik"): 0, ("b@x.de", "Grammatik"): 112}
    assert [(item.kind, item.part, item.maximum) for item in sitting.items] == [
        ("closed", c_test, 40),
        ("closed", "Grammatik", None),
    ]
    assert [person.own for person in sitting.people] == [{"L1": "pl"}, {"L1": "tr"}]


def test_points_and_own_columns_join_an_export_by_any_account(tmp_path):
    marks = write(tmp_path / "p.csv", "Matrikelnummer,Grammatik\n0010001,12\n0099999,3\n")
    people = write(tmp_path / "l.csv", "Name,first language\nPerson 01,Polish\nNobody,Dutch\n")
    sitting = read_sitting(marks, people, SAMPLES / "canvas.csv")
    assert points(sitting)["501", "Grammatik"] == 12
    assert (len(sitting.people), sitting.people[0].own) == (7, {"first language": "Polish"})
    assert "match nobody in the other files: “0099999”" in said(sitting)


def test_points_in_the_platforms_files(tmp_path):
    for name, at, mark in (("canvas.csv", 9, "1.0"), ("google_forms_en.csv", 6, "1.00 / 1")):
        rows = rows_of(name)
        rows[1][at] = mark
        sitting = read_sitting(save(tmp_path / name, rows))
        assert sorted(points(sitting).values()) == [0] * 17 + [1]
        assert {(item.maximum, item.scale.highest) for item in sitting.items} == {(1, 1)}
    for name in ("canvas_new_quizzes.csv", "microsoft_forms_en.xlsx", "ilias_de.xlsx", "ilias10_de.xlsx"):
        assert {(own.points, own.score) for own in read_sitting(SAMPLES / name).responses} == {(0, None)}


def test_a_c_test_with_a_row_per_gap(tmp_path):
    sitting = read(tmp_path, "student,text,gap,stem,key,response\na,7,1,He,re,\na,7,2,m,an,an\na,8,1,gi,ft,v\n")
    assert [(item.id, item.kind, item.question, item.references, item.passage) for item in sitting.items] == [
        ("7 [1]", "gap", "He_____", ("re",), "7"),
        ("7 [2]", "gap", "m_____", ("an",), "7"),
        ("8 [1]", "gap", "gi_____", ("ft",), "8"),
    ]


def test_an_items_table_makes_gaps_and_closed_questions(tmp_path):
    items = write(tmp_path / "i.csv", "item,kind,stem,key,maximum,passage\nA,gap,Mor,gen,0.5,Mara\nB,closed,,auf,2,\n")
    gap, closed = read(tmp_path, "student,A,B\nann,gen,auf\n", items=items).items
    assert (gap.kind, gap.question, gap.weight, gap.passage) == ("gap", "Mor_____", 0.5, "Mara")
    assert (closed.kind, closed.references, closed.maximum, closed.weight) == ("closed", ("auf",), 2, 1)


def test_own_columns_go_with_what_they_vary_with(tmp_path):
    rows = [["student", "time", "item", "response", "Herkunft", "Typ", "Dauer", "IP", "Rechner"]]
    for at, (who, when, item) in enumerate((w, o, i) for w in "ab" for o in ("pre", "post") for i in "12"):
        rows.append([who, when, item, f"Text {at}", f"Land {who}", f"t{item}", at, "x", f"192.0.2.{at}"])
    sitting = read_sitting(save(tmp_path / "a.csv", rows))
    assert [(one.id, one.own) for one in sitting.people] == [
        (f"{who} [{when}]", {"Herkunft": f"Land {who}"}) for when in ("pre", "post") for who in "ab"
    ]
    assert [item.own for item in sitting.items] == [{"Typ": "t1"}, {"Typ": "t2"}]
    assert all(own.own == {"Dauer": own.text[-1]} for own in sitting.responses)


def test_one_first_language_is_not_the_items(tmp_path):
    answers = (
        "Sie wohnt seit dem Sommer in Leipzig",
        "Ich weiß es leider nicht genau",
        "Der Zug hatte heute Verspätung",
    )
    rows = "".join(f"p{at},1,{text},Polish\n" for at, text in enumerate(answers))
    sitting = read(tmp_path, f"student,item,response,language\n{rows}")
    assert (sitting.items[0].language, sitting.people[0].own) == ("", {"language": "Polish"})


def test_question_and_answer_may_be_words_to_translate(tmp_path):
    rows = "".join(f"06.10.2025 10:1{at},p{at}@x.de,Hund,Frage,Antwort,Baum\n" for at in range(3))
    sitting = read(tmp_path, f"Timestamp,Email,dog,question,answer,tree\n{rows}")
    assert [item.id for item in sitting.items] == ["dog", "question", "answer", "tree"]


def test_gaps_get_only_the_points_that_they_earned():
    chance, proved = random.Random(0), 0
    for _ in range(60):
        gaps, weighted = chance.randint(2, 8), chance.random() < 0.3
        weights = [1, *(chance.randint(1, 3) if weighted else 1 for _ in range(gaps - 1))]
        shown = weighted or chance.random() < 0.5
        earning = ("key",) if weighted else ("key", "variant")
        texts = ["key"] * 6 + ["variant", "", "x", "y"]
        attempts = [tuple(chance.choices(texts, k=gaps)) for _ in range(40)]
        earned = [[w * (text in earning) for w, text in zip(weights, own, strict=True)] for own in attempts]
        found = divide_marks(attempts, list(map(sum, earned)), sum(weights), [("key",) * shown] * gaps)
        for claimed, true in zip(found.points, earned, strict=True):
            assert all(one is None or abs(one - other) < 1e-9 for one, other in zip(claimed, true, strict=True))
            proved += None not in claimed
    assert proved > 0.9 * 60 * 40


def test_a_mark_that_fits_two_readings_proves_neither():
    found = divide_marks([("a", "x", "y")], [2], 3, [("a",), ("b",), ("c",)])
    assert (found.points, found.keys) == ([[1, None, None]], [("a",), ("b",), ("c",)])

"""From a teacher's list to a test."""

import re
from contextlib import closing

import pytest
from sittings import WITHOUT_MODELS
from starlette.testclient import TestClient

from rotstift.errors import InputError
from rotstift.imitation import load_rubric
from rotstift.project import Project
from rotstift.project.giving import codes, preparing, sentences
from rotstift.project.giving.design import ImitationTest
from rotstift.tables import write_table
from rotstift.web import Desk, create_app

FIRST, SECOND = "Ich weiß nicht, ob der Zug fährt.", "Das kostet 3,50 Euro; mehr nicht."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", f"{FIRST}\r\n\r\n  {SECOND}".encode("cp1252")),
        ("list.txt", f"1. {FIRST}\n2. {SECOND}".encode("utf-16")),
        ("list.txt", f"1\t{FIRST}\n2)  {SECOND}".encode("utf-8-sig")),
        ("list.csv", f'"{FIRST}"\n"{SECOND}"'.encode()),
        ("list.csv", f"stimulus\n{FIRST}\n{SECOND}".encode()),
        ("list.csv", f'Aufgabe;Satz\n1;{FIRST}\n2;"{SECOND}"'.encode()),
        ("list.csv", f'item, stimulus\n1,"{FIRST}"\n2,"{SECOND}"'.encode()),
    ],
    ids=range(7),
)
def test_a_list_is_read_as_teachers_write_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert sentences.read_sentences(tmp_path / name) == (("1", FIRST, False), ("2", SECOND, False))


def test_a_table_gives_ids_and_practice_and_must_name_its_column(tmp_path):
    write_table(tmp_path / "list.xlsx", ["item", "sentence", "practice"], [["a", FIRST, "no"], ["p", SECOND, "x"]])
    assert sentences.read_sentences(tmp_path / "list.xlsx") == (("1", SECOND, True), ("a", FIRST, False))
    write_table(tmp_path / "list.csv", ["a", "b"], [["x", FIRST]])
    with pytest.raises(InputError, match="several columns"):
        sentences.read_sentences(tmp_path / "list.csv")


def test_sentences_are_described_and_the_sample_spreads_over_lengths():
    rubric, sample = load_rubric("weit"), sentences.read_sentences(sentences.SAMPLE)
    [own] = sentences.parse_sentences(["Der Zaunkönig sitzt heute im Garten."])
    assert sentences.profile(own, rubric, "de")[1:] == (6, 10, False, ["Zaunkönig"])
    spread = sentences.LengthSpread.of(sentences.profile(sentence, rubric, "de") for sentence in sample)
    assert (sum(spread.counts), spread.even) == (20, True)


@pytest.mark.parametrize(
    ("line", "language", "letters"),
    [("Nous allons souvent au cinéma le dimanche.", "fr", "çœé"), ("Мы часто ходим в кино вечером.", "ru", "ёъм")],
)
def test_another_language_gets_a_rubric_and_all_its_letters(tmp_path, line, language, letters):
    with preparing.create(tmp_path / "t.rotstift", ImitationTest(sentences.parse_sentences([line]))) as project:
        test = preparing.given_test(project)
        assert (test.language, project.settings.rubric) == (language, "points")
        assert set(letters) <= set(test.letters)


@pytest.mark.parametrize(
    ("lines", "problem"), [([f"* {FIRST}"], "no sentence"), ([FIRST, FIRST], "twice"), ([FIRST, "..."], "no words")]
)
def test_a_list_that_makes_no_test_leaves_no_file(tmp_path, lines, problem):
    with pytest.raises(InputError, match=problem):
        preparing.create(tmp_path / "t.rotstift", ImitationTest(sentences.parse_sentences(lines), "de"))
    assert list(tmp_path.iterdir()) == []


def test_a_class_list_keeps_namesakes_apart():
    learners = codes.parse_learners(["Li, Ana", "", "Li, Ana", "Bo\tOtt\t4711\tbo@example.org"])
    assert [(own.id, own.name, own.details) for own in learners] == [
        ("Li, Ana", "Li, Ana", {}),
        ("Li, Ana (2)", "Li, Ana", {}),
        ("4711", "Bo Ott", {"idnumber": "4711", "email": "bo@example.org"}),
    ]


def test_the_command_continues_its_project_and_never_takes_another_list_for_it(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rotstift.web.serve", lambda *_, **__: None)
    (tmp_path / "list.txt").write_text(f"{FIRST}\n{SECOND}", encoding="utf-8")
    (tmp_path / "class.txt").write_text("Ana\nBo")
    first, again = (cli("give", "list.txt", "--learners", "class.txt", "--scorer", "rules") for _ in range(2))
    assert re.fullmatch(r"\w{4}-\w{4}\tAna\n\w{4}-\w{4}\tBo\n", first.stdout)
    assert again.stdout == first.stdout
    (tmp_path / "list.txt").write_text(FIRST, encoding="utf-8")
    assert "has other sentences" in cli("give", "list.txt").stderr
    with Project(tmp_path / "list.rotstift") as project:
        assert [sheet.item.stimulus for sheet in project.included] == [FIRST, SECOND]


def test_every_page_opens_before_the_first_answer_and_a_try_stores_nothing(tmp_path):
    test = ImitationTest(sentences.parse_sentences([FIRST, "</script><b>Der Zug</b>"]), "de", ending="total")
    with closing(Desk(preparing.create(tmp_path / "t.rotstift", test, **WITHOUT_MODELS))) as desk:
        teacher = TestClient(create_app(desk, 8000), base_url="http://127.0.0.1:8000")
        assert teacher.get("/", params={"key": desk.secret}).url.path == "/give/prepare"
        assert teacher.post("/give/codes", data={"number": "2"}).url.path == "/give"
        desk.project.prepare()
        for path in set(re.findall(r'href="(/[a-z/]*(?:\?learner=\d+)?)"', teacher.get("/give").text)) | {"/give/try"}:
            page = teacher.get(path)
            assert (path, page.status_code, "<b>Der" in page.text) == (path, 200, False)
        tried = teacher.post("/give/try", data={"item": "1", "typed": FIRST, "cut_off": ""})
        assert tried.json()["total"] == "4 of 4 points"
        assert [sheet.texts for sheet in desk.project.included] == [{}, {}]

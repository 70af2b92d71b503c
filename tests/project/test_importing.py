from dataclasses import replace

import pytest
from sittings import PLACE, WITHOUT_MODELS, answer, grades, places, sitting

from rotstift.errors import InputError
from rotstift.project import Project, appeals, privacy, results
from rotstift.records import Grade, Item, Person, Scale, Source
from rotstift.tables import read_sitting


def test_later_export_adds_latecomers_and_reports_changed_answers(create):
    project = create(places("in Köln", "Bonn"))
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "Bonn"), 0)
    later = places("in Köln", "In Köln!", "in köln")
    assert project.preview(later).people == 1
    assert len(project.people) == 2

    changes = project.add(later)

    assert (changes.people, changes.responses, changes.changed) == (1, 1, [("p1", "place", "Bonn", "In Köln!")])
    # No rater has seen the latecomers' spellings.
    assert list(grades(project).values()) == [Grade(1, Source.RATER, rater="Owner"), *[Grade(1, Source.INFERRED)] * 2]
    replaced, current = appeals.record(project, 2)
    assert (replaced.grade, [decision.grade for decision in replaced.history], current.grade.value) == (None, [0], 1)


def test_starting_again_with_the_first_file_undoes_nothing(create):
    first = places("in Köln", "Bonn")
    project = create(first)
    project.add(places("Köln", "Bonn", "Ulm"))
    project.define([replace(PLACE, references=("Cologne",))])
    privacy.erase(project, 2)

    project.add(first, redefine=True)

    sheet = project.sheet("place")
    assert ([found.text for found in sheet.answers], sheet.item.references) == (["Köln", "Ulm"], ("Cologne",))


def test_repeated_responses_are_all_kept_and_not_doubled(create):
    rows = [("a", "place", "Bonn"), ("a", "place", "Köln")]
    project = create(sitting(*rows))
    changes = project.add(sitting(*rows, ("a", "place", "Bonn")))
    assert (changes.responses, changes.changed, len(project.sheet("place").rows)) == (1, [], 3)


def test_later_file_fills_gaps_but_keeps_the_scale(create):
    project = create(sitting(("a", "place", "x"), items=[replace(PLACE, references=())]))
    project.add(sitting(("b", "place", "y"), items=[replace(PLACE, scale=Scale.of([0, 1]))]))
    assert (project.sheet("place").item.references, len(project.sheet("place").scale)) == (("in Köln",), 3)


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        (sitting(("42", "place", "in Köln")), "“0042” seems to have come back as “42”"),
        (sitting(("b", "place", "um acht"), items=[replace(PLACE, question="Wann fährt der Zug?")]), "another test"),
        (sitting(("0042", "place", "Bonn"), anonymous=True), "does not say who wrote"),
    ],
)
def test_file_that_does_not_belong_is_refused_whole(create, later, cause):
    project = create(sitting(("0042", "place", "in Köln")))
    before = project.path.read_bytes()
    with pytest.raises(InputError, match=cause):
        project.add(later)
    assert project.path.read_bytes() == before


SCORED = sitting(
    *((f"p{n}", "place", *row) for n, row in enumerate([("Köln", 1), ("Köln", 0.5), ("köln", 1), ("", 1)]))
)


def test_score_column_is_only_gold_by_default(create):
    assert Source.RATER not in {grade.source for grade in grades(create(SCORED)).values()}


def test_score_column_as_decisions_keeps_every_score(create):
    project = create(SCORED, scores_from="old.csv")
    project.add(SCORED, scores_from="old.csv")
    assert list(grades(project).values()) == [Grade(s, Source.RATER, rater="old.csv") for s in (1, 0.5, 1, 1)]
    assert project.store.value("SELECT count(*) FROM decisions") == 3


def test_score_off_the_rubrics_scale_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"old\.csv: item sentence has the score 7"):
        Project.create(tmp_path / "p", sitting(("a", "sentence", "x", 7)), scores_from="old.csv", **WITHOUT_MODELS)
    assert list(tmp_path.iterdir()) == []


def texts(project):
    found = results(project)
    return {(response.student, response.item): response.text for response in found.responses}


@pytest.mark.parametrize("question", ["Wo wohnt Mara ?", ""])
def test_item_under_a_new_id_is_not_counted_twice(create, question):
    project = create(places("in Köln", "Bonn"))
    rows = [("p0", "1", "in Köln"), ("p1", "1", "Bonn"), ("late", "1", "Ulm")]
    changes = project.add(sitting(*rows, items=[replace(PLACE, id="1", question=question)]))
    assert (changes.items, changes.responses, texts(project)["late", "place"]) == (0, 1, "Ulm")


def test_similar_question_with_other_answers_is_another_item(create):
    project = create(places("in Köln", "Bonn"))
    changes = project.add(sitting(("p0", "2", "Ulm"), items=[replace(PLACE, id="2", question="Wo wohnt Mira?")]))
    assert (changes.items, changes.other_items, len(texts(project))) == (1, True, 3)


def test_retake_with_another_random_question_withdraws_the_old_answer(create):
    items = [Item("a"), Item("b")]
    project = create(sitting(("p0", "a", "x"), ("p1", "a", "y"), ("p2", "b", "z"), items=items))
    changes = project.add(sitting(("p0", "b", "new"), ("p1", "a", "y"), ("p2", "b", "z"), items=items))
    assert (changes.changed, ("p0", "a") in texts(project)) == ([("p0", "a", "x", "")], False)


def test_namesake_who_arrives_later_takes_nobodys_place(create):
    def namesakes(*written):
        ids = ["A Li", "A Li (2)"][: len(written)]
        rows = [(student, "place", text) for student, text in zip(ids, written, strict=True)]
        return replace(sitting(*rows), people=[Person(student, "A Li") for student in ids])

    project = create(namesakes("Bonn"))
    changes = project.add(namesakes("Ulm", "Bonn"))
    assert (changes.changed, texts(project)) == ([], {("A Li", "place"): "Bonn", ("A Li (2)", "place"): "Ulm"})


def test_files_that_hold_every_answer_twice_are_refused(create):
    rows = [("a", "place", "Bonn"), ("b", "place", "Ulm")]
    with pytest.raises(InputError, match="twice"):
        create(sitting(*rows)).add(sitting(*rows, *rows))


def test_items_table_changes_only_what_it_newly_says(create):
    project = create(places("Bonn"))
    edited = replace(project.sheet("place").item, weight=3, references=("in Köln", "Koeln"))
    project.define([edited])
    project.add(sitting(("p0", "place", "Bonn"), items=[replace(PLACE, keywords=("Köln",))]), redefine=True)
    assert project.sheet("place").item == replace(edited, keywords=("Köln",))


def test_later_files_scores_keep_their_own_source(create):
    project = create(sitting(("a", "place", "Bonn", 0)), scores_from="one.csv")
    project.add(sitting(("b", "place", "Ulm", 1)))
    project.add(sitting(("c", "place", "Bonn", 1)), scores_from="two.csv")
    assert [grade.rater for grade in grades(project).values()] == ["one.csv", "", "two.csv"]
    assert grades(project)["c", "place"].value == 1


def test_project_with_every_attempt_refuses_a_file_with_one_each(create, tmp_path):
    path = tmp_path / "form.csv"
    rows = ["Zeitstempel,E-Mail-Adresse,Wo?", "06.10.2025 10:13,a@x.de,Bonn", "06.10.2025 10:20,a@x.de,Köln"]
    path.write_text("\n".join(rows), encoding="utf-8")
    project = create(read_sitting(path, attempts="all"))
    with pytest.raises(InputError, match=r"“a@x.de \(2\)” would stay"):
        project.add(read_sitting(path))
    assert [response.text for response in results(project).responses] == ["Bonn", "Köln"]


def found_languages(project):
    return {sheet.item.id: sheet.item.found_language for sheet in project.sheets.values()}


def test_a_later_import_fills_in_an_unclear_language_and_changes_no_other(create):
    items = [Item("where")]
    project = create(sitting(("a", "where", "Paris"), items=items))
    assert found_languages(project) == {"where": ""}

    project.add(sitting(("b", "where", "she does not live there"), items=items))
    assert found_languages(project) == {"where": "en"}

    privacy.erase(project, 2)
    project.add(sitting(("c", "where", "sie wohnt nicht mehr dort"), items=items))
    assert found_languages(project) == {"where": "en"}


def test_a_new_thin_item_takes_the_language_of_the_projects_items(create):
    project = create(places("sie wohnt in Köln"))
    project.add(sitting(("p0", "when", "7"), items=[Item("when")]))
    assert found_languages(project) == {"place": "de", "when": "de"}

"""Undoing imports, merging learners and items, and who is who across imports."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from shutil import copyfile

import pytest
from sittings import PLACE, SENTENCE, WITHOUT_MODELS, answer, grades, places, sitting

from rotstift.errors import InputError
from rotstift.project import Project, appeals, audits, export, history, moves, privacy, results, transfer
from rotstift.project.imports.replay import replay
from rotstift.records import Item, Person, Scale, Source
from rotstift.tables import read_sitting

FILES = Path(__file__).parent / "exports"
OTHER = Item("other", question="Wo lebt Mara?")


def read(name, **options):
    return read_sitting(FILES / name, **options)


def texts(project):
    project.prepare()
    return {(response.student, response.item): response.text for response in results(project).responses}


def state(project):
    return texts(project), grades(project), dict(project.people), [sheet.item for sheet in project.sheets.values()]


def values(project):
    project.prepare()
    return {key: grade.value for key, grade in grades(project).items() if grade.source is Source.RATER}


def with_people(found, *people):
    return replace(found, people=people)


def stored_text(path):
    with closing(sqlite3.connect(path)) as file:
        return "\n".join(file.iterdump()).casefold()


def test_undo_brings_back_answers_items_learners_and_grades(create):
    project = create(places("in Köln", "Bonn"))
    project.decide(answer(project, "Bonn"), 0)
    before = state(project)
    changed = replace(PLACE, references=("in Ulm",), scale=Scale.of([0, 2]))
    rows = [("p0", "place", "in Köln", 2), ("p1", "place", "Ulm", 2), ("late", "other", "Kiel")]
    later = with_people(sitting(*rows, items=[changed, OTHER]), Person("p0", "Ann"), Person("p1"), Person("late"))

    changes = project.add(later, name="later.csv", scores_from="later.csv", redefine=True)
    after = state(project)

    assert [change[:2] for change in changes.redefined] == [("place", "references"), ("place", "scale")]
    assert changes.rescored == 1
    assert str(history.undo(project).what) == "Import of later.csv"
    assert state(project) == before
    assert [response.score for response in results(project).responses] == [None, None]
    history.restore(project, 2)
    assert state(project) == after


def test_decisions_on_an_undone_import_count_again_when_its_answers_return(create):
    project = create(places("in Köln"))
    later = sitting(("p0", "other", "Kiel"), ("late", "other", "Kiel"), items=[OTHER])
    project.add(later)
    project.decide(answer(project, "Kiel", "other"), 1)
    project.split(project.sheet("other").rows[1].id, 0.5)
    history.undo(project)
    assert (values(project), project.undo()) == ({}, [])
    project.add(later)
    assert values(project) == {("p0", "other"): 1, ("late", "other"): 0.5}


def test_another_question_under_an_undone_items_id_inherits_nothing(create):
    project = create(places("in Köln"))
    project.add(sitting(("p0", "other", "ja"), items=[OTHER]))
    project.decide(answer(project, "ja", "other"), 1)
    history.undo(project)
    project.add(sitting(("p0", "other", "ja"), items=[replace(OTHER, question="Regnet es heute?")]))
    assert values(project) == {}


def test_undoing_an_earlier_import_keeps_what_later_ones_have_too_and_the_owners_edits(create):
    project = create(places("a"))
    described = replace(PLACE, keywords=("Köln",), references=("Köln",))
    project.add(
        sitting(("p1", "place", "b"), ("p2", "place", "c"), items=[replace(described, question="Wo wohnt Mara ?")])
    )
    project.add(sitting(("p2", "place", "c"), items=[replace(described, references=(), question="")]))
    project.define([replace(project.sheet("place").item, references=("mine",))])
    history.undo(project, 2)
    item = project.sheet("place").item
    assert list(texts(project).values()) == ["a", "c"]
    assert (item.question, item.keywords, item.references) == (PLACE.question, ("Köln",), ("mine",))


def test_next_weeks_quiz_is_another_test_and_the_right_file_puts_it_right(create):
    project = create(read("week1.csv"))
    before = texts(project)
    assert "replace most" in str(project.preview(read("week2.csv")).another_test)
    assert "None of the project's people" in str(project.preview(places("Bonn")).another_test)
    project.add(read("week2.csv"))
    assert not project.add(read("week1.csv")).repeated
    assert texts(project) == before


def test_an_older_export_takes_back_a_retake_only_on_request(create):
    first = places("a", "b", "c")
    project = create(first)
    project.add(places("a", "b", "new"))
    assert (project.add(first).superseded, texts(project)["p2", "place"]) == (1, "new")
    project.add(first, again=True)
    assert texts(project)["p2", "place"] == "c"


def test_a_reworded_question_stays_one_item_also_for_a_latecomer_alone(create):
    project = create(read("form.csv"))
    reworded = read("form_reworded.csv")
    changes = project.add(reworded)
    assert (changes.items, changes.people, changes.redefined[0].after) == (0, 2, "Wo wohnt Mara jetzt?")
    alone = sitting(("late", "Wo wohnt Mara jetzt?", "Ulm"), items=reworded.items)
    assert (project.add(alone).items, len(project.sheets)) == (0, 3)


@pytest.mark.parametrize("new_id", ["place", "renamed"])
def test_a_platforms_question_id_decides_over_the_wording(create, new_id):
    project = create(sitting(("a", "place", "Bonn"), items=[replace(PLACE, platform_id="7")]))
    project.add(sitting(("b", new_id, "Ulm"), items=[Item(new_id, question="Nenne die Stadt.", platform_id="7")]))
    assert list(texts(project)) == [("a", "place"), ("b", "place")]


def test_a_question_that_was_reworded_in_canvas_is_accepted_from_a_latecomer_alone(create, tmp_path):
    export = FILES.parents[1] / "tables" / "samples" / "canvas.csv"
    header, row, *_ = export.read_text(encoding="utf-8").splitlines()
    late = row.replace("Person 06,506,0010006", "Person 99,599,0010099")
    (tmp_path / "late.csv").write_text(f"{header.replace('Wo wohnt Mara?', 'Nenne ihre Stadt.')}\n{late}", "utf-8")
    changes = create(read_sitting(export)).add(read_sitting(tmp_path / "late.csv"))
    assert (changes.people, changes.items, changes.redefined[0].after) == (1, 0, "Nenne ihre Stadt.")


def test_two_parts_with_the_same_few_options_stay_two_items(create):
    rows = [(f"p{number}", "ja" if number else "nein") for number in range(20)]
    project = create(sitting(*((learner, "place", text) for learner, text in rows)))
    part = sitting(*((learner, "q", text) for learner, text in rows), items=[Item("q", question="Regnet es?")])
    assert project.add(part).items == 1


@pytest.mark.parametrize(
    ("known", "given", "new_people"),
    [
        (Person("a@x.org", "Ann", {"email": "a@x.org"}), Person("A@X.org", "Li, Ann", {"email": "A@X.org"}), 0),
        (Person("17", "Ann", {"email": "a@x.org"}), Person("A@x.org", "", {"email": "A@x.org"}), 0),
        (Person("Ann Li", "Ann Li"), Person("ann li", "ann li"), 0),
        (Person("Ann", "Ann", {"email": "a@x.org"}), Person("Ann", "Ann", {"email": "b@x.org"}), 1),
        (Person("17", "Ann"), Person("18", "Ann"), 1),
    ],
)
def test_an_account_decides_over_a_name_in_any_letter_case(create, known, given, new_people):
    project = create(with_people(sitting((known.id, "place", "Bonn")), known))
    changes = project.add(with_people(sitting((given.id, "place", "Ulm")), given))
    assert (changes.people, len(changes.changed), project.people[1].name) == (new_people, 1 - new_people, known.name)


@pytest.mark.parametrize(
    ("first", "later"), [("form_names.csv", "form_names_retake.csv"), ("form.csv", "form_address_case.csv")]
)
def test_a_retake_under_the_same_address_is_the_same_learner(create, first, later):
    project = create(read(first))
    assert project.add(read(later)).people == 1
    assert texts(project)["p02@uni.example", "Wo wohnt Mara?"] == "Köln"


@pytest.mark.parametrize("order", [("form_names.csv", "form.csv"), ("form.csv", "form_names.csv")])
def test_a_file_with_only_addresses_loses_no_name(create, tmp_path, order):
    project = create(read(order[0]))
    project.add(read(order[1]))
    project.prepare()
    export(project, tmp_path / "out.csv", layout="wide")
    assert "Anna Nr6" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_a_changed_stimulus_gets_its_language_found_again(create):
    rows = [(f"p{number}", "sentence", f"text {number}") for number in range(3)]
    project = create(sitting(*rows))
    english = replace(SENTENCE, stimulus="The children are playing in the garden today.")
    project.add(sitting(*rows, items=[english]), redefine=True)
    assert project.sheet("sentence").language == "en"
    history.undo(project)
    assert (project.sheet("sentence").language, project.sheet("sentence").item.stimulus) == ("de", SENTENCE.stimulus)


def test_an_erased_learner_stays_erased_and_leaves_no_name(create):
    project = create(read("form_names.csv"))
    project.add(sitting(("p02@uni.example", "other", "mein Geheimnis"), items=[OTHER]))
    history.undo(project)
    privacy.erase(project, 2)
    changes = project.add(read("form_address_case.csv"))
    assert (changes.erased, "erased: 1." in str(changes.summary())) == (1, True)
    assert [trace for trace in ("p02", "nr2", "geheimnis") if trace in stored_text(project.path)] == []


def test_an_erased_namesake_takes_nobody_with_them(create):
    rows = [("A Li", "place", "Bonn"), ("A Li (2)", "place", "Ulm")]
    people = Person("A Li", "A Li"), Person("A Li (2)", "A Li")
    project = create(with_people(sitting(*rows), *people))
    privacy.erase(project, 1)
    swapped = sitting(("A Li", "place", "Ulm"), ("A Li (2)", "place", "Bonn"))
    assert project.add(with_people(swapped, *people)).erased == 1
    assert texts(project) == {("A Li (2)", "place"): "Ulm"}


def two_of_one(create):
    rows = [("ann", "place", "Bonn"), ("ann", "other", ""), ("anne", "place", "Ulm"), ("anne", "other", "Kiel")]
    return create(sitting(*rows, ("ben", "place", "Ulm"), items=[PLACE, OTHER]))


def test_merged_learners_have_one_answer_each_and_part_again(create, tmp_path):
    project = two_of_one(create)
    project.decide(answer(project, "Bonn"), 0)
    project.split(project.sheet("other").rows[1].id, 1)
    before = state(project)
    export(project, tmp_path / "out.csv")

    history.merge_learners(project, "ann", "anne")

    assert texts(project) == {("ann", "place"): "Bonn", ("ann", "other"): "Kiel", ("ben", "place"): "Ulm"}
    assert values(project) == {("ann", "place"): 0, ("ann", "other"): 1}
    assert len(appeals.record(project, 1)) == 4
    export(project, tmp_path / "out.csv")
    assert {move.student for move in moves.sent_in(project, 2)} == {"ann"}
    history.undo(project)
    assert state(project) == before


def test_a_later_export_follows_a_merge_and_erasure_takes_both(create):
    project = two_of_one(create)
    history.merge_learners(project, "ann", "anne")
    retake = sitting(("anne", "place", "Köln"), ("ben", "place", "Ulm"))
    assert (project.add(retake).people, texts(project)["ann", "place"]) == (0, "Köln")
    privacy.erase(project, 1)
    assert (project.add(retake).erased, list(texts(project))) == (1, [("ben", "place")])
    assert [trace for trace in ("'ann", "kiel", "'köln'") if trace in stored_text(project.path)] == []


def test_decisions_survive_a_merge_of_items_and_its_undoing(create):
    rows = [("a", "place", "Bonn"), ("b", "other", "Bonn"), ("c", "other", "Ulm"), ("d", "place", "Ulm")]
    project = create(sitting(*rows, items=[PLACE, OTHER]))
    project.decide(answer(project, "Bonn", "other"), 0)

    history.merge_items(project, "place", "other")

    assert values(project) == {("a", "place"): 0, ("b", "place"): 0}
    project.decide(answer(project, "Bonn"), 0.5)
    project.decide(answer(project, "Ulm"), 1)
    assert project.disputed == 0
    history.undo(project)
    assert values(project) == {("a", "place"): 0.5, ("b", "other"): 0.5, ("c", "other"): 1, ("d", "place"): 1}
    project.undo()
    assert values(project) == {("a", "place"): 0.5, ("b", "other"): 0.5}


@pytest.mark.parametrize(
    ("other", "cause"), [("sentence", "different kinds"), ("place", "two different"), ("x", "no item")]
)
def test_a_merge_that_makes_no_sense_is_refused(create, other, cause):
    project = create(sitting(("a", "place", "Bonn"), ("a", "sentence", "Der Zug")))
    with pytest.raises(InputError, match=cause):
        history.merge_items(project, "place", other)


def test_a_raters_package_from_before_a_merge_of_items_still_counts(create, tmp_path):
    project = two_of_one(create)
    rater = project.raters.add("Kim")
    transfer.pack(project, rater, tmp_path / "package.rotstift")
    with Project(tmp_path / "package.rotstift") as package:
        package.decide(answer(package, "Kiel", "other"), 1, rater=rater)
    history.merge_items(project, "place", "other")
    assert transfer.merge(project, tmp_path / "package.rotstift").added == 1
    history.undo(project)
    assert values(project) == {("anne", "other"): 1}


def test_an_undo_gives_up_the_audit_of_answers_that_it_changes(create):
    project = create(places("in Köln", "Bonn"))
    project.add(places("in Köln", "Bonn", *(f"in Köln {number}" for number in range(30))))
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "Bonn"), 0)
    audits.start(project, project.included)
    assert audits.running(project)
    history.undo(project)
    assert (audits.running(project), project.audits[0].outcome.bound) == (None, None)


def test_copies_and_a_cleared_project_hold_nothing_of_undone_imports(create, tmp_path):
    project = two_of_one(create)
    history.merge_learners(project, "ann", "anne")
    project.add(sitting(("stranger", "place", "Geheimnis")), name="stranger.csv")
    history.undo(project)
    privacy.pseudonymise(project, tmp_path / "codes.rotstift")
    transfer.pack(project, project.raters.add("Kim"), tmp_path / "package.rotstift")
    privacy.erase_undone(project)
    for path in (tmp_path / "codes.rotstift", tmp_path / "package.rotstift", project.path):
        assert [trace for trace in ("stranger", "geheimnis") if trace in stored_text(path)] == []
    with Project(tmp_path / "codes.rotstift") as copy:
        history.merge_items(copy, "place", "other")
        history.undo(copy)
        assert sorted(texts(copy).values()) == ["Bonn", "Kiel", "Ulm"]


def test_a_project_of_an_earlier_format_keeps_all_through_an_undo(tmp_path):
    sample = max((Path(__file__).parent / "samples").glob("*3*.rotstift"))
    with Project(copyfile(sample, tmp_path / "old.rotstift")) as project:
        project.configure(**WITHOUT_MODELS)
        before = state(project)
        (learner, item), *_ = before[0]
        project.add(sitting((learner, item, "ganz anders"), items=[Item(item)]))
        assert texts(project) != before[0]
        history.undo(project)
        assert state(project) == before


@pytest.mark.parametrize("seed", range(4))
def test_any_history_leaves_what_the_imports_in_force_would_alone(create, seed):
    chance, items = random.Random(seed), [Item("x"), Item("y")]

    def any_file(number):
        rows = [
            (who, item.id, f"{chance.choice('abc')}{item.id}") for who in chance.sample("pqrs", 2) for item in items
        ]
        return sitting(*rows, (f"own{number}", "x", "ax"), items=items)

    def answers(project):
        return sorted(
            (project.people[row.person].id, sheet.item.id, sheet.texts[row.text])
            for sheet in project.sheets.values()
            for row in sheet.rows
        )

    files = {1: any_file(1)}
    project = create(files[1])
    for step in range(2, 22):
        log, people = history.entries(project), [learner.id for learner in project.people.values()]
        entry, act = chance.choice(log), chance.randrange(5)
        if act == 0 and len(people) > 1:
            history.merge_learners(project, *chance.sample(people, 2))
        elif act == 1 and len(project.sheets) > 1:
            history.merge_items(project, *chance.sample("xy", 2))
        elif act == 2:
            (history.restore if entry.undone else history.undo)(project, entry.number)
        else:
            files[len(log) + 1] = any_file(step)
            project.add(files[len(log) + 1])
        found = answers(project)
        replay(project.store)
        project.reload()
        assert answers(project) == found
        assert len({row[:2] for row in found}) == len(found)
    expected = {}
    for entry in history.entries(project):
        if entry.number not in files:
            history.undo(project, entry.number)
        elif not entry.undone:
            expected |= {(given.student, given.item): given.text for given in files[entry.number].responses}
    assert answers(project) == sorted((*key, text) for key, text in expected.items())

from dataclasses import replace

import pytest
from sittings import PLACE, answer, grade_until_done, grades, places, read_csv, sitting, true_grade

from rotstift.errors import InputError
from rotstift.project import Act, Project, appeals, export, exports, privacy, queues, transfer
from rotstift.project.levels import place_learners
from rotstift.project.queues import Queue
from rotstift.project.raters import OWNER
from rotstift.records import Grade, Item, Person, Scale, Source


def test_export_is_frozen_and_the_next_lists_what_moved(create, tmp_path):
    project = create(places("in Köln", "in Koeln", "Bonn"))
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "Bonn"), 0)
    assert export(project, tmp_path / "first.csv").moves == []
    inferred = appeals.record(project, 2)[0]
    assert "in Köln" in [found.text for found, _ in inferred.basis]

    project.decide(answer(project, "in Koeln"), 0.5)
    receipt = export(project, tmp_path / "second.csv")

    assert receipt.moves == [("p1", "", "place", "in Koeln", 1, 0.5, Source.RATER)]
    assert exports.moves_in(project, receipt.snapshot) == receipt.moves
    assert [sent.grade for sent in appeals.record(project, 2)[0].sent] == [
        Grade(1, Source.INFERRED),
        Grade(0.5, Source.RATER, rater="Owner"),
    ]


def test_incomplete_total_has_no_level(create, tmp_path):
    project = create(places("in Köln", "vielleicht"), levels=("fail", "pass"), cuts=(2,))
    project.define([replace(PLACE, weight=2)])
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "vielleicht"), None, act=Act.UNSURE)
    export(project, tmp_path / "totals.csv", "totals")
    assert [(row["total"], row["level"]) for row in read_csv(tmp_path / "totals.csv")] == [("2", "pass"), ("", "")]
    assert [appeals.sent_total(project, person)[1:] for person in (1, 2)] == [(2, "pass"), (None, "")]


def test_placement_queue_ends_with_every_level_nearly_certain(demo):
    grade_until_done(demo)
    demo.configure(levels=("A", "B", "C"), cuts=(6, 11))
    demo.split(demo.sheet("Grund").rows[0].id, 0.5)
    assert place_learners(demo).placement.expected_misplaced > 0.5
    while queue := queues.waiting(demo, Queue.PLACEMENT, OWNER):
        demo.decide(queue[0], true_grade(demo, queue[0]))
    levels = place_learners(demo)
    assert levels.placement.expected_misplaced < 0.6
    assert list(levels.placement.totals) == [total.points for total in exports.results(demo).totals().values()]


def named_sitting():
    rows = [("id-771", "place", "IN KÖLN"), ("id-882", "place", "in Köln"), ("id-882", "name", "Prüfling Zwei")]
    rows += [("id-771", "sentence", "Der Zug kommt nach Xanten.")]
    items = [*sitting(*rows).items, Item("name", included=False)]
    people = [Person("id-771", "Prüfling Eins", {"email": "eins@example.org"}), Person("id-882", "Prüfling Zwei")]
    return replace(sitting(*rows, items=items), people=people)


def found_in(path, *secrets):
    return [secret for secret in secrets if secret.encode() in path.read_bytes()]


def test_erased_learner_leaves_no_byte_and_takes_no_one_elses_grade(create, tmp_path):
    project = create(named_sitting(), embeddings=True)
    project.decide(answer(project, "in Köln"), 0.5)
    project.decide(answer(project, "Der Zug kommt nach Xanten.", "sentence"), 1, comment="Wieso dorthin?")
    export(project, tmp_path / "sent.csv")
    backup = project.path.with_name(f"{project.path.name}.backup-1")
    project.store.copy_to(backup)
    secrets = ("id-771", "Prüfling Eins", "eins@example.org", "IN KÖLN", "Xanten", "Wieso dorthin?")
    assert found_in(project.path, *secrets) == list(secrets)

    privacy.erase(project, 1)

    assert found_in(project.path, *secrets) == []
    assert not backup.exists()
    assert grades(project) == {("id-882", "place"): Grade(0.5, Source.RATER, rater="Owner")}
    assert project.store.value("SELECT count(*) FROM sent_grades") == 1


def test_pseudonymised_copy_has_the_grades_and_no_names(create, tmp_path):
    project = create(named_sitting())
    project.decide(answer(project, "in Köln"), 1)
    project.split(project.sheet("place").rows[0].id, 0)
    export(project, tmp_path / "sent.csv")

    privacy.pseudonymise(project, tmp_path / "copy.rotstift")

    assert found_in(tmp_path / "copy.rotstift", "id-771", "id-882", "Prüfling", "example.org") == []
    with Project(tmp_path / "copy.rotstift") as copy:
        totals = exports.results(copy).totals()
        assert set(totals) == {"P1", "P2"}
        assert sorted(t.points for t in totals.values()) == sorted(
            t.points for t in exports.results(project).totals().values()
        )
        assert exports.pending_moves(copy) == []
        assert all(appeals.sent_total(copy, person) for person in copy.people)


def test_package_names_no_one_and_merging_loses_and_doubles_nothing(create, tmp_path):
    project, path = create(named_sitting()), tmp_path / "package.rotstift"
    project.add(sitting(("late", "place", "Bonn"), ("later", "place", "Ulm")))
    rater = project.raters.add("B")
    project.define([], {"sentence": OWNER})
    transfer.pack(project, rater, path)
    assert found_in(path, "id-771", "id-882", "Prüfling", "example.org", "Xanten") == []

    with Project(path) as package:
        assert len(answer(package, "in Köln").rows) == 2
        package.decide(answer(package, "in Köln"), 1, rater=rater, comment="Gut.")
        package.decide(answer(package, "Ulm"), 1, rater=rater)
        package.decide(answer(package, "Bonn"), 0, rater=rater, act=Act.SETTLE)
        project.decide(answer(project, "Bonn"), 0.5)
        assert transfer.merge(project, path) == transfer.Merged(3, 0, 0)
        package.undo(rater)
        package.undo(rater)
        package.decide(answer(package, "Bonn"), 0, rater=rater, act=Act.SETTLE)
    assert transfer.merge(project, path) == transfer.Merged(3, 3, 0)
    assert transfer.merge(project, path) == transfer.Merged(0, 6, 0)

    found = grades(project)
    assert found["id-771", "place"] == Grade(1, Source.RATER, rater="B", comment="Gut.")
    assert found["later", "place"].source is Source.INFERRED
    assert [disputed.text for disputed in queues.waiting(project, Queue.CONFLICTS, OWNER)] == ["Bonn"]


def test_package_of_another_project_is_refused(create, tmp_path):
    other = create(places("in Köln"))
    transfer.pack(other, other.raters.add("B"), tmp_path / "package.rotstift")
    with pytest.raises(InputError, match="not a package of this project"):
        transfer.merge(create(places("in Köln")), tmp_path / "package.rotstift")


def test_earlier_project_seeds_the_same_question(create):
    earlier = create(places("in Köln", "Bonn", "Ulm"), title="Spring")
    for text, grade in [("in Köln", 1), ("Bonn", 0), ("Ulm", 0)]:
        earlier.decide(answer(earlier, text), grade)
    project = create(sitting(("a", "7", "In Köln."), ("b", "7", "Bonn"), items=[replace(PLACE, id="7")]))
    project.decide(answer(project, "Bonn", "7"), 0.5)

    assert transfer.seed(project, earlier.path) == transfer.Merged(added=1, known=1, unmatched=1)
    assert [(g.value, g.rater) for g in grades(project).values()] == [(1, "Owner (Spring)"), (0.5, "Owner")]


@pytest.mark.parametrize(
    "change", [{"question": "Wo arbeitet Mara?"}, {"references": ("Bonn",)}, {"scale": Scale.of([0, 2])}]
)
def test_another_question_is_not_seeded(create, change):
    with pytest.raises(InputError, match="no item with the same question"):
        transfer.seed(create(sitting(("a", "place", "x"), items=[replace(PLACE, **change)])), create(places("x")).path)

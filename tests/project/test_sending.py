from dataclasses import replace

import pytest
from sittings import PLACE, answer, grade_until_done, grades, places, read_csv, sitting, true_grade

from rotstift.errors import InputError, OutputError
from rotstift.models import sentence_encoder
from rotstift.project import Act, Project, appeals, export, moves, privacy, queues, transfer
from rotstift.project.levels import place_learners
from rotstift.project.queues import Queue
from rotstift.project.raters import OWNER
from rotstift.project.sending import exports
from rotstift.records import Grade, Item, Person, Scale, Source


def test_incomplete_total_has_no_level(create, tmp_path):
    project = create(places("in Köln", "vielleicht"))
    project.define([replace(PLACE, weight=2)])
    project.configure(levels=("fail", "pass"), cuts=(2,))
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
        grade_until_done(demo)  # a check can put a finished item in doubt again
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


def test_erased_answer_leaves_no_embedding_and_the_others_keep_theirs(create, monkeypatch):
    project = create(places("Xanten Fahrad", "ein Fahrrad"), embeddings=True)
    project.prepare()
    assert found_in(project.path, "xanten") == ["xanten"]
    privacy.erase(project, 1)
    monkeypatch.setattr(type(sentence_encoder()), "encode", lambda *_: pytest.fail("embedded again"))
    project.prepare_sheet(project.sheet("place"), wake=True)
    assert found_in(project.path, "xanten", "Xanten", "ein fahrrad") == ["ein fahrrad"]


def test_pseudonymised_copy_has_the_grades_and_no_names(create, tmp_path):
    project = create(named_sitting(), missing="unasked")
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
        assert moves.pending(copy) == []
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
        assert transfer.merge(project, path) == transfer.MergeCounts(3, 0, 0)
        package.undo(rater)
        package.undo(rater)
        package.decide(answer(package, "Bonn"), 0, rater=rater, act=Act.SETTLE)
    assert transfer.merge(project, path) == transfer.MergeCounts(3, 3, 0)
    assert transfer.merge(project, path) == transfer.MergeCounts(0, 6, 0)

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
    project = create(sitting(("a", "7", "in Köln"), ("b", "7", "Bonn"), items=[replace(PLACE, id="7")]))
    project.decide(answer(project, "Bonn", "7"), 0.5)

    assert transfer.seed(project, earlier.path) == transfer.MergeCounts(added=1, known=1, unmatched=1)
    assert [(g.value, g.rater) for g in grades(project).values()] == [(1, "Owner (Spring)"), (0.5, "Owner")]


@pytest.mark.parametrize("change", [{"question": "Wo arbeitet Mara?"}, {"references": ("Bonn",)}])
def test_another_question_is_not_seeded(create, change):
    with pytest.raises(InputError, match="no item with the same question"):
        transfer.seed(create(sitting(("a", "place", "x"), items=[replace(PLACE, **change)])), create(places("x")).path)


def test_export_says_when_grades_come_from_another_scale(create, tmp_path):
    project = create(places("in Köln", "in Köln"))
    project.decide(answer(project, "in Köln"), 1)
    project.split(project.sheet("place").rows[0].id, 0.5)
    project.define([replace(PLACE, scale=Scale.of([0, 1, 2]))])
    assert project.sheet("place").grades.ungraded == 2
    assert "another scale or rubric: 2" in str(export(project, tmp_path / "out.csv").notes[-1])


def test_merge_keeps_the_raters_later_decision(create, tmp_path):
    project, path = create(places("in Köln")), tmp_path / "package.rotstift"
    rater = project.raters.add("B")
    transfer.pack(project, rater, path)
    with Project(path) as package:
        package.decide(answer(package, "in Köln"), 0, rater=rater)
        package.store.write("UPDATE decisions SET time = '2020-01-01T00:00:00.000+00:00'")
    project.decide(answer(project, "in Köln"), 1, rater=rater)
    transfer.merge(project, path)
    assert grades(project)["p0", "place"].value == 1


def test_pseudonymised_copy_drops_names_in_titles_files_and_appeals(create, tmp_path):
    project = create(sitting(("a", "place", "Bonn", 0)), title="Prüfling_1", scores_from="Prüfling_1.csv")
    project.split(project.sheet("place").rows[0].id, 1, comment="Einspruch von Prüfling")
    with pytest.raises(OutputError, match=r"\.rotstift"):
        privacy.pseudonymise(project, tmp_path / "input.csv")
    privacy.pseudonymise(project, tmp_path / "copy.rotstift")
    assert found_in(tmp_path / "copy.rotstift", "Prüfling") == []


def test_placement_rounds_stay_on_an_item_and_within_the_raters_items(demo, monkeypatch):
    monkeypatch.setattr("rotstift.stats.placement.LEARNERS_PER_CHECK", 20)
    monkeypatch.setattr(queues, "PLACEMENT_HEAD", 1)
    demo.configure(target=0.7, levels=("A", "B", "C"), cuts=(6, 11))
    grade_until_done(demo)
    rater, other = demo.raters.add("B"), demo.raters.add("C")
    [most_decisive] = queues.waiting(demo, Queue.PLACEMENT, OWNER)
    demo.define([], {demo.sheets[most_decisive.item].item.id: other})
    assert [found.item != most_decisive.item for found in queues.waiting(demo, Queue.PLACEMENT, rater)] == [True]

    rounds = queues.PlacementRound(demo, rater)
    first, put_off, last = rounds.waiting()
    assert first.item == put_off.item == last.item != most_decisive.item
    demo.decide(first, true_grade(demo, first), rater=rater)
    demo.decide(put_off, None, rater=rater, act=Act.UNSURE)
    assert rounds.waiting() == [last]
    while waiting := rounds.waiting():
        assert put_off not in waiting
        demo.decide(waiting[0], true_grade(demo, waiting[0]), rater=rater)
    assert queues.waiting(demo, Queue.PLACEMENT, rater) == []

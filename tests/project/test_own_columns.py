"""The user's own columns and occasions, through imports, undo, merges, copies and erasure."""

from dataclasses import replace

import pytest
from sittings import PLACE, answer, sitting

from rotstift.errors import InputError
from rotstift.project import Project, history, on_occasion, privacy, transfer
from rotstift.project.raters import Role
from rotstift.project.storage import own_columns

PRE = sitting(("a", "place", "in Köln"), ("b", "place", "Bonn"), ("c", "place", "Ulm"))
POST = sitting(("a", "place", "Bonn"), ("b", "place", "in Köln"), ("c", "place", "in Köln"))


def described(plain, learner=None, response=None, item=None):
    """Give the first learner, their first response and the first item own cells."""
    return replace(
        plain,
        people=[replace(plain.people[0], own=learner or {}), *plain.people[1:]],
        responses=[replace(plain.responses[0], own=response or {}), *plain.responses[1:]],
        items=[replace(plain.items[0], own=item or {}), *plain.items[1:]],
    )


SECRETS = described(PRE, {"L1": "Xhosa", "age": "31"}, {"rt": "987654"}, {"condition": "primedXY"})


def cells(project):
    return dict(project.people[1].own), list(own_columns.of_responses(project.store).values())


def ids(project):
    return [learner.id for learner in project.people.values()]


def test_each_later_file_adds_cells_that_its_undo_alone_takes_back(create):
    project, odd = create(PRE), 'a.b "c" $'
    assert project.add(described(PRE, {odd: "tr"}, {"rt": "5"})).own_cells == 2
    assert project.add(described(PRE, {"age": "31"}, {"rt": "7"})).own_cells == 2
    assert cells(project) == ({odd: "tr", "age": "31"}, [{"rt": "7"}])
    assert project.add(PRE).repeated
    history.undo(project, 2)
    assert cells(project) == ({"age": "31"}, [{"rt": "7"}])
    history.undo(project, 3)
    assert cells(project) == ({}, [])
    history.restore(project, 2)
    assert cells(project) == ({odd: "tr"}, [{"rt": "5"}])


def test_a_replaced_answer_takes_its_cells_along(create):
    project = create(SECRETS)
    project.add(described(sitting(("a", "place", "Kiel")), response={"rt": "4"}))
    assert own_columns.of_responses(project.store)[project.sheet("place").rows[-1].id] == {"rt": "4"}
    history.undo(project)
    assert own_columns.of_responses(project.store)[project.sheet("place").rows[0].id] == {"rt": "987654"}


def test_a_merged_learner_fills_the_gaps_until_the_merge_is_undone(create):
    project = create(SECRETS)
    history.merge_learners(project, "b", "a")
    assert project.people[2].own == {"L1": "Xhosa", "age": "31"}
    history.undo(project)
    assert project.people[2].own == {}


def traces(path):
    return [text for text in ("Xhosa", "987654", "primedXY") if text.encode() in path.read_bytes()]


def test_copies_hold_only_the_columns_that_were_ticked(create, tmp_path):
    project, copy = create(SECRETS), tmp_path / "copy.rotstift"
    assert privacy.own_headers(project) == ["L1", "age", "condition", "rt"]
    transfer.pack(project, project.raters.add("Eva", Role.RATER), tmp_path / "eva.rotstift")
    assert traces(tmp_path / "eva.rotstift") == []
    privacy.pseudonymise(project, tmp_path / "none.rotstift")
    assert traces(tmp_path / "none.rotstift") == []
    privacy.pseudonymise(project, copy, keep=["age", "rt", "condition"])
    assert traces(copy) == ["987654", "primedXY"]
    with Project(copy) as opened:
        assert privacy.own_headers(opened) == ["age", "condition", "rt"]
    with pytest.raises(InputError, match="no own column “l1”"):
        privacy.pseudonymise(project, tmp_path / "slip.rotstift", keep=["l1"])


def test_erasure_takes_all_occasions_and_cells_and_keeps_later_ones_out(create):
    project = create(on_occasion(PRE, "pre"))
    project.add(on_occasion(SECRETS, "pre"))
    project.add(on_occasion(POST, "post"))
    privacy.erase(project, 4)
    assert ids(project) == ["b [pre]", "c [pre]", "b [post]", "c [post]"]
    assert traces(project.path) == ["primedXY"]
    assert project.add(on_occasion(POST, "delayed")).erased == 1


def test_a_post_test_replaces_nothing_and_shares_the_grades(create):
    project = create(PRE)
    project.decide(answer(project, "in Köln"), 1)
    assert project.preview(POST).another_test
    changes = project.add(on_occasion(POST, "post"))
    assert (changes.another_test, changes.changed, changes.absent, changes.occasions) == (None, [], 0, ["post"])
    assert len(answer(project, "in Köln").rows) == 3
    with pytest.raises(InputError, match="occasions “first”, “post”"):
        project.add(sitting(("d", "place", "Kiel")))
    project.add(on_occasion(sitting(("d", "place", "Kiel"), ("a", "place", "in Köln")), "first"))
    project.add(on_occasion(sitting(("d", "place", "Kiel")), "Post"))
    assert ids(project) == ["a", "b", "c", "a [post]", "b [post]", "c [post]", "d", "d [post]"]
    with pytest.raises(InputError, match="different occasions"):
        history.merge_learners(project, "a", "a [post]")


def test_a_file_with_both_occasions_does_not_double_the_unnamed_one(create):
    project, pre, post = create(PRE), on_occasion(PRE, "pre"), on_occasion(POST, "post")
    project.add(replace(pre, people=[*pre.people, *post.people], responses=[*pre.responses, *post.responses]))
    assert ids(project) == ["a", "b", "c", "a [post]", "b [post]", "c [post]"]


def test_a_learner_is_known_again_on_another_occasion_and_has_one_pseudonym(create, tmp_path):
    project = create(on_occasion(sitting(("Li@x.de", "place", "Bonn"), ("o@x.de", "place", "Ulm")), "pre"))
    project.add(on_occasion(sitting(("li@x.de", "place", "Kiel")), "post"))
    assert ids(project)[-1] == "Li@x.de [post]"
    privacy.pseudonymise(project, tmp_path / "copy.rotstift")
    with Project(tmp_path / "copy.rotstift") as copy:
        sheet = copy.sheet("place")
        writers = {sheet.texts[row.text]: copy.people[row.person] for row in sheet.rows}
    assert writers["Bonn"].on("post") == writers["Kiel"] != writers["Ulm"].on("post")


def test_a_parallel_form_gets_items_of_its_own(create):
    project, other = create(PRE), [replace(PLACE, question="Wohin fährt Jonas im Sommer?")]
    for learner in "ab":
        changes = project.add(on_occasion(sitting((learner, "place", "Rom"), items=other), "post"))
        assert not changes.other_items
    assert {sheet.item.id: len(sheet.rows) for sheet in project.included} == {"place": 3, "place [post]": 2}

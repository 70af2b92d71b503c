"""One answer may stand for several spellings. A rater sees them all, and can grade them apart."""

import random
from dataclasses import replace

import pytest
from sittings import answer, grades, places, sitting

from rotstift.project import Project, audits, privacy, queues, transfer
from rotstift.project.queues import Queue
from rotstift.project.raters import OWNER
from rotstift.records import Source

RIGHT, LOWER, NO_COMMA = "Ich hoffe, dass Sie kommen.", "ich hoffe dass sie kommen", "Ich hoffe dass Sie kommen."


@pytest.fixture
def project(create):
    return create(places(RIGHT, RIGHT, f"{RIGHT} ", LOWER, LOWER, NO_COMMA))


def spelling(project, text):
    return next(found.id for found in answer(project, text).spellings if found.text == text)


def outcome(project):
    return [(grade.value, grade.source) for grade in grades(project).values()]


def rated(*values):
    return [(None, Source.UNGRADED) if value is None else (value, Source.RATER) for value in values]


def test_answer_lists_its_spellings_with_their_counts(project):
    found = answer(project, RIGHT).spellings
    assert [(one.text, one.count) for one in found] == [(RIGHT, 3), (LOWER, 2), (NO_COMMA, 1)]


def test_spelling_that_is_pulled_out_inherits_nothing_and_undo_puts_it_back(project):
    sheet = project.sheet("place")
    pulled = project.pull_apart(spelling(project, LOWER))
    assert (pulled.text, len(pulled.rows), sheet.next()) == (LOWER, 2, pulled)
    project.decide(answer(project, RIGHT), 1)
    assert outcome(project) == rated(1, 1, 1, None, None, 1)
    project.undo()
    project.undo()
    assert len(sheet.answers) == 1


@pytest.mark.parametrize(("grade", "exact"), [(0, True), (1, False)])
@pytest.mark.parametrize("pulled", [RIGHT, LOWER])
def test_spelling_counts_once_two_are_graded_differently(project, pulled, grade, exact):
    project.decide(answer(project, RIGHT), 1)
    project.decide(project.pull_apart(spelling(project, pulled)), grade)
    expected = rated(*(grade if text.strip() == pulled else 1 for text in [RIGHT] * 3 + [LOWER] * 2 + [NO_COMMA]))
    assert (outcome(project), project.sheet("place").exact_spelling, project.disputed) == (expected, exact, 0)
    project.close()
    with Project(project.path) as reopened:
        assert (outcome(reopened), reopened.sheet("place").exact_spelling) == (expected, exact)
        reopened.undo()
        assert (outcome(reopened), reopened.sheet("place").exact_spelling) == (rated(*[1] * 6), False)


def test_item_can_say_that_spelling_counts_and_take_that_back(project):
    item = project.sheet("place").item
    project.define([replace(item, exact_spelling=True)])
    project.decide(answer(project, RIGHT), 1)
    assert outcome(project) == rated(1, 1, 1, None, None, None)
    project.decide(answer(project, LOWER), 1)
    project.define([item])
    project.decide(answer(project, RIGHT), 0.5)
    assert (outcome(project), project.disputed) == (rated(*[0.5] * 6), 0)


def test_latecomers_new_spelling_is_inferred_until_someone_has_seen_it(create):
    project = create(places(RIGHT))
    project.decide(answer(project, RIGHT), 1, comment="Fehlerfrei.")
    project.add(places(RIGHT, f" {RIGHT}", LOWER))
    assert outcome(project) == [*rated(1, 1), (1, Source.INFERRED)]
    assert grades(project)["p2", "place"].comment == ""
    [waiting] = queues.waiting(project, Queue.SPELLINGS, OWNER)
    assert [found.text for found in project.sheet("place").unseen(waiting)] == [LOWER]
    assert audits.propose(project, project.included).unchecked == 1
    project.decide(waiting, 1, comment="Fehlerfrei.")
    assert (outcome(project), queues.waiting(project, Queue.SPELLINGS, OWNER)) == (rated(1, 1, 1), [])


def test_audit_judges_a_spelling_that_is_pulled_out_on_its_own(create):
    project = create(places("Bonn", RIGHT, RIGHT, RIGHT, LOWER), target=1)
    project.decide(answer(project, "Bonn"), 1, group=[answer(project, RIGHT)])
    project.prepare()
    audits.start(project, project.included, random.Random(0))
    project.pull_apart(spelling(project, LOWER))
    for found in audits.pending(project):
        audits.record(project, found, int(found.text == RIGHT))
    [claim] = audits.claims(project)
    assert (claim.answers, claim.audit.size, claim.audit.outcome.errors) == (2, 4, 1)


def test_spellings_that_were_graded_apart_in_a_package_or_last_term_stay_apart(project, create, tmp_path):
    rater = project.raters.add("B")
    transfer.pack(project, rater, tmp_path / "b.rotstift")
    with Project(tmp_path / "b.rotstift") as package:
        package.decide(package.pull_apart(spelling(package, LOWER)), 0, rater=rater)
        package.decide(answer(package, RIGHT), 1, rater=rater)
    transfer.merge(project, tmp_path / "b.rotstift")
    assert outcome(project) == rated(1, 1, 1, 0, 0, 1)
    later = create(places(LOWER, RIGHT, RIGHT.upper()))
    transfer.seed(later, project.path)
    assert outcome(later)[:2] == [(0, Source.CARRIED), (1, Source.CARRIED)]
    assert outcome(later)[2][1] is not Source.CARRIED


def test_files_scores_go_by_spelling(create):
    rows = [("a", "place", RIGHT, 1), ("b", "place", LOWER, 0), ("c", "place", LOWER), ("d", "place", NO_COMMA)]
    assert outcome(create(sitting(*rows), scores_from="file")) == rated(1, 0, 0, None)


def test_spelling_still_counts_when_the_learner_who_showed_that_is_erased(create):
    project = create(places(LOWER, RIGHT, NO_COMMA))
    project.decide(project.pull_apart(spelling(project, LOWER)), 0)
    project.decide(answer(project, RIGHT), 1)
    project.decide(answer(project, NO_COMMA), 0.5)
    project.undo()
    privacy.erase(project, 1)
    assert (outcome(project), project.sheet("place").exact_spelling) == (rated(1, 1), True)
    assert LOWER.encode() not in project.path.read_bytes()

"""An audit stays valid and gives the same result whoever grades what when, and whatever is taken back."""

import json
import random
from dataclasses import replace

import pytest
from sittings import SENTENCE, grades, places, sitting

from rotstift.errors import ProjectError
from rotstift.project import Act, Project, audits, double_rating, privacy, transfer, validity
from rotstift.records import Source
from rotstift.stats.audit import audit_bound


@pytest.fixture
def begin(create):
    """Start an audit of 300 answers that were all confirmed at 1, in one group."""

    def begun(**settings):
        project = create(places(*(f"Ort {number}" for number in range(300))), **settings)
        first, *others = project.sheet("place").answers
        project.decide(first, 1, group=others)
        audits.start(project, project.included, random.Random(0))
        return project

    return begun


def rate(project, wrong=(), most=None):
    """Grade what the audit asks for, and disagree at these positions."""
    for at, found in enumerate(audits.pending(project)):
        if at == most:
            return
        audits.record(project, found, int(at not in wrong))


def test_result_depends_neither_on_the_order_of_work_nor_on_undo_or_reopening(begin):
    alone, shared = begin(target=0.85), begin(target=0.85)
    wrong = {found.text for found in audits.pending(alone)[2:4]}
    rate(alone, wrong={2, 3})
    raters, chance = ["owner", shared.raters.add("B")], random.Random(1)
    for found in audits.pending(shared)[5:10]:
        audits.record(shared, found, 0)
        shared.undo()
        audits.record(shared, found, 1, raters[1])
        audits.record(shared, found, 1)  # from a tab that still shows it
    shared.close()
    with Project(shared.path) as reopened:
        reopened.prepare()
        while waiting := audits.pending(reopened):
            found = chance.choice(waiting[:4])
            audits.record(reopened, found, int(found.text not in wrong), chance.choice(raters))
        one, other = (replace(project.audits[0].outcome, state="") for project in (alone, reopened))
    assert (one, one.errors, alone.audits[0].passed) == (other, 2, True)


def test_progress_gives_away_no_recent_finding(begin):
    agreed, differed = begin(), begin()
    rate(agreed, most=14)
    rate(differed, wrong={9}, most=14)
    assert audits.progress(agreed) == audits.progress(differed)
    assert audits.pending(agreed)[-1].text == audits.pending(differed)[-1].text
    for project in (agreed, differed):
        rate(project, most=1)
    assert audits.progress(agreed).rest < audits.progress(differed).rest


def test_audit_that_was_out_of_reach_goes_on_as_the_same_attempt_and_keeps_its_findings(begin):
    project = begin()
    rate(project, wrong={0, 1, 2})
    [claim] = audits.claims(project)
    assert (claim.audit.failed, claim.answers, audits.can_go_on(project)) == (True, 10, True)
    audits.go_on(project)
    for _ in range(10):
        assert project.undo()  # now that the result is known, this must not remove an error
    rate(project)
    [claim] = audits.claims(project)
    assert (claim.audit.passed, claim.audit.outcome.errors, claim.audit.design.risk) == (True, 3, pytest.approx(0.035))
    assert not audits.can_go_on(project)


def test_passed_audit_goes_on_to_a_higher_target(begin):
    project = begin(target=0.8)
    rate(project)
    first = audits.claims(project)[0].answers
    project.configure(target=0.9)
    audits.go_on(project)
    rate(project)
    [claim] = audits.claims(project)
    assert claim.bound_now >= 0.9 and first < claim.answers < 3 * first


@pytest.mark.parametrize("change", ["erasure", "decision", "latecomer"])
def test_audit_cannot_go_on_once_its_items_have_changed(begin, change):
    project = begin()
    rate(project, most=2)
    audits.give_up(project)
    assert audits.can_go_on(project)
    if change == "erasure":
        privacy.erase(project, 7)
    elif change == "decision":
        project.decide(project.sheet("place").answers[0], 0)
    else:
        project.add(sitting(("late", "place", "Ort 1")))
    with pytest.raises(ProjectError, match="Start a new one"):
        audits.go_on(project)


def test_audit_of_a_fixed_size_from_an_earlier_format_ends_by_its_own_plan(begin):
    project = begin()
    design = json.loads(project.store.value("SELECT design FROM audits"))
    earlier = {name: value for name, value in design.items() if name not in ("doubts", "risk", "findings", "patient")}
    project.store.write("UPDATE audits SET design = ?", json.dumps(earlier | {"sample": design["sample"][:30]}))
    project.close()
    with Project(project.path) as reopened:
        reopened.prepare()
        assert (len(audits.pending(reopened)), audits.progress(reopened).rest) == (30, 30)
        rate(reopened, wrong={0, 1, 2, 3})
        assert (reopened.audits[0].bound, reopened.audits[0].size) == (audit_bound(300, 299, 30, 4, 1), 30)
        audits.start(reopened, reopened.included)
        assert reopened.audits[1].design.risk == pytest.approx(0.0125)


@pytest.fixture
def imitations(create):
    items = [SENTENCE, replace(SENTENCE, id="again")]
    words = ["Bus", "Mann", "Hund", "Wagen", "Brief", "Arzt", "Chef", "Film", "Sohn", "Gast", "Flug", "Kurs"]
    rows = [(word, item.id, f"Der {word} kommt heute später.") for word in words for item in items]
    project = create(sitting(*rows, items=items))
    project.prepare()
    return project


def test_reviews_of_one_item_teach_the_confidences_of_another_and_replay_alike(imitations):
    before = grades(imitations)
    for found in imitations.sheet("sentence").answers[:8]:
        imitations.decide(found, 0)
    after = grades(imitations)
    assert after["Kurs", "again"].value == before["Kurs", "again"].value
    assert after["Kurs", "again"].confidence < before["Kurs", "again"].confidence - 0.1
    assert imitations.sheet("again").grades.probabilities.sum(axis=1) == pytest.approx(1, abs=0.01)
    with Project(imitations.path, shared=True) as reopened:
        reopened.prepare()
        assert grades(reopened) == after
    while imitations.undo():
        pass
    assert grades(imitations) == before


def test_scores_are_not_checked_until_an_audit_passes_and_again_after_many_latecomers(imitations):
    assert "scored, not checked" in str(validity.ratings(imitations).notes[0])
    audits.start(imitations, [imitations.sheet("sentence")])
    for found in audits.pending(imitations):
        audits.record(imitations, found, imitations.sheet("sentence").grades.value(found))
    audits.claims(imitations)
    assert audits.not_checked(imitations) == [imitations.sheet("again")]
    imitations.add(sitting(*((f"late {n}", "sentence", "Der Zug kommt.") for n in range(3))))
    imitations.prepare()
    assert len(audits.not_checked(imitations)) == 2


def test_machine_is_compared_by_its_grade_from_before_the_ratings(create):
    project = create(places("in Köln", *(f"Ort {number}" for number in range(11))))
    first, *others = project.sheet("place").answers
    project.decide(first, 1)
    project.decide(others[0], 0)
    double_rating.draw(project, 12)
    second, matches = project.raters.add("B"), []
    for found, given in zip(others[1:], [(1, 0), (0, 1), *[(1, 1)] * 7, (0.5, 0.5)], strict=True):
        matches.append(given.count(project.sheet("place").grades.value(found)) / 2)
        project.decide(found, given[0], act=Act.SECOND)
        project.decide(found, given[1], rater=second, act=Act.SECOND)
    agreement = double_rating.agreement(project)
    assert (agreement.exact, agreement.target, agreement.machine.share) == (0.8, 0.8, sum(matches) / 10)
    assert matches[-1] == 0  # no one had given that grade before
    assert (agreement.raters.low, agreement.raters.high) == pytest.approx((0.490, 0.943), abs=0.001)
    assert "80% of 10 distinct answers" in str(validity.ratings(project).notes[0])


def test_carried_grades_are_audited_like_inferred_ones(create):
    texts = [f"Ort {number}" for number in range(6)]
    earlier, later = create(places(*texts)), create(places(*texts))
    for found in earlier.sheet("place").answers:
        earlier.decide(found, 1)
    transfer.seed(later, earlier.path)
    later.prepare()
    assert {grade.source for grade in grades(later).values()} == {Source.CARRIED}
    assert audits.propose(later, later.included).unchecked == 6

"""The pages for starting an audit and reading its result."""

import random
import re
from dataclasses import replace

from sittings import grade_until_done, true_grade

from rotstift.project import Act, audits, double_rating


def finish_audit(project, sheets, wrong=False):
    audits.start(project, sheets)
    for found in audits.pending(project):
        grade = project.sheets[found.item].grades.value(found)
        audits.record(project, found, float(not grade) if wrong else grade)


def test_audit_starts_on_the_item_that_is_chosen(desk, listener, browse):
    with desk.project.lock:
        grade_until_done(desk.project)
    tab = browse(listener.link(desk.secret))
    tab.go("/audit")
    tab.page.select_option("[name=item]", label="Item Grund")
    tab.click("Start the audit")
    assert desk.project.audits[0].design.items == [desk.project.sheet("Grund").number]


def test_giving_up_asks_first(desk, listener, browse):
    with desk.project.lock:
        grade_until_done(desk.project)
        audits.start(desk.project, desk.project.included)
    tab = browse(listener.link(desk.secret))
    tab.go("/audit")
    tab.page.get_by_text("Give it up", exact=True).click()
    assert audits.running(desk.project)
    tab.check_accessible()
    tab.click("Yes, give this audit up")
    assert (audits.running(desk.project), "given up" in tab.text) == (None, True)


def test_stale_page_gives_up_no_other_audit(desk, owner):
    with desk.project.lock:
        grade_until_done(desk.project)
        audits.start(desk.project, desk.project.included)
    assert owner.post("/audit/give-up", data={"audit": 7}).status_code == 400
    assert audits.running(desk.project)


def test_no_audit_hides_another_and_each_says_what_was_graded(desk, owner):
    project = desk.project
    with project.lock:
        grade_until_done(project)
        finish_audit(project, project.included, wrong=True)
        project.prepare()
        finish_audit(project, [project.sheet("Grund")])
        project.define([replace(project.sheet("Grund").item, weight=2)])
        audits.start(project, project.included)
        audits.give_up(project)
        first = audits.claims(project)[-1]
    assert first.answers <= first.audit.size
    for path in ("/audit", "/finish"):
        page = owner.get(path).text
        assert (page.count("Failed."), len(re.findall(r"Audit \d, begun", page))) == (1, 3)
        assert f"Answers graded: {first.answers}, for a sample of {first.audit.size} responses" in page
        assert "larger sample" not in page
        assert "items:<" not in page


def test_scores_are_not_checked_until_their_blind_sample_passes(desk, owner, cli):
    project = desk.project
    with project.lock:
        grade_until_done(project)
        waiting = len(audits.not_checked(project))
    assert owner.get("/").text.count(">scored, not checked<") == waiting > 0
    assert cli("status", project.path).output.count("scored, not checked") == waiting
    assert f"scored, not checked: {waiting}." in owner.get("/finish").text

    assert "Graded: 0. Still to go: about" in owner.post("/audit", data={"item": "scored"}).text
    assert not any(project.sheets[item].kind.learns for item in audits.running(project).design.items)
    with project.lock:
        for found in audits.pending(project):
            audits.record(project, found, project.sheets[found.item].grades.value(found))
    assert "Passed." in owner.get("/audit").text
    assert "not checked" not in owner.get("/").text + owner.get("/finish").text + cli("status", project.path).output


def test_page_sends_the_owner_to_the_doubtful_answers_where_the_target_is_out_of_reach(desk, owner):
    desk.project.configure(target=0.99)
    page = owner.get("/audit?item=scored").text
    assert "unlikely to prove the target of 99%" in page
    assert re.search(r'class="button primary" href="/grade[^"]+">Review the doubtful answers', page)


def test_raters_agreement_becomes_the_target_also_of_a_running_audit(desk, owner, cli):
    project = desk.project
    with project.lock:
        grade_until_done(project)
        double_rating.draw(project, 20, random.Random(0))
        for found in double_rating.pending(project, "owner"):
            project.decide(found, true_grade(project, found), act=Act.SECOND)
        second = project.raters.add("B")
        for number, found in enumerate(double_rating.pending(project, second)):
            grade = true_grade(project, found)
            project.decide(found, float(not grade) if number < 2 else grade, rater=second, act=Act.SECOND)
        audits.start(project, project.included)
    assert all("Make 90% the target" in owner.get(path).text for path in ("/raters", "/audit"))
    assert "90% of 20 distinct answers (95% interval: 70% to 97%)" in cli("status", project.path).output
    page = owner.post("/audit/target", data={"target": "0.9"}).text
    assert (project.settings.target, project.audits[0].design.target, "Make 90%" in page) == (0.9, 0.9, False)
    assert owner.post("/audit/target", data={"target": "7"}).status_code == 400

"""The pages for starting an audit and reading its result."""

import re
from dataclasses import replace

from sittings import grade_until_done

from rotstift.project import audits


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

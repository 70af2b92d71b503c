from dataclasses import replace

from sittings import grade_until_done

from rotstift.project import Part


def test_parts_get_minimums_and_the_analysis_shows_them(desk, tab, tmp_path):
    project = desk.project
    project.define(replace(sheet.item, part=sheet.kind.label.text()) for sheet in project.included)
    project.prepare()
    grade_until_done(project)
    first = project.included[0].item.part
    tab.go("/placement")
    tab.page.get_by_label("Cut score of level 2").fill("12")
    tab.page.get_by_label(f"Minimum of level 2 in {first}").fill("1,5")
    tab.page.get_by_label(f"Weight of {first}").fill("2")
    tab.click("Save")
    assert project.settings.parts == (Part(first, 2, {"A2": 1.5}),)
    tab.follow("Show these learners")
    tab.page.locator("tbody a").first.click()
    tab.settle()
    assert "that close to a cut" in tab.text and first in tab.text
    tab.follow("Analysis")
    assert "Wright map" in tab.text and first in tab.text
    tab.check_accessible()
    assert "Wright map" in tab.download("text=Download this report", tmp_path / "a.html").read_text(encoding="utf-8")

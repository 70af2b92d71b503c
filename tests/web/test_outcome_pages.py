"""Finish, Placement, Learners and a learner's page."""

import html
import re

import pytest
from outcomes import CLASS, PASS_FROM_TWO, class_of, grade_all, response_of
from sittings import WITHOUT_MODELS, answer, grade_until_done

from rotstift.project import Act, Project, appeals, audits, export, results


@pytest.fixture
def start(desk, tmp_path):
    def open_class(answers=CLASS, **settings):
        project = Project.create(tmp_path / "class.rotstift", class_of(answers), **WITHOUT_MODELS | settings)
        project.prepare()
        desk.open(project)
        return project

    return open_class


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text.split("<main")[-1])).split())


def counts_per_level(owner):
    form = owner.get("/placement").text.split('class="editor bare cuts"')[1].split("</table>")[0]
    return re.findall(r'<td class="figure">(\d+)</td>', form)


def test_suggestions_count_on_no_page_until_finish_accepts_them(start, owner):
    project = start(**PASS_FROM_TWO)
    project.decide(answer(project, "in Köln"), 1)
    project.decide(answer(project, "um acht", "time"), 1)
    assert counts_per_level(owner) == ["0", "1"]
    assert re.findall(r'class="count"[^>]*>(\d+)', owner.get("/placement").text) == ["1"]
    assert "Anna Li b 1 ungraded – –" in words(owner.get("/learners"))
    assert "Total now 1 ungraded" in words(owner.get("/learner?person=2"))

    form = owner.get("/finish").text.split("Accept all 2")[0].rsplit("<form", 1)[1]
    page = owner.post("/accept", data={"item": re.findall(r'name="item" value="(\d+)"', form), "back": "/finish"})

    assert "held back" not in words(page) and "accepted as they stand: place , time" in words(page)
    assert sum(map(int, counts_per_level(owner))) == 4
    assert re.search(r"\d\d:\d\d Owner : accepted the item as it stood", words(owner.get("/learner?person=2")))


def test_placement_is_not_finished_while_a_disagreement_or_a_put_off_answer_decides_a_level(start, owner):
    project = grade_all(start(**PASS_FROM_TWO))
    assert "No further check is needed" in words(owner.get("/placement"))
    project.decide(answer(project, "nie", "time"), 0.5, rater=project.raters.add("B"))
    page = words(owner.get("/placement"))
    assert "No further check" not in page and "on which raters disagree: 1" in page
    assert "Anna Li c 1 fail provisional –" in words(owner.get("/learners?only=provisional"))
    page = words(owner.get("/learner?person=3"))
    assert "Level fail provisional" in page and "Raters gave different grades" in page

    project.decide(answer(project, "nie", "time"), 0, act=Act.SETTLE)
    project.decide(answer(project, "Bonn"), None, act=Act.UNSURE)
    page = words(owner.get("/placement"))
    assert "No further check" not in page and "an answer that was put off: 1" in page
    assert counts_per_level(owner) == ["2", "1"]


@pytest.mark.parametrize(
    ("levels", "cuts", "saved"),
    [
        (["", "", "", ""], ["1", "2,5", ""], (("A1", "A2", "B1"), (1, 2.5))),
        (["low", "", "high"], ["", "2"], (("low", "high"), (2,))),
        (["", ""], [""], ((), ())),
        (["A1", "A2", "B1"], ["1", ""], "“B1” has no cut score"),
        (["A1", "A2", "B1"], ["", "2"], "“A2” has no cut score"),
        (["A1"], [], "at least two levels"),
        (["", ""], ["60"], "totals run from 0 to 3"),
    ],
)
def test_cuts_are_saved_or_refused_with_the_remedy(start, owner, levels, cuts, saved):
    project = start()
    assert set(re.findall(r'name="level" value="(\w*)"', owner.get("/placement").text)) == {""}
    page = owner.post("/placement", data={"level": levels, "cut": cuts})
    if isinstance(saved, str):
        assert (page.status_code, saved in words(page), project.settings.cuts) == (400, True, ())
    else:
        assert (project.settings.levels, project.settings.cuts) == saved


def test_an_older_tab_does_not_overwrite_newer_cuts(start, owner):
    project = start(**PASS_FROM_TWO)
    shown = html.unescape(re.search(r'name="shown" value="([^"]*)"', owner.get("/placement").text)[1])
    project.configure(cuts=(2.5,))
    form = {"shown": shown, "level": ["fail", "pass"]}
    assert [owner.post("/placement", data=form | {"cut": cut}).status_code for cut in "21"] == [200, 409]
    assert project.settings.cuts == (2.5,)
    owner.post("/placement", data={"remove": 1})
    assert project.settings.levels == ()


def test_a_learners_own_grade_can_be_removed(start, owner):
    project = grade_all(start())
    form = {"person": 2, "response": response_of(project, "b")}
    assert "Remove this learner" not in words(owner.get("/learner?person=2"))
    page = words(owner.post("/learner/grade", data=form | {"grade": 1}))
    assert "Total now 3" in page and "also replaces this learner's own grade" in page and "Remove this learner" in page
    page = words(owner.post("/learner/rejoin", data=form))
    assert "Total now 2" in page and "Remove this learner" not in page


def test_a_learners_page_has_the_reference_and_decisions_apart_from_exports(start, owner, tmp_path):
    project = grade_all(start())
    export(project, tmp_path / "sent.csv", "moodle")
    project.split(response_of(project, "b"), 0.5, comment="On appeal.")
    first = words(owner.get("/learner?person=2")).split("Wann kommt")[0]
    assert re.search(r"Bonn Reference in Köln .* Decisions .* graded 0 .* On appeal\. .* Exports: 1 moved since", first)


def test_finish_lists_moves_by_destination_and_tells_namesakes_apart(start, owner, tmp_path):
    project = grade_all(start())
    export(project, tmp_path / "sent.csv", "moodle")
    project.split(response_of(project, "b"), 0.5)
    export(project, tmp_path / "sent.zip", "feedback")
    project.split(response_of(project, "c"), 0)
    to_moodle, on_paper = (words(owner.get("/finish", params={"destination": to})) for to in ("moodle", "feedback"))
    assert "Anna Li b place Bonn 0 0.5 b Total 2 2.5 Anna Li c place in Köln 1 0" in to_moodle
    assert "Anna Li c" in on_paper and "Anna Li b" not in on_paper


def test_pages_say_who_lacks_which_items_and_finish_settles_it(start, owner):
    project = grade_all(start(CLASS | {"e": ("in Köln", None)}, **PASS_FROM_TWO))
    assert "Anna Li e : time" in words(owner.get("/finish"))
    assert "Anna Li e No row for: time 1 missing –" in words(owner.get("/learners?only=missing"))
    assert "Total now 1 missing No row for: time" in words(owner.get("/learner?person=5"))
    owner.post("/missing", data={"missing": "blank"})
    assert results(project).levels["e"] == "fail"


def test_no_page_gives_away_a_grade_that_an_audit_waits_for(desk, owner, tmp_path):
    project = desk.project
    grade_until_done(project)
    export(project, tmp_path / "sent.csv")
    audits.start(project, project.included)
    waiting = audits.pending(project)[0]
    row = waiting.rows[0]
    page = owner.get("/learner", params={"person": row.person})
    card = page.text.split(f'id="response-{row.id}"')[1].split("</section>")[0]
    assert "waits for the audit" in card and not re.search("mark|Source|<b>|<select|Exports", card)
    assert "Total now" not in page.text and "last sent" not in page.text
    name = project.people[row.person].id
    assert f"{name} waits for the audit" in words(owner.get("/learners", params={"name": name}))

    other = next(entry for entry in appeals.record(project, row.person) if entry.answer != waiting)
    project.split(other.response, next(grade for grade in other.sheet.scale if grade != other.grade.value))
    page = words(owner.get("/finish"))
    assert name not in page and "shown once it has graded those" in page


def test_erasing_in_a_copy_names_the_original_before_and_after(start, owner):
    start(copied_from="spring.rotstift")
    assert "copy of spring.rotstift. That original will still hold" in words(owner.get("/learner?person=1"))
    page = words(owner.post("/learner/erase", data={"person": 1, "sure": "on"}))
    assert "The original, spring.rotstift, still holds the learner" in page

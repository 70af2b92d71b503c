"""What the grading page shows and saves, without a browser."""

import html
import re
from urllib.parse import parse_qs

import pytest
from sittings import WITHOUT_MODELS, answer, demo_project, grade_until_done, grades, places

from rotstift.imitation import load_rubric
from rotstift.imitation.rubric.model import parse_rubric
from rotstift.project import Project, audits, double_rating
from rotstift.project.grading.decisions import Act
from rotstift.project.kinds.imitation.rubric_levels import describe_levels
from rotstift.records import Source
from rotstift.web.rendering import marking

POLITE, PLAIN = "Ich hoffe, dass Sie kommen.", "ich hoffe dass sie kommen"
ONE_CLUSTER = {"method": "paper", "threshold": 0}
GROUP = ["Sie wohnt in Köln"] * 3 + [f"Sie wohnt in Köln {word}" for word in ("ab", "da", "ja")]
BROWSER = {"origin": "http://127.0.0.1:8000", "accept": "text/html"}


def words(page, part=r"<main.*</main>"):
    """What a person reads of a page, or of a part of it."""
    found = re.search(part, page.text, re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", "", found[0])).split()) if found else ""


def saved(page):
    return words(page, r'<div class="saved.*?</p>')


def fields(page, form="decide"):
    """What a browser would send of a form as it was drawn, with every row in view."""
    sent = {}
    for tag in re.findall("<input[^>]*>", re.search(f'id="{form}".*?</form>', page.text, re.DOTALL)[0]):
        if "checkbox" not in tag or "checked" in tag:
            name, value = (re.search(f' {key}="([^"]*)"', tag)[1] for key in ("name", "value"))
            sent.setdefault(name, []).append(html.unescape(value))
    return sent


def press(client, page, **typed):
    return client.post("/decide", data=fields(page) | typed)


def undo(client, page):
    return client.post("/undo", data=fields(page, "undo"))


def shown(project, page):
    return project.answer(int(fields(page)["answer"][0])).spellings[0].text


def opened(client, project, text, **place):
    return client.get("/grade", params={"answer": answer(project, text).id, **place})


def spelling(project, text):
    return next(found.id for found in answer(project, text).spellings if found.text == text)


def values(project):
    return [grade.value for grade in grades(project).values()]


@pytest.fixture
def desk(empty_desk):
    return empty_desk


@pytest.fixture
def demo(desk, tmp_path):
    desk.open(demo_project(tmp_path / "demo.rotstift"))
    return desk.project


def test_page_says_what_was_saved(start, owner):
    project = start(*GROUP, "Bonn", **ONE_CLUSTER)
    page = press(owner, opened(owner, project, GROUP[0], item=1), confirm=1, follower=[answer(project, GROUP[3]).id])
    assert saved(page) == "Saved Sie wohnt in Köln and 1 more → Grade 1"
    assert saved(owner.get("/grade?item=1")).startswith("Saved earlier Sie wohnt in Köln")
    assert saved(press(owner, opened(owner, project, "Bonn", item=1), unsure=1)) == "Saved Bonn → put off as unsure"


@pytest.mark.parametrize("back", ["/answers?item=1", "/search?q=bonn", "/contradictions", "/learner?person=1", ""])
def test_correction_from_a_list_is_shown_there_and_can_be_undone(start, owner, back):
    project = start("Bonn", "Köln")
    project.decide(answer(project, "Bonn"), 1)
    page = press(owner, opened(owner, project, "Bonn", back=back), grade=0)
    assert (page.url.path, saved(page)) == (back.split("?")[0] or "/", "Saved Bonn → Grade 0")
    assert shown(project, undo(owner, page)) == "Bonn"
    assert values(project)[0] == 1


def test_decision_that_changes_nothing_does_not_offer_to_undo_another(start, owner):
    project = start("Bonn", "Köln")
    first = opened(owner, project, "Bonn", back="/answers?item=1")
    press(owner, first, grade=0)
    project.decide(answer(project, "Köln"), 1)
    page = press(owner, first, grade=0)
    assert (saved(page), "That was saved already" in words(page)) == ("", True)


def test_undo_of_one_learners_grade_leads_to_that_learner(start, owner):
    project = start("Bonn", "Bonn", "")
    project.split(project.sheet("place").rows[2].id, 1)
    page = owner.get("/grade?item=1")
    assert saved(page) == "Saved earlier blank → Grade 1 · this learner only"
    assert parse_qs(undo(owner, page).url.query.decode()) == {"person": ["3"]}
    assert values(project)[2] == 0


def test_undo_brings_back_the_comment_and_the_group(start, owner):
    project = start(*GROUP, **ONE_CLUSTER)
    last = str(answer(project, GROUP[-1]).id)
    page = undo(owner, press(owner, opened(owner, project, GROUP[0], item=1), confirm=0, comment="gut", follower=last))
    assert (fields(page)["comment"], fields(page)["follower"][0]) == (["gut"], last)
    press(owner, page, grade=1)
    assert (values(project)[0], grades(project)["p0", "place"].comment) == (1, "gut")


def test_wrong_group_is_shown_again_and_corrected_with_one_key(start, owner):
    project = start(*GROUP, **ONE_CLUSTER)
    press(owner, opened(owner, project, GROUP[0]), confirm=0)
    page = opened(owner, project, GROUP[0], back="/answers?item=1")
    assert "Graded in one group with it: 3" in words(page)
    press(owner, page, confirm=1)
    assert values(project) == [1] * 6


def test_group_corrected_from_a_member_leads_on_to_its_first_answer(start, owner):
    project = start(*GROUP, **ONE_CLUSTER)
    press(owner, opened(owner, project, GROUP[0]), confirm=0)
    page = press(owner, opened(owner, project, GROUP[-1], back="/answers?item=1"), confirm=1)
    assert (values(project), shown(project, page)) == ([0, 0, 0, 1, 1, 1], GROUP[0])
    assert press(owner, page, grade=1).url.path == "/answers"


def test_single_correction_points_to_the_rest_of_its_group(start, owner):
    project = start(*GROUP, **ONE_CLUSTER)
    press(owner, opened(owner, project, GROUP[0]), confirm=0)
    page = press(owner, opened(owner, project, GROUP[0]), grade=1)
    assert saved(page).endswith("Others of its group that keep their old grade: 3")
    link = html.unescape(re.search(r'href="([^"]*)">Others of', page.text)[1])
    press(owner, owner.get(link), confirm=1)
    assert values(project) == [1] * 6


def test_stray_of_a_graded_group_is_left_out_and_comes_next(start, owner):
    project = start(*GROUP, **ONE_CLUSTER)
    press(owner, opened(owner, project, GROUP[0]), confirm=0)
    page = press(owner, opened(owner, project, GROUP[0]), pull=answer(project, GROUP[-1]).id)
    page = press(owner, page, confirm=1)
    assert (values(project), shown(project, page)) == ([1, 1, 1, 1, 1, 0], GROUP[-1])


def test_putting_off_again_moves_on_and_keeps_the_note(start, owner):
    project = start("Bonn", "Köln", "Ulm")
    for text in ("Bonn", "Ulm"):
        project.decide(answer(project, text), None, act=Act.UNSURE, comment=f"ask about {text}")
    first = owner.get("/grade?queue=unsure")
    second = press(owner, first, unsure=1, comment="")
    assert [shown(project, first), shown(project, second)] == ["Bonn", "Ulm"]
    assert "You have been through them all. Still undecided: 2." in words(press(owner, second, unsure=1))
    again = owner.get("/grade?queue=unsure")
    assert fields(again)["comment"] == ["ask about Bonn"]
    press(owner, again, grade=0)
    assert grades(project)["p0", "place"].comment == ""


def test_unsure_on_anothers_grade_says_that_it_stands(start, owner):
    project = start("Bonn", "Köln")
    project.decide(answer(project, "Bonn"), 1, rater=project.raters.add("B"))
    page = press(owner, opened(owner, project, "Bonn"), unsure=1)
    assert (saved(page), values(project)[0]) == ("Saved Bonn → put off as unsure · The grade 1 stands meanwhile.", 1)


def test_settling_does_not_send_the_overruled_comment(start, owner):
    project = start("Bonn", "Köln")
    for name, grade, comment in (("A", 0, "Wrong: Köln"), ("B", 1, "")):
        project.decide(answer(project, "Bonn"), grade, rater=project.raters.add(name), comment=comment)
    press(owner, owner.get("/grade?queue=conflicts"), grade=1)
    settled = grades(project)["p0", "place"]
    assert (settled.value, settled.comment, settled.disputed) == (1, "", False)


@pytest.mark.parametrize(
    ("typed", "comment"),
    [
        ({"grade": 1}, ""),
        ({"grade": 0}, "Wrong"),
        ({"grade": 1, "keep-comment": "on"}, "Wrong"),
        ({"grade": 1, "comment": "Right"}, "Right"),
    ],
)
def test_own_comment_does_not_follow_a_changed_grade_unasked(start, owner, typed, comment):
    project = start("Bonn", "Köln")
    project.decide(answer(project, "Bonn"), 0, comment="Wrong")
    page = press(owner, opened(owner, project, "Bonn"), **typed)
    assert (grades(project)["p0", "place"].comment, "do not get it" in words(page)) == (comment, not comment)


def test_older_tab_does_not_wipe_a_comment_from_another(start, owner):
    project = start("Bonn", "Köln")
    older = opened(owner, project, "Bonn")
    press(owner, opened(owner, project, "Bonn"), grade=0, comment="Köln!")
    page = press(owner, older, grade=0)
    assert ("in another tab" in words(page), fields(page)["comment"]) == (True, ["Köln!"])
    assert grades(project)["p0", "place"].comment == "Köln!"


@pytest.mark.parametrize(
    ("back", "result", "sentence"),
    [
        ("/learner?person=1", [1, 1], "Learners' own grades replaced: 1"),
        ("/answers?item=1", [1, 0.5], "Learners who keep a grade of their own: 1"),
    ],
)
def test_change_for_everyone_counts_learners_with_their_own_grade(start, owner, back, result, sentence):
    project = start("Bonn", "Bonn")
    project.decide(answer(project, "Bonn"), 0)
    project.split(project.sheet("place").rows[1].id, 0.5)
    page = opened(owner, project, "Bonn", back=back)
    assert "Learners among them with a grade of their own: 1 (0.5)" in words(page)
    page = press(owner, page, grade=1)
    assert (values(project), saved(page).endswith(sentence)) == (result, True)
    undo(owner, page)
    assert values(project) == [0, 0.5]


def test_rater_cannot_remove_a_learners_own_grade(start, client):
    project = start("Bonn", "Bonn")
    row = project.sheet("place").rows[1].id
    project.split(row, 0.5)
    rater = client(project.raters.new_link(project.raters.add("B")))
    press(rater, opened(rater, project, "Bonn"), grade=1, rejoin=row)
    assert values(project) == [1, 0.5]


@pytest.mark.parametrize("path", ["/grade?item=1", "/answers?item=1", "/search?q=kommen hoffe"])
def test_spellings_are_shown_with_counts_and_marks(start, owner, path):
    start(PLAIN, POLITE, POLITE, POLITE, PLAIN)
    page = owner.get(path)
    listed = words(page, '<ul class="spellings".*?</ul>').replace(" Grade apart", "")
    assert listed == f"{POLITE} ×3 {PLAIN} ×2"
    assert list(filter(None, re.findall("<mark>(.*?)</mark>", page.text))) == ["ich", "sie"]


def test_spelling_is_graded_apart_and_the_item_then_counts_capitals(start, owner):
    project = start(PLAIN, POLITE, POLITE, "Ich hoffe, Sie kommen.", "ich hoffe, Sie kommen bald.", **ONE_CLUSTER)
    page = press(owner, opened(owner, project, POLITE, item=1), apart=spelling(project, PLAIN))
    assert (shown(project, page), saved(page)) == (POLITE, f"Saved {PLAIN} → spelling pulled out")
    page = press(owner, page, grade=1)
    assert shown(project, page) == PLAIN
    page = press(owner, page, grade=0)
    assert values(project)[:3] == [0, 1, 1]
    assert "capitals and punctuation count for all of item place" in words(page)
    assert "<mark>ich</mark>" in opened(owner, project, "Ich hoffe, Sie kommen.").text


def test_pulling_a_spelling_apart_can_be_undone(start, owner):
    project = start(PLAIN, POLITE, POLITE)
    page = undo(owner, press(owner, owner.get("/grade?item=1"), apart=spelling(project, PLAIN)))
    assert ("Spellings: 2" in words(page), "then" in fields(page)) == (True, False)


def test_spelling_is_pulled_out_of_a_graded_answer(start, owner):
    project = start(POLITE, POLITE, PLAIN)
    project.decide(answer(project, POLITE), 1)
    page = press(owner, opened(owner, project, POLITE, back="/search?q=sie"), apart=spelling(project, PLAIN))
    assert shown(project, page) == PLAIN
    assert (press(owner, page, grade=0).url.path, values(project)) == ("/search", [1, 1, 0])


def test_decision_does_not_cover_a_spelling_that_came_after_the_page(start, owner):
    project = start(POLITE, "Ich hoffe, Sie kommen.", **ONE_CLUSTER)
    page = opened(owner, project, POLITE)
    project.add(places(POLITE, "Ich hoffe, Sie kommen.", PLAIN))
    project.prepare()
    page = press(owner, page, grade=1)
    assert ("A new spelling" in words(page), PLAIN in words(page), project.last_batch()) == (True, True, [])

    project.add(places(POLITE, "Ich hoffe, Sie kommen.", PLAIN, "ich hoffe sie kommen"))
    project.prepare()
    page = press(owner, page, confirm=1)
    assert "Left out, since a new spelling has come in: 1." in words(page)
    assert [grade.source for grade in grades(project).values()] == [Source.RATER, Source.INFERRED] * 2


def test_latecomers_spelling_is_marked_as_new_and_confirmed(start, owner):
    project = start(POLITE)
    project.decide(answer(project, POLITE), 1)
    project.add(places(POLITE, PLAIN))
    project.prepare()
    page = owner.get("/grade?queue=spellings")
    assert f"{PLAIN} ×1 new" in words(page)
    assert "Nothing more is waiting" in words(press(owner, page, grade=1))
    assert grades(project)["p1", "place"].source is Source.RATER


@pytest.fixture
def audited(start):
    """An audit of all that a group's key confirmed."""
    project = start(*GROUP, GROUP[-1].lower(), **ONE_CLUSTER, target=0.99)
    first, *others = project.sheet("place").answers
    project.decide(first, 1, comment="earlier remark", group=others)
    audits.start(project, project.included)
    return project


def test_blind_pages_show_nothing_of_earlier_decisions(audited, client, owner):
    double_rating.draw(audited, 10)
    second = client(audited.raters.new_link(audited.raters.add("B")))
    for page in (owner.get("/grade?queue=audit"), second.get("/grade?queue=second")):
        assert (shown(audited, page) in GROUP, fields(page)["seen"]) == (True, [""])
        assert not re.search("earlier remark|Saved|Undo|suggested|group", words(page) + fields(page)["comment"][0])


def test_undo_in_an_audit_takes_back_only_the_audits_decisions(audited, owner):
    assert owner.post("/undo", data={"queue": "audit"}).status_code == 400
    first = owner.get("/grade?queue=audit")
    page = undo(owner, press(owner, first, grade=0, comment="blind remark"))
    assert (shown(audited, page), fields(page)["comment"]) == (shown(audited, first), ["blind remark"])
    assert (saved(page), values(audited)) == ("", [1] * 7)


def test_no_page_gives_away_a_grade_that_the_audit_waits_for(audited, owner):
    assert "Answers left out here until the audit has graded them: 3." in words(owner.get("/answers?item=1"))
    assert "Köln ab" not in words(owner.get("/answers?item=1&grade=1"))
    assert words(owner.get("/search?q=ab"), "<tbody>.*</tbody>").endswith(
        "place 1 hidden until the audit has graded it"
    )
    page = opened(owner, audited, GROUP[3], back="/search?q=ab")
    assert (fields(page)["queue"], "confirmed as a group" in words(page)) == (["audit"], False)
    leader = opened(owner, audited, GROUP[0])
    assert ("Köln ab" in words(leader), "Grade 1" in saved(leader)) == (False, False)


@pytest.mark.parametrize("grade", [0, 1])
def test_last_page_of_an_audit_has_undo_and_does_not_tell_the_result(audited, owner, grade):
    page = owner.get("/grade?queue=audit")
    while 'id="decide"' in page.text:
        last, page = shown(audited, page), press(owner, page, grade=grade)
    assert audited.audits[-1].passed == bool(grade)
    assert words(page, "<section.*</section>") == "Audit Nothing more is waiting for you here. See the result G"
    assert shown(audited, undo(owner, page)) == last
    assert audits.pending(audited)[0].text == last


def test_spelling_is_graded_apart_in_an_audit_of_anothers_item(audited, client):
    audited.define([], {"place": "owner"})
    rater = client(audited.raters.new_link(audited.raters.add("B")))
    page = opened(rater, audited, GROUP[-1], queue="audit")
    page = press(rater, page, apart=spelling(audited, GROUP[-1].lower()))
    assert (shown(audited, page), saved(page).endswith("spelling pulled out")) == (GROUP[-1], True)
    page = press(rater, page, grade=1)
    assert shown(audited, page) == GROUP[-1].lower()
    page = press(rater, page, grade=0)
    while 'id="decide"' in page.text:
        page = press(rater, page, grade=1)
    assert audited.audits[-1].outcome.errors == 1


def test_suggestion_dispute_and_scorer_are_named_with_the_source(demo, owner):
    project = demo
    found = answer(project, "Fahrrad", "Grund")
    project.decide(found, 1)
    project.decide(found, 0, rater=project.raters.add("B"))
    listed = words(owner.get("/search?q=fahrrad"))
    assert ("suggestion, does not count yet" in listed, "inferred" in listed) == (True, False)
    assert "Raters disagree" in listed
    assert project.sheet("Satz 1").scorer_versions[0] in words(owner.get("/answers?item=4"))
    grade_until_done(project)
    assert "suggestion" not in words(owner.get("/search?q=fahrrad"))


def test_stopping_early_names_the_acceptance_and_the_exact_target(start, owner):
    project = start(*GROUP, **ONE_CLUSTER, target=0.995)
    project.decide(project.sheet("place").next(), 1)
    page = words(owner.get("/grade?item=1"))
    assert ("count only once the owner accepts the item" in page, "(target 99.5%)" in page) == (True, True)


def test_intended_contradiction_is_dismissed(start, owner):
    project = start("Sie wohnt in Leipzig", "Sie wohnt in Leipzich", "Bonn")
    project.decide(answer(project, "Sie wohnt in Leipzig"), 1)
    project.decide(answer(project, "Sie wohnt in Leipzich"), 0)
    pair = dict(re.findall(r'name="(first|second)" value="(\d+)"', owner.get("/contradictions").text))
    assert "No decisions contradict each other." in words(owner.post("/contradictions", data=pair))
    assert values(project)[:2] == [1, 0]


@pytest.mark.parametrize(("query", "count"), [("Fahrrad platt", 1), ("faehrt", 2), ("fährt bus", 1), ("", 0)])
def test_search_takes_words_in_any_order_and_spelling(start, owner, query, count):
    start("Ein Platten am Fahrrad", "Das Fahrrad fährt nicht", "Der Bus faehrt nicht")
    assert f"”: {count} " in words(owner.get("/search", params={"q": query}))


@pytest.mark.parametrize(
    ("text", "other", "exact", "marked"),
    [
        ("der Weg, ja", "Der Weg ja bitte", False, "der Weg, ja"),
        ("der Weg, ja", "Der Weg ja bitte", True, "[der] Weg[,] ja"),
        ("Weg ja", "Weg, ja", True, "Weg[] ja"),
        ("5!", "5", False, "5[!]"),
    ],
)
def test_capitals_and_signs_are_marked_where_they_count(text, other, exact, marked):
    pieces = marking.differences(text, other, exact)
    assert "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in pieces) == marked


def described(rubric):
    return [{key: list(map(str, texts)) for key, texts in part.items()} for part in describe_levels(rubric)]


def test_levels_are_described_from_the_rubrics_settings():
    text = (
        load_rubric("weit").text.replace("wrong_form = 2", "wrong_form = 1").replace("tolerated = 2", "tolerated = 5")
    )
    levels, costs = described(parse_rubric(text, "mine"))
    assert (levels[4], costs) == (["Exact repetition", "Typos, up to 5"], {})
    assert levels[1] == ["Wrong form", "Much of the meaning or structure is lost", "2 or more of those under 2"]
    assert levels[0] == ["Less than 50% of the words repeated"]
    assert described(load_rubric("ortega"))[0][3] == ["The meaning is kept, whether grammatical or not"]
    levels, costs = described(parse_rubric(load_rubric("points").text.replace("typo = 1", "typo = 0.5"), "mine"))
    assert (levels[3], levels[0]) == (
        ["Deviations that cost up to 1 in all"],
        ["Deviations that cost more than 3 in all"],
    )
    assert costs[0.5] == ["Typo"]


def test_blind_imitation_page_explains_the_levels_too(demo, client):
    double_rating.draw(demo, 1000)
    rater = client(demo.raters.new_link(demo.raters.add("B")))
    page = rater.get("/grade", params={"queue": "second", "answer": demo.sheet("Satz 1").answers[1].id})
    assert "What the grades mean 4Exact repetition" in words(page)


def test_stale_page_cannot_write_without_the_script_either(start, desk, owner, tmp_path):
    start("Bonn", "Köln")
    page = owner.get("/grade?item=1")
    form = fields(page) | {"grade": 1}
    assert owner.post("/decide", data=form, headers=BROWSER).status_code == 200
    desk.open(Project.create(tmp_path / "other.rotstift", places("Ulm", "Kiel"), **WITHOUT_MODELS))
    assert owner.post("/decide", data=form).status_code == 409
    assert owner.post("/decide", data={"answer": 1, "grade": 1}, headers=BROWSER).status_code == 409
    assert desk.project.last_batch() == []


def test_every_posted_form_carries_the_stamp(demo, desk, owner):
    paths = ["/", "/items", "/raters", "/settings", "/placement", "/learner?person=1", "/finish"]
    forms = [form for path in paths for form in re.findall("(?s)<form[^>]*post.*?</form>", owner.get(path).text)]
    assert {form.count(f'name="stamp" value="{desk.stamp("owner")}"') for form in forms} == {1}

from sittings import WITHOUT_MODELS, answer, gap, grades, sitting

from rotstift.project import Project

GAPS = [gap("1", "Jeden Mor_____ fährt sie.", "gen"), gap("2", "Mittags essen sie ge_____ in der Mensa.", "rn")]
TYPED = [("gen", "rne"), ("Morgen", "rne"), ("gem", "rn"), ("<b>", "ht"), ("gem", "gerne")]


def test_a_rater_accepts_variants_by_key_and_can_take_a_screen_back(desk, tab, tmp_path):
    rows = [(f"p{n}", item.id, text) for n, own in enumerate(TYPED) for item, text in zip(GAPS, own, strict=True)]
    project = Project.create(tmp_path / "gaps.rotstift", sitting(*rows, items=GAPS), **WITHOUT_MODELS)
    project.prepare()
    desk.open(project)
    tab.go("/?key=" + desk.secret)
    tab.go("/next")
    assert "Jeden Morgen fährt sie." in tab.text and "<b>" in tab.text
    tab.press("g", "1", "ArrowDown", "ArrowDown", "x")
    tab.check_accessible()
    tab.press("g")
    assert [grade.counted for grade in grades(project).values()] == [1, 1, 1, 1, 0, 1, 0, 1, 0, 0]
    tab.press("u")
    assert "Mittags essen sie gern" in tab.text
    assert [sheet.status.left for sheet in project.included] == [0, 3]


def test_a_tick_from_an_older_page_does_not_overrule_what_a_rater_has_decided_since(desk, owner, tmp_path):
    project = Project.create(tmp_path / "gap.rotstift", sitting(("p", "1", "gem"), items=GAPS), **WITHOUT_MODELS)
    desk.open(project)
    project.decide(given := answer(project, "gem", "1"), 0, rater=project.raters.add("B"))
    sheet = project.sheet("1")
    owner.post("/variants", data={"item": sheet.number, "terms": sheet.terms, "open": given.id, "right": given.id})
    assert [opinion.grade for opinion in project.sheet("1").verdict(given).opinions] == [0, 1]

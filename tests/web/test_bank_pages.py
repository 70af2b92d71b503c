from dataclasses import replace

from filling import Form
from sittings import WITHOUT_MODELS, answer

from rotstift.project import Project, audits
from rotstift.tables import read_sitting
from rotstift.web.state import recent

HEADER = 'Nachname,Vorname,E-Mail-Adresse,Status,Begonnen,Beendet,Dauer,"Bewertung/2,00",Antwort 1,Antwort 2\n'


def moodle_export(path, rows):
    times = "5. Oktober 2026 09:00,5. Oktober 2026 09:15,15 Minuten"
    lines = (
        f"Name{at},{path.stem},{path.stem}{at}@example.org,Beendet,{times},Bisher nicht bewertet,{first},{second}\n"
        for at, (first, second) in enumerate(rows)
    )
    path.write_text(HEADER + "".join(lines), encoding="utf-8")
    return path


def test_second_term_goes_from_the_dropped_file_to_carried_grades(desk, listener, browse, tmp_path):
    rows = [("in Köln", "um acht Uhr"), ("in Köln", "um acht Uhr"), ("in Köln", "morgens"), ("Bonn", "um acht Uhr")]
    sitting = read_sitting(moodle_export(tmp_path / "spring.csv", rows))
    with Project.create(tmp_path / "Spring.rotstift", sitting, **WITHOUT_MODELS) as spring:
        spring.define([replace(spring.sheet("1").item, question="Wo wohnt Mara?", guide={1: "names the city"})])
        spring.decide(answer(spring, "in Köln", "1"), 1)
        spring.decide(answer(spring, "Bonn", "1"), 0, comment="Dort arbeitet sie.")
    recent.remember(spring.path)
    desk.close()
    desk.settings = dict(WITHOUT_MODELS)

    tab = browse(listener.link(desk.secret))
    swapped = [(second, first) for first, second in [*rows[:3], ("Ulm", "abends")]]
    tab.page.set_input_files("[name=files]", moodle_export(tmp_path / "autumn.csv", swapped))
    tab.click("Read the file")
    tab.page.get_by_text("Begin from earlier sittings").click()
    tab.page.get_by_label("Spring").check()
    tab.click("Create the project")
    tab.page.wait_for_url("**/bank")
    tab.settle()
    assert "Matched by a guess: “1”, “2”." in tab.text
    tab.check_accessible()
    tab.go("/")
    tab.follow("Are these the same items")
    tab.click("Confirm this matching")
    assert "guess" not in tab.text

    tab.go(f"/grade?answer={answer(desk.project, 'Ulm', '2').id}")
    assert "Wo wohnt Mara?" in tab.text and "names the city" in tab.text
    tab.check_accessible()
    for comment in ("Dort arbeitet sie.", "", "Dort arbeitet sie."):
        tab.press("Shift+C")
        assert tab.page.input_value("#comment") == comment
    tab.grade(0)
    assert desk.project.sheet("2").log[-1].comment == "Dort arbeitet sie."
    tab.go("/learner?person=1")
    assert "carried over: Owner (Spring)" in tab.text and "names the city" in tab.text


def test_blind_page_has_the_guide_and_no_comment_that_was_made_on_its_answer(start, owner):
    project = start("in Köln", "Köln", "Bonn")
    assert "not on the scale" in Form(owner, "/items").send({"guide-1": "2: the city"}).text
    Form(owner, "/items").send({"guide-1": "1: the city\n0: another"})
    project.decide(answer(project, "in Köln"), 1, comment="Quite right", group=[answer(project, "Köln")])
    project.decide(answer(project, "Bonn"), 0, comment="She works there")
    audits.start(project, project.included)
    page = owner.get("/grade", params={"queue": "audit"}).text
    assert ("the city" in page, "She works there" in page, "Quite right" in page) == (True, True, False)

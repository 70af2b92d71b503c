"""Earlier decisions that spot checks refute."""

from filling import Form, words
from sittings import WITHOUT_MODELS, places

from rotstift.project import Project, bank

TEXTS = [f"{word} Köln" for word in ("in", "bei", "nahe", "um", "aus", "nach", "von", "zu", "über", "hinter")]


def test_stricter_rater_ends_the_earlier_decisions_for_this_term_and_the_next(start, owner, tmp_path):
    with Project.create(tmp_path / "Spring.rotstift", places(*TEXTS, "Köln am Rhein"), **WITHOUT_MODELS) as spring:
        for found in spring.sheet("place").answers:
            spring.decide(found, 1)
    project = start(*TEXTS)
    owner.post("/seed", files={"file": ("Spring.rotstift", spring.path.read_bytes())})
    sheet = project.sheet("place")
    assert "+10 carried over" in words(owner.get("/"))
    assert not sheet.status.done
    spot_check = owner.get("/grade", params={"item": sheet.number}).text
    assert "It is hidden" in spot_check and "suggested" not in spot_check

    while sheet.grades.examples_hold:
        project.decide(sheet.next(), 0)
    assert len(sheet.decided) <= 5
    assert sheet.grades.carried_over == {}
    assert "The earlier decisions no longer hold" in words(owner.get("/"))
    with Project.create(tmp_path / "next.rotstift", places("Köln am Rhein"), **WITHOUT_MODELS) as later:
        bank.reuse(later, project.path)
        assert sorted(grade for _, grade in later.sheet("place").carried.examples) == [0] * len(sheet.decided)

    Form(owner, "/bank", "/bank/take-back").send()
    assert "no longer hold" not in words(owner.get("/"))

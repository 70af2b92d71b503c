"""The platform's marks, closed questions and gaps."""

from dataclasses import replace

import pytest
from sittings import PLACE, WITHOUT_MODELS, answer, gap, grades, sitting

from rotstift.language import get_language
from rotstift.project import Project, acceptance, audits, export, history, results, variants
from rotstift.project.kinds.by_key.gap import Gap
from rotstift.project.levels import place_learners
from rotstift.records import Item, Kind, Scale

CHOICE = Item("choice", Kind.CLOSED, maximum=2)
TYPED = replace(PLACE, scale=Scale((0.0, 1.0, 2.0)), maximum=2)
MORNING = gap("g1", "Jeden Mor_____ fährt sie.", "gen")


@pytest.fixture
def make(tmp_path):
    made = []

    def create(items, *rows, **settings):
        path = tmp_path / f"{len(made)}.rotstift"
        made.append(Project.create(path, sitting(*rows, items=items), **WITHOUT_MODELS | settings))
        made[-1].prepare()
        return made[-1]

    yield create
    for project in made:
        project.close()


def origins(project):
    return [(grade.counted, grade.source) for grade in grades(project).values()]


def filled(*texts, item="g1"):
    return [(f"p{number}", item, text) for number, text in enumerate(texts)]


def test_marks_of_any_size_stand_and_place_the_learner(make):
    rows = [("a", "choice", "auf", None, 1.33), ("b", "choice", "", None, 0.5), ("c", "choice", "")]
    project = make([CHOICE], *rows, levels=("A", "B"), cuts=(1.3,))
    assert origins(project) == [(1.33, "platform"), (0.5, "platform"), (0, "blank")]
    assert (results(project).levels, project.sheet("choice").status.done) == ({"a": "B", "b": "A", "c": "A"}, True)


def test_a_closed_question_without_marks_is_scored_by_its_key(make):
    project = make([replace(CHOICE, references=("auf",))], *filled("auf", "an", item="choice"))
    assert origins(project) == [(2, "key"), (0, "key")]


def test_without_marks_or_key_there_is_no_total_until_the_points_come_and_an_undo_takes_them_back(make, tmp_path):
    project = make([CHOICE], *filled("auf", "an", item="choice"))
    assert [total.ungraded for total in results(project).totals().values()] == [1, 1]
    assert any("Results › Grades" in str(note) for note in export(project, tmp_path / "t.csv", "totals").notes)
    project.add(sitting(("p0", "choice", "auf", None, 2), ("p1", "choice", "an", None, 0), items=[CHOICE]))
    assert origins(project) == [(2, "platform"), (0, "platform")]
    history.undo(project, history.entries(project)[-1].number)
    assert origins(project) == [(None, "ungraded")] * 2


def test_only_full_marks_on_typed_answers_stand_and_they_stay_out_of_the_audit(make):
    marks = [("in Köln", 2), ("in Köln", 2), ("Köln", 0), ("Bonn", 1), ("in köln", None)]
    project = make([TYPED], *((f"p{n}", "place", text, None, mark) for n, (text, mark) in enumerate(marks)))
    sheet = project.sheet("place")
    assert [source for _, source in origins(project)][:2] + origins(project)[4:] == ["platform", "platform", (2, "key")]
    assert sheet.lessons[answer(project, "in Köln").index].grade == 2
    asked = []
    while shown := sheet.next():
        asked.append(shown.text)
        project.decide(shown, 2 * ("Köln" in shown.text))
    assert (sorted(asked), audits.propose(project, [sheet]).total) == (["Bonn", "Köln"], 2)
    project.decide(answer(project, "in Köln"), 1)
    assert origins(project)[0] == (1, "rater")


def test_a_full_mark_stands_where_the_platform_told_two_spellings_apart(make):
    project = make([TYPED], ("a", "place", "Köln", None, 2), ("b", "place", "köln", None, 0))
    project.decide(answer(project, "köln"), 1)
    assert origins(project) == [(2, "platform"), (1, "rater")]
    assert place_learners(project).placement.totals.tolist() == [2, 1]


def test_a_gap_is_right_by_its_key_and_other_answers_wait_for_a_person(make):
    project = make([MORNING], *filled("gen", "Morgen", "", "Gen", "gens", "gens"))
    assert origins(project) == [(1, "key"), (1, "key"), (0, "blank"), *[(None, "inferred")] * 3]
    assert {grade.confidence for grade in grades(project).values()} == {None}
    sheet = project.sheet("g1")
    shown = [variant.answer for variant in variants.variants(project, sheet)]
    assert [one.text for one in shown] == ["gens", "Gen"]
    variants.decide(project, sheet, {shown[0]: True, shown[1]: False})
    project.add(sitting(("p0", "g1", "gen"), ("late", "g1", "gens"), ("later", "g1", "d"), items=[MORNING]))
    assert origins(project)[3:] == [(0, "confirmed as a group"), *[(1, "rater")] * 3, (None, "inferred")]
    project.undo()
    acceptance.accept(project, project.sheet("g1"))
    assert origins(project)[3:] == [(0, "inferred")] * 5


def test_tolerant_scoring_keeps_what_was_right_and_asks_again_about_the_wrong(make):
    project = make([MORNING], *filled("gens", "gem", "d"))
    variants.decide(project, project.sheet("g1"), {answer(project, t, "g1"): t == "gens" for t in ("gens", "gem", "d")})
    project.configure(tolerant_gaps=True)
    assert [value for value, _ in origins(project)] == [1, None, None]
    shown = {variant.answer.text: variant.right for variant in variants.variants(project, project.sheet("g1"))}
    assert shown == {"gens": True, "gem": True, "d": False}


@pytest.mark.parametrize(
    ("question", "key", "typed", "misspelt"),
    [
        ("Dort schwi___ sie", "mmt", "mt", True),
        ("Dort schwi___ sie", "mmt", "schwimt", True),
        ("Dort tri___ sie", "fft", "ffst", False),
        ("mit d___ Fahrrad", "em", "en", False),
        ("mit d___ Fahrrad", "em", "Dem", True),
        ("in der ___", "Bibliothek", "Bibliotek", True),
    ],
)
def test_a_misspelling_makes_no_other_word(question, key, typed, misspelt):
    assert Gap.of(gap("g", question, key)).is_misspelt_key(typed, get_language("de")) is misspelt


def test_a_wrong_answer_that_strong_learners_prefer_is_pointed_out(make):
    others = [gap(f"o{number}", "x___", "y") for number in range(4)]
    rows = filled(*["gens"] * 4, *["gen"] * 4, *["d"] * 4)
    rows += [(f"p{n}", other.id, "y" if n < 4 + 2 * at else "") for n in range(12) for at, other in enumerate(others)]
    project = make([MORNING, *others], *rows)
    assert [one.answer.text for one in variants.variants(project, project.sheet("g1")) if one.preferred] == ["gens"]

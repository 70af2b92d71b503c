"""The question bank: which item is which, what comes along, and what never does."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from sittings import PLACE, SENTENCE, answer, grades, places, read_csv, sitting

from rotstift.errors import InputError
from rotstift.project import Project, acceptance, appeals, audits, bank, double_rating, export, privacy, transfer
from rotstift.project.bank.matching import KnownItem, propose
from rotstift.records import Item, Scale, Source
from rotstift.tables import read_sitting

FILES = Path(__file__).parent / "bank_files"
CITIES = ["in Köln", "in Köln", "in Köln", "Bonn"]
TIMES = ["um acht Uhr", "um acht Uhr", "um acht Uhr", "morgens"]
YES_NO = ["ja", "ja", "ja", "nein"]


def graded(project, item="place", **given):
    for text, grade in given.items():
        project.decide(answer(project, text.replace("_", " "), item), grade)
    return project


def outcome(project, item="place"):
    return [(grade.counted, grade.source) for (_, key), grade in grades(project).items() if key == item]


def carried(project, item="place"):
    """The carried grades, by their answers' texts."""
    sheet = project.sheet(item)
    return {sheet.answers[at].text: old.grade for at, old in sheet.grades.carried_over.items()}


def matching(project):
    rows = bank.matches(project)[0].matches
    return {row.sheet.item.id: (row.earlier and row.earlier.id, row.evidence) for row in rows}


def numbered(*columns):
    """A sitting as Moodle's default export gives it: numbered items, and nothing about them."""
    rows = [(f"p{at}", str(item), text) for item, texts in enumerate(columns, 1) for at, text in enumerate(texts)]
    return sitting(*rows, items=[Item(str(item)) for item in range(1, len(columns) + 1)])


@pytest.fixture
def spring(create):
    return graded(create(places("in Köln", "Bonn", "Ulm", "Kölln"), title="Spring"), in_Köln=1, Bonn=0, Ulm=0)


def test_items_that_share_their_question_keep_their_own_decisions(create):
    first, second = (create(read_sitting(FILES / f"pictures_term{term}.csv")) for term in (1, 2))
    dog, cat = (sheet.item.id for sheet in first.included)
    graded(graded(first, dog, ein_Hund=1, ein_Wolf=0), cat, eine_Katze=1, ein_Tiger=0)
    bank.reuse(second, first.path)
    assert matching(second) == {dog: (dog, "guess"), cat: (cat, "guess")}
    assert carried(second, dog) == {"ein Hund": 1, "ein Wolf": 0}
    assert carried(second, cat) == {"eine Katze": 1, "ein Tiger": 0}


def test_export_without_questions_is_matched_by_its_answers_and_gets_the_definitions(create):
    earlier = create(numbered(CITIES, TIMES, YES_NO, YES_NO), title="Spring")
    place = replace(PLACE, id="1", scale=Scale.parse("0-2"), weight=3, guide={2: "the city"})
    earlier.define([place])
    earlier.configure(levels=("A1", "A2"), cuts=(5,))
    graded(earlier, "1", in_Köln=2)
    project = create(numbered(TIMES, CITIES, YES_NO, YES_NO))
    before = [sheet.item for sheet in project.included]

    (reused,) = bank.reuse(project, earlier.path)
    unclear = (None, "unclear")
    assert matching(project) == {"1": ("2", "guess"), "2": ("1", "guess"), "3": unclear, "4": unclear}
    assert "Unclear, and so not matched: “3”, “4”." in map(str, bank.matches(project)[0].notes())
    assert replace(project.sheet("2").item, found_language="") == replace(place, id="2")
    assert (project.settings.levels, project.settings.cuts) == (("A1", "A2"), (5,))
    assert outcome(project, "2")[0] == (None, Source.CARRIED)
    bank.match(project, reused, {"2": "1"})
    assert outcome(project, "2")[0] == (2, Source.CARRIED)

    bank.take_back(project, reused)
    assert [replace(sheet.item, found_language="") for sheet in project.included] == [
        replace(item, found_language="") for item in before
    ]
    assert (project.settings.cuts, carried(project, "2")) == ((), {})


def test_corrected_match_moves_definition_and_grades_and_outlasts_reusing_again(create):
    earlier = graded(create(numbered(CITIES, TIMES)), "1", Bonn=0)
    earlier.define([replace(PLACE, id="1")])
    project = create(numbered(CITIES, CITIES[:1] + TIMES[:1] + ["Bonn"]))
    (reused,) = bank.reuse(project, earlier.path)
    project.define([replace(project.sheet("1").item, weight=2)])
    bank.match(project, reused, {"2": "1"})
    graded(earlier, "1", in_Köln=1)
    bank.reuse(project, earlier.path)
    assert [(sheet.item.question, sheet.item.weight) for sheet in project.included] == [("", 2), (PLACE.question, 1)]
    assert (carried(project, "1"), carried(project, "2")) == ({}, {"in Köln": 1, "Bonn": 0})
    with pytest.raises(InputError, match="chosen twice"):
        bank.match(project, bank.matches(project)[0].sitting, {"1": "1", "2": "1"})


@pytest.mark.parametrize(
    ("item", "texts"),
    [
        (replace(PLACE, question="Wo arbeitet Mara?"), CITIES),
        (replace(PLACE, references=("Bonn",)), CITIES),
        (replace(PLACE, references=()), ["Hamburg", "Hamburg", "Hamburg", "Bonn"]),
    ],
)
def test_item_with_another_question_reference_or_favourite_answer_is_not_matched(create, item, texts):
    earlier = graded(create(places(*CITIES)), Bonn=0)
    project = create(sitting(*((f"p{at}", "place", text) for at, text in enumerate(texts)), items=[item]))
    bank.reuse(project, earlier.path)
    assert (matching(project), carried(project)) == ({"place": (None, "unclear")}, {})


def test_proposals_are_one_to_one_and_answers_alone_never_make_one_sure():
    chance, pools = random.Random(0), [CITIES, TIMES, YES_NO, [], ["Hund", "Wolf"]]

    def some_items():
        drawn = chance.choices(pools, k=chance.randrange(6))
        return [
            KnownItem([Item(str(at))], {text: chance.randint(1, 5) for text in texts}) for at, texts in enumerate(drawn)
        ]

    for _ in range(100):
        here, earlier = some_items(), some_items()
        found = propose(here, earlier)
        assert len({at for at, _ in found.values()}) == len(found)
        for other, (at, evidence) in found.items():
            assert evidence in ("guess", "unclear")
            assert here[at].answers.keys() == earlier[other].answers.keys()


def test_decisions_that_mean_something_else_on_this_scale_are_counted_and_not_used(create, spring):
    item = replace(PLACE, scale=Scale.parse("0-2"))
    project = create(sitting(("a", "place", "in Köln"), ("b", "place", "Bonn"), items=[item]))
    bank.reuse(project, spring.path)
    assert carried(project) == {"Bonn": 0}
    assert bank.matches(project)[0].matches[0].unusable == 1


def test_decisions_accumulate_over_terms_and_serve_latecomers(create, spring):
    autumn = create(places("in Köln", "Bonn", "Kiel"), title="Autumn")
    bank.reuse(autumn, spring.path)
    graded(autumn, in_Köln=1, Bonn=0, Kiel=0)
    graded(spring, Kölln=0.5)
    winter = create(places("Kiel", "Kölln"), title="Winter")
    bank.reuse(winter, autumn.path)
    assert carried(winter) == {"Kiel": 0}
    winter.add(places("Kiel", "Kölln", "Ulm", "ulm!"))
    assert [(grade.value, grade.source, grade.rater) for grade in grades(winter).values()][2:] == [
        (0, Source.CARRIED, "Owner (Spring)"),
        (0, Source.INFERRED, ""),
    ]


def test_newest_decision_wins_whatever_the_order_of_the_files(create, spring):
    autumn = graded(create(places("Bonn"), title="Autumn"), Bonn=0.5)
    for paths in ([spring.path, autumn.path], [autumn.path, spring.path]):
        project = create(places("Bonn", "Ulm"))
        bank.reuse(project, *paths)
        assert [(grade.value, grade.rater) for grade in grades(project).values()] == [
            (0.5, "Owner (Autumn)"),
            (0, "Owner (Spring)"),
        ]


def test_item_that_rests_for_a_term_is_not_forgotten(create, spring):
    autumn = create(numbered(TIMES))
    bank.reuse(autumn, spring.path)
    winter = create(places("Bonn"))
    (reused,) = bank.reuse(winter, autumn.path)
    assert carried(winter) == {"Bonn": 0}
    bank.take_back(winter, reused)
    assert bank.matches(winter) == []


def test_only_undisputed_decisions_for_all_who_gave_an_answer_travel(create, spring):
    acceptance.accept(spring, spring.sheet("place"))
    spring.decide(answer(spring, "Bonn"), 1, rater=spring.raters.add("B"))
    spring.split(answer(spring, "Ulm").rows[0].id, 1)
    project = create(places("Bonn", "Ulm", "Kölln"))
    bank.reuse(project, spring.path)
    assert carried(project) == {"Ulm": 0}


def test_no_learner_travels_even_in_an_answer_or_a_comment(create):
    rows = [
        ("anna.schmidt", "place", "Köln"),
        ("b.yilmaz", "place", "Bonn, sagt Yilmaz"),
        ("c.meier", "place", "Xanten"),
    ]
    given = sitting(*rows)
    names = ["Anna Schmidt", "Ben Yilmaz", "Cem Meier"]
    earlier = create(
        replace(given, people=[replace(one, name=name) for one, name in zip(given.people, names, strict=True)])
    )
    earlier.decide(answer(earlier, "Köln"), 1, comment="Gut, Anna!")
    earlier.decide(answer(earlier, "Bonn, sagt Yilmaz"), 0)
    project = create(places("Köln"))
    bank.reuse(project, earlier.path)
    assert carried(project) == {"Köln": 1}
    stored = project.path.read_bytes().lower()
    assert [word for word in (b"anna", b"schmidt", b"yilmaz", b"meier", b"xanten") if word in stored] == []


def test_carried_grade_names_its_sitting_and_is_no_rating_of_this_term(create, spring, tmp_path):
    project = create(places("in Köln", "Bonn"))
    bank.reuse(project, spring.path)
    project.prepare()
    export(project, tmp_path / "out.csv", "long")
    assert {(row["source"], row["rater"]) for row in read_csv(tmp_path / "out.csv")} == {
        ("carried over", "Owner (Spring)")
    }
    assert [response.score for response in read_sitting(tmp_path / "out.csv").responses] == [None, None]
    assert appeals.record(project, 1)[0].precedent.sitting == "Spring"
    assert audits.propose(project, project.included).unchecked == 2
    assert double_rating.ratings(project.sheet("place"), answer(project, "Bonn")) == []
    graded(project, Bonn=0.5)
    assert (outcome(project)[1], project.disputed) == ((0.5, Source.RATER), 0)
    project.undo()
    assert outcome(project)[1] == (0, Source.CARRIED)


def test_imitations_reuse_decisions_on_the_same_stimulus_and_rubric(create):
    rows = [("a", "sentence", "Der Zug kommt später."), ("b", "sentence", SENTENCE.stimulus)]
    earlier = create(sitting(*rows))
    earlier.decide(answer(earlier, rows[0][2], "sentence"), 1)
    project = create(sitting(*rows))
    bank.reuse(project, earlier.path)
    assert outcome(project, "sentence") == [(1, Source.CARRIED), (4, Source.AUTOMATIC)]
    assert project.sheet("sentence").next().text == SENTENCE.stimulus
    project.configure(rubric="points")
    assert carried(project, "sentence") == {}


def test_copies_grade_alike_and_hold_no_more_of_the_bank_than_that_takes(create, tmp_path):
    earlier = create(numbered(CITIES, TIMES), title="Retake of Jürgen")
    graded(graded(earlier, "1", Bonn=0), "2", morgens=0)
    project = create(numbered(CITIES))
    bank.reuse(project, earlier.path)
    project.prepare()
    export(project, tmp_path / "out.csv", "long")
    transfer.pack(project, project.raters.add("B"), tmp_path / "package.rotstift")
    privacy.pseudonymise(project, tmp_path / "codes.rotstift")
    for name in ("package.rotstift", "codes.rotstift"):
        assert b"morgens" not in (tmp_path / name).read_bytes()
        with Project(tmp_path / name) as copy:
            assert carried(copy, "1") == {"Bonn": 0}
    assert "Jürgen".encode() not in (tmp_path / "codes.rotstift").read_bytes()
    with pytest.raises(InputError, match="rater's package"):
        bank.reuse(earlier, tmp_path / "package.rotstift")


def test_erasure_takes_the_learners_answer_from_the_bank_and_moves_no_other_grade(create, spring):
    project = create(places("Bonn", "in Köln", "Kölln"))
    bank.reuse(project, spring.path)
    before = outcome(project)
    privacy.erase(project, 1)
    assert outcome(project) == before[1:]
    assert b"Bonn" not in project.path.read_bytes()


def test_refused_file_changes_nothing(create, spring):
    project = create(places("Bonn"))
    with pytest.raises(InputError, match="is this project"):
        bank.reuse(project, spring.path, project.path)
    assert bank.matches(project) == []


def test_record_quotes_the_guide_as_it_stood_for_the_rater(create, tmp_path):
    def guide(project, words):
        project.define([replace(project.sheet("place").item, guide={1: words, 0: "anything else"})])

    def quoted(project):
        project.prepare()
        return [tuple(appeals.record(project, learner)[0].guide) for learner in project.people]

    project = create(places("in Köln", "Köln", "Kölln"))
    guide(project, "the city")
    rater = project.raters.add("B")
    transfer.pack(project, rater, tmp_path / "package.rotstift")
    guide(project, "the city, spelt right")
    graded(project, in_Köln=1)
    with Project(tmp_path / "package.rotstift") as package:
        package.decide(answer(package, "Köln"), 1, rater=rater)
    transfer.merge(project, tmp_path / "package.rotstift")
    guide(project, "a sentence")
    assert quoted(project)[:2] == [("the city, spelt right", "a sentence"), ("the city", "a sentence")]
    later = create(places("Köln"))
    bank.reuse(later, project.path)
    assert quoted(later) == [("the city", "a sentence")]


def test_owners_edits_outlast_confirming_and_left_out_items_stay_out(create):
    earlier = create(numbered(CITIES, TIMES))
    earlier.define([replace(PLACE, id="1", weight=3), Item("2", included=False)])
    earlier.configure(levels=("A1", "A2"), cuts=(2,))
    project = create(numbered(CITIES, TIMES))
    (reused,) = bank.reuse(project, earlier.path)
    assert (len(project.included), project.settings.cuts) == (2, ())
    bank.match(project, reused, {"2": "2"})
    assert (len(project.included), project.settings.cuts) == (1, (2,))
    project.define([replace(project.sheet("1").item, weight=1, references=())])
    bank.match(project, reused, {"1": "1"})
    bank.reuse(project, earlier.path)
    item = project.sheet("1").item
    assert (item.question, item.weight, item.references, project.settings.cuts) == (PLACE.question, 1, (), (2,))

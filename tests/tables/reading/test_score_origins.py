"""Rotstift's own scores never count as people's, however its tables come back and whichever command reads them."""

import json

import pytest
from sittings import WITHOUT_MODELS
from tables.table_files import said, save, triples, write

from rotstift.project import Project, results
from rotstift.records import Grade, Item, Person, Response, Results, Scale, Source
from rotstift.tables import export, read_sitting, read_table

GIVEN = [
    ("in Köln", Grade(1, Source.RATER, rater="Eva")),
    ("bei Köln", Grade(0.5, Source.GROUP, rater="Eva")),
    ("in Bonn", Grade(0, Source.RATER, rater="Eva", disputed=True)),
    ("nicht in Köln", Grade(1, Source.INFERRED, 0.9)),
    ("Kölle", Grade(1, Source.AUTOMATIC, 1.0, scorer="rules 1")),
    ("", Grade(0, Source.BLANK)),
    ("Ulm", Grade(None, Source.UNGRADED)),
]
BY_PEOPLE = [1, 0.5, 0, None, None, None, None]
RESULTS = Results(
    [Person(f"p{at}") for at in range(len(GIVEN))],
    [Item("1", question="Wo wohnt Mara?", scale=Scale.of([0, 0.5, 1]), language="de")],
    [Response(f"p{at}", "1", text) for at, (text, _) in enumerate(GIVEN)],
    [grade for _, grade in GIVEN],
    levels={"p0": "B1"},
    provisional={"p0"},
)
LAYOUTS = ["long", "tidy", "wide"]
ZUG = "Der Zug kommt heute später."
# The scorer gives these 4, 3 and 0.
IMITATED = [(ZUG, 4), ("Der Zug komt heute später.", 2), ("", 1)]


def scores(sitting):
    return [response.score for response in sitting.responses]


def exported(tmp_path, layout, name="out.csv", **options):
    export(RESULTS, tmp_path / name, layout, **options)
    return tmp_path / name


def rearranged(path, *, without=(), renamed=None):
    """The table saved again by a German spreadsheet, with its columns in reverse order."""
    table = read_table(path)
    kept = [at for at, header in enumerate(table.headers) if header.removeprefix("1 ").strip("[]") not in without]
    headers = [(renamed or {}).get(header, header) for header in table.headers]
    rows = [[row[at] for at in reversed(kept)] for row in (headers, *table.rows)]
    return save(path.with_name("again.csv"), rows, delimiter=";", encoding="cp1252")


@pytest.fixture
def scored(cli, tmp_path):
    """Run `score` on three imitations, with or without their raters' scores."""

    def run(layout="long", *, rated=False):
        rows = [[f"p{at}", "1", ZUG, text, *[score] * rated] for at, (text, score) in enumerate(IMITATED)]
        study = save(tmp_path / "study.csv", [["student", "item", "stimulus", "response", *["score"] * rated], *rows])
        cli("score", study, "--scorer", "rules", "--language", "de", "--layout", layout, "-o", tmp_path / "own.csv")
        return tmp_path / "own.csv"

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("name", "german"), [("out.csv", False), ("out.csv", True), ("out.xlsx", False)])
def test_an_export_comes_back_with_people_s_scores_alone(tmp_path, layout, name, german):
    sitting = read_sitting(exported(tmp_path, layout, name, german_excel=german))
    assert triples(sitting) == [(r.student, r.item, r.text) for r in RESULTS.responses]
    assert scores(sitting) == BY_PEOPLE
    assert sitting.confirmed_in_groups == {("1", "bei Köln")}
    assert "do not count as people's: 3." in said(sitting)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_columns_may_be_moved(tmp_path, layout):
    assert scores(read_sitting(rearranged(exported(tmp_path, layout)))) == BY_PEOPLE


@pytest.mark.parametrize("layout", LAYOUTS)
def test_headers_may_be_in_capitals(tmp_path, layout):
    path = exported(tmp_path, layout)
    renamed = {header: header.upper() for header in read_table(path).headers}
    assert scores(read_sitting(rearranged(path, renamed=renamed))) == BY_PEOPLE


@pytest.mark.parametrize("renamed", [{"score": "Punkte"}, {"source": "Quelle"}, {"score": "Score", "source": "SOURCE"}])
def test_columns_may_be_renamed(tmp_path, renamed):
    again = rearranged(exported(tmp_path, "long"), without=["rater", "confidence"], renamed=renamed)
    assert scores(read_sitting(again)) == BY_PEOPLE


@pytest.mark.parametrize(
    ("layout", "without", "expected"),
    [
        ("long", ["source"], BY_PEOPLE),
        ("tidy", ["source"], BY_PEOPLE),
        ("long", ["source", "rater"], BY_PEOPLE),
        ("long", ["source", "confidence"], BY_PEOPLE),
        ("long", ["source", "confidence", "rater"], [None] * 7),
        ("wide", ["source"], [None] * 7),
    ],
)
def test_without_its_sources_an_export_keeps_only_what_shows_a_person(tmp_path, layout, without, expected):
    sitting = read_sitting(rearranged(exported(tmp_path, layout), without=without))
    assert [response.text for response in sitting.responses] == [text for text, _ in GIVEN]
    assert scores(sitting) == expected
    assert "has lost its column “source”" in said(sitting)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("without", [[], ["source"], ["source", "confidence", "reasons", "rater"]])
def test_nothing_that_score_writes_is_a_person_s(scored, layout, without):
    sitting = read_sitting(rearranged(scored(layout), without=without))
    assert scores(sitting) == [None] * 3
    assert "do not count as people's: 3." in said(sitting)


@pytest.mark.parametrize("kept", ["confidence", "scorer"])
def test_one_column_can_be_enough_to_betray_the_scorer(scored, tmp_path, kept):
    table, names = read_table(scored()), ["response", "score", kept]
    cut = save(tmp_path / "cut.csv", [names, *zip(*map(table.column, names), strict=True)])
    assert scores(read_sitting(cut)) == [None] * 3


@pytest.mark.parametrize("without", [[], ["score"], ["source"]])
def test_human_score_is_preferred_wherever_it_stands(scored, without):
    own = scored(rated=True)
    assert scores(read_sitting(own)) == scores(read_sitting(rearranged(own, without=without))) == [4, 2, 1]
    assert "do not count as people's: 3." in said(read_sitting(own))


@pytest.mark.parametrize(
    "text",
    [
        "response,score,source\nja,1,Goethe\nnein,0,telc\n",
        "response,score,confidence,reasons\nja,1,5,gut\nnein,0,1,falsch\n",
        "response,score,confidence,reasons\nja,1,high,gut\nnein,0,low,falsch\n",
        "response,score,scorer,reasons\nja,1,Eva,gut\nnein,0,Rater 2,falsch\n",
        "response,score,rater\nja,1,Eva\nnein,0,\n",
        "response,score,automatic_score,confidence\nja,1,0,0.5\nnein,0,0,0.9\n",
        "response,score,type\nja,1,inferred\nnein,0,literal\n",
        "response,Punkte,score,source\nja,1,0,inferred\nnein,0,1,inferred\n",
        "response,score,source\nja,1,rater\nnein,0,ungraded\n",
    ],
)
def test_people_s_own_tables_keep_their_scores(tmp_path, text):
    sitting = read_sitting(write(tmp_path / "a.csv", text))
    assert (scores(sitting), "Rotstift" in said(sitting)) == ([1, 0], False)


def test_naming_the_column_score_vouches_for_it_and_the_summary_says_so(scored):
    sitting = read_sitting(scored(rated=True), columns={"score": "score"})
    assert scores(sitting) == [4, 3, 0]
    assert "only because you named their column: 3." in said(sitting)
    assert scores(read_sitting(scored("tidy"), columns={"score": "automatic_score"})) == [None] * 3


@pytest.mark.parametrize(("rated", "compared", "accuracy"), [(False, 0, None), (True, 2, 0.5)])
def test_a_project_is_not_evaluated_against_its_own_scores(cli, scored, tmp_path, rated, compared, accuracy):
    Project.create(tmp_path / "p.rotstift", read_sitting(scored(rated=rated)), language="de", **WITHOUT_MODELS).close()
    figures = json.loads(cli("evaluate", tmp_path / "p.rotstift", "--json").stdout)
    assert (figures["n"], figures["accuracy"]) == (compared, accuracy)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_scores_become_decisions_of_the_kind_that_they_were(tmp_path, layout):
    sitting = read_sitting(exported(tmp_path, layout))
    with Project.create(tmp_path / "p.rotstift", sitting, scores_from="out.csv", **WITHOUT_MODELS) as project:
        sources = [grade.source for grade in results(project).grades]
    assert sources[:3] == [Source.RATER, Source.GROUP, Source.RATER]
    assert sources[3:] == [Source.INFERRED, Source.INFERRED, Source.BLANK, Source.INFERRED]


@pytest.mark.parametrize("rated", [False, True])
def test_use_scores_says_when_no_score_is_a_person_s(cli, scored, tmp_path, monkeypatch, rated):
    monkeypatch.setattr("rotstift.web.serve", lambda *_, **__: None)
    path = tmp_path / "p.rotstift"
    result = cli("grade", scored(rated=rated), "--use-scores", "--scorer", "rules", "--project", path)
    assert ("--use-scores makes no decision" in result.stderr) is not rated
    with Project(path) as project:
        found = [(grade.value, grade.source) for grade in results(project).grades]
    by_machine = [(4, Source.AUTOMATIC), (3, Source.AUTOMATIC), (0, Source.BLANK)]
    assert found == ([(score, Source.RATER) for _, score in IMITATED] if rated else by_machine)


@pytest.mark.parametrize("command", [["experiment", "--json"], ["train", "-o", "model"], ["adapt"]])
def test_no_command_learns_from_rotstift_s_imitation_scores(cli, scored, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    refused = cli(*command, scored(), "--language", "de")
    assert refused.exit_code == 1
    assert "do not count as people's: 3." in refused.stderr and "a score from a person" in refused.stderr


def test_a_simulation_plays_only_people_s_grades(cli, tmp_path):
    options = "--json", "--fewest", 2, "--no-embeddings", "--method", "adaptive"
    assert json.loads(cli("simulate", exported(tmp_path, "long"), *options).stdout)["distinct_answers"] == 3
    refused = cli("simulate", write(tmp_path / "a.csv", "response,score,source\nja,1,inferred\n"), *options)
    assert (refused.exit_code, "No short answer has a grade from a person." in refused.stderr) == (1, True)


@pytest.mark.parametrize(
    ("layout", "columns"),
    [
        ("long", "--gold score --predicted human_score"),
        ("long", "--gold human_score --predicted edit_distance --second score"),
        ("tidy", "--gold score --predicted automatic_score"),
        ("tidy", "--gold automatic_score --predicted score"),
    ],
)
def test_evaluate_refuses_rotstift_as_a_rater(cli, scored, layout, columns):
    refused = cli("evaluate", scored(layout, rated=True), *columns.split())
    assert (refused.exit_code, "are Rotstift's own, so they cannot stand for a rater's" in refused.stderr) == (1, True)


def test_evaluate_compares_only_the_rows_that_people_scored(cli, tmp_path):
    rows = ["4,4,rater", "2,3,rater", "3,3,scored automatically", "0,0,blank"]
    path = write(tmp_path / "a.csv", "\n".join(["score,automatic_score,source", *rows]))
    figures = json.loads(cli("evaluate", path, "--gold", "score", "--predicted", "automatic_score", "--json").stdout)
    assert (figures["n"], figures["accuracy"], figures["raters"]) == (2, 0.5, None)
    assert "Scores that Rotstift itself gave, and that do not count as people's: 2." in figures["notes"]


def test_evaluate_trusts_a_column_that_people_added(cli, tmp_path):
    path = write(tmp_path / "a.csv", "machine,source,gold\n4,scored automatically,4\n3,scored automatically,2\n")
    figures = json.loads(cli("evaluate", path, "--gold", "gold", "--predicted", "machine", "--json").stdout)
    assert (figures["n"], figures["accuracy"]) == (2, 0.5)

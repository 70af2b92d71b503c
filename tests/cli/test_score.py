import csv
import errno
import io
import signal

import pytest

from rotstift.cli.commands import score
from rotstift.imitation import SCORER_VERSION

ZUG = "Der Zug kommt heute später."


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def study(tmp_path):
    path = tmp_path / "study.csv"
    rows = [
        ("student", "item", "stimulus", "response"),
        ("007", "1", ZUG, ZUG),
        ("008", "1", ZUG, "Die Zug kommt heute später."),
        ("009", "1", ZUG, ""),
        ("010", "1", ZUG, "Zug " * 600),
        ("007", "2", "", "Berlin"),
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_every_response_has_a_row_and_unscored_stays_empty(cli, study, tmp_path):
    result = cli("score", study, "--scorer", "rules", "-o", tmp_path / "out.csv")
    rows = table((tmp_path / "out.csv").read_text(encoding="utf-8"))
    assert [(row["student"], row["score"], row["source"]) for row in rows] == [
        ("007", "4", "scored automatically"),
        ("008", "2", "scored automatically"),
        ("009", "0", "blank"),
        ("010", "", "ungraded"),
        ("007", "", "ungraded"),
    ]
    assert "“Die” for “Der”: wrong case or gender, level 2" in rows[1]["reasons"]
    assert rows[1]["word_error_rate"] == "0.2"
    assert "no stimulus: the items “2”" in result.stderr
    assert "Too long" in result.stderr
    assert table(cli("score", study, "--scorer", "rules").stdout) == rows


def test_the_tidy_layout_counts_deviations(cli, study, tmp_path):
    cli("score", study, "--scorer", "rules", "--layout", "tidy", "-o", tmp_path / "out.csv")
    assert table((tmp_path / "out.csv").read_text(encoding="utf-8"))[1]["n_wrong_form"] == "1"


def test_an_edited_copy_of_the_rubric_is_used_and_never_overwritten(cli, study, tmp_path):
    mine = tmp_path / "mine.toml"
    cli("rubric", "-o", mine)
    mine.write_text(mine.read_text(encoding="utf-8").replace("wrong_form = 2", "wrong_form = 3"), encoding="utf-8")
    assert "may hold your edits" in cli("rubric", "-o", mine).stderr
    assert table(cli("score", study, "--scorer", "rules", "--rubric", mine).stdout)[1]["score"] == "3"


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--language", "fi"], "cannot score the language"), (["--rubric", "none.toml"], "cannot be opened")],
)
def test_a_refusal_writes_nothing(cli, study, tmp_path, options, message):
    result = cli("score", study, "-o", tmp_path / "out.csv", *options)
    assert (result.exit_code, message in result.stderr, (tmp_path / "out.csv").exists()) == (1, True, False)


def test_a_file_without_stimuli_and_an_input_as_output(cli, study, tmp_path):
    (tmp_path / "bare.csv").write_text("item,response\n1,Der Zug\n", encoding="utf-8")
    assert "No item has a stimulus" in cli("score", tmp_path / "bare.csv").stderr
    assert "never replaced" in cli("score", study, "-o", study).stderr


def test_adapt_writes_a_rubric_only_when_it_helps(cli, study, tmp_path):
    def adapt(score):
        lines = [f"{n},Der Zug {n} kommt heute.,Der Zug {n} komt heute.,{score}\n" for n in range(25)]
        (tmp_path / "rated.csv").write_text("item,stimulus,response,score\n" + "".join(lines), encoding="utf-8")
        return cli("adapt", tmp_path / "rated.csv", "--scorer", "rules", "-o", tmp_path / "ours.toml").stdout

    assert "nothing was written" in adapt(3)
    assert not (tmp_path / "ours.toml").exists()
    assert "[levels] spelling = 4 (was 3)" in adapt(4)
    assert "spelling = 4" in (tmp_path / "ours.toml").read_text(encoding="utf-8")
    assert "No response has a score" in cli("adapt", study).stderr


def test_a_request_to_end_leaves_no_scratch_file(cli, study, monkeypatch):
    before = signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr(score, "_grade", lambda *_: signal.raise_signal(signal.SIGTERM))
    result = cli("score", study, "--scorer", "rules", "-o", study.with_name("scores.csv"))
    assert (result.exit_code, "Aborted" in result.output, list(study.parent.iterdir())) == (1, True, [study])
    assert signal.getsignal(signal.SIGTERM) == before


def test_output_that_cannot_be_written_is_reported(cli, study, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(score, "csv_text", full_disk)
    result = cli("score", study, "--scorer", "rules")
    assert (result.exit_code, "failed (No space left on device)" in result.output) == (1, True)


@pytest.fixture
def rated(tmp_path):
    lines = [f"p{n},1,{ZUG},Der Zug komt heute später.,4\n" for n in range(25)]
    (tmp_path / "rated.csv").write_text("student,item,stimulus,response,score\n" + "".join(lines), encoding="utf-8")
    return tmp_path / "rated.csv"


@pytest.mark.parametrize("layout", ["long", "tidy", "wide"])
def test_rotstift_s_own_scores_are_not_taken_for_raters(cli, rated, tmp_path, layout):
    own, items = tmp_path / "own.csv", tmp_path / "items.csv"
    items.write_text(f"item,stimulus\n1,{ZUG}\n", encoding="utf-8")
    cli("score", rated, "--scorer", "rules", "--column", "score=", "--layout", layout, "-o", own)
    options = own, "--scorer", "rules", "--items", items
    refused = cli("adapt", *options)
    assert (refused.exit_code, "do not count as people's: 25." in refused.stderr) == (1, True)
    assert "human_score" not in cli("score", *options).stdout


def test_adapt_takes_people_s_scores_from_rotstift_s_tables(cli, rated, tmp_path):
    def adapt(*options):
        return cli("adapt", own, "--scorer", "rules", *options).stdout

    own = tmp_path / "own.csv"
    cli("score", rated, "--scorer", "rules", "-o", own)
    assert adapt().split("Before")[1].split()[0] == "0.0%"
    assert adapt("--column", "score=score").split("Before")[1].split()[0] == "100.0%"
    sources = ["rater"] * 19 + ["confirmed as a group", "inferred", "blank", "scored automatically"]
    lines = [f"{ZUG},{ZUG},4,{source}\n" for source in sources]
    own.write_text("stimulus,response,score,source\n" + "".join(lines), encoding="utf-8")
    assert "Responses scored by people: 20" in adapt()


def test_checking_a_rubric_says_that_it_is_valid(cli, tmp_path):
    mine, shipped = tmp_path / "mine.toml", cli("rubric")
    mine.write_bytes(shipped.stdout_bytes)
    checked = cli("rubric", mine)
    assert (shipped.stderr, checked.stderr, checked.stdout) == ("", f"{mine} is a valid rubric.\n", shipped.stdout)
    mine.write_text("method = 1", encoding="utf-8")
    assert "is a valid" not in cli("rubric", mine).stderr


def stimuli(tmp_path, *pairs):
    path = tmp_path / "stimuli.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [("ann", item, *pair) for item, pair in enumerate(pairs, start=1)]
        csv.writer(file).writerows([("student", "item", "stimulus", "response"), *rows])
    return path


def test_each_row_names_its_scorer_and_the_language_that_was_found(cli, tmp_path):
    path = stimuli(tmp_path, (ZUG, ZUG), ("The children are playing.", "The children are not playing."))
    result = cli("score", path, "--scorer", "rules")
    made = [(row["score"], row["scorer"], row["language"]) for row in table(result.stdout)]
    assert made == [("4", f"rules {SCORER_VERSION}", "de"), ("1", f"rules {SCORER_VERSION}", "en")]
    assert "“2”: English (en), found from the texts." in result.stderr
    assert "Language: German (de), as given." in cli("score", path, "--scorer", "rules", "--language", "Deutsch").stderr


@pytest.mark.parametrize("command", ["score", "adapt", "grade"])
@pytest.mark.parametrize(
    ("stimulus", "message"),
    [("12 34", "is unclear: “1”"), ("Ma voisine promène son chien.", "French (fr). It supports: de, es, en")],
)
def test_a_language_that_cannot_be_scored_names_the_option(cli, tmp_path, monkeypatch, command, stimulus, message):
    monkeypatch.chdir(tmp_path)
    result = cli(command, stimuli(tmp_path, (stimulus, stimulus)))
    assert (result.exit_code, message in result.stderr, "--language" in result.stderr) == (1, True, True)


@pytest.mark.parametrize("command", ["score", "adapt", "grade", "demo"])
def test_what_is_no_language_is_refused_before_any_work(cli, command):
    result = cli(command, "--language", "Deutch")
    assert (result.exit_code, "“Deutch” is not a language" in result.stderr) == (2, True)

"""The rubric `structure`, in Python and on the command line."""

import csv
import io
from pathlib import Path

import pytest

from rotstift import score_imitations
from rotstift.errors import InputError
from rotstift.imitation import load_rubric, parse_rubric
from rotstift.records import DOUBTFUL_BELOW, Target
from rotstift.tables import write_table

BLOCKS = (Path(__file__).parent / "data" / "structures.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]
COMICS, LOVES = "Everyone love comic books.", Target("love", "loves", "third person", grammatical=False)


def scored(*responses, target=LOVES, rubric="structure", stimulus=COMICS, language="en"):
    return score_imitations([(stimulus, response, target) for response in responses], rubric, language)


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_outcomes(block):
    head, *lines = block.splitlines()
    language, stimulus, span, accepted = (part.strip() for part in head.split("::"))
    outcomes = zip(("right", "wrong", "no context"), lines, strict=True)
    expected = {text: (outcome, outcome == "right") for outcome, line in outcomes for text in line.split("|")}
    results = scored(*expected, target=Target(span, accepted, "", not accepted), stimulus=stimulus, language=language)
    assert {text: (one.outcome, one.score) for text, one in zip(expected, results, strict=True)} == expected


def test_a_guess_is_doubtful_and_a_fault_has_its_place():
    plain, guessed, parrot = scored("Everyone loves comic books", "Everyone likes comic books", "So everyone love it")
    assert plain.confidence > DOUBTFUL_BELOW > guessed.confidence
    assert [(found.stimulus_span, found.response_span) for found in parrot.deviations] == [((9, 13), (12, 16))]


def test_a_rubric_file_sets_the_grades_and_whether_other_words_count():
    text = load_rubric("structure").text.replace("[0, 1]\n", "[0, 1, 2]\n").replace("words = true", "words = false")
    rubric = parse_rubric(text.replace("right = 1", "right = 2").replace("wrong = 0", "wrong = 1"), "ours.toml")
    results = scored("Everyone loves comics", COMICS, "Everyone likes comics", rubric=rubric)
    assert [result.score for result in results] == [2, 1, 0]


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        (Target("loves"), "“loves” is not in the stimulus"),
        (Target("lov"), "is not in the stimulus"),
        (Target("love", grammatical=False), "give the corrections of “love”"),
        (Target("love", "loves | Love", grammatical=False), "give the corrections"),
        (Target("love", "loves"), "give yes or no"),
        (Target("love", "-", grammatical=False), "include its neighbour"),
        (Target("love [] comic", "the", grammatical=False), "include its neighbour"),
        (Target("and"), "more than once"),
    ],
)
def test_a_faulty_target_is_refused(target, problem):
    with pytest.raises(InputError, match=problem):
        scored("", target=target, stimulus="Everyone love comic books and films and games.")


def test_a_filler_has_no_score_and_a_bare_pair_is_refused():
    assert scored(COMICS, target=None)[0].score is None
    assert scored(COMICS, rubric="binary")[0].score == 1
    with pytest.raises(InputError, match="Pair 1 has no target"):
        score_imitations([(COMICS, COMICS)], "structure")


def test_from_an_items_table_to_the_table_for_r(cli, tmp_path):
    items, responses, out = (tmp_path / name for name in ("items.xlsx", "responses.csv", "out.csv"))
    headers = ["item", "stimulus", "span", "accepted", "structure", "grammatical"]
    write_table(items, headers, [["1", COMICS, "love", "loves", "third person", "no"], ["2", "It is raining today."]])
    said = {"a": "Everybody loves comics", "b": COMICS, "c": "comic books"}
    rows = [row for name, text in said.items() for row in ([name, "1", text], [name, "2", "It is raining"])]
    write_table(responses, ["student", "item", "response"], rows)
    command = "score", responses, "--items", items, "--rubric", "structure"
    result = cli(*command)
    assert "third person, ungrammatical: 1 right, 1 wrong, 1 no context (50% right in obl" in result.stderr
    assert ("no span: the items “2”" in result.stderr, "unmeasured" in result.stderr) == (True, True)
    cli(*command, "--layout", "tidy", "-o", out)
    for text in (result.stdout, out.read_text(encoding="utf-8-sig")):
        table = list(csv.DictReader(io.StringIO(text)))
        assert [(row["score"], row["outcome"]) for row in table] == [
            ("1", "right"),
            ("0", "wrong"),
            ("0", "no context"),
        ]
        assert {(row["structure"], row["grammatical"]) for row in table} == {("third person", "FALSE")}

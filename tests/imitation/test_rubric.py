import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rotstift import score_imitations
from rotstift.errors import InputError
from rotstift.imitation import RUBRIC_NAMES, load_rubric, parse_rubric

WEIT = load_rubric("weit").text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("spelling = 3", "speling = 3", r"\[levels\] speling is not a setting.*spelling"),
        ("spelling = 3", "", r"\[levels\] spelling is missing"),
        ("spelling = 3", "spelling = 7", r"\[levels\] spelling must be on the scale 0; 1; 2; 3; 4"),
        ("spelling = 3", "spelling = true", r"spelling must be a number"),
        ("spelling = 3", "spelling = nan", r"spelling must be a number"),
        ("spelling = 3", "spelling = 2,5", r"not valid TOML.*line \d+"),
        ("tolerated = 2", "tolerated = -1", r"\[typos\] tolerated must be a number from 0 to 100"),
        ('keyboard = "auto"', 'keyboard = "dvorak"', r"keyboard must be one of .*qwertz"),
        ("gap_marks = true", 'gap_marks = "yes"', r"gap_marks must be true or false"),
        ('method = "levels"', 'method = "best"', r"method must be one of"),
        ("[loss]", "[lost]", r"lost is not a setting"),
        ("[0, 1, 2, 3, 4]", "[1, 1]", r"scale must be a list of 2 to"),
        ("levels = [3, 2]", "levels = [9]", r"\[accumulation\] levels must be on the scale"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(old, new, message):
    with pytest.raises(InputError, match=rf"^mine\.toml.*{message}"):
        parse_rubric(WEIT.replace(old, new), "mine.toml")


def test_a_file_as_notepad_saves_it(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(WEIT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_rubric(path).levels == load_rubric("weit").levels
    path.write_bytes(WEIT.encode("cp1252"))
    with pytest.raises(InputError, match="Save the rubric as UTF-8"):
        load_rubric(path)


def test_unknown_and_oversized_rubrics(tmp_path):
    for name in ("wiet", "", "a\0b", tmp_path):
        with pytest.raises(InputError, match="weit, ortega"):
            load_rubric(name)
    with pytest.raises(InputError, match="too large"):
        parse_rubric("#" * 200_000, "mine")


VALUES = st.sampled_from(
    ["0", "1", "4", "-1", "0.5", "1e9", "inf", "true", '""', '"x"', "[]", '[""]', '["("]', "[4, 0]", "{}", "1979-05-27"]
)


@settings(max_examples=250)
@given(st.sampled_from(RUBRIC_NAMES), st.lists(st.tuples(st.integers(0, 99), VALUES | st.text(max_size=8)), max_size=2))
def test_any_edit_gives_a_rubric_that_scores_or_our_error(name, edits):
    lines = load_rubric(name).text.splitlines()
    for number, value in edits:
        key, equals, _ = lines[number % len(lines)].partition("=")
        lines[number % len(lines)] = f"{key}= {value}" if equals else value
    pairs = [("Der Zug kommt heute später.", response) for response in ("", "die zug komt spät heute", "Der Zug kommt")]
    try:
        rubric = parse_rubric("\n".join(lines), "mine")
        results = score_imitations(pairs, rubric, scorer="rules")
    except InputError as error:
        assert "mine" in str(error)
    else:
        assert all(result.score in rubric.scale.grades for result in results)


def test_a_key_of_endless_parts_is_refused_before_parsing():
    with pytest.raises(InputError, match="line 2 has more than 500 full stops"):
        parse_rubric("\n" + "0.5" * 16000, "ours.toml")

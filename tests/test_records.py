import pytest

from rotstift.errors import InputError, OutputError
from rotstift.files import replacing
from rotstift.messages import Message
from rotstift.records import Grade, Item, Response, Results, Scale, Source, Total, format_number


@pytest.mark.parametrize("text", ["0; 0,5; 1", "0|0.5|1", "0, 0.5, 1", "0,0.5,1", "1 0,5 0", "0, 0,5, 1"])
def test_scale_as_people_write_it(text):
    assert Scale.parse(text).grades == (0, 0.5, 1)


def test_scale_as_a_range():
    assert Scale.parse("0-4").grades == (0, 1, 2, 3, 4)


@pytest.mark.parametrize("text", ["", "1", "good; bad", "0,0,5,1", "0,5,1", "1,1,5,2", "0-999999999", "nan; 1"])
def test_unusable_scale_is_refused(text):
    with pytest.raises(InputError, match="scale"):
        Scale.parse(text)


@pytest.mark.parametrize(
    ("text", "worst"), [("0-4", 0), ("1-4", 1), ("0-6", 0), ("6-1", 6), ("1-6", None), ("1-5", None)]
)
def test_worst_grade_of_school_marks_is_not_assumed(text, worst):
    assert Scale.of(Scale.parse(text)).worst == worst


def test_suggestion_adds_nothing_to_a_total():
    grades = [Grade(1, Source.INFERRED, suggested=True)]
    assert Results([], [Item("1")], [Response("a", "1", "x")], grades).totals() == {"a": Total(0, 1)}


def test_numbers_are_written_plainly():
    assert [format_number(n) for n in (0.1 + 0.2, 10.0, -0.0, 12.5)] == ["0.3", "10", "0", "12.5"]


def test_total_is_weighted_and_counts_what_is_ungraded():
    responses = [Response("a", "1", "x"), Response("a", "2", "y")]
    grades = [Grade(0.5, Source.RATER), Grade(None, Source.UNGRADED)]
    assert Results([], [Item("1", weight=3), Item("2")], responses, grades).totals() == {"a": Total(1.5, 1)}


def test_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "grades.csv"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_bytes(b"half")
        raise KeyboardInterrupt
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]


@pytest.mark.parametrize(("content", "is_input"), [(b"item,response", True), (b"SQLite format 3\0...", False)])
def test_output_never_replaces_an_input_or_a_project(tmp_path, content, is_input):
    path = tmp_path / "precious"
    path.write_bytes(content)
    with pytest.raises(OutputError, match="never replaced"), replacing(path, [path] * is_input) as scratch:
        scratch.write_bytes(b"new")
    assert path.read_bytes() == content


def test_scale_in_a_message_has_the_readers_decimal_sign():
    message = Message("{scale}", scale=Scale.of([0, 0.5, 1]))
    assert (message.text("de"), message.text("en")) == ("0; 0,5; 1", "0; 0.5; 1")

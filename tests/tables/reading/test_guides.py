import pytest

from rotstift.errors import InputError
from rotstift.tables import read_sitting
from rotstift.tables.reading.guides import guide_text, parse_guide

GUIDE = ((0.5, "a time | a day 8:30 will do"), (1.0, "both"))


@pytest.mark.parametrize(
    "text", ["1: both\n0,5: a time | a day\n8:30 will do", "0.5 = a time | a day 8:30 will do | 1:both\n\n0:"]
)
def test_guide_is_read_from_lines_or_from_one_line(text):
    assert parse_guide(text) == GUIDE
    assert parse_guide(guide_text(GUIDE, "de")) == GUIDE


def test_items_table_gives_the_guide_and_names_the_row_of_a_faulty_one(tmp_path):
    answers, items = tmp_path / "answers.csv", tmp_path / "items.csv"
    answers.write_text("student,item,response\na,1,Köln\n", encoding="utf-8")
    items.write_text("item,Marking guide\n1,1: the city | 0: another\n", encoding="utf-8")
    assert read_sitting(answers, items=items).items[0].guide == ((0, "another"), (1, "the city"))
    items.write_text("item,guide\n1,the city\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"row 2.*names no grade"):
        read_sitting(answers, items=items)

"""A workbook's numbers, dates and truth values as the text that a person saw."""

import datetime as dt
import re

from python_calamine import CellError

_EXCEL_DIGITS = 15
_LOCALE_OR_QUOTING = re.compile(r'\[\$[^]]*]|[\\"]')
_NUMBER_FORMAT = re.compile(r"(?P<digits>0+)(\.(?P<decimals>0+))?(?P<percent> ?%)?")
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+")
_NUMERIC_DATE_FORMAT = re.compile(r"((y{2,4}|m{1,2}|d{1,2}|h{1,2}|s{1,2})([-./:, ]+|$))+")


def shown(value: object, number_format: str = "") -> str:
    """Return a cell's value as its number format shows it, unless that format depends on the reader's language."""
    code = _LOCALE_OR_QUOTING.sub("", number_format.partition(";")[0]).lower()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, code)
    if isinstance(value, dt.date | dt.time):
        return _date(value, code)
    return value.value if isinstance(value, CellError) else str(value)


def _number(value: float, code: str) -> str:
    if not (parts := _NUMBER_FORMAT.fullmatch(code)):
        return f"{value:.{_EXCEL_DIGITS}g}"
    percent, decimals = parts["percent"] or "", len(parts["decimals"] or "")
    plain = f"{value * (100 if percent else 1):.{_EXCEL_DIGITS}g}"
    width = len(parts["digits"]) + (len(".") + decimals if decimals else 0)
    padded = f"{float(plain):0{width}.{decimals}f}"
    # A format that hides digits would turn the score 0.25 into 0.3.
    return (padded if float(padded) == float(plain) else plain) + percent


def _date(value: dt.date | dt.time, code: str) -> str:
    if not _NUMERIC_DATE_FORMAT.fullmatch(code):
        return re.sub(r"(?<=\d\d:\d\d):00$", "", str(value))
    day = {"y": value.year, "m": value.month, "d": value.day} if isinstance(value, dt.date) else {}
    clock = {"h": value.hour, "m": value.minute, "s": value.second} if isinstance(value, dt.datetime | dt.time) else {}

    def part(token: re.Match[str]) -> str:
        letter = token[0][0]
        # `m` is the month, except beside hours or seconds.
        beside_clock = code[: token.start()].endswith("h:") or code[token.end() :].startswith(":s")
        on_clock = letter in "hs" or (letter == "m" and beside_clock)
        number = (clock if on_clock else day).get(letter, 0)
        return f"{number % 100 if token[0] == 'yy' else number:0{len(token[0])}}"

    return _DATE_PART.sub(part, code)

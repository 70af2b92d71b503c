"""When an attempt was handed in."""

import re

_MONTHS = re.compile("(jan)|(feb)|(m[aä]r)|(apr)|(ma[iy])|(jun)|(jul)|(aug)|(sep)|(o[ck]t)|(nov)|(de[cz])")
_LONGEST_TIMESTAMP = 80
_HALF_DAY = 12
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?")
_DATES = (
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{2,4})"),
    re.compile(r"(?P<day>\d\d?)\.? (?P<month>[a-zä]+)\.? (?P<year>\d{4})"),
    re.compile(r"(?P<month>[a-z]{3,9}) (?P<day>\d\d?),? (?P<year>\d{4})"),
)


def parse_time(text: str) -> tuple[int, ...] | None:
    """Return an English or German timestamp in a form that sorts. None where it is unclear, as 01/02/2025 is."""
    text = " ".join(text[:_LONGEST_TIMESTAMP].lower().split())
    date = next(filter(None, (pattern.search(text) for pattern in _DATES)), None)
    if not date:
        return None
    if named := _MONTHS.match(date["month"]):
        month = named.lastindex
    else:
        month = int(date["month"]) if date["month"].isdigit() else None
    clock = _CLOCK.search(text)
    hour, minute, second, half = clock.groups("") if clock else ("0", "0", "", "")
    hours = int(hour) % _HALF_DAY if half else int(hour)
    if half == "pm":
        hours += _HALF_DAY
    return (int(date["year"]), month, int(date["day"]), hours, int(minute), int(second or 0)) if month else None

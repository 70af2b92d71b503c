"""When an attempt was handed in."""

import re
from functools import lru_cache

_MONTHS = ("jan", "feb", "m[aä]r", "apr", "ma[iy]", "jun", "jul", "aug", "sep", "o[ck]t", "nov", "de[cz]")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?")
_DATES = (
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{2,4})"),
    re.compile(r"(?P<day>\d\d?)\.? (?P<month>[a-zä]+)\.? (?P<year>\d{4})"),
    re.compile(r"(?P<month>[a-z]{3,9}) (?P<day>\d\d?),? (?P<year>\d{4})"),
)


@lru_cache(maxsize=4096)
def moment(text: str) -> tuple[int, ...] | None:
    """A sortable form of an English or German timestamp. None where it is unclear, as 01/02/2025 is."""
    text = " ".join(text[:80].lower().split())
    date = next(filter(None, (pattern.search(text) for pattern in _DATES)), None)
    if not date:
        return None
    named = (number for number, name in enumerate(_MONTHS, 1) if re.match(name, date["month"]))
    month = int(date["month"]) if date["month"].isdigit() else next(named, 0)
    hour, minute, second, half = clock.groups("") if (clock := _CLOCK.search(text)) else ("0", "0", "", "")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    return (int(date["year"]), month, int(date["day"]), hours, int(minute), int(second or 0)) if month else None

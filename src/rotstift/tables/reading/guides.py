"""A marking guide as text, as it stands in an items table and on the page Items."""

import re

from rotstift.errors import InputError
from rotstift.messages import decimal_sign
from rotstift.records import Guide, Scale, format_number, parse_number
from rotstift.tables.summary import MAX_QUOTED

MAX_GUIDE_CHARACTERS = 5000

# The colon needs no space after it, unless a digit follows: a line may begin with a time such as 8:30.
_GRADE = r"([-+]?\d*[.,]?\d+)\s*(?:=|:(?!\d))"
_ENTRY = re.compile(rf"{_GRADE}\s*(.*)")
_BETWEEN_ENTRIES = re.compile(rf"\s\|\s(?={_GRADE.replace('(', '(?:', 1)})")


def parse_guide(text: str) -> Guide:
    """Read lines such as `0,5: the city alone`, or such entries joined by ` | `. Other lines continue an entry."""
    if len(text) > MAX_GUIDE_CHARACTERS:
        raise InputError("A marking guide may have {most} characters. Shorten it.", most=MAX_GUIDE_CHARACTERS)
    entries: dict[float, list[str]] = {}
    grade = None
    for line in filter(None, map(str.strip, _BETWEEN_ENTRIES.sub("\n", text).splitlines())):
        if entry := _ENTRY.fullmatch(line):
            grade = parse_number(entry[1])
        if grade is None:
            raise InputError(
                "“{text}” names no grade. Begin each line of the marking guide with one, as in “1: names the city”.",
                text=line[:MAX_QUOTED],
            )
        entries.setdefault(grade, []).append(entry[2] if entry else line)
    joined = {grade: " ".join(lines).strip() for grade, lines in entries.items()}
    return tuple(sorted((grade, earns) for grade, earns in joined.items() if earns))


def guide_text(guide: Guide, language: str = "en") -> str:
    """Write a guide as `parse_guide` reads it, with the highest grade first."""
    return "\n".join(f"{decimal_sign(format_number(grade), language)}: {earns}" for grade, earns in reversed(guide))


def check_guide(guide: Guide, scale: Scale) -> None:
    if strays := [grade for grade, _ in guide if grade not in scale.grades]:
        raise InputError(
            "The marking guide names the grade {grade}, which is not on the scale {scale}. Correct one of them.",
            grade=strays[0],
            scale=scale,
        )

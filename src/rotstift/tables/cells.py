"""What programs wrap around a cell's text: formula masks, HTML, dates."""

import html
import re
from collections.abc import Collection
from functools import lru_cache
from html.parser import HTMLParser

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r\n])")
_HARMLESS = re.compile(r"-|[-+][\d.,]+")
_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(br|hr) ?/?>|<(img|audio) [^<>]*=|^\s*<(p|div)[ >]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_BLOCKS = frozenset({"p", "div", "br", "hr", "li", "tr", "td", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"})
_INLINE = re.compile(r"a|b|i|u|s|em|strong|span|font|su[bp]|[ou]l|img|audio|video|source|code|table|tbody|th|o:p")

_MONTHS = ("jan", "feb", "m[aä]r", "apr", "ma[iy]", "jun", "jul", "aug", "sep", "o[ck]t", "nov", "de[cz]")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?")
_DATES = (
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{2,4})"),
    re.compile(r"(?P<day>\d\d?)\.? (?P<month>[a-zä]+)\.? (?P<year>\d{4})"),
    re.compile(r"(?P<month>[a-z]{3,9}) (?P<day>\d\d?),? (?P<year>\d{4})"),
)


def mask(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text. Text that looks masked gets another, to be reversible."""
    return "'" + text if _FORMULA.match(text) else text


def unmask(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_masked(column: Collection[str]) -> bool:
    """A writer that masks does so throughout: beside a bare `=1+1`, the apostrophe in `'=2` was typed."""
    formulas = [text for text in filter(_FORMULA.match, column) if not _HARMLESS.fullmatch(text)]
    return bool(formulas) and all(text.startswith("'") for text in formulas)


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.hidden = tag in ("style", "script")
        if tag in _BLOCKS:
            self.parts.append("\n")
        elif not (self.hidden or attrs or _INLINE.fullmatch(tag)):
            self.parts.append(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False
        self.parts.append("\n" * (tag in _BLOCKS))

    def handle_data(self, data: str) -> None:
        self.parts.append("" if self.hidden else data)


def without_entities(text: str) -> str:
    """Only whole entities are decoded: `html.unescape` alone would turn a typed `Lust&not` into `Lust¬`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def without_html(text: str) -> str:
    """The text that a browser would show. Text with no markup, such as `a < b`, keeps its signs."""
    if not _MARKUP.search(text):
        return without_entities(text)
    parser = _Text()
    parser.feed(text.replace("<![", "&lt;!["))  # the parser asserts on a malformed marked section
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(parser.parts).split("\n"))))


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

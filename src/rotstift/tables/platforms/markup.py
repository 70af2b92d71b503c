"""The HTML that some platforms wrap around a response."""

import html
import re
from html.parser import HTMLParser

_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(br|hr) ?/?>|<(img|audio) [^<>]*=|^\s*<(p|div)[ >]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_BLOCKS = frozenset({"p", "div", "br", "hr", "li", "tr", "td", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"})
_INLINE = re.compile(r"a|b|i|u|s|em|strong|span|font|su[bp]|[ou]l|img|audio|video|source|code|table|tbody|th|o:p")


class _TextCollector(HTMLParser):
    """Collects the visible text. An unknown tag without attributes was typed, and is kept."""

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
        if tag in _BLOCKS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.parts.append(data)


def without_entities(text: str) -> str:
    """Decode whole entities only: `html.unescape` alone would turn a typed `Lust&not` into `Lust¬`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def without_html(text: str) -> str:
    """Return the text that a browser would show. Text with no markup, such as `a < b`, keeps its signs."""
    if not _MARKUP.search(text):
        return without_entities(text)
    parser = _TextCollector()
    parser.feed(text.replace("<![", "&lt;!["))  # the parser asserts on a malformed marked section
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(parser.parts).split("\n"))))

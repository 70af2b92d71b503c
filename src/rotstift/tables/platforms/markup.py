"""The HTML that some platforms wrap around an answer."""

import html
import re
from html.parser import HTMLParser

_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(br|hr) ?/?>|<(img|audio) [^<>]*=|^\s*<(p|div)[ >]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_BLOCKS = frozenset({"p", "div", "br", "hr", "li", "tr", "td", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"})
_INLINE = re.compile(r"a|b|i|u|s|em|strong|span|font|su[bp]|[ou]l|img|audio|video|source|code|table|tbody|th|o:p")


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

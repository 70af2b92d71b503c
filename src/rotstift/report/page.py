"""The frame of every report: sections of paragraphs, tables and plots, as one self-contained page or as plain text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from rotstift.messages import Message, decimal_sign
from rotstift.records import format_number
from rotstift.report.plots import Plot

if TYPE_CHECKING:
    from jinja2 import Template


class Number(Message):
    """A number in the reader's notation, in a cell or as a value of a message. None and NaN are a dash."""

    __slots__ = ("digits", "number", "percent")

    def __init__(self, number: float | None, digits: int = 2, *, percent: bool = False) -> None:
        super().__init__("", number=number, digits=digits, percent=percent)
        self.number, self.digits, self.percent = number, digits, percent

    @classmethod
    def at_least(cls, share: float, digits: int = 0) -> "Number":
        """A percentage, rounded down: 94.96% must not look like a target of 95% that is met."""
        scale = 10 ** (digits + 2)
        return cls(share if math.isnan(share) else math.floor(share * scale + 1e-9) / scale, digits, percent=True)

    @classmethod
    def exact_percent(cls, share: float) -> "Number":
        """A percentage that someone chose, such as a target, with the decimals that it has: 95%, 99.5%."""
        _, _, decimals = format_number(100 * share).partition(".")
        return cls(share, len(decimals), percent=True)

    def text(self, language: str = "en") -> str:
        if self.number is None or math.isnan(self.number):
            return "–"
        rounded = round(self.number * (100 if self.percent else 1), self.digits) + 0.0
        written = decimal_sign(f"{rounded:_.{self.digits}f}", language).replace("_", "." if language == "de" else ",")
        return written.replace("-", "−") + (
            "" if not self.percent else "\N{NO-BREAK SPACE}%" if language == "de" else "%"
        )


class Numerals(Message):
    """Grades that are already written out, such as `0; 0.5; 1`, with the reader's decimal sign."""

    __slots__ = ()

    def __init__(self, written: str) -> None:
        super().__init__("", written=written)

    def text(self, language: str = "en") -> str:
        return decimal_sign(str(self.values["written"]), language)


Text = Message | str


@dataclass(frozen=True, slots=True)
class Cell:
    """A value with more to it: a `detail` in small print, a `flag` for a missed limit, a `note` under the table."""

    value: Text
    detail: Text = ""
    flag: bool = False
    note: Message | None = None


@dataclass(frozen=True, slots=True)
class Table:
    """The first cell of a row is its heading. Columns that hold a `Number` are set to the right."""

    caption: Text
    headers: Sequence[Text]
    rows: Sequence[Sequence[Cell | Text]]

    def cells(self) -> list[list[Cell]]:
        return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows]

    def numeric(self) -> list[bool]:
        columns = zip(*self.cells(), strict=True) if self.rows else [()] * len(self.headers)
        return [any(isinstance(cell.value, Number) for cell in column) for column in columns]

    def notes(self) -> list[Message]:
        return list(dict.fromkeys(cell.note for row in self.cells() for cell in row if cell.note))

    def text(self, language: str = "en") -> str:
        """The table for a terminal."""
        notes = self.notes()

        def plain(cell: Cell) -> str:
            marks = ("! " if cell.flag else "", f" [{notes.index(cell.note) + 1}]" if cell.note else "")
            detail = f" ({translate(cell.detail, language)})" if cell.detail else ""
            return printable(marks[0] + translate(cell.value, language) + detail + marks[1])

        rows = [[plain(cell) for cell in row] for row in [list(map(Cell, self.headers)), *self.cells()]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        formats = [f"{'>' if right else '<'}{width}" for right, width in zip(self.numeric(), widths, strict=True)]
        lines = ["  " + "  ".join(map(format, row, formats)).rstrip() for row in rows]
        footnotes = [f"  [{number}] {note.text(language)}" for number, note in enumerate(notes, 1)]
        return "\n".join([translate(self.caption, language), *lines, *footnotes])


@dataclass(frozen=True, slots=True)
class Bullets:
    """A list under a `lead` in bold."""

    entries: Sequence[Text]
    lead: Text = ""


@dataclass(frozen=True, slots=True)
class Headlines:
    """The few figures that a reader takes away, in large type: (label, figure)."""

    entries: Sequence[tuple[Text, Cell]]


@dataclass(frozen=True, slots=True)
class SideBySide:
    plots: Sequence[Plot]


Block = Text | Table | Plot | SideBySide | Bullets | Headlines


@dataclass(frozen=True, slots=True)
class Section:
    """A `Message` or a string among the blocks is a paragraph."""

    title: Text
    blocks: Sequence[Block]


def translate(text: Text, language: str) -> str:
    return text.text(language) if isinstance(text, Message) else text


def printable(text: str) -> str:
    """Without the control characters by which a file's text could steer a terminal, and with a minus that all have."""
    return "".join(character if character.isprintable() else " " for character in text.replace("−", "-"))


def shortened(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def render_page(title: Text, sections: Sequence[Section], language: str = "en", subtitle: Text = "") -> str:
    """One HTML file with no script and no request. All text is escaped."""
    return _template().render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        language=language,
        say=lambda text: translate(text, language),
        contents=Message("Contents"),
        flagged=Message("Outside the customary limit"),
    )


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("rotstift.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    kinds = (Table, Plot, SideBySide, Bullets, Headlines)
    environment.tests.update({kind.__name__: kind.__instancecheck__ for kind in kinds})
    return environment.get_template("page.html")

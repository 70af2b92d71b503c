"""The frame of every report: sections of paragraphs, tables and plots, as one self-contained page or as plain text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from rotstift.messages import Message, decimal_sign, notation
from rotstift.records import format_number
from rotstift.report.plots import Plot


class Number(Message):
    """A number in the reader's notation, in a cell or as a value of a message. None and NaN are a dash."""

    __slots__ = ("digits", "number", "percent")

    def __init__(self, number: float | None, digits: int = 2, *, percent: bool = False) -> None:
        super().__init__("", number=number, digits=digits, percent=percent)
        self.number, self.digits, self.percent = number, digits, percent

    @classmethod
    def at_least(cls, share: float, digits: int = 0) -> "Number":
        """Return a percentage that is rounded down: 94.96% must not look like a target of 95% that is met."""
        scale = 10 ** (digits + 2)
        return cls(share if math.isnan(share) else math.floor(share * scale + 1e-9) / scale, digits, percent=True)

    @classmethod
    def exact_percent(cls, share: float) -> "Number":
        """Return a percentage that someone chose, such as a target, with the decimals that it has: 95%, 99.5%."""
        _, _, decimals = format_number(100 * share).partition(".")
        return cls(share, len(decimals), percent=True)

    def text(self, language: str = "en") -> str:
        if self.number is None or math.isnan(self.number):
            return "–"
        signs = notation(language)
        # Adding 0 turns −0 into 0.
        rounded = round(self.number * (100 if self.percent else 1), self.digits) + 0.0
        written = f"{rounded:,.{self.digits}f}".translate(str.maketrans(".,-", f"{signs.decimal}{signs.thousands}−"))
        return written + signs.percent if self.percent else written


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
    """A table's value, with a `detail` in small print, a `flag` for a missed limit or a `note` under the table."""

    value: Text
    detail: Text = ""
    flag: bool = False
    note: Message | None = None

    def text(self, language: str = "en") -> str:
        """Write the cell for a terminal, without its note."""
        detail = f" ({translate(self.detail, language)})" if self.detail else ""
        return printable(("! " if self.flag else "") + translate(self.value, language) + detail)


@dataclass(frozen=True, slots=True)
class ReportTable:
    """A table with a caption. A row's first cell is its heading, and columns of numbers are set to the right."""

    caption: Text
    headers: Sequence[Text]
    rows: Sequence[Sequence[Cell | Text]]

    def cells(self) -> list[list[Cell]]:
        return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows]

    def numeric(self) -> list[bool]:
        """Return for each column whether it holds a `Number`."""
        columns = zip(*self.cells(), strict=True) if self.rows else [()] * len(self.headers)
        return [any(isinstance(cell.value, Number) for cell in column) for column in columns]

    def notes(self) -> list[Message]:
        return list(dict.fromkeys(cell.note for row in self.cells() for cell in row if cell.note))

    def text(self, language: str = "en") -> str:
        """Lay the table out for a terminal."""
        notes = self.notes()

        def plain(cell: Cell) -> str:
            return cell.text(language) + (f" [{notes.index(cell.note) + 1}]" if cell.note else "")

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
    """Plots that share a row of the page."""

    plots: Sequence[Plot]


Block = Text | ReportTable | Plot | SideBySide | Bullets | Headlines


@dataclass(frozen=True, slots=True)
class Section:
    """A titled run of blocks. A `Message` or a string among them is a paragraph."""

    title: Text
    blocks: Sequence[Block]


def translate(text: Text, language: str) -> str:
    return text.text(language) if isinstance(text, Message) else text


def printable(text: str) -> str:
    """Replace control characters, by which a file's text could steer a terminal, and the typographic minus."""
    return "".join(character if character.isprintable() else " " for character in text.replace("−", "-"))


def shortened(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def render_page(title: Text, sections: Sequence[Section], language: str = "en", subtitle: Text = "") -> str:
    """Return one HTML page that has no script and makes no request. All text is escaped."""
    context = {"title": title, "subtitle": subtitle, "contents": Message("Contents")}
    return _template("page.html", language).render(context, sections=sections)


def render_sections(sections: Sequence[Section], language: str = "en") -> str:
    """Return the sections as HTML for another page. All text is escaped."""
    return _template("sections.html", language).render(sections=sections)


def _template(name: str, language: str) -> Template:
    environment = Environment(
        loader=PackageLoader("rotstift.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    block_types = (ReportTable, Plot, SideBySide, Bullets, Headlines)
    environment.tests.update({block.__name__: block.__instancecheck__ for block in block_types})
    environment.globals.update(
        language=language, say=lambda text: translate(text, language), flagged=Message("Outside the customary limit")
    )
    return environment.get_template(name)

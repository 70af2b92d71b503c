"""An experiment's report, which can be written as a page or as text for a terminal."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rotstift.messages import Message
from rotstift.report.page import Block, Bullets, Headlines, ReportTable, Section, Text, render_page, translate

_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Document:
    """A titled list of sections. `details` are too long for a terminal, and appear only on the page."""

    title: Text
    subtitle: Text
    sections: Sequence[Section]
    details: Sequence[Section] = ()

    def html(self, language: str = "en") -> str:
        return render_page(self.title, [*self.sections, *self.details], language, self.subtitle)

    def text(self, language: str = "en") -> str:
        """Return the paragraphs and tables, without the plots."""
        blocks = (_plain(block, language) for section in self.sections for block in section.blocks)
        return "\n\n".join(filter(None, blocks))


def _plain(block: Block, language: str) -> str:
    if isinstance(block, ReportTable):
        return block.text(language)
    if isinstance(block, Headlines):
        return "\n".join(f"{translate(label, language)}: {cell.text(language)}" for label, cell in block.entries)
    if isinstance(block, Bullets):
        entries = (translate(entry, language) for entry in block.entries)
        return "\n".join(textwrap.fill(entry, _WIDTH, initial_indent="- ", subsequent_indent="  ") for entry in entries)
    return textwrap.fill(translate(block, language), _WIDTH) if isinstance(block, Message | str) else ""

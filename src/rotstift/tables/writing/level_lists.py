"""A printable list of the learners of each level, for those who teach the courses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jinja2

from rotstift.files import replacing
from rotstift.language.folding import folded
from rotstift.messages import Message, decimal_sign
from rotstift.records import Person, format_number
from rotstift.tables.reading.items import natural_order
from rotstift.tables.writing.class_list import LEAVES_OUT, ClassList
from rotstift.tables.writing.gradebook import left_out
from rotstift.tables.writing.occasions import occasions_of
from rotstift.tables.writing.sums import Sum

_LABELS = {
    "learner": Message("Learner"),
    "total": Message("Total"),
    "provisional": Message("provisional"),
    "why_provisional": Message("A provisional level could still change with an open check or disagreement."),
    "leaves_out": LEAVES_OUT,
}


class _LevelPage(NamedTuple):
    """The learners of one level on one occasion, in the order of their names."""

    heading: str
    occasion: str
    headcount: str
    learners: list[Person]


def write_level_lists(listed: ClassList, path: Path, language: str, inputs: Iterable[Path]) -> None:
    """Write an HTML file that prints as a page per level. Those without a total are on a last one."""

    def figure(found: Sum | None) -> str:
        return "–" if found is None or found.ungraded else decimal_sign(format_number(found.points), language)

    source = files(__package__).joinpath("level_lists.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        language=language,
        labels={name: label.text(language) for name, label in _LABELS.items()},
        listed=listed,
        pages=_pages(listed, language),
        leaves_out=bool(left_out(listed)),
        figure=figure,
    )
    with replacing(path, inputs) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _pages(listed: ClassList, language: str) -> Iterator[_LevelPage]:
    totals, unplaced = listed.sums.totals, Message("No total yet")
    headings = {name: Message("Level {level}", level=name) for name in listed.level_names} or {"": Message("Learners")}
    for occasion in occasions_of(listed.people) or [""]:
        by_level: dict[str | None, list[Person]] = defaultdict(list)
        for who in sorted(
            listed.of_occasion(occasion).people, key=lambda who: natural_order(folded(who.name or who.id))
        ):
            placed = who.id in totals and not totals[who.id].ungraded
            by_level[(listed.levels or {}).get(who.id, "") if placed else None].append(who)
        for level, heading in (*headings.items(), (None, unplaced)):
            if learners := by_level[level]:
                count = Message("Learners: {n}", n=len(learners))
                yield _LevelPage(heading.text(language), occasion, count.text(language), learners)

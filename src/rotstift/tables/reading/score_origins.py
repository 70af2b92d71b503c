"""Who gave the scores in a column: people, or Rotstift itself. Every score that is read from a file passes here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rotstift.messages import Message
from rotstift.records import Source, parse_number
from rotstift.tables.reading.roles import find_column, header_key
from rotstift.tables.reading.table import Table
from rotstift.tables.reading.wide_export import our_wide_columns
from rotstift.tables.summary import listed

_SOURCES = {source.value: source for source in Source}
_OWN_SOURCES = frozenset({Source.AUTOMATIC, Source.INFERRED, Source.CARRIED, Source.PLATFORM, Source.KEY, Source.BLANK})
# Two of these betray a table of ours that has lost its column `source`. One could be anybody's.
_TELLING_COLUMNS = frozenset(
    {"confidence", "rater", "reasons", "percentwords", "percentlemmas", "ndeviations", "ungraded", "gradedsofar"}
    | {"suggested", "disputed", "provisional"}
)
_SCORER_AND_VERSION = re.compile(r"(hybrid|rules|paper-rules|neural) \d+")


class Origins(NamedTuple):
    """The rows, by position, whose score is Rotstift's `own` or was confirmed `in_groups`.

    `deduced`: the table no longer states its sources, and every score that shows no sign of a person is in `own`.
    """

    own: Sequence[int] = ()
    in_groups: Sequence[int] = ()
    deduced: bool = False


class HumanScores(NamedTuple):
    """A column's scores with None for Rotstift's own, and the positions of those that were confirmed in groups."""

    by_people: list[float | None]
    in_groups: Sequence[int]


@dataclass(slots=True)
class ScoreReader:
    """Reads people's scores from tables, and keeps count of what the user should be told."""

    passed_over: int = 0
    vouched_for: int = 0
    without_sources: dict[str, None] = field(default_factory=dict)  # files

    def read(self, table: Table, column: int, *, named: bool = False, vouched: bool = False) -> HumanScores:
        """Return the scores in a column that people gave.

        `named`: the user chose the column. `vouched`: and says that raters have checked all of `score` in place.
        """
        origins, scores = _origins(table, column, named=named), table.grades(column)
        if vouched and header_key(table.headers[column]) == "score":
            self.vouched_for += len(origins.own)
            return HumanScores(scores, origins.in_groups)
        for at in origins.own:
            scores[at] = None
        self._pass_over(table, origins)
        ours = find_column(table.headers, "score")
        if ours is not None and not named and _is_human(table.headers[column]):
            self._pass_over(table, _origins(table, ours))
        return HumanScores(scores, origins.in_groups)

    def _pass_over(self, table: Table, origins: Origins) -> None:
        self.passed_over += len(origins.own)
        if origins.deduced and origins.own:
            self.without_sources[table.file] = None

    def notes(self) -> Iterator[Message]:
        if self.without_sources:
            yield Message(
                "{files} looks like a table of Rotstift's that has lost its column “source”. "
                "A score in it counts as a person's only where the other columns show that.",
                files=listed([*self.without_sources]),
            )
        if self.passed_over:
            yield Message(
                "Scores that Rotstift itself gave, and that do not count as people's: {count}.", count=self.passed_over
            )
        if self.vouched_for:
            yield Message(
                "Scores that are marked as Rotstift's own, and count as people's only because you named their column: "
                "{count}. Unless raters have checked them all, any agreement with Rotstift comes out too high.",
                count=self.vouched_for,
            )


def _origins(table: Table, column: int, *, named: bool = False) -> Origins:
    """Find who gave a column's scores. One that the user `named` is ours only under a header that we write."""
    key = header_key(table.headers[column])
    wide = {columns.score: columns for columns in our_wide_columns(table.headers)}
    # Where `score` is gone, the column that was found in its place may be the same under a new name.
    renamed = not (named or column in wide or _is_human(key)) and find_column(table.headers, "score") is None
    sources: Sequence[Source | None] | None = None
    deduced = False
    if key == "automaticscore":
        sources = [Source.AUTOMATIC] * len(table)
    elif column in wide:
        deduced = wide[column].source is None
        sources = [Source.AUTOMATIC] * len(table) if deduced else _sources_in(table, wide[column].source)
    elif key == "score" or renamed:
        sources = _stated_sources(table)
        deduced = sources is None and _is_ours(table, column)
        if deduced:
            sources = _deduced_sources(table)
    if sources is None:
        return Origins()
    scored = [at for at, cell in enumerate(table.cells(column)) if cell.strip()]
    return Origins(
        own=[at for at in scored if sources[at] in _OWN_SOURCES],
        in_groups=[at for at in scored if sources[at] is Source.GROUP],
        deduced=deduced,
    )


def _is_human(header: str) -> bool:
    return header_key(header).startswith("human")


def _source(cell: str) -> Source | None:
    return _SOURCES.get(" ".join(cell.lower().split()))


def _sources_in(table: Table, column: int | None) -> list[Source | None]:
    cells = table.cells(column)
    sources = {cell: _source(cell) for cell in set(cells)}
    return [sources[cell] for cell in cells]


def _stated_sources(table: Table) -> list[Source | None] | None:
    """Return the column `source`, or one under another name that holds nothing but sources."""
    for at, header in enumerate(table.headers):
        if header_key(header) == "source" and any(sources := _sources_in(table, at)):
            return sources
    first_row = table.rows[0] if table.rows else ()
    for at, cell in enumerate(first_row):
        if _source(cell):
            sources = _sources_in(table, at)
            if all(sources) and (Source.AUTOMATIC in sources or Source.INFERRED in sources):
                return sources
    return None


def _is_ours(table: Table, score: int) -> bool:
    """Return whether the columns around the scores show that Rotstift wrote the table."""
    keys = list(map(header_key, table.headers))
    telling = _TELLING_COLUMNS.intersection(keys)
    # People state their confidence too, but in words or on scales such as 1 to 5.
    confidences = set(map(parse_number, filter(None, set(table.matching("confidence")))))
    if any(number is None or number > 1 for number in confidences):
        telling -= {"confidence"}
    elif confidences - {0, 1} and keys[score + 1 : score + 2] == ["confidence"]:
        return True
    return len(telling) > 1 or any(map(_SCORER_AND_VERSION.fullmatch, set(table.matching("scorer"))))


def _deduced_sources(table: Table) -> list[Source]:
    """Guess each row's source: a person's grade has a rater's name and no confidence. Groups no longer show."""
    if find_column(table.headers, "rater") is not None:
        by_person = list(map(bool, table.matching("rater")))
    elif any(confidences := table.matching("confidence")):
        responses = table.cells(table.roles().get("response"))
        by_person = [bool(text.strip()) and not sure for text, sure in zip(responses, confidences, strict=True)]
    else:
        by_person = [False] * len(table)
    return [Source.RATER if person else Source.AUTOMATIC for person in by_person]

"""What every check works with: a sample of the rows, the plan so far, and the readings that remain likely."""

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

from rotstift.messages import Message
from rotstift.tables.reading import content
from rotstift.tables.reading.plan import TablePlan
from rotstift.tables.reading.roles import (
    IGNORE,
    NAMING_ROLES,
    RESPONSE_ROLES,
)
from rotstift.tables.reading.table import Table

MOST_CHOICES = 4
SENTENCE_WORDS = 3
FEW_ROWS, SOME_ROWS, MANY_ROWS = 3, 6, 20
_SAMPLED_ROWS = 600  # from each end


class Alternative(NamedTuple):
    sentence: Message
    plan: TablePlan
    option: str


@dataclass(slots=True)
class Checker:
    """Corrects the plan of some tables with the same headers, and collects the likely readings if several remain.

    `open` has the headers whose role is only a guess.
    `settled` has those whose role the user gave.
    `decided` has `people` or `items` if the user said where those come from.
    `source` is `worksheet` or `file` where several of those hold the tables.
    """

    steps: Callable[[TablePlan], Sequence[Callable[["Checker"], None]]]
    tables: Sequence[Table]
    plan: TablePlan
    open: Collection[str]
    decided: Collection[str] = ()
    source: str = ""
    settled: Collection[str] = ()
    notes: list[Message] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)  # the table of each sampled row
    columns: dict[str, Sequence[str]] = field(default_factory=dict)  # their cells, by header

    def run(self) -> None:
        rows = list(chain.from_iterable(table.rows for table in self.tables))
        sources = list(chain.from_iterable([at] * len(table) for at, table in enumerate(self.tables)))
        if not rows or not self.open:
            return
        if len(rows) > 2 * _SAMPLED_ROWS:
            del rows[_SAMPLED_ROWS:-_SAMPLED_ROWS], sources[_SAMPLED_ROWS:-_SAMPLED_ROWS]
        self.sources = sources
        self.columns = dict(zip(self.tables[0].headers, zip(*rows, strict=True), strict=True))
        for step in self.steps(self.plan):
            if not self.alternatives:
                step(self)

    def guessed(self, *roles: str) -> list[str]:
        return [header for header in self.plan.headers(*roles) if header in self.open]

    def key(self, *roles: str) -> list[tuple[str, ...]]:
        """Return each row's cells in the columns of these roles."""
        columns = [self.columns[header] for header in self.plan.headers(*roles)]
        return list(zip(*columns, strict=True)) if columns else [()] * len(self.sources)

    def items(self) -> list[tuple[str, ...]]:
        naming = (*NAMING_ROLES, "passage") if self.plan.headers(*NAMING_ROLES) else ("trial",)
        return self.key(*naming, "box", "occasion")

    def assign(self, header: str, role: str, why: Message | None = None) -> None:
        self.plan = self.plan.with_roles({header: role})
        if why:
            self.notes.append(Message("The column “{name}” {finding}", name=header, finding=why))

    def assign_if_free(self, header: str, role: str, why: Message) -> None:
        self.assign(header, IGNORE if self.plan.headers(role) else role, why)

    def offer(self, sentence: Message, roles: dict[str, str], **origins: Any) -> None:
        """Add the reading in which these columns have these roles, and no other holds responses."""
        plan = self.plan.with_roles(
            dict.fromkeys(self.plan.headers(*RESPONSE_ROLES), IGNORE) if "response" in roles.values() else {}
        )
        options = [f"--column {_argument(f'{role}={header}')}" for header, role in roles.items()]
        options += [f"--{'items-from' if part == 'items' else part} {origin}" for part, origin in origins.items()]
        self.add(Alternative(sentence, replace(plan.with_roles(roles), **origins), " ".join(options)), roles, origins)

    def add(self, alternative: Alternative, headers: Collection[str], origins: Collection[str]) -> None:
        """Add a reading once it has passed the other checks. One that leaves a further question becomes several."""
        rest = Checker(
            self.steps,
            self.tables,
            alternative.plan,
            set(self.open) - set(headers),
            {*self.decided, *origins},
            self.source,
            self.settled,
        )
        rest.run()
        self.alternatives += [
            Alternative(
                Message("{first} {second}", first=alternative.sentence, second=sentence),
                plan,
                f"{alternative.option} {option}",
            )
            for sentence, plan, option in rest.alternatives
        ] or [alternative._replace(plan=rest.plan)]

    def by_typed_text(self, headers: Sequence[str]) -> list[str]:
        """Return the columns that hold typed text, the one with the most first."""
        amounts = {header: content.typed_text(self.columns[header]) for header in headers}
        return sorted(filter(amounts.__getitem__, headers), key=amounts.__getitem__, reverse=True)


def _argument(text: str) -> str:
    """Quote an argument in the way that the shells of Windows and Unix share, where there is one."""
    if re.fullmatch(r"[\w=.:-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`\\!]', text) else f'"{text}"'

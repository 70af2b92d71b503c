"""The options by which a command reuses earlier projects, and its account of which item is which."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rotstift.cli.options import together

if TYPE_CHECKING:
    from rotstift.project import Project
    from rotstift.project.bank.report import SittingMatches

_ID_CHARACTERS = 60

match_option = click.option(
    "--match",
    "pairs",
    multiple=True,
    metavar="ITEM=EARLIER",
    help="Say which earlier item an item is; ITEM= for none. Among several sittings: ITEM=TITLE:EARLIER.",
)
# Gives a command the keyword arguments reuse and pairs.
reuse_options = together(
    click.option(
        "--reuse",
        multiple=True,
        type=click.Path(dir_okay=False, path_type=Path),
        help="An earlier project, whose questions and decisions come along. It can be given several times.",
    ),
    match_option,
)


def reuse_earlier(project: "Project", paths: Sequence[Path], pairs: Sequence[str]) -> None:
    """Do what the options say, and print the matching."""
    if paths or pairs:
        change_matching(project, paths, pairs)
        click.echo(describe_matching(project), err=True)


def change_matching(project: "Project", paths: Sequence[Path], pairs: Sequence[str]) -> None:
    from rotstift.project import bank

    bank.reuse(project, *paths)
    sittings = bank.matches(project)
    chosen: list[dict[str, str | None]] = [{} for _ in sittings]
    for pair in pairs:
        item, wanted = _split(pair, [sheet.item.id for sheet in project.sheets.values()])
        for at, earlier in _meant(wanted, sittings):
            chosen[at][item] = earlier
    for found, items in zip(sittings, chosen, strict=True):
        if items:
            bank.match(project, found.sitting, items)


def _split(pair: str, items: Sequence[str]) -> tuple[str, str]:
    """Return the two sides of ITEM=EARLIER. An item's id may hold the sign too."""
    item = max((item for item in items if pair.startswith(f"{item}=")), key=len, default=None)
    if item is None:
        raise click.BadParameter(f"“{pair}” does not begin with an item of this project and =.", param_hint="--match")
    return item, pair[len(item) + 1 :]


def _meant(wanted: str, sittings: Sequence["SittingMatches"]) -> list[tuple[int, str | None]]:
    """Return the position of each sitting that the right side of a pair speaks of, with its item's id or None."""
    if not wanted and sittings:
        return [(at, None) for at in range(len(sittings))]
    meant = [
        (at, earlier)
        for at, found in enumerate(sittings)
        for earlier in (None, *(item.id for item in found.items))
        if wanted in (earlier, f"{found.sitting.title}:{earlier or ''}")
    ]
    if not meant:
        raise click.BadParameter(f"No reused sitting has an item “{wanted}”.", param_hint="--match")
    if len(meant) > 1:
        example = f"{sittings[meant[0][0]].sitting.title}:{wanted}"
        raise click.BadParameter(f"Several sittings have an item “{wanted}”. Write “{example}”.", param_hint="--match")
    return meant


def describe_matching(project: "Project") -> str:
    from rotstift.project import bank
    from rotstift.report.page import printable, shortened

    lines, sittings = [], bank.matches(project)
    for found in sittings:
        lines.append(f"From “{found.sitting.title}”:")
        for row in found.matches:
            here, earlier = (
                shortened(item.id, _ID_CHARACTERS) if item else "–" for item in (row.sheet.item, row.earlier)
            )
            lines.append(" ".join([f"  {here} = {earlier} ({row.label})", *map(str, row.notes())]))
        lines += map(str, found.notes())
    if any(row.evidence not in ("same", "chosen") for found in sittings for row in found.matches):
        lines.append("Confirm or correct a match with --match ITEM=EARLIER, or on the page Question bank.")
    return "\n".join(map(printable, lines)) or "This project reuses no earlier sitting."

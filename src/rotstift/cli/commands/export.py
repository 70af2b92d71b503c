"""`rotstift export`: a project's grades as a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rotstift.cli.progress import progress_bar
from rotstift.messages import INTERFACE_LANGUAGES
from rotstift.records import Missing
from rotstift.tables import EXPORTS, quoted

if TYPE_CHECKING:
    from rotstift.project import Project
    from rotstift.project.grading.sheet import Sheet

_LAYOUTS = {name: str(export.description) for name, export in EXPORTS.items()}
_LAYOUTS["pseudonyms"] = "The whole project, with pseudonyms for the learners"


@click.command(epilog="\b\nLayouts:\n" + "\n".join(f"  {name:11}{text}" for name, text in _LAYOUTS.items()))
@click.argument("path", metavar="PROJECT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="A .csv or .xlsx file, for tables."
)
@click.option("--layout", type=click.Choice(list(_LAYOUTS)), default="long", show_default=True, help="See below.")
@click.option("--german-excel", is_flag=True, help="A CSV with semicolons and decimal commas.")
@click.option("--language", type=click.Choice(INTERFACE_LANGUAGES), default="en", help="Of feedback, lists and steps.")
@click.option("--occasion", default="", help="The one whose totals go to a gradebook. By default, the latest.")
@click.option(
    "--keep", multiple=True, metavar="COLUMN", help="An own column that stays with the pseudonyms. May be repeated."
)
@click.option(
    "--accept",
    multiple=True,
    metavar="ITEM",
    help="Let the suggestions of an item that is not done count as grades. This is logged. May be repeated.",
)
@click.option("--accept-all", is_flag=True, help="Accept every item that is held back.")
@click.option(
    "--missing",
    type=click.Choice([meaning.value for meaning in Missing]),
    help="What it means that a learner has no row for an item: open (no total), blank, or unasked. This is kept.",
)
def command(
    path: Path,
    output: Path,
    layout: str,
    german_excel: bool,
    language: str,
    occasion: str,
    keep: Sequence[str],
    accept: Sequence[str],
    accept_all: bool,
    missing: str | None,
) -> None:
    """Write a grade per response with its source, and totals per person.

    The inferred grades of an item that is not done are suggestions, and count as ungraded until you accept them.

    For Moodle and Canvas, the steps of the upload are printed.

    The project keeps a snapshot of what was sent. What has moved since the last export in the same layout is listed in
    a second file beside the output.
    """
    from rotstift.project import Project, moves, privacy
    from rotstift.project.sending import exports
    from rotstift.report.page import printable

    changing = bool(accept or accept_all or missing)
    if (changing or occasion) and layout == "pseudonyms":
        raise click.UsageError("--accept, --accept-all, --missing and --occasion do not go with --layout pseudonyms.")
    if keep and layout != "pseudonyms":
        raise click.UsageError("--keep goes only with --layout pseudonyms.")
    # A page that is open would not learn of the change, so it is made there or once the page is closed.
    with Project(path, shared=not changing, upgrade=layout != "pseudonyms") as project:
        if layout == "pseudonyms":
            privacy.pseudonymise(project, output, keep=keep)
            if dropped := [header for header in privacy.own_headers(project) if header not in keep]:
                click.echo(f"The copy lacks your own columns {quoted(dropped)}. --keep COLUMN keeps one.", err=True)
            return
        exports.check_path(project, output, layout)
        with progress_bar("Preparing") as progress:
            project.prepare(progress)
        if accept_all:
            accept = [*(sheet.item.id for sheet in exports.held_back(project)), *accept]
        _accept(project, accept)
        if missing:
            project.configure(missing=missing)
        receipt = exports.export(
            project, output, layout, german_excel=german_excel, language=language, occasion=occasion
        )
    for note in receipt.notes:
        click.echo(str(note), err=True)
    click.echo(f"Wrote {output}.", err=True)
    for number, step in enumerate(receipt.steps, 1):
        click.echo(printable(f"{number}. {step.text.text(language)}"))
        for entry in step.entries:
            click.echo(printable(f"     {entry.text(language)}"))
    if receipt.moves:
        moved = output.with_name(f"{output.stem}.moved-{receipt.snapshot}.csv")
        moves.write(receipt.moves, moved, german_excel=german_excel)
        learners = len({move.student for move in receipt.moves})
        click.echo(
            f"Learners who are new or have moved since the last export in this layout: {learners}. See {moved}.",
            err=True,
        )


def _accept(project: "Project", items: Sequence[str]) -> None:
    """Accept the items' suggestions. All are looked up first, so that a mistyped one changes nothing."""
    from rotstift.project import acceptance

    for sheet in [_named(project, item) for item in dict.fromkeys(items)]:
        if sheet.item.included and (count := sheet.grades.suggestions):
            acceptance.accept(project, sheet)
            click.echo(f"Accepted item “{sheet.item.id}” as it stands. Suggestions that now count: {count}.", err=True)
        else:
            click.echo(f"Item “{sheet.item.id}” has no suggestions to accept.", err=True)


def _named(project: "Project", item: str) -> "Sheet":
    from rotstift.project.sending import exports

    if any(sheet.item.id == item for sheet in project.sheets.values()):
        return project.sheet(item)
    held_back = ", ".join(f"“{sheet.item.id}”" for sheet in exports.held_back(project)) or "none"
    raise click.UsageError(
        f"This project has no item “{item}”. Items that are held back: {held_back}. --accept-all accepts them all."
    )

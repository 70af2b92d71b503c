"""`rotstift export`: a project's grades as a file."""

from pathlib import Path

import click

from rotstift.cli.progress import progress_bar
from rotstift.messages import INTERFACE_LANGUAGES
from rotstift.tables import EXPORTS, check_suffix

_LAYOUTS = {name: str(export.description) for name, export in EXPORTS.items()}
_LAYOUTS["pseudonyms"] = "The whole project, with pseudonyms for the learners"


@click.command("export", epilog="\b\nLayouts:\n" + "\n".join(f"  {name:11}{text}" for name, text in _LAYOUTS.items()))
@click.argument("path", metavar="PROJECT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="A .csv or .xlsx file, for tables."
)
@click.option("--layout", type=click.Choice(list(_LAYOUTS)), default="long", show_default=True, help="See below.")
@click.option("--german-excel", is_flag=True, help="A CSV with semicolons and decimal commas.")
@click.option("--language", type=click.Choice(INTERFACE_LANGUAGES), default="en", help="Of the feedback.")
def command(path: Path, output: Path, layout: str, german_excel: bool, language: str) -> None:
    """Write a grade per response with its source, and totals per person.

    The project keeps a snapshot of what was sent. Grades that have moved since the last export are listed in a second
    file beside the output.
    """
    from rotstift.project import Project, exports, moves, privacy

    with Project(path, shared=True, upgrade=layout != "pseudonyms") as project:
        if layout == "pseudonyms":
            privacy.pseudonymise(project, output)
            return
        check_suffix(output, EXPORTS[layout].suffixes)
        with progress_bar("Preparing") as progress:
            project.prepare(progress)
        receipt = exports.export(project, output, layout, german_excel=german_excel, language=language)
    for note in receipt.notes:
        click.echo(str(note), err=True)
    click.echo(f"Wrote {output}.", err=True)
    if receipt.moves:
        moved = output.with_name(f"{output.stem}.moved-{receipt.snapshot}.csv")
        moves.write(receipt.moves, moved, german_excel=german_excel)
        click.echo(f"Grades that moved since the last export: {len(receipt.moves)}. They are in {moved}.", err=True)

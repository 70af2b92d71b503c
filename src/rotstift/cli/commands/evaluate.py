"""`rotstift evaluate`: the validity report for a table or a project."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rotstift.cli.languages import language_option
from rotstift.cli.progress import progress_bar
from rotstift.cli.reporting import check_report, write_report
from rotstift.files import is_database
from rotstift.language.text import normalise
from rotstift.messages import INTERFACE_LANGUAGES
from rotstift.records import Scale
from rotstift.tables import read_table

if TYPE_CHECKING:
    from rotstift.report.ratings import Ratings


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--gold", metavar="COLUMN", help="The human scores. Required for a table.")
@click.option("--predicted", metavar="COLUMN", help="The machine scores. Required for a table.")
@click.option("--second", metavar="COLUMN", multiple=True, help="A further rater's scores. May be repeated.")
@click.option("--student", metavar="COLUMN", help="Who gave the response.")
@click.option("--item", metavar="COLUMN", help="The question or stimulus that it belongs to.")
@click.option("--group", metavar="COLUMN", help="The groups to compare, such as first language.")
@click.option(
    "--scale",
    metavar="[ITEM=]GRADES",
    multiple=True,
    help='The scale of all items, such as 0-4, or of one, such as "Q3=0; 0.5; 1". May be repeated.',
)
@click.option(
    "--best",
    type=click.Choice(["lowest", "highest"]),
    help="Which grade is the best, where a scale such as 1-6 leaves that open.",
)
@click.option("--no-deviations", is_flag=True, help="Do not analyse the responses of a table with a stimulus column.")
@click.option("--rubric", metavar="NAME|PATH", help="The rubric that names the deviations.  [default: weit]")
@click.option("--scorer", metavar="NAME", help="The scorer that finds the deviations.  [default: rules]")
@language_option
@click.option("--report-language", type=click.Choice(INTERFACE_LANGUAGES), default="en", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON instead of the summary.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write the full report to this HTML file.")
def command(file: Path, output: Path | None, as_json: bool, report_language: str, **options: Any) -> None:
    """Compare machine scores with human scores, in a table with a row per response or in a project.

    Columns for further raters, people, items and groups are guessed from their headers, and the summary names those
    that were used. An empty name, as in --second=, switches a guess off.
    """
    from rotstift.report.validity import evaluate, render_validity

    if output:
        check_report(output, [file])
    validity = evaluate(_from_project(file, options) if is_database(file) else _from_table(file, options))
    if output:
        write_report(output, render_validity(validity, report_language), [file])
    click.echo(validity.to_json(report_language) if as_json else validity.summary(report_language))
    if output:
        click.echo(f"Wrote {output}", err=True)


def _from_project(file: Path, options: dict[str, Any]) -> "Ratings":
    from rotstift.project import Project
    from rotstift.project.validity import ratings

    if given := [name for name, value in options.items() if value]:
        raise click.UsageError(f"A project knows its scores and settings. Leave out --{given[0].replace('_', '-')}.")
    with Project(file, shared=True, upgrade=False) as project, progress_bar("Preparing") as progress:
        project.prepare(progress)
        return ratings(project)


def _from_table(file: Path, options: dict[str, Any]) -> "Ratings":
    from rotstift.report.validity.reading.imitations import with_deviations
    from rotstift.report.validity.reading.table import Choices, read_ratings

    table = read_table(file)
    if not options["gold"] or not options["predicted"]:
        raise click.UsageError(
            f"Name the human scores with --gold and the machine's with --predicted. "
            f"The columns are: {', '.join(map(repr, table.headers[:30]))}."
        )
    scales = {}
    for stated in options["scale"]:
        item, _, grades = stated.rpartition("=")
        scales[normalise(item)] = Scale.parse(grades)
    columns = {name: options[name] for name in ("gold", "predicted", "student", "item", "group")}
    choices = Choices(
        **columns,
        second=options["second"] or None,
        scale=scales.pop("", None),
        scales=scales,
        lower_is_better={"lowest": True, "highest": False}.get(options["best"]),
    )
    ratings = read_ratings(table, choices)
    if options["no_deviations"]:
        return ratings
    with progress_bar("Finding deviations") as progress:
        return with_deviations(ratings, table, options["rubric"], options["language"], options["scorer"], progress)

"""`rotstift analyse`: the test's own statistics, for a project or a table of scores."""

import json
from pathlib import Path

import click

from rotstift.cli.reporting import check_report, write_report
from rotstift.files import check_output
from rotstift.messages import INTERFACE_LANGUAGES

_PATH = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--student", metavar="COLUMN", help="Whose score it is.")
@click.option("--item", metavar="COLUMN", help="The item that it belongs to.")
@click.option("--score", metavar="COLUMN", help="The score.")
@click.option("--occasion", metavar="COLUMN", help="Pre-test or post-test. An empty name switches the guess off.")
@click.option("--own", metavar="COLUMN", multiple=True, help="In a matrix, numbers that are no item. May be repeated.")
@click.option("--report-language", type=click.Choice(INTERFACE_LANGUAGES), default="en", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON instead of the summary.")
@click.option("--abilities", type=_PATH, help="Write each learner's total, ability and error to this table.")
@click.option("-o", "--output", type=_PATH, help="Write the full report, with the Rasch model, to this HTML file.")
def command(
    file: Path,
    own: tuple[str, ...],
    report_language: str,
    as_json: bool,
    abilities: Path | None,
    output: Path | None,
    **named: str | None,
) -> None:
    """Show how reliable a test is and which items are poor, from its scores alone.

    FILE is a project, a table with the columns student, item and score, or a table with a row per learner and a
    column per item. Further columns are compared with the totals.
    """
    from rotstift.project.analysis import analyse
    from rotstift.report.analysis.abilities import write_abilities
    from rotstift.report.analysis.sections import document

    if output:
        check_report(output, [file])
    if abilities:
        check_output(abilities, [file])
    analysis = analyse(file, columns={role: name for role, name in named.items() if name is not None}, own=own)
    report = document(analysis)
    if abilities:
        write_abilities(analysis, abilities, file)
    if output:
        write_report(output, report.html(report_language), [file])
    click.echo(json.dumps(analysis.to_dict(), allow_nan=False) if as_json else report.text(report_language))
    for written in filter(None, (abilities, output)):
        click.echo(f"Wrote {written}", err=True)

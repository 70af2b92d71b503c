"""`rotstift status`: where a project stands."""

from pathlib import Path

import click

from rotstift.cli.progress import progress_bar


@click.command("status")
@click.argument("path", metavar="PROJECT", type=click.Path(dir_okay=False, path_type=Path))
def command(path: Path) -> None:
    """Show each item's progress, the audits' bounds, and the placement."""
    from rotstift.project import Project, audits
    from rotstift.project.levels import place_learners
    from rotstift.report.page import Number, Table, Text, shortened

    with Project(path, shared=True, upgrade=False) as project:
        with progress_bar("Preparing") as progress:
            project.prepare(progress)
        counts = ("single", "disputed", "unsure")
        rows: list[list[Text]] = [
            [
                shortened(sheet.item.id, 40),
                *(Number(count, 0) for count in (len(sheet.answers), *map(len, map(sheet.having, counts)))),
                Number(sheet.status.expected_accuracy, 1, percent=True),
                "done" if sheet.status.done else f"about {sheet.status.left} to go",
            ]
            for sheet in project.included
        ]
        headers = ["item", "answers", "decided", "disputed", "unsure", "expected accuracy", ""]
        click.echo(Table(project.settings.title, headers, rows).text())
        for claim in audits.claims(project):
            if claim.audit.passed:
                bound = Number.at_least(claim.bound_now, 1)
                click.echo(
                    f"Audit {claim.audit.design.attempt}, of {len(claim.audit.design.items)} items: with 95% "
                    f"confidence, at least {bound} of their responses have the right grade."
                )
            else:
                click.echo(f"Audit {claim.audit.design.attempt} did not pass.")
        if project.settings.cuts:
            levels = place_learners(project)
            misplaced = levels.placement.expected_misplaced
            click.echo(f"Learners expected to be on the wrong level: {misplaced:.1f} of {len(levels.people)}.")

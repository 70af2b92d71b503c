"""`rotstift status`: where a project stands."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rotstift.cli.progress import progress_bar
from rotstift.language.items import stored_languages
from rotstift.tables.summary import quoted

if TYPE_CHECKING:
    from rotstift.project import Project
    from rotstift.project.grading.sheet import Sheet


@click.command()
@click.argument("path", metavar="PROJECT", type=click.Path(dir_okay=False, path_type=Path))
def command(path: Path) -> None:
    """Show each item's progress, the audits' bounds, and the placement."""
    from rotstift.project import Project, audits, double_rating, provisional
    from rotstift.project.levels import place_learners
    from rotstift.report.page import Number, ReportTable, Text, printable, shortened

    with Project(path, shared=True, upgrade=False) as project:
        with progress_bar("Preparing") as progress:
            project.prepare(progress)
        not_checked = audits.not_checked(project)
        rows: list[list[Text]] = [
            [
                shortened(sheet.item.id, 40),
                Number(len(sheet.answers), 0),
                Number(len(sheet.graded_singly), 0),
                Number(len(sheet.disputed), 0),
                Number(len(sheet.put_off), 0),
                Number(
                    None if sheet in not_checked or sheet.kind.by_key else sheet.status.expected_accuracy,
                    1,
                    percent=True,
                ),
                _progress(sheet, checked=sheet not in not_checked),
            ]
            for sheet in project.included
        ]
        headers = ["item", "answers", "decided", "disputed", "unsure", "expected accuracy", ""]
        click.echo(ReportTable(project.settings.title, headers, rows).text())
        for line in _open_questions(project):
            click.echo(printable(line))
        for claim in audits.claims(project):
            audit = claim.audit
            name = f"Audit {audit.design.attempt}, of {len(audit.design.items)} items"
            if audit.passed:
                bound = Number.at_least(claim.bound_now, 1)
                click.echo(f"{name}: with 95% confidence, at least {bound} of their responses have the right grade.")
            else:
                ended = "was given up" if audit.outcome and audit.outcome.bound is None else "failed"
                click.echo(f"{name}, {ended}.")
        if under_way := audits.progress(project):
            rest = "the end is not in sight" if under_way.rest is None else f"about {under_way.rest} to go"
            click.echo(f"An audit is under way: {under_way.graded} answers graded, {rest}.")
        elif not_checked:
            click.echo("A blind sample on the page Audit checks the automatic scores.")
        for sentence in double_rating.agreement(project).sentences():
            click.echo(str(sentence))
        if project.settings.cuts:
            levels = place_learners(project)
            click.echo(f"Learners expected to be on the wrong level: {levels.misplaced:.1f} of {levels.placed.sum()}.")
            for open_check in provisional.open_checks(project).lines():
                click.echo(str(open_check))


def _progress(sheet: "Sheet", *, checked: bool) -> str:
    if not checked:
        return "scored, not checked" + ("" if sheet.status.done else f", about {sheet.status.left} to review")
    if sheet.status.done:
        return "done"
    accepted = ", accepted as it stands" if sheet.acceptance else ""
    suggestions = f", suggestions that do not count yet: {sheet.grades.suggestions}" if sheet.grades.suggestions else ""
    return f"about {sheet.status.left} to go{accepted}{suggestions}"


def _open_questions(project: "Project") -> Iterator[str]:
    """Yield a line for each thing that the owner should settle or know: languages, scales, scorer versions."""
    from rotstift.project import bank
    from rotstift.project.recordings.status import about_recordings
    from rotstift.project.sending.exports import missing_points

    yield from map(str, bank.warnings(project))
    if about_points := missing_points(project):
        yield str(about_points)
    yield from map(str, about_recordings(project))
    languages = stored_languages((sheet.item for sheet in project.included), project.settings.language)
    yield from map(str, languages.notes())
    if languages.unclear:
        yield f"The language of {quoted(languages.unclear)} is unclear. Name it with rotstift grade --language."
    if marks := [sheet.item.id for sheet in project.included if sheet.scale.direction_unclear]:
        yield f"Blanks have no grade until you say on the page Items which mark is the best: {quoted(marks)}."
    if unmeasured := [sheet.item.id for sheet in project.included if sheet.kind.caveat(sheet.item, project.settings)]:
        yield f"The scorer's accuracy is unmeasured for the rubric and language of {quoted(unmeasured)}."
    for sheet in project.included:
        if len(sheet.scorer_versions) > 1:
            yield f"Item {sheet.item.id} was scored by {' and '.join(sheet.scorer_versions)}. See the overview."

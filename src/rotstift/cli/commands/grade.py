"""`rotstift grade`: the grading page for a file or a project."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rotstift.cli.reading import read_files, reading_options
from rotstift.cli.serving import serve_page, serving_options, take_settings
from rotstift.files import is_database

if TYPE_CHECKING:
    from rotstift.project import Project

_READING = ("items", "columns", "attempts", "scale")
_CHANGES_SHOWN = 50


@click.command("grade")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option("--use-scores", is_flag=True, help="Count the file's score column as decisions, not only as gold.")
@click.option(
    "--reuse",
    type=click.Path(dir_okay=False, path_type=Path),
    help="An earlier project, whose decisions on the same questions count here too.",
)
@reading_options
@serving_options
def command(files: tuple[Path, ...], use_scores: bool, reuse: Path | None, **options: Any) -> None:
    """Grade in the browser.

    FILES are exports, a folder of them, or a project. The project is named after the first file and lies in the
    current folder. The same command continues it later, and a later export adds the latecomers. Without FILES, a start
    page takes one.
    """
    from rotstift.project import Project, transfer
    from rotstift.project.store import SUFFIX

    settings, reading = take_settings(options), {name: options.pop(name) for name in _READING}
    path: Path | None = options["path"]
    given = files
    if path is None and files and (files[0].suffix == SUFFIX or is_database(files[0])):
        path, files = files[0], files[1:]
    elif files:
        path = path or Path(files[0].resolve().stem + SUFFIX)
        if not path.exists():
            sitting = read_files(files, **reading)
            Project.create(path, sitting, scores_from=files[0].name * use_scores, **settings).close()
            files = ()
    elif path is None or not path.exists():
        serve_page(None, options, settings)
        return
    with Project(path) as project:
        project.configure(**settings)
        if files:
            _add(project, files, reading, use_scores, named=options["path"] is not None or path in given)
        if reuse:
            click.echo(str(transfer.seed(project, reuse).summary()), err=True)
        serve_page(project, options, settings)


def _add(
    project: "Project", files: tuple[Path, ...], reading: dict[str, Any], use_scores: bool, *, named: bool
) -> None:
    from rotstift.project import importing
    from rotstift.report.page import printable, shortened

    redefine = reading["items"] is not None or reading["scale"] is not None
    sitting = read_files(files, **reading)
    # Platforms give every export of a test the same file name, also next term's.
    if not named and importing.preview(project.store, sitting).people == len(sitting.people):
        raise click.ClickException(
            f"{project.path} exists already, and has none of the people in this file. "
            f"Give --project with a new name, or --project {project.path} to add them to it."
        )
    changes = project.add(sitting, scores_from=files[0].name * use_scores, redefine=redefine)
    click.echo(str(changes.summary()), err=True)
    for student, item, before, after in changes.changed[:_CHANGES_SHOWN]:
        click.echo(printable(f"  {student}, item {item}: “{shortened(before)}” is now “{shortened(after)}”"), err=True)
    if len(changes.changed) > _CHANGES_SHOWN:
        click.echo("  … Each learner's page shows the answer that was replaced.", err=True)

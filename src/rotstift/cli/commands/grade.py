"""`rotstift grade`: the grading page for a file or a project."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from rotstift.cli.languages import check_stimulus_languages
from rotstift.cli.reading import read_files, reading_options, say_if_unscored
from rotstift.cli.reusing import reuse_earlier, reuse_options
from rotstift.cli.serving import pop_project_settings, serve_page, serving_options
from rotstift.files import is_database
from rotstift.language.items import choose_languages
from rotstift.messages import Message
from rotstift.tables import Plan, Sitting

if TYPE_CHECKING:
    from rotstift.project import Project
    from rotstift.project.imports.changes import Changes

_READING = (
    *("items", "scale", "plan", "columns", "attempts", "people", "items_from"),
    *("worksheets", "header_row", "rows", "encoding", "platform"),
)
_CHANGES_SHOWN = 50
# A file that lacks more than this share of a project's learners is probably from another sitting.
_MOST_ABSENT = 0.2


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option("--use-scores", is_flag=True, help="Count people's scores in the file as decisions, not only as gold.")
@click.option("--add", is_flag=True, help="Add FILES to the project even if they look like another test or are older.")
@click.option("--occasion", default="", help="Name the occasion of FILES, such as a post-test. It gets its own totals.")
@reuse_options
@reading_options
@serving_options
def command(
    files: tuple[Path, ...],
    use_scores: bool,
    add: bool,
    occasion: str,
    reuse: tuple[Path, ...],
    pairs: tuple[str, ...],
    **options: Any,
) -> None:
    """Grade in the browser.

    FILES are exports, a folder of them, or a project. The project is named after the file or its folder, and lies in
    the current folder. The same command continues it later, and a later export adds the latecomers. Without FILES, a
    start page takes one.
    """
    from rotstift.project import Project
    from rotstift.project.imports.occasions import on_occasion
    from rotstift.project.storage.store import SUFFIX

    source = click.get_current_context().get_parameter_source
    settings = pop_project_settings(options)
    reading = {name: options[name] for name in _READING if source(name) is ParameterSource.COMMANDLINE}
    named: Path | None = options["path"]
    if named is None and files and (files[0].suffix == SUFFIX or is_database(files[0])):
        named, files = files[0], files[1:]
    if not files and (reading or use_scores or add or occasion):
        raise click.UsageError("The options for reading need a file. Edit a project's items on its page Items.")
    if not files and (named is None or (options["path"] and not named.exists())):
        if reuse or pairs:
            raise click.UsageError("--reuse and --match need a file or a project. The start page offers them itself.")
        serve_page(None, options, settings)
        return
    origin = _origin(files)
    path = named or Path(origin.stem + SUFFIX)
    scores_from = origin.name if use_scores else ""
    if files and not path.exists():
        sitting = on_occasion(read_files(files, **reading), occasion)
        if use_scores:
            say_if_unscored(sitting)
        _check_stimuli(sitting, settings)
        Project.create(path, sitting, name=origin.name, scores_from=scores_from, **settings).close()
        files = ()
    with Project(path) as project:
        project.configure(**settings)
        if files:
            _add(project, files, reading, scores_from, occasion, named=named is not None, insisting=add)
        reuse_earlier(project, reuse, pairs)
        serve_page(project, options, settings)


def _origin(files: tuple[Path, ...]) -> Path:
    """Return the file that names the project, or the folder of several, since those may be named after learners."""
    if not files:
        return Path()
    first = files[0].resolve()
    return first.parent if len(files) > 1 else first


def _check_stimuli(sitting: Sitting, given: dict[str, Any]) -> None:
    """Refuse imitations in a language that the rubric cannot score, with advice on the command's options."""
    from rotstift.project.recordings.arriving import with_oral_rubric
    from rotstift.project.settings import Settings

    if imitations := [item.id for item in sitting.items if item.included and item.stimulus]:
        settings = Settings().changed(**with_oral_rubric(sitting, given))
        rubric = settings.load_rubric()
        languages = choose_languages(sitting.items, sitting.responses, settings.language, among=rubric.languages)
        check_stimulus_languages(languages.of(imitations), rubric)


def _add(
    project: "Project",
    files: tuple[Path, ...],
    reading: dict[str, Any],
    scores_from: str,
    occasion: str,
    *,
    named: bool,
    insisting: bool,
) -> None:
    """Add a later export to an existing project, read by the plan of the last one, and list what it changes."""
    from rotstift.project import history
    from rotstift.project.imports.occasions import on_occasion

    reading.setdefault("plan", Plan.from_json(project.last_reading()))
    sitting = on_occasion(read_files(files, **reading), occasion)
    if scores_from:
        say_if_unscored(sitting)
    redefine = "items" in reading or "scale" in reading
    changes = project.preview(sitting, redefine=redefine, again=insisting)
    doubt = changes.another_test
    # Platforms give every export of a test the same file name, also next term's.
    if not (doubt or named) and changes.absent > _MOST_ABSENT * len(project.people):
        doubt = Message("Many of the project's people are not in this file.")
    _list(changes)
    if doubt and not insisting:
        raise click.ClickException(
            f"Nothing was added to {project.path}. {doubt} Choose:\n"
            "  --project NEW.rotstift   It is another test: make a new project of it.\n"
            "  --occasion NAME          It is a further occasion, such as a post-test: keep both.\n"
            "  --add                    It is this test: make the changes above. They can be undone."
        )
    before = len(history.entries(project))
    project.add(sitting, name=_origin(files).name, scores_from=scores_from, redefine=redefine, again=insisting)
    for entry in history.entries(project)[before:]:
        click.echo(f'To take this back: rotstift imports "{project.path}" --undo {entry.number}', err=True)


def _list(changes: "Changes") -> None:
    from rotstift.report.page import printable, shortened

    lines = [str(changes.summary())]
    for change in changes.redefined:
        field, before, after = map(str, change.shown())
        lines.append(f"  Item {change.item}, {field}: “{shortened(before)}” is now “{shortened(after)}”")
    for student, item, before, after in changes.changed[:_CHANGES_SHOWN]:
        lines.append(f"  {student}, item {item}: “{shortened(before)}” is now “{shortened(after)}”")
    if len(changes.changed) > _CHANGES_SHOWN:
        lines.append("  … Each learner's page shows the answer that was replaced.")
    if changes.superseded:
        lines.append(f"Answers that a later import has changed: {changes.superseded}. --add brings back this file's.")
    for line in lines:
        click.echo(printable(line), err=True)

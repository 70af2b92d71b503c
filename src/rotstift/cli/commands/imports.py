"""`rotstift imports`: a project's imports and merges, and undoing them."""

from datetime import datetime
from pathlib import Path

import click


@click.command()
@click.argument("path", metavar="PROJECT", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--undo", type=click.IntRange(1), metavar="NUMBER", help="Undo this import or merge.")
@click.option("--restore", type=click.IntRange(1), metavar="NUMBER", help="Let one that was undone count again.")
@click.option("--merge-learners", nargs=2, metavar="KEEP OTHER", help="Make two learners one, by their ids.")
@click.option("--merge-items", nargs=2, metavar="KEEP OTHER", help="Make two items one, by their ids.")
def command(
    path: Path,
    undo: int | None,
    restore: int | None,
    merge_learners: tuple[str, str] | None,
    merge_items: tuple[str, str] | None,
) -> None:
    """List, undo and restore imports and merges.

    No decision is lost: one on answers that leave counts again when they return. In a merge, the answer of KEEP counts
    where both have one.
    """
    from rotstift.project import Project, history
    from rotstift.report.page import printable

    acts = sum(map(bool, (undo, restore, merge_learners, merge_items)))
    if acts > 1:
        raise click.UsageError("Give one of these options at a time.")
    with Project(path, shared=not acts, upgrade=bool(acts)) as project:
        if undo:
            history.undo(project, undo)
        elif restore:
            history.restore(project, restore)
        elif merge_learners:
            history.merge_learners(project, *merge_learners)
        elif merge_items:
            history.merge_items(project, *merge_items)
        entries = history.entries(project)
    for entry in entries:
        time, undone = datetime.fromisoformat(entry.time).astimezone(), "  [undone]" if entry.undone else ""
        click.echo(printable(f"{entry.number:>3}  {time:%Y-%m-%d %H:%M}  {entry.what}{undone}"))
        if entry.details:
            click.echo(f"{'':23}{entry.details}")
    if not entries:
        click.echo("No import has been recorded yet. What the project holds now cannot be undone.")

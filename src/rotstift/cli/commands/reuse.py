"""`rotstift reuse`: a project's question bank, without the browser."""

from pathlib import Path

import click

from rotstift.cli.reusing import change_matching, describe_matching, match_option

_PROJECT = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("path", metavar="PROJECT", type=_PROJECT)
@click.argument("earlier", nargs=-1, type=_PROJECT)
@match_option
@click.option("--confirm", is_flag=True, help="Confirm every guess that is left.")
@click.option("--by-id", is_flag=True, help="The test is unchanged: match the remaining items by their ids.")
@click.option("--take-back", "titles", multiple=True, metavar="TITLE", help="Stop reusing the sitting with this title.")
def command(
    path: Path, earlier: tuple[Path, ...], pairs: tuple[str, ...], confirm: bool, by_id: bool, titles: tuple[str, ...]
) -> None:
    """Reuse earlier projects, and show which item is which."""
    from rotstift.project import Project, bank

    changing = bool(earlier or pairs or confirm or by_id or titles)
    with Project(path, shared=not changing, upgrade=changing) as project:
        sittings = {found.sitting.title: found.sitting for found in bank.matches(project)}
        if unknown := [title for title in titles if title not in sittings]:
            raise click.BadParameter(f"No reused sitting has the title “{unknown[0]}”.", param_hint="--take-back")
        for title in titles:
            bank.take_back(project, sittings[title])
        if earlier or pairs:
            change_matching(project, earlier, pairs)
        for found in bank.matches(project) if confirm or by_id else ():
            matched = {row.sheet.item.id: row.earlier.id for row in found.matches if row.earlier}
            guesses = {item: matched[item] for item in found.guessed if confirm}
            bank.match(project, found.sitting, guesses | {item: item for item in found.namesakes if by_id})
        click.echo(describe_matching(project))

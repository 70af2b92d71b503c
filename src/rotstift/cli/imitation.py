"""The rubric option and the choice of languages, for the commands that score imitations."""

from typing import TYPE_CHECKING

import click

from rotstift.cli.languages import settle_languages
from rotstift.errors import InputError
from rotstift.tables import Sitting
from rotstift.tables.summary import quoted

if TYPE_CHECKING:
    from rotstift.imitation import Rubric

rubric_option = click.option(
    "--rubric", default="weit", show_default=True, help="weit, ortega, binary, points, or the path of a rubric file."
)


def imitation_languages(sitting: Sitting, rubric: "Rubric", language: str | None) -> dict[str, str]:
    """Return the language of each item that has a stimulus. The other items are reported."""
    if not any(item.stimulus for item in sitting.items):
        raise InputError(
            "No item has a stimulus. Add a column “stimulus”, or give --items a table with the columns item and "
            "stimulus. The items are: {items}.",
            items=quoted(item.id for item in sitting.items),
        )
    if others := [item.id for item in sitting.items if not item.stimulus]:
        click.echo(f"Not scored, because they have no stimulus: the items {quoted(others)}.", err=True)
    return settle_languages(sitting.items, sitting.responses, language, rubric)

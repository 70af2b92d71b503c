"""The --language option, and choosing and reporting each item's language."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from rotstift.errors import InputError
from rotstift.language.codes import language_code
from rotstift.language.items import Languages, choose_languages
from rotstift.records import Item, Response
from rotstift.tables.summary import quoted

if TYPE_CHECKING:
    from rotstift.imitation import Rubric

_ITEM_WIDTH = 60


def plain_code(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    """Turn an option's language name into its code. This is a callback for click."""
    try:
        return language_code(name or "") or None
    except InputError as error:
        raise click.BadParameter(str(error)) from error


language_option = click.option(
    "--language",
    metavar="NAME",
    callback=plain_code,
    help="The test's language, such as de or German.  [default: the file's language column, else found from the texts]",
)


def settle_languages(
    items: Sequence[Item], responses: Sequence[Response], given: str | None, rubric: "Rubric | None" = None
) -> dict[str, str]:
    """Choose and report each item's language, by item id. A short-answer item has "" where it is unclear.

    With a rubric, only the items with a stimulus count, and `given` overrules the file's language column.
    """

    if rubric is not None:
        items = [replace(item, language=given or item.language) for item in items if item.stimulus]
    languages = choose_languages(items, responses, given or "", among=rubric.languages if rubric else ())
    if rubric is not None:
        check_stimulus_languages(languages, rubric)
    report_languages(languages)
    return dict(languages.codes)


def check_stimulus_languages(languages: Languages, rubric: "Rubric") -> None:
    """Refuse imitation items whose language is unclear, or is one that the rubric cannot score."""
    from rotstift.imitation import check_language

    if languages.unclear:
        raise InputError(
            "The language of these items is unclear: {items}. Name it with --language, as in --language de.",
            items=quoted(languages.unclear),
        )
    for item, code in languages.codes.items():
        try:
            check_language(rubric, code)
        except InputError as error:
            if item not in languages.found:
                raise
            raise InputError(
                "{refusal} That language was found in item “{item}”. If it is wrong, give --language.",
                refusal=error.message,
                item=item[:_ITEM_WIDTH],
            ) from error


def report_languages(languages: Languages) -> None:
    for note in languages.notes():
        click.echo(str(note), err=True)
    if languages.unclear:
        click.echo(
            f"The language of these items is unclear, so no dictionary is used for them: {quoted(languages.unclear)}. "
            "Name it with --language.",
            err=True,
        )

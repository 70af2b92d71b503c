"""The rubric option and the choice of languages, for the commands that score imitations."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import click

from rotstift.cli.languages import settle_languages
from rotstift.errors import InputError
from rotstift.language.codes import language_name
from rotstift.records import Item
from rotstift.tables import Sitting
from rotstift.tables.summary import quoted

if TYPE_CHECKING:
    from rotstift.imitation import ImitationScore, Rubric

rubric_option = click.option(
    "--rubric", default="weit", show_default=True, help="weit, ortega, binary, points, structure, or a rubric file."
)


def imitation_languages(sitting: Sitting, rubric: "Rubric", language: str | None) -> dict[str, str]:
    """Return the language of each item that has a stimulus. The other items are reported."""
    from rotstift.imitation import caveat

    if not any(item.stimulus for item in sitting.items):
        raise InputError(
            "No item has a stimulus. Add a column “stimulus”, or give --items a table with the columns item and "
            "stimulus. The items are: {items}.",
            items=quoted(item.id for item in sitting.items),
        )
    if others := [item.id for item in sitting.items if not item.stimulus]:
        click.echo(f"Not scored, because they have no stimulus: the items {quoted(others)}.", err=True)
    languages = settle_languages(sitting.items, sitting.responses, language, rubric)
    items = [item for item in sitting.items if item.id in languages]
    if rubric.method == "structure":
        _check_targets(items, rubric, languages)
    elif any(item.target for item in items):
        click.echo("The items have target structures, which count only with --rubric structure.", err=True)
    if unmeasured := sorted({code for code in languages.values() if caveat(rubric, code)}):
        names = ", ".join(str(language_name(code)) for code in unmeasured)
        click.echo(f"Accuracy is unmeasured for the rubric {rubric.name} in {names}. Rate a sample yourself.", err=True)
    return languages


def _check_targets(items: Sequence[Item], rubric: "Rubric", languages: Mapping[str, str]) -> None:
    """Refuse targets that do not fit their stimuli, and report the items without one."""
    from rotstift.imitation import check_target

    if not any(item.target for item in items):
        raise InputError(
            "No item has a target structure. Give --items a table with the columns item, stimulus, span, accepted, "
            "structure and grammatical, such as: 1, Everyone love comic books., love, loves, third person, no."
        )
    for item in items:
        if item.target:
            check_target(item.stimulus, item.target, rubric, languages[item.id], item.id)
    if fillers := [item.id for item in items if not item.target]:
        click.echo(f"Left out as fillers, because they have no span: the items {quoted(fillers)}.", err=True)


def outcome_lines(sitting: Sitting, scores: Mapping[int, "ImitationScore"]) -> Iterator[str]:
    """Yield, for each structure and grammaticality, how often it was supplied. `scores` go by a response's index."""
    targets = {item.id: item.target for item in sitting.items}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for index, score in scores.items():
        if score.outcome and (target := targets[sitting.responses[index].item]):
            kind = "ungrammatical" if target.grammatical is False else "grammatical"
            counts[f"{target.structure or 'No name'}, {kind}"][score.outcome] += 1
    for name, count in sorted(counts.items()):
        contexts = count["right"] + count["wrong"]
        share = f" ({count['right'] / contexts:.0%} right in obligatory contexts)" if contexts else ""
        yield f"{name}: {count['right']} right, {count['wrong']} wrong, {count['no context']} no context{share}."

"""The deviations of a table's imitations from their stimuli, found anew for the report."""

from collections.abc import Sequence
from dataclasses import replace

from rotstift.errors import InputError
from rotstift.imitation import Deviation, Rubric, load_rubric, score_imitations
from rotstift.language.items import Languages, choose_languages
from rotstift.messages import Message
from rotstift.records import Item, Progress, Response
from rotstift.report.ratings import Ratings
from rotstift.tables import Table
from rotstift.tables.summary import quoted


def with_deviations(
    ratings: Ratings,
    table: Table,
    rubric: str | None = None,
    language: str | None = None,
    scorer: str | None = None,
    progress: Progress | None = None,
) -> Ratings:
    """Add each response's deviations to the ratings, if the table has stimuli.

    A failure is only a note in the report, unless a rubric, language or scorer was asked for.
    """
    roles = table.roles()
    stimuli, texts, stated = (table.cells(roles.get(role)) for role in ("stimulus", "response", "language"))
    rows = [row for row, stimulus in enumerate(stimuli) if stimulus.strip()]
    if "response" not in roles or not rows:
        return ratings
    used = {"rubric": rubric or "weit", "scorer": scorer or "rules"}
    rules, pairs = load_rubric(used["rubric"]), {row: (stimuli[row], texts[row]) for row in rows}
    given = {stimuli[row]: language or stated[row] for row in rows if language or stated[row].strip()}
    found: dict[int, Sequence[Deviation]] = {}
    try:
        languages = _languages([*pairs.values()], given, rules)
        codes = dict.fromkeys(languages.codes.values())
        for code in codes:
            own = [row for row in rows if languages.codes[stimuli[row]] == code]
            scores = score_imitations(map(pairs.__getitem__, own), rules, code, used["scorer"], progress=progress)
            found |= {row: score.deviations for row, score in zip(own, scores, strict=True)}
    except InputError as error:
        if rubric or language or scorer:
            raise
        failure = Message("No deviations are listed. {cause}", cause=error.message)
        return replace(ratings, notes=[*ratings.notes, failure])
    setting = Message("scorer {scorer}, rubric {rubric}, language {language}", language=", ".join(codes), **used)
    return replace(
        ratings,
        deviations=[found.get(row, ()) for row in range(len(table))],
        settings=[*ratings.settings, (Message("Deviations"), setting)],
        notes=[*ratings.notes, *(languages.notes() if languages.found else ())],
    )


def _languages(pairs: Sequence[tuple[str, str]], given: dict[str, str], rubric: Rubric) -> Languages:
    """Choose each stimulus's language. Refuse one that is unclear, or that was detected and cannot be scored."""
    stimuli = dict.fromkeys(stimulus for stimulus, _ in pairs)
    items = [Item(stimulus, stimulus=stimulus, language=given.get(stimulus, "")) for stimulus in stimuli]
    languages = choose_languages(items, (Response("", *pair) for pair in pairs), among=rubric.languages)
    found = {text: languages.codes[text] for text in stimuli if text in languages.found}
    doubtful = [text for text, code in found.items() if not (code and rubric.scores(code))]
    if doubtful:
        raise InputError(
            "The language of these stimuli is unclear, or is none that the rubric {rubric} scores ({known}): "
            "{stimuli}. Name it with --language.",
            rubric=rubric.name,
            known=", ".join(rubric.languages),
            stimuli=quoted(doubtful, 3),
        )
    return languages

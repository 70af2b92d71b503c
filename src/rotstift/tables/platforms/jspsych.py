"""jsPsych's log: a row per screen. Typed responses are JSON, and their stimulus is on an earlier screen."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import PurePath

from rotstift.records import parse_number
from rotstift.tables.formats.json_files import json_text
from rotstift.tables.platforms.logs import ECHO_SAMPLE, LEAST_ECHO, TypedResponses, echo, no_typed_answers, read_trials
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import ROLES, Columns, find_column, find_roles, header_key
from rotstift.tables.reading.table import Table

_SCREENS_BACK = 4
_LETTER = re.compile(r"[^\W\d_]")
_UNNAMED_FIELD = re.compile(r"Q\d+")
_OWN = re.compile(r"rt|stimulus|responses?|trial(type|index)|pluginversion|timeelapsed|internalnodeid|success|score")


@dataclass(frozen=True, slots=True)
class _TypedField:
    """One text box in the row at position `at`, with its name and what was typed."""

    at: int
    key: str
    text: str
    screens: Sequence[int]  # its own row and those since the last response, latest first


def read_jspsych(table: Table, columns: Columns, draft: Draft) -> None:
    response = next(iter(table.named(columns, "response")), find_column(table.headers, "responses?"))
    indices = [parse_number(cell) or 0 for cell in table.matching("trialindex")]
    # A new run begins wherever the index falls.
    runs = list(accumulate((later < earlier for earlier, later in pairwise(indices)), initial=1))
    fields = list(_typed_fields(table, response, runs))
    if response is None or not fields:
        raise no_typed_answers(table.file)
    theirs = ["" if _OWN.fullmatch(header_key(header)) else header for header in table.headers]
    found = _varying_by_run(table, theirs, runs) | find_roles(theirs)
    roles = table.with_named(found, columns, ROLES)
    given = {role: _nearest(table.cells(at), fields) for role, at in roles.items()}
    given["response"] = [field.text for field in fields]
    shown = find_column(table.headers, "stimulus")
    if "stimulus" not in given:
        given = _screen_texts(table.cells(shown), fields) | given
    names = next((given[role] for role in ("item", "stimulus", "question") if any(given.get(role, ()))), None)
    given["item"] = names or [
        f"trial {indices[field.at]:g}" if _UNNAMED_FIELD.fullmatch(field.key) else field.key for field in fields
    ]
    stem = PurePath(table.file).stem
    sessions = [stem if runs[field.at] == 1 else f"{stem} ({runs[field.at]})" for field in fields]
    numbers = [table.numbers[field.at] for field in fields]
    read_trials(table, TypedResponses(numbers, given, sessions, [field.key for field in fields]), draft)
    draft.omissions.add_unused(table, {response, shown, *roles.values()})


def _typed_fields(table: Table, response: int | None, runs: Sequence[int]) -> Iterator[_TypedField]:
    trial_types, cells = table.matching("trialtype"), table.cells(response)
    screens: list[int] = []
    for at, (trial_type, cell) in enumerate(zip(trial_types, cells, strict=True)):
        if at and runs[at] != runs[at - 1]:
            screens = []
        if trial_type not in ("survey-text", "survey-html-form"):
            screens.append(at)
            continue
        try:
            texts = dict(json.loads(cell, parse_int=str, parse_float=str, strict=False))
        except (ValueError, TypeError, RecursionError):
            texts = {"Q0": "" if cell == "null" else cell}  # the researcher's script has unpacked it
        for key, text in texts.items():
            yield _TypedField(at, json_text(key), json_text(text), [at, *reversed(screens)])
        screens = []


def _varying_by_run(table: Table, theirs: Sequence[str], runs: Sequence[int]) -> dict[str, int]:
    """Find the learner's column in a file of several runs: one of the researcher's with a value per run."""
    for at, header in enumerate(theirs):
        cells = table.cells(at)
        one_per_run = runs[-1] == len(set(cells)) == len(set(zip(runs, cells, strict=True)))
        if header and all(cells) and runs[-1] > 1 and one_per_run:
            return {"student": at}
    return {}


def _nearest(cells: Sequence[str], fields: Sequence[_TypedField]) -> list[str]:
    """Return the latest filled cell for each field. Researchers may attach data to the stimulus' screen only."""
    return [next((cells[at] for at in field.screens if cells[at] not in ("", "null")), "") for field in fields]


def _screen_texts(cells: Sequence[str], fields: Sequence[_TypedField]) -> dict[str, list[str]]:
    """Return each field's stimulus or question, under its role.

    Among fixation crosses and prompts, the stimulus is as many screens back as the responses repeat best.
    """
    texts = {cell: without_html(cell).strip() for cell in set(cells) if cell != "null"}
    worded = {cell for cell, text in texts.items() if _LETTER.search(text)}
    screens = [[texts[cells[at]] for at in field.screens if cells[at] in worded] for field in fields]
    options = [[shown[back] if back < len(shown) else "" for shown in screens] for back in range(_SCREENS_BACK)]
    # A prompt or an instruction is the same throughout, so it is neither a stimulus nor a question.
    varied = [option for option in options if len(set(option) - {""}) > 1]
    typed = [field.text for field in fields[:ECHO_SAMPLE]]
    best = max(varied or options, key=lambda option: echo(option[:ECHO_SAMPLE], typed))
    if echo(best[:ECHO_SAMPLE], typed) >= LEAST_ECHO:
        return {"stimulus": best}
    if not varied:
        return {}
    return {"question": best} if all(text.endswith("?") for text in best if text) else {"stimulus": best}

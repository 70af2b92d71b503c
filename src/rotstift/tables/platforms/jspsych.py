"""jsPsych logs a row per screen. Typed answers are JSON, and their stimulus is on an earlier screen."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import PurePath

from rotstift.records import parse_number
from rotstift.tables.formats.json_records import json_text
from rotstift.tables.platforms.logs import LEAST_ECHO, Trials, echo, no_typed_answers, read_trials
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.roles import ROLES, Columns, find_column, find_roles, header_key
from rotstift.tables.reading.table import Table

_OWN = re.compile(r"rt|stimulus|responses?|trial(type|index)|pluginversion|timeelapsed|internalnodeid|success|score")


@dataclass(frozen=True, slots=True)
class _Answer:
    at: int
    key: str
    text: str
    screens: Sequence[int]  # the rows since the last answer, latest first


def read_jspsych(table: Table, columns: Columns, draft: Draft) -> None:
    response = next(iter(table.named(columns, "response")), find_column(table.headers, "responses?"))
    indices = [parse_number(cell) or 0 for cell in table.matching("trialindex")]
    runs = list(accumulate((later < earlier for earlier, later in pairwise(indices)), initial=1))
    answers = list(_answers(table, response, runs))
    if response is None or not answers:
        raise no_typed_answers(table.file)
    theirs = ["" if _OWN.fullmatch(header_key(header)) else header for header in table.headers]
    found = _varying_by_run(table, theirs, runs) | find_roles(theirs)
    roles = table.with_named(found, columns, ROLES)
    given = {role: _nearest(table.cells(at), answers) for role, at in roles.items()}
    given["response"] = [answer.text for answer in answers]
    shown = find_column(table.headers, "stimulus")
    if "stimulus" not in given:
        given = _screen_texts(table.cells(shown), answers) | given
    names = next((given[role] for role in ("item", "stimulus", "question") if any(given.get(role, ()))), None)
    given["item"] = names or [f"trial {indices[a.at]:g}" if re.fullmatch(r"Q\d+", a.key) else a.key for a in answers]
    stem = PurePath(table.file).stem
    sessions = [stem if runs[answer.at] == 1 else f"{stem} ({runs[answer.at]})" for answer in answers]
    numbers = [table.numbers[answer.at] for answer in answers]
    read_trials(table, Trials(numbers, given, sessions, [answer.key for answer in answers]), draft)
    draft.leave_unused(table, {response, shown, *roles.values()})


def _answers(table: Table, response: int | None, runs: Sequence[int]) -> Iterator[_Answer]:
    kinds, cells = table.matching("trialtype"), table.cells(response)
    screens: list[int] = []
    for at, (kind, cell) in enumerate(zip(kinds, cells, strict=True)):
        if at and runs[at] != runs[at - 1]:
            screens = []
        if kind not in ("survey-text", "survey-html-form"):
            screens.append(at)
            continue
        try:
            fields = dict(json.loads(cell, parse_int=str, parse_float=str, strict=False))
        except (ValueError, TypeError, RecursionError):
            fields = {"Q0": "" if cell == "null" else cell}  # the researcher's script has unpacked it
        for key, text in fields.items():
            yield _Answer(at, json_text(key), json_text(text), screens[::-1])
        screens = []


def _varying_by_run(table: Table, theirs: Sequence[str], runs: Sequence[int]) -> dict[str, int]:
    """In a file of several runs, the researcher's column with one value for each names the person."""
    for at, header in enumerate(theirs):
        cells = table.cells(at)
        if header and all(cells) and 1 < runs[-1] == len(set(cells)) == len(set(zip(runs, cells, strict=True))):
            return {"student": at}
    return {}


def _nearest(cells: Sequence[str], answers: Sequence[_Answer]) -> list[str]:
    """Researchers may attach their data to the stimulus' screen only."""
    return [next((cells[at] for at in (a.at, *a.screens) if cells[at] not in ("", "null")), "") for a in answers]


def _screen_texts(cells: Sequence[str], answers: Sequence[_Answer]) -> dict[str, list[str]]:
    """Among fixation crosses and prompts, the stimulus is as many screens back as the responses repeat best."""
    texts = {cell: without_html(cell).strip() for cell in set(cells) if cell != "null"}
    screens = [
        [text for at in (answer.at, *answer.screens) if re.search(r"[^\W\d_]", text := texts.get(cells[at], ""))]
        for answer in answers
    ]
    options = [[shown[back] if back < len(shown) else "" for shown in screens] for back in range(4)]
    # A prompt or an instruction is the same throughout, so it is neither a stimulus nor a question.
    varied = [option for option in options if len(set(option) - {""}) > 1]
    typed = [answer.text for answer in answers[:200]]
    best = max(varied or options, key=lambda option: echo(option[:200], typed))
    if echo(best[:200], typed) >= LEAST_ECHO:
        return {"stimulus": best}
    return {"question" if all(text.endswith("?") for text in best if text) else "stimulus": best} if varied else {}

"""jsPsych logs a row per screen. Typed answers are JSON, and their stimulus is on an earlier screen."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import PurePath

from rotstift.messages import Message
from rotstift.tables.cells import without_html
from rotstift.tables.draft import Draft
from rotstift.tables.experiments import LEAST_ECHO, echo, no_typed_answers, read_trials
from rotstift.tables.forms import find_column
from rotstift.tables.roles import Columns, find_roles, header_key
from rotstift.tables.sheets import json_text
from rotstift.tables.table import Table

_OWN = re.compile(r"rt|stimulus|responses?|trial(type|index)|pluginversion|timeelapsed|internalnodeid|success|score")


@dataclass(frozen=True, slots=True)
class _Answer:
    at: int
    key: str
    text: str
    alone: bool  # the only field on its screen
    screens: Sequence[int]  # the rows since the last answer, latest first


def is_jspsych(headers: Sequence[str]) -> bool:
    return all(find_column(headers, name) is not None for name in ("trialtype", "trialindex", "timeelapsed|rt"))


def read_jspsych(table: Table, columns: Columns, draft: Draft) -> None:
    response = next(iter(table.named(columns, "response")), find_column(table.headers, "responses?"))
    indices = [int(cell) if cell.isdecimal() else 0 for cell in table.cells(find_column(table.headers, "trialindex"))]
    runs = list(accumulate((later < earlier for earlier, later in pairwise(indices)), initial=1))
    answers = list(_answers(table, response, runs))
    if response is None or not answers:
        raise no_typed_answers(table.file)
    theirs = ["" if _OWN.fullmatch(header_key(header)) else header for header in table.headers]
    found = _varying_by_run(table, theirs, runs) | find_roles(theirs)
    roles = table.with_named(found, columns, (*found, *columns))
    # A field such as {"participant": "17"} names the person, and is no answer.
    typed_ids = {runs[answer.at]: answer.text for answer in answers if "student" in find_roles([answer.key])}
    answers = [answer for answer in answers if "student" not in find_roles([answer.key])]
    draft.leave_rows(
        table.file, set(table.numbers) - {table.numbers[a.at] for a in answers}, Message("not a typed answer.")
    )
    given = {role: _nearest(table.cells(at), answers) for role, at in roles.items() if role != "response"}
    given["response"] = [answer.text for answer in answers]
    shown = find_column(table.headers, "stimulus")
    if "stimulus" not in given:
        screens = _stimuli(table.cells(shown), answers)
        asks = all(text.endswith("?") for text in screens if text) and echo(screens, given["response"]) < 2 * LEAST_ECHO
        given.setdefault("question" if asks else "stimulus", screens)
    given["item"] = _items(given, answers, indices)
    stem = PurePath(table.file).stem
    sessions = [
        typed_ids.get(run) or (stem if run == 1 else f"{stem} ({run})") for run in (runs[a.at] for a in answers)
    ]
    read_trials(table.only([answer.at for answer in answers]), given, sessions, draft)
    draft.leave_unused(table, {response, shown, *roles.values()})


def _answers(table: Table, response: int | None, runs: Sequence[int]) -> Iterator[_Answer]:
    kinds, cells = table.cells(find_column(table.headers, "trialtype")), table.cells(response)
    screens: list[int] = []
    for at, (kind, cell) in enumerate(zip(kinds, cells, strict=True)):
        if at and runs[at] != runs[at - 1]:
            screens = []
        if kind.strip() not in ("survey-text", "survey-html-form"):
            screens.append(at)
            continue
        try:
            fields = dict(json.loads(cell, parse_int=str, parse_float=str, strict=False))
        except (ValueError, TypeError, RecursionError):
            fields = {"Q0": "" if cell == "null" else cell}  # the researcher's script has unpacked it
        for key, text in fields.items():
            yield _Answer(at, json_text(key), json_text(text), len(fields) == 1, screens[::-1])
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


def _stimuli(cells: Sequence[str], answers: Sequence[_Answer]) -> list[str]:
    """Among fixation crosses and prompts, the stimulus is as many screens back as the responses repeat best."""
    texts = {cell: without_html(cell).strip() for cell in set(cells) if cell != "null"}
    screens = [
        [text for at in (answer.at, *answer.screens) if re.search(r"[^\W\d_]", text := texts.get(cells[at], ""))]
        for answer in answers
    ]
    options = [[shown[back] if back < len(shown) else "" for shown in screens] for back in range(4)]
    # A prompt is the same in every trial, so it cannot be the stimulus.
    varied = [option for option in options if len(set(option) - {""}) > 1] or options
    return max(varied, key=lambda option: echo(option[:200], [answer.text for answer in answers[:200]]))


def _items(given: dict[str, list[str]], answers: Sequence[_Answer], indices: Sequence[int]) -> list[str]:
    names = next((given[role] for role in ("item", "stimulus", "question") if any(given.get(role, ()))), None)
    if names is None:
        names = [
            f"trial {indices[answer.at]}" if re.fullmatch(r"Q\d+", answer.key) else answer.key for answer in answers
        ]
    return [
        name if answer.alone or name in ("", answer.key) else f"{name}: {answer.key}"
        for name, answer in zip(names, answers, strict=True)
    ]

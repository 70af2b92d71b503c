"""jsPsych's log: a row per screen. Typed responses are JSON, and their stimulus is on an earlier screen."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from pathlib import PurePath
from typing import Any, NamedTuple

from rotstift.messages import Message
from rotstift.records import parse_number
from rotstift.tables.formats.json_files import json_text
from rotstift.tables.platforms.logs import own_columns, propose_log, without_na
from rotstift.tables.platforms.markup import without_html
from rotstift.tables.platforms.proposal import Proposal, rows_with
from rotstift.tables.reading.content import ECHOING, MEDIA_FILE, is_word, is_worded, mostly, resemblance
from rotstift.tables.reading.engine import matches
from rotstift.tables.reading.recorded import Recorded, audio_in
from rotstift.tables.reading.roles import find_column, role_of
from rotstift.tables.reading.table import Table

_SCREENS_BACK = 4
_MOST_KEYS = 8
_JSON = json.JSONDecoder(strict=False)
# The plugins that take typed text, and what researchers call their own.
_TYPING = ("survey", "survey-html-form", "*cloze*", "*-text", "*-text-*", "text-*", "*typing*", "*text*input*")
_RECORDING = "audio-response"  # ends the name of a plugin whose response is a recording
_UNNAMED_BOX = re.compile(r"(P\d+_)?Q\d+|question\d+")
_OWN = (
    "rt|stimulus|responses?|answers|trial(type|index)|pluginversion|timeelapsed|internalnodeid|success|score"
    "|viewhistory|questionorder|timeout|failed(images|audio|video)"
)


class _Box(NamedTuple):
    """One text box in the row at position `at`, with its name and what was typed."""

    at: int
    name: str
    text: str
    screens: Sequence[int]  # its own row and those since the last response, latest first


def propose(table: Table) -> Proposal:
    """Give each text box a row, with the researcher's data and the text of the screens before it."""
    own = own_columns(table, _OWN)
    table = without_na(table, own)
    holders = sorted(own_columns(table, "responses?|answers"))
    rows = rows_with(table, "trialtype", *_TYPING, *_recording(table), *_other_typing(table, holders))
    indices = list(map(cache(lambda cell: parse_number(cell) or 0), table.matching("trialindex")))
    # A new run begins wherever the index falls.
    numbers = list(accumulate((later < earlier for earlier, later in pairwise(indices)), initial=1))[: len(table)]
    stem = PurePath(table.file).stem
    runs = list(map(cache(lambda number: f"{stem} ({number})" if number > 1 else stem), numbers))
    theirs = [at for at in range(len(table.headers)) if at not in own]
    roles = _varying_by_run(table, theirs, runs)
    typing = matches(table, rows[0])
    if not (holders and any(typing)):
        roles[len(table.headers)] = "run"
        return propose_log(
            table.with_columns({"(run)": runs}), own, roles | dict.fromkeys(holders[:1], "response"), rows=rows
        )
    boxes = list(_boxes(table, holders, typing, runs))
    screens, role = _screens(table.cells(find_column(table.headers, "stimulus")), boxes, runs)
    if any(role_of(table.headers[at]) == role for at in theirs):
        role = "ignore"
    flat = []
    for box, screen in zip(boxes, screens, strict=True):
        row = list(table.rows[box.at])
        for at in theirs:  # researchers may attach data to the stimulus' screen only
            if row[at] in ("", "null"):
                row[at] = next((cell for back in box.screens if (cell := table.rows[back][at]) not in ("", "null")), "")
        row[holders[0]] = box.text
        trial = f"trial {indices[box.at]:g}" if _UNNAMED_BOX.fullmatch(box.name) else box.name
        flat.append((*row, box.name, screen, trial, runs[box.at]))
    unread = sorted(set(table.numbers) - {table.numbers[box.at] for box in boxes})
    roles |= {holders[0]: "response", **dict(enumerate(("box", role, "trial", "run"), len(table.headers)))}
    table = replace(
        table,
        headers=(*table.headers, "(box)", "(earlier screen)", "(trial)", "(run)"),
        rows=flat,
        numbers=[table.numbers[box.at] for box in boxes],
        strays=[*table.strays, (Message("not a typed answer."), unread)],
    )
    return propose_log(table, own, roles, rows=rows, choices="survey" in table.matching("trialtype"))


def _recording(table: Table) -> list[str]:
    return sorted(plugin for plugin in set(table.matching("trialtype")) if plugin.endswith(_RECORDING))


def _other_typing(table: Table, holders: Sequence[int]) -> list[str]:
    """Return the plugins whose responses are words of the learners' own, which keys and buttons never are."""
    responses = defaultdict(set)
    for holder in holders:
        for plugin, cell in zip(table.matching("trialtype"), table.cells(holder), strict=True):
            responses[plugin].add(cell)
    return [plugin for plugin, own in responses.items() if len(own) > _MOST_KEYS and mostly(is_word, sorted(own))]


def _boxes(table: Table, holders: Sequence[int], typing: Sequence[bool], runs: Sequence[str]) -> Iterator[_Box]:
    boxes, screens, closed = [], list[int](), set()
    for at, (row, plugin) in enumerate(zip(table.rows, table.matching("trialtype"), strict=True)):
        if at and runs[at] != runs[at - 1]:
            screens = []
        if not typing[at]:
            screens.append(at)
            continue
        cell = next((row[holder] for holder in holders if row[holder] not in ("", "null")), "")
        if plugin.endswith(_RECORDING):
            recorded = Recorded.of(audio_in(cell, f"{table.file} ({table.numbers[at]})"))
            boxes.append(_Box(at, "Q0", recorded, [at, *reversed(screens)]))
            screens = []
            continue
        for name, value in _values(cell):
            # The plugin `survey` keeps ratings and ticks as numbers and lists, and has null for any skipped question.
            if plugin == "survey" and not isinstance(value, str | None):
                closed.add(name)
            boxes.append(_Box(at, json_text(name), json_text(value), [at, *reversed(screens)]))
        screens = []
    plugins = table.matching("trialtype")
    return (box for box in boxes if box.name not in closed or plugins[box.at] != "survey")


def _values(cell: str) -> list[tuple[str, Any]]:
    """Return the name and value of each box: from an object, a cloze's list, or a text that a script has unpacked."""
    try:
        values = _JSON.decode(cell) if cell.lstrip().startswith(("{", "[")) else cell
    except (ValueError, RecursionError):
        values = cell
    if not isinstance(values, dict):
        return [(f"Q{at}", value) for at, value in enumerate(values if isinstance(values, list) else [values])]
    return [
        (f"{name}.{part}" if part else name, text)
        for name, value in values.items()
        for part, text in (value.items() if isinstance(value, dict) else [("", value)])
    ]


def _varying_by_run(table: Table, theirs: Sequence[int], runs: Sequence[str]) -> dict[int, str]:
    """Find the learner's column in a file of several runs: one of the researcher's with a value per run."""
    if len(set(runs)) > 1 and not any(role_of(table.headers[at]) == "student" for at in theirs):
        for at in theirs:
            cells = table.cells(at)
            if (
                table.headers[at]
                and all(cells)
                and len(set(runs)) == len(set(cells)) == len(set(zip(runs, cells, strict=True)))
            ):
                return {at: "student"}
    return {}


def _screens(cells: Sequence[str], boxes: Sequence[_Box], runs: Sequence[str]) -> tuple[list[str], str]:
    """Return the text that was shown before each box, and its role.

    Among fixation crosses and prompts, the stimulus is as many screens back as the responses resemble most.
    """
    texts = {cell: text for cell in set(cells) - {"null"} if is_worded(text := without_html(cell).strip())}
    uses, beside = Counter((runs[box.at], box.name) for box in boxes), Counter(box.at for box in boxes)
    single = [uses[runs[box.at], box.name] == 1 and not _UNNAMED_BOX.fullmatch(box.name) for box in boxes]
    has_trials = not all(single)
    # What precedes a questionnaire is its instruction.
    screens = [
        []
        if once and (has_trials or beside[box.at] > 1)
        else [texts[cells[at]] for at in box.screens if cells[at] in texts]
        for box, once in zip(boxes, single, strict=True)
    ]
    options = [[shown[back] if back < len(shown) else "" for shown in screens] for back in range(_SCREENS_BACK)]
    # A prompt is the same throughout, so it is neither a stimulus nor a question.
    varied = [option for option in options if len(set(option) - {""}) > 1]
    typed = [box.text for box in boxes]
    best = max(varied or options, key=lambda option: resemblance(option, typed)[0])
    if resemblance(best, typed)[0] >= (ECHOING / 2 if varied else ECHOING) or (
        varied and mostly(MEDIA_FILE.fullmatch, best)
    ):
        return best, "stimulus"
    return best, "question" if varied and has_trials else "ignore"

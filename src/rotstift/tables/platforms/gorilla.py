"""Gorilla's task files, current and legacy."""

from dataclasses import replace

from rotstift.tables.platforms.logs import Log
from rotstift.tables.reading.table import Table


def _response_rows(table: Table, response: int) -> Table:
    """Keep the text entries, and a blank for each trial that ran out of time without one."""
    row_types = [row_type.lower() for row_type in table.matching("responsetype|zonetype")]
    typed = [row_type == "response" or row_type.startswith("response_text") for row_type in row_types]
    entries = [
        is_typed and "text" in name.lower()
        for is_typed, name in zip(typed, table.matching("componentname"), strict=True)
    ]
    typed = entries if any(entries) else typed
    parts = ("participantprivateid", "participantpublicid", "treenodekey", "trialnumber", "display")
    trials = list(zip(*map(table.matching, parts), strict=True))
    answered = {trial for trial, is_typed in zip(trials, typed, strict=True) if is_typed}
    displays = {display for *_, display in answered} - {""}
    silent = {}  # the last row of each trial that asked for a text and got none
    for at, trial in enumerate(trials):
        *_, number, display = trial
        if display in displays and number.isdigit() and trial not in answered:
            silent[trial] = at
    rows = list(table.rows)
    for at in silent.values():
        rows[at], typed[at] = (*rows[at][:response], "", *rows[at][response + 1 :]), True
    return replace(table, rows=rows).where(typed)


GORILLA = Log(
    own=(
        r"eventindex|(utc|local|experiment|participant|task|tree|screen|zone|response|reaction|component|object).*"
        r"|trialnumber|spreadsheet(row|name)?|display|timedout|scheduleid|repeatkey|attempt|(in)?correct"
    ),
    response_rows=_response_rows,
    field="objectname|zonename",
    learner="participantpublicid",
    run=["participantprivateid"],
    item="spreadsheetrow",
)

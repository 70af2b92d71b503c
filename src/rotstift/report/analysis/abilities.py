"""The table of each learner's total and ability. The report itself names nobody."""

import math

from rotstift.files import FilePath
from rotstift.report.analysis.figures import ScoreAnalysis
from rotstift.tables.writing.cells import Cell
from rotstift.tables.writing.table_files import write_table

_DECIMALS = 3


def write_abilities(analysis: ScoreAnalysis, path: FilePath, *inputs: FilePath) -> None:
    """Write a row per learner, and per occasion where there are several. `inputs` are never replaced."""
    headers = ["student", "occasion"] if analysis.occasions else ["student"]
    rows: list[list[Cell]] = []
    for entry in analysis.abilities:
        figures = (None if math.isnan(f) else round(f, _DECIMALS) for f in (entry.total, entry.ability, entry.error))
        rows.append([*(entry.student, entry.occasion)[: len(headers)], *figures])
    write_table(path, [*headers, "total", "ability", "error"], rows, inputs=inputs)

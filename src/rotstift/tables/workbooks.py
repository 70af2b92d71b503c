"""XLSX, XLS and ODS."""

import io
from collections.abc import Iterable, Iterator, Sequence

from python_calamine import CalamineWorkbook


def read_workbook(file: str, data: bytes) -> Iterator[tuple[str, str, Iterable[Sequence[str]], bool]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        yield file, name, ([f"{c:.15g}" if isinstance(c, float) else str(c) for c in row] for row in rows), False

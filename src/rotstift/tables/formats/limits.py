"""How much a file may hold. A million responses fit; anything past a limit is refused before it is loaded."""

from rotstift.errors import InputError

MEGABYTE = 2**20
MAX_FILE_BYTES = 512 * MEGABYTE
MAX_UNPACKED_BYTES = 1024 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_RESPONSES = 5_000_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARACTERS = 1_000_000


def check_extent(file: str, rows: int, cells: int = 0) -> None:
    """Refuse too many rows or cells. Empty cells count, since they take memory like any other."""
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise InputError(
            "{file} spans more than {rows} rows or {cells} cells. "
            "Delete stray cells far from the table, or split the file.",
            file=file,
            rows=MAX_ROWS,
            cells=MAX_CELLS,
        )


def check_width(file: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            "{file} has more than {most} columns. Check that it is a table, and that its rows are on separate lines.",
            file=file,
            most=MAX_COLUMNS,
        )


def check_responses(file: str, count: int) -> None:
    if count > MAX_RESPONSES:
        raise InputError(
            "{file} holds more than {most} answers. Split it into several sittings.", file=file, most=MAX_RESPONSES
        )


def cell_too_long(file: str, row: int) -> InputError:
    return InputError(
        "{file}, row {row}: a cell has more than {most} characters. Shorten it, or close its quotation marks.",
        file=file,
        row=row,
        most=MAX_CELL_CHARACTERS,
    )

"""Printing figures as Markdown tables, in the form that docs/results.md has."""

from collections.abc import Iterable, Sequence


def show(caption: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table under its caption."""
    lines = [_line(row) for row in rows]
    if not lines:
        raise SystemExit(f"Nothing was measured for “{caption}”.")
    print(caption, "", _line(headers), "|---" * len(headers) + "|", *lines, "", sep="\n", flush=True)


def share(value: float, digits: int = 3) -> str:
    """Write a share without its leading zero: .925."""
    return f"{value:.{digits}f}".removeprefix("0")


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"

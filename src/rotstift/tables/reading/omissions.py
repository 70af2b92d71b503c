"""The files, worksheets, rows and columns that a reading leaves out."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from rotstift.messages import Message
from rotstift.tables.reading.table import Table
from rotstift.tables.summary import MAX_LEFT_OUT, LeftOut, listed, quoted, rows_of

_FILES_NAMED = 3


class Omissions:
    """Collects what is left out, so that the summary has one entry for each reason, however many files it concerns."""

    def __init__(self) -> None:
        self._entries: list[LeftOut] = []
        self._files: dict[str, list[tuple[str, Message]]] = defaultdict(list)  # by the template of the reason
        self._worksheets: dict[str, list[str]] = defaultdict(list)  # by file
        self._rows: dict[Message, dict[str, list[int]]] = defaultdict(dict)  # by reason and file
        self._columns: dict[Message, list[str]] = defaultdict(list)  # by reason

    def add(self, what: Message, reason: Message) -> None:
        self._entries.append(LeftOut(what, reason))

    def add_file(self, file: str, reason: Message) -> None:
        self._files[reason.template].append((file, reason))

    def add_worksheets(self, file: str, names: Sequence[str]) -> None:
        if names:
            self._worksheets[file] += names

    def add_rows(self, file: str, numbers: Collection[int], reason: Message) -> None:
        if numbers:
            self._rows[reason].setdefault(file, []).extend(numbers)

    def add_strays(self, table: Table) -> None:
        """Add the rows that were taken out of a table."""
        for reason, numbers in table.strays:
            self.add_rows(table.file, numbers, reason)

    def add_unused(self, table: Table, used: Collection[int | None]) -> None:
        """Add the table's titles, and every column that holds something and was not used."""
        self.add_rows(table.file, table.titles, Message("above the header."))
        for at, header in enumerate(table.headers):
            header = "" if header == f"[{at + 1}]" else header
            if at not in used and not header.startswith("(") and (header or any(map(str.strip, table.cells(at)))):
                reason = Message("not read as answers.") if header else Message("no header.")
                self._columns[reason].append(header or str(at + 1))

    def entries(self) -> tuple[LeftOut, ...]:
        entries = [*self._entries, *map(_about_files, self._files.values())]
        if self._worksheets:
            entries.append(LeftOut(_about_worksheets(self._worksheets), Message("not read as answers.")))
        for reason, files in self._rows.items():
            entries.append(LeftOut(_about_rows(files), reason))
        for reason, names in self._columns.items():
            entries.append(LeftOut(Message("columns {names}", names=quoted(names, MAX_LEFT_OUT)), reason))
        return tuple(entries)


def _about_files(files: Sequence[tuple[str, Message]]) -> LeftOut:
    """Name files that were left out for like reasons. Each may be a learner's responses, so many are named."""
    (file, reason), *others = files
    if not others:
        return LeftOut(Message("the file {file}", file=file), reason)
    names = listed([name for name, _ in files], MAX_LEFT_OUT)
    return LeftOut(
        Message("{count} files ({names})", count=len(files), names=names),
        Message("all for the same reason as the first. {reason}", reason=reason),
    )


def _about_worksheets(files: Mapping[str, Sequence[str]]) -> Message:
    names = quoted(name for worksheets in files.values() for name in worksheets)
    return Message("sheets {names} of {file}", names=names, file=listed([*files], _FILES_NAMED))


def _about_rows(files: Mapping[str, Sequence[int]]) -> Message:
    """List the rows of one file, or count those of several."""
    if len(files) > 1:
        return Message(
            "{count} rows in {files} files or sheets ({names})",
            count=sum(map(len, files.values())),
            files=len(files),
            names=listed([*files], _FILES_NAMED),
        )
    ((file, numbers),) = files.items()
    return rows_of(file, numbers)

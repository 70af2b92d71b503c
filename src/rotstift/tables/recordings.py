"""Recordings in a sitting: a table that names them, or files that are named by learner and item.

Nothing is decoded here. A file that is missing still gives a response, which stays ungraded.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

from rotstift.errors import InputError
from rotstift.files import FilePath
from rotstift.messages import Message
from rotstift.records import Audio, Response
from rotstift.tables.platforms.proposal import Proposal, by_position, proposal
from rotstift.tables.platforms.recognise import PLAIN
from rotstift.tables.reading.content import mostly
from rotstift.tables.reading.draft import Draft
from rotstift.tables.reading.plan import Plan
from rotstift.tables.reading.recorded import AUDIO_SUFFIXES, Recorded, audio_in, is_audio
from rotstift.tables.reading.roles import LEARNER_ROLES, NAMING_ROLES, find_column
from rotstift.tables.reading.table import Table, one_line, read_table
from rotstift.tables.sources import OpenFile, OpenTable
from rotstift.tables.summary import listed

_AUDIO = "(response)?(audio|recording|aufnahme)(file(name)?|path|datei)?"
_SEPARATOR = re.compile(r"[\s_.-]+")
_NUMBERED = re.compile(r"(?:item|trial|sentence|satz|s|i|q)?[\s_-]?0*(\d+)")
_DEPTH = 2  # of the folders that are searched for recordings
# No single response is this large, and few recordings of a whole test are smaller.
_WHOLE_TEST_BYTES = 4 * 2**20


class Recordings:
    """The audio files among the paths of a reading, and the items table that their names may refer to."""

    def __init__(self, paths: Sequence[FilePath], items: FilePath | None) -> None:
        self.items = items
        self._table_folders: set[Path] = set()
        self.files = list(dict.fromkeys(file for path in paths for file in _audio_files(Path(path).absolute())))

    def holds(self, entry: Path) -> bool:
        """Return whether this is one of the recordings, or a folder with some."""
        return entry.absolute() in self._places

    def without_items_table(self, tables: Sequence[Path]) -> Sequence[Path]:
        """Take the only table beside some recordings as the items table, if it has stimuli and nothing of learners."""
        if self.files and self.items is None and len(tables) == 1:
            table = read_table(tables[0])
            roles = table.roles().keys()
            if "stimulus" in roles and not roles & {"response", *LEARNER_ROLES} and _audio_column(table) is None:
                self.items = tables[0]
                return []
        return tables

    def in_tables(self, files: Sequence[OpenFile], plan: Plan) -> list[OpenFile]:
        """Read a column of recordings as the responses, and find the files that it names."""
        self._table_folders = {file.path.parent.absolute() for file in files} if self.files else set()
        return [self._in_table(file, plan) for file in files]

    def _in_table(self, file: OpenFile, plan: Plan) -> OpenFile:
        tables = [one._replace(proposal=self._proposal(one.proposal, file.path.parent, plan)) for one in file.tables]
        return file._replace(tables=tables)

    def note_unused(self, files: Sequence[OpenFile], draft: Draft) -> None:
        """Report the recordings that no table names."""
        tables = [one.proposal.table for file in files for one in file.tables] if self.files else []
        used = {cell.audio.file for table in tables for row in table.rows for cell in row if isinstance(cell, Recorded)}
        if unused := [file.name for file in self.files if str(file) not in used]:
            draft.omissions.add(listed(unused), Message("no response is known to be in this recording."))

    def by_name(self) -> OpenFile:
        """Return the table that the files' names amount to."""
        folder = Path(os.path.commonpath([file.parent for file in self.files]))
        named = self._learners_and_items()
        if named:
            rows = [(*name, Recorded.of(Audio(str(file)))) for file, name in named.items()]
            present = set(named.values())
            rows += [
                (learner, item, Recorded.of(Audio(str(folder / f"{learner}_{item}"))))
                for learner in dict.fromkeys(learner for learner, _ in named.values())
                for item in self._item_ids
                if (learner, item) not in present
            ]
            note = Message("Each file is read as one response, and its name as the person and the item.")
        else:
            by_folder = len({file.stem for file in self.files}) < len(self.files)
            rows = [
                (file.parent.name if by_folder else file.stem, item, Recorded.of(Audio(str(file), uncut=True)))
                for file in self.files
                for item in self._item_ids
            ]
            note = Message("No item is in the files' names, so each is read as one person's whole test.")
        table = Table(folder.name, ("student", "item", "audio"), rows, range(1, len(rows) + 1))
        made = _as_plain(table, {0: "student", 1: "item", 2: "response"})._replace(notes=[note])
        return OpenFile(folder, [OpenTable(made, folder, 0, 0)], (), "")

    def _learners_and_items(self) -> dict[Path, tuple[str, str]]:
        """Return what the files' names say, by the pattern that fits most. Empty if they are whole tests."""
        ids = {_item_key(item): item for item in self._item_ids}
        readings: list[dict[Path, tuple[str, str]]] = [{}, {}, {}]
        for file in self.files:
            parts = [(file.stem[: cut.start()], file.stem[cut.end() :]) for cut in _SEPARATOR.finditer(file.stem)]
            patterns = (
                [(file.parent.name, file.stem), *parts],
                [(learner, item) for item, learner in reversed(parts)],
                [(file.stem, file.parent.name)],
            )
            for reading, pairs in zip(readings, patterns, strict=True):
                fitting = ((learner, ids[_item_key(item)]) for learner, item in pairs if _item_key(item) in ids)
                reading.update({file: name} if (name := next(fitting, None)) else {})
        best = max(readings, key=lambda one: (len(set(one.values())), len({item for _, item in one.values()})))
        alone = len({learner for learner, _ in best.values()}) == 1
        if 2 * len(best) <= len(self.files) or (alone and all(_size(file) > _WHOLE_TEST_BYTES for file in best)):
            return {}
        # One file for each person, as in `anna_1` and `ben_1`, is a session and not an item.
        single = len({item for _, item in best.values()}) == 1 < min(len(ids), len(best))
        return {} if single else best

    def _proposal(self, proposed: Proposal, folder: Path, plan: Plan) -> Proposal:
        table = proposed.table
        if proposed.plan.platform == PLAIN and (column := _audio_column(table, plan)) is not None:
            proposed = self._of_column(table, column)
        table, found = proposed.table, {}
        for at in map(table.headers.index, proposed.plan.headers("response")):
            if self._any_recorded(proposed, at):
                found[at] = list(self._located(table.cells(at), folder))
        return proposed._replace(table=table.with_cells(found)) if found else proposed

    @staticmethod
    def _any_recorded(proposed: Proposal, column: int) -> bool:
        return proposed.plan.items != "header" and Recorded in set(map(type, proposed.table.cells(column)))

    def _of_column(self, table: Table, column: int) -> Proposal:
        """Propose a row for each response. A recording that serves several items, and has no times, is a whole test."""
        if not table.roles().keys() & NAMING_ROLES:
            pairs = [(number, (*row, item)) for number, row in table for item in self._item_ids]
            numbers, rows = zip(*pairs, strict=True)
            table = replace(table, headers=(*table.headers, "item"), rows=rows, numbers=numbers)
        roles = table.roles()
        times = [find_column(table.headers, pattern) for pattern in ("audiostart", "audioend")]
        starts, ends = ([None] * len(table) if at is None else table.grades(at) for at in times)
        owners = list(zip(table.cells(column), _learner_cells(table), strict=True))
        uses, cells = Counter(owners), []
        for (number, row), start, end, owner in zip(table, starts, ends, owners, strict=True):
            audio = audio_in(row[column], f"{table.file} ({number})")
            if (start or 0) < 0 or (end is not None and end <= (start or 0)):
                raise InputError(
                    "{file}, row {row}: the recording must start at 0 or later, and before its end. Give seconds.",
                    file=table.file,
                    row=number,
                )
            shared = uses[owner] > 1 and audio.data != b""
            audio = replace(audio, start=start or 0.0, end=end, uncut=shared and start is end is None)
            written = row[roles["response"]].strip() if roles.get("response", column) != column else ""
            cells.append(Recorded.of(audio, written))
        used = {at: "ignore" for at in times if at is not None}
        return _as_plain(table.with_cells({column: cells}), by_position(roles | {"response": column}) | used)

    def _located(self, cells: Sequence[str], folder: Path) -> Iterator[str]:
        """Find each cell's file beside its table, or else among the given recordings, if only one can be meant."""
        written = {cell.audio.file for cell in cells if isinstance(cell, Recorded)}
        claims = Counter(PureWindowsPath(file).name.casefold() for file in written)  # it takes both kinds of slash
        for cell in cells:
            if not isinstance(cell, Recorded) or cell.audio.data is not None:
                yield cell
                continue
            path = (folder / cell.audio.file.replace("\\", "/")).absolute()
            if not os.path.isfile(path):  # noqa: PTH113 (False for a name that is too long)
                # A file of this name may be another learner's: in their folder, or beside their table.
                foreign = self._table_folders - {folder.absolute(), *folder.absolute().parents}
                namesakes = [file for file in self._by_name[path.name.casefold()] if foreign.isdisjoint(file.parents)]
                if len(namesakes) > 1 or claims[path.name.casefold()] > 1:
                    namesakes = [file for file in namesakes if file.parent.name == path.parent.name]
                path = namesakes[0] if len(namesakes) == 1 else path
            yield Recorded.of(replace(cell.audio, file=str(path)), cell.transcript)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in self.files:
            files[file.name.casefold()].append(file)
        return files

    @cached_property
    def _places(self) -> set[Path]:
        return {place for file in self.files for place in (file, *file.parents)}

    @cached_property
    def _item_ids(self) -> list[str]:
        if self.items is not None:
            table = read_table(self.items)
            roles = table.roles()
            key = next((roles[role] for role in ("item", "student", "stimulus") if role in roles), None)
            if ids := list(dict.fromkeys(filter(None, map(one_line, table.cells(key))))):
                return ids
        raise InputError("Recordings need a table of the items, with the columns item and stimulus. Add one.")


def with_audio(responses: Sequence[Response]) -> Sequence[Response]:
    """Give each response that was read from a `Recorded` cell its audio."""
    if Recorded not in {type(one.text) for one in responses}:
        return responses
    return tuple(
        replace(one, text=one.text.transcript, audio=one.text.audio) if isinstance(one.text, Recorded) else one
        for one in responses
    )


def missing_recordings(responses: Sequence[Response]) -> Iterator[Message]:
    files = dict.fromkeys(one.audio.file for one in responses if one.audio and one.audio.data is None)
    if missing := [file for file in files if not os.path.isfile(file)]:  # noqa: PTH113
        names = [os.path.join(*Path(file).parts[-2:]) for file in missing]  # noqa: PTH118
        yield Message("These recordings are missing, and their responses stay ungraded: {files}.", files=listed(names))


def _audio_files(path: Path, depth: int = _DEPTH) -> Iterator[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (False for a name that the system refuses)
        yield from [path] if path.suffix.lower() in AUDIO_SUFFIXES else []
    elif depth >= 0:
        for entry in sorted(path.glob("[!.]*")):
            yield from _audio_files(entry, depth - 1)


def _audio_column(table: Table, plan: Plan | None = None) -> int | None:
    """Return the column of learners' recordings. Beside typed responses, one of that name may hold the stimuli's."""
    roles = table.roles()
    named = [header for header in plan.columns.get("response", ()) if header] if plan else []
    chosen = [at for at, header in enumerate(table.headers) if header in named]
    chosen = chosen or [at for role, at in roles.items() if role == "response"]
    if len(chosen) == 1 and mostly(is_audio, table.cells(chosen[0])):
        return chosen[0]
    column = find_column(table.headers, _AUDIO)
    # Our own table of scores holds the machine's transcripts, which must not pass for a person's.
    if column is None or named or find_column(table.headers, "transcribedby") is not None:
        return None
    if not any(map(is_audio, table.cells(column))):
        return None
    if "response" not in roles:
        return column
    learners = _learner_cells(table)
    owners = {pair for pair in zip(table.cells(column), learners, strict=True) if pair[0].strip()}
    unshared = len(owners) == len(dict(owners)) and len(set(learners)) > 1
    return column if unshared or not any(table.cells(roles["response"])) else None


def _learner_cells(table: Table) -> list[str]:
    roles = table.roles()
    return table.cells(next((roles[role] for role in LEARNER_ROLES if role in roles), None))


def _as_plain(table: Table, roles: dict[int, str]) -> Proposal:
    """Return a proposal in which the content may correct every role but those of recordings and stimuli."""
    guessed = [at for at in range(len(table.headers)) if roles.get(at) not in ("response", "stimulus", "ignore")]
    made = proposal(table, roles, guessed=guessed if len(table.headers) > len(roles) else ())
    return made._replace(plan=replace(made.plan, platform=PLAIN))


def _item_key(name: str) -> str:
    """Return what the ways to write an item in a file's name share: `3`, `03` and `item3` are one."""
    key = name.casefold().removesuffix(".0")
    return numbered[1] if (numbered := _NUMBERED.fullmatch(key)) else _SEPARATOR.sub("_", key)


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0

"""Exports that wait on the import page, each with the plan that it is read by."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rotstift.errors import InputError
from rotstift.messages import Message
from rotstift.project.imports.occasions import on_occasion
from rotstift.tables import Choice, Plan, Preview, ReadingError, Sitting, read_sitting
from rotstift.web.state.uploads import Upload

# More tabs than anyone has open. Beyond it, the oldest file is deleted.
MOST_WAITING = 6


@dataclass(frozen=True, slots=True)
class UploadReading:
    """What came of reading an upload: a sitting, or an error, with the `choices` if the reading is ambiguous."""

    plan: Plan = field(default_factory=Plan)
    scale: str = ""
    sitting: Sitting | None = None
    previews: Sequence[Preview] = ()
    error: Message | None = None
    choices: Sequence[Choice] = ()
    # A form sends it back, so that only what was on the screen is imported.
    mark: str = field(default_factory=lambda: secrets.token_hex(8))


class RoleChange(NamedTuple):
    """The column whose role was changed last, and the plan from before that."""

    table: int
    header: str
    before: Plan


class WaitingImport:
    """An upload, its latest reading, and what the page shows of it. `into` is the project that it is meant for."""

    def __init__(self, upload: Upload, into: Path | None) -> None:
        self.token = secrets.token_hex(12)
        self.upload, self.into = upload, into
        self.reading = UploadReading()
        self.corrected = False
        self.occasion = ""  # that the user has named for the files
        self.last_role: RoleChange | None = None
        self.part = 0  # of the columns
        self.learner = ""  # whose answers are shown
        self.column_order: dict[tuple[str, ...], list[int]] = {}  # by a table's headers

    def read(self, plan: Plan, scale: str = "") -> UploadReading:
        """Read the files by a plan. The caller keeps the result as `reading`."""
        upload = self.upload
        try:
            sitting = read_sitting(*upload.paths, items=upload.items, plan=plan, scale=scale or None)
            sitting = on_occasion(sitting, self.occasion)
        except ReadingError as error:
            if error.previews:
                return UploadReading(error.plan, scale, None, error.previews, upload.explain(error), error.choices)
            problem = upload.explain(error)
        except InputError as error:
            problem = upload.explain(error)
        else:
            return UploadReading(sitting.plan, scale, sitting, sitting.previews)
        # The earlier rows stay on the page, with the controls by which the user can go back.
        return UploadReading(plan, scale, None, self.reading.previews, problem)


class WaitingImports:
    """The uploads that wait. Each has a token of its own, so that two tabs never import each other's file."""

    def __init__(self) -> None:
        self._waiting: dict[str, WaitingImport] = {}

    def add(self, waiting: WaitingImport) -> None:
        self._waiting[waiting.token] = waiting
        if len(self._waiting) > MOST_WAITING:
            self.discard(next(iter(self._waiting)))

    def find(self, token: str) -> WaitingImport | None:
        """Return the upload with this token. Without a token, there must be no other that could be meant."""
        if not token and len(self._waiting) == 1:
            return next(iter(self._waiting.values()))
        return self._waiting.get(token)

    def take(self, token: str) -> WaitingImport | None:
        """Return the upload with this token, which then no longer waits."""
        return self._waiting.pop(token, None)

    def discard(self, token: str) -> None:
        if waiting := self.take(token):
            waiting.upload.discard()

    def clear(self) -> None:
        for token in list(self._waiting):
            self.discard(token)

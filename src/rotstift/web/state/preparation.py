"""Setting up items' methods in the background, so that the first item can be graded while the others load."""

import logging

from rotstift.errors import RotstiftError
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.grading import memory
from rotstift.project.grading.sheet import Sheet
from rotstift.web.state import background


class _Stopped(Exception):
    """Ends the work on an item whose project has been closed."""


class Preparation:
    """The background thread for one open project, and how far it has come."""

    def __init__(self, project: Project | None) -> None:
        self._project = project
        self.wanted: int | None = None  # the item that someone is waiting for
        self.current: Sheet | None = None
        self.progress = (0, 0)
        # By sheet, not by item: a change of settings makes new sheets, which deserve a new try.
        self._failures: dict[Sheet, Message] = {}
        self._running = False

    def resume(self) -> None:
        """Start the thread, unless it is running or nothing is due."""
        project = self._project
        if project is None:
            return
        with project.lock:
            if not self._running and self._next(project):
                self._running = True
                background.start("preparation", lambda: self._run(project), self.stop)

    def stop(self) -> None:
        """End the work for good, because the project is being closed."""
        self._project = None

    def failed(self) -> list[Sheet]:
        """Return the items that could not be prepared."""
        sheets = self._project.included if self._project else []
        return [sheet for sheet in sheets if sheet in self._failures and not sheet.awake]

    def failure(self) -> Message | None:
        """Return why the first of them failed."""
        return next((self._failures[sheet] for sheet in self.failed()), None)

    def retry(self) -> None:
        self._failures = {}

    def _next(self, project: Project) -> Sheet | None:
        """Return the item that is due: the wanted one, then those without grades, then as many as may be awake."""
        if self._project is None:
            return None
        spare, wanted = memory.room_left(project.sheets.values()), self.wanted
        sheets = (sheet for sheet in project.included if not sheet.awake and sheet not in self._failures)
        due = (sheet for sheet in sheets if sheet.number == wanted or not sheet.ready or len(sheet.answers) <= spare)
        return min(due, key=lambda sheet: (sheet.number != wanted, sheet.ready), default=None)

    def _run(self, project: Project) -> None:
        while sheet := self._begin(project):
            self._prepare(project, sheet)

    def _begin(self, project: Project) -> Sheet | None:
        with project.lock:
            self._running = False  # should the next line fail, a later request starts again
            self.current, self.progress = self._next(project), (0, 0)
            self._running = self.current is not None
            return self.current

    def _prepare(self, project: Project, sheet: Sheet) -> None:
        try:
            project.prepare_sheet(sheet, self._advance, wake=sheet.number == self.wanted or bool(sheet.prepared))
        except RotstiftError as error:
            self._failures[sheet] = error.message
        except Exception:
            if self._project is None:  # closed under it, which is no fault
                return
            logging.getLogger(__name__).exception("An item could not be prepared")
            self._failures[sheet] = Message(
                "Item {item} could not be prepared. The terminal shows the cause.", item=sheet.item.id
            )
        if sheet.awake and sheet.number == self.wanted:
            self.wanted = None

    def _advance(self, done: int, total: int) -> None:
        if self._project is None:
            raise _Stopped
        self.progress = done, total

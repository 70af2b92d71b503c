"""Setting up items' methods in the background, so that the first item can be graded while the others load."""

import logging
import sqlite3
import threading

from rotstift.errors import RotstiftError
from rotstift.messages import Message
from rotstift.project import Project, room
from rotstift.project.sheet import Sheet


class Preparation:
    def __init__(self) -> None:
        self.wanted: int | None = None  # the item that someone is waiting for
        self.current: Sheet | None = None
        self.progress = (0, 0)
        # By sheet, not by item: a change of settings makes new sheets, which deserve a new try.
        self._failures: dict[Sheet, Message] = {}
        self._running = False
        self._lock = threading.Lock()

    def resume(self, project: Project) -> None:
        with project.lock:
            for sheet in project.included:
                # Or else the next page would wake it, and hold up every rater meanwhile.
                if sheet.prepared and not sheet.prepared.knows_estimate:
                    sheet.prepared = None
        with self._lock:
            if not self._running and self._next(project):
                self._running = True
                threading.Thread(target=self._run, args=[project], daemon=True).start()

    def failed(self, project: Project) -> list[Sheet]:
        return [sheet for sheet in project.included if sheet in self._failures and not sheet.awake]

    def failure(self, project: Project) -> Message | None:
        return next(map(self._failures.get, self.failed(project)), None)

    def retry(self) -> None:
        self._failures = {}

    def _next(self, project: Project) -> Sheet | None:
        """The wanted item, then those without grades, then as many others as may be awake."""
        spare, wanted = room.left(project.sheets.values()), self.wanted
        sheets = (sheet for sheet in project.included if not sheet.awake and sheet not in self._failures)
        due = (s for s in sheets if s.number == wanted or not s.prepared or len(s.answers) <= spare)
        return min(due, key=lambda sheet: (sheet.number != wanted, bool(sheet.prepared)), default=None)

    def _run(self, project: Project) -> None:
        while True:
            with self._lock:
                self.current, self.progress = self._next(project), (0, 0)
                if self.current is None:
                    self._running = False
                    return
            try:
                wanted = self.current.number == self.wanted
                project.prepare_sheet(self.current, self._advance, wake=wanted or bool(self.current.prepared))
                if self.current.awake and self.current.number == self.wanted:
                    self.wanted = None
            except RotstiftError as error:
                self._failures[self.current] = error.message
            except sqlite3.ProgrammingError:
                return  # the project was closed meanwhile
            except Exception:
                logging.getLogger(__name__).exception("An item could not be prepared")
                self._failures[self.current] = Message(
                    "Item {item} could not be prepared. The terminal shows the cause.", item=self.current.item.id
                )

    def _advance(self, done: int, total: int) -> None:
        self.progress = done, total

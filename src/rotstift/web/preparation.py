"""Setting up items' methods in the background, so that the first item can be graded while the others load."""

import logging
import sqlite3
import threading

from rotstift.errors import RotstiftError
from rotstift.messages import Message
from rotstift.project import Project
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
        with self._lock:
            if not self._running and self._next(project):
                self._running = True
                threading.Thread(target=self._run, args=[project], daemon=True).start()

    def failure(self, project: Project) -> Message | None:
        return next((self._failures[sheet] for sheet in project.unprepared if sheet in self._failures), None)

    def retry(self) -> None:
        self._failures = {}

    def _next(self, project: Project) -> Sheet | None:
        sheets = [sheet for sheet in project.unprepared if sheet not in self._failures]
        return min(sheets, key=lambda sheet: sheet.number != self.wanted, default=None)

    def _run(self, project: Project) -> None:
        while True:
            with self._lock:
                self.current, self.progress = self._next(project), (0, 0)
                if self.current is None:
                    self._running = False
                    return
            try:
                project.prepare_sheet(self.current, self._advance)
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

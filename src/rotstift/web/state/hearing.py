"""Hearing the open project's recordings in the background."""

import logging

from rotstift.errors import RotstiftError
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.recordings.hearing import hear_waiting
from rotstift.project.recordings.status import unusable
from rotstift.project.storage import recordings
from rotstift.project.storage.recordings import RecordingCounts
from rotstift.web.state import background


class _Closed(Exception):
    """Ends the work on a project that has been closed."""


class BackgroundHearing:
    """The thread for one open project, and how far it has come. After a `failure` it rests until `retry`."""

    def __init__(self, project: Project | None) -> None:
        self._project = project
        self.failure: Message | None = None
        self.running = False
        self.done = 0  # with those that are heard but not saved yet
        self._idle_at: object = None  # the sheets with which nothing waited

    @property
    def counts(self) -> RecordingCounts:
        return recordings.counts(self._project.store) if self._project else RecordingCounts(0, 0)

    @property
    def unusable(self) -> int:
        return len(unusable(self._project)) if self._project else 0

    def resume(self) -> None:
        """Start the thread if recordings wait. A rater's package is never heard: that is the owner's machine's work."""
        project = self._project
        if project is None or project.settings.package_for:
            return
        with project.lock:
            if self.running or self.failure or self._idle_at is project.sheets or not project.has_recordings:
                return
            if recordings.counts(project.store).waiting:
                self.running, self.done = True, 0
                background.start("hearing", lambda: self._run(project), self.stop)
            else:
                self._idle_at = project.sheets

    def retry(self) -> None:
        self.failure = self._idle_at = None

    def stop(self) -> None:
        """End the work for good, because the project is being closed."""
        self._project = None

    def _run(self, project: Project) -> None:
        try:
            hear_waiting(project, progress=self._advance)
        except RotstiftError as error:
            self.failure = error.message
        except Exception:
            if self._project:  # else it was closed under it, which is no fault
                logging.getLogger(__name__).exception("Recordings could not be heard")
                self.failure = Message("Rotstift met a fault of its own. The terminal shows the cause.")
        with project.lock:
            self.running = False
            self.resume()  # for what has come in since it last looked

    def _advance(self, done: int, _total: int) -> None:
        if self._project is None:
            raise _Closed
        self.done = done

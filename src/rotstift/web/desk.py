"""What a running Rotstift holds beside the project file: the owner's secret, who is where, and work in progress."""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rotstift.errors import ProjectError
from rotstift.messages import Message
from rotstift.project import Project
from rotstift.project.grading.answers import Answer
from rotstift.project.queues import PlacementRound
from rotstift.project.storage.store import fingerprint
from rotstift.web import recent
from rotstift.web.preparation import Preparation
from rotstift.web.uploads import Upload

if TYPE_CHECKING:
    from rotstift.web.server import Listener

# After this long without a request, a rater no longer holds the answer on their screen.
PRESENCE_SECONDS = 180


@dataclass(frozen=True, slots=True)
class Sharing:
    listener: "Listener"
    fingerprint: str  # of the certificate, for raters to compare with what their browser shows


class Desk:
    def __init__(
        self, project: Project | None = None, new_project: Path | None = None, settings: Mapping[str, Any] | None = None
    ) -> None:
        """The start page makes projects with `settings`, and puts the first at `new_project` if that is given."""
        self.secret = secrets.token_urlsafe(24)
        self.lock = threading.RLock()
        self.new_project = new_project
        self.settings = dict(settings or {})
        self.project: Project | None = None
        self._opening = ""  # random, and new each time that a project is opened
        self.preparation = Preparation(None)
        self.upload: Upload | None = None
        self.sharing: Sharing | None = None
        self.notices: dict[str, list[Message]] = defaultdict(list)
        self._seen: dict[str, tuple[Answer, float]] = {}
        self.rounds: dict[str, PlacementRound] = {}  # by rater
        self.addresses: set[str] = set()  # where Rotstift listens, which tells whether a rater's link works
        self.after_open: Callable[[], None] = lambda: None
        self.open(project)

    def stamp(self, rater: str) -> str:
        """Sent back by every page, so that a tab left open cannot write into another project or as someone else."""
        project = self.project
        # The origin lets a tab outlast a restart. Without one, nothing tells a project from the next at its path.
        return fingerprint(str(project.path), project.settings.origin or self._opening, rater) if project else "none"

    def check_open(self, project: Project | None) -> None:
        """Refuse work that began on a project which has been closed since, or before one was opened."""
        if project is not self.project:
            raise ProjectError("Another project or link has been opened since. Reload this page.")

    @contextmanager
    def working_on(self, project: Project | None) -> Iterator[None]:
        """Explain the failure of work outside `lock` whose project was closed under it."""
        try:
            yield
        except Exception:
            self.check_open(project)
            raise

    def notices_about(self, project: Project | None) -> dict[str, list[Message]]:
        """The waiting notices by rater. Those about a project that has been closed since reach no page."""
        notices = self.notices  # read first, because `open` replaces them after the project
        return notices if project in (None, self.project) else defaultdict(list)

    def open(self, project: Project | None) -> None:
        with self.lock:
            self.preparation.stop()
            self._opening = secrets.token_hex(16)
            previous, self.project = self.project, project
            self.preparation = Preparation(project)
            self._seen, self.rounds, self.notices = {}, {}, defaultdict(list)
            self.set_upload(None)
            if previous:
                self.stop_sharing()
                previous.close()
            if project:
                recent.remember(project.path)
                self.preparation.resume(project)
                self.after_open()

    def close(self) -> None:
        self.open(None)

    def set_upload(self, upload: Upload | None) -> None:
        previous, self.upload = self.upload, upload
        if previous:
            previous.discard()

    def stop_sharing(self) -> None:
        if self.sharing:
            self.sharing.listener.stop(wait=False)
            self.sharing = None

    def show(self, rater: str, answer: Answer) -> None:
        self._seen[rater] = answer, time.monotonic()

    def leave(self, rater: str) -> None:
        """Free the answer that a rater who was shut out still had on their screen."""
        self._seen.pop(rater, None)

    def presence(self, but: str = "") -> dict[str, Answer]:
        """The answer on each active rater's screen."""
        recently = time.monotonic() - PRESENCE_SECONDS
        return {rater: answer for rater, (answer, when) in list(self._seen.items()) if when > recently and rater != but}

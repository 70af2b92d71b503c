"""What a running Rotstift holds beside the project file: the owner's secret, who is where, and work in progress."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from rotstift.messages import Message
from rotstift.project import Project, fingerprint
from rotstift.project.grading.answers import Answer
from rotstift.project.queues import PlacementRound
from rotstift.web.state import recent
from rotstift.web.state.hearing import BackgroundHearing
from rotstift.web.state.lookahead import Lookahead
from rotstift.web.state.preparation import Preparation
from rotstift.web.state.waiting import WaitingImports

# After this long without a request, a rater no longer holds the answer on their screen.
PRESENCE_SECONDS = 180


class OpenSocket(Protocol):
    """What the desk needs of a listener."""

    address: str

    def stop(self, *, wait: bool = True) -> None: ...


class LearnersPort(Protocol):
    """What the desk and its pages need of a test that is open to learners."""

    address: str
    host: str

    def stop(self) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Sharing:
    """The project's presence on the network."""

    listener: OpenSocket
    fingerprint: str  # of the certificate, for raters to compare with what their browser shows


class Desk:
    """The open project, if there is one, and what all requests share. Threads that use it hold `lock`."""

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
        self.hearing = BackgroundHearing(None)
        self.lookahead = Lookahead()
        self.waiting = WaitingImports()
        self.sharing: Sharing | None = None
        self.open_test: LearnersPort | None = None
        self.notices: dict[str, list[Message]] = {}  # by rater, for their next page
        self._seen: dict[str, tuple[Answer, float]] = {}  # by rater: the answer on their screen, and since when
        self.rounds: dict[str, PlacementRound] = {}  # by rater
        self.addresses: set[str] = set()  # where Rotstift listens, which tells whether a rater's link works
        self.after_open: Callable[[], None] = lambda: None
        self.open(project)

    def open(self, project: Project | None) -> None:
        """Close the open project, forget all that belonged to it, and work on this one."""
        with self.lock:
            self.preparation.stop()
            self.hearing.stop()
            self.lookahead.stop()
            opened, self.open_test = self.open_test, None
            if opened:
                opened.stop()
            self._opening = secrets.token_hex(16)
            previous, self.project = self.project, project
            self.preparation, self.hearing = Preparation(project), BackgroundHearing(project)
            self.lookahead = Lookahead()
            self._seen, self.rounds, self.notices = {}, {}, {}
            if project is None:
                self.waiting.clear()
            if previous:
                self.stop_sharing()
                recent.close(previous)
            if project:
                recent.remember(project.path)
                self.preparation.resume()
                self.hearing.resume()
                self.after_open()

    def close(self) -> None:
        self.open(None)

    def stamp(self, rater: str) -> str:
        """Return the mark that a page sends back, so that an old tab cannot write to another project or as another."""
        project = self.project
        # The origin lets a tab outlast a restart. Without one, nothing tells a project from the next at its path.
        return fingerprint(str(project.path), project.settings.origin or self._opening, rater) if project else "none"

    def tell(self, rater: str, messages: Iterable[Message], *, about: Project | None) -> None:
        """Keep messages for a rater's next page, unless they are about a project that has been closed since."""
        with self.lock:
            if about in (None, self.project):
                self.notices.setdefault(rater, []).extend(messages)

    def stop_sharing(self) -> None:
        if self.sharing:
            self.sharing.listener.stop(wait=False)
            self.sharing = None

    def show(self, rater: str, answer: Answer) -> None:
        """Note that a rater has this answer on their screen, so that others are given another."""
        self._seen[rater] = answer, time.monotonic()

    def leave(self, rater: str) -> None:
        """Free the answer that a rater who was shut out still had on their screen."""
        self._seen.pop(rater, None)

    def presence(self, but: str = "") -> dict[str, Answer]:
        """Return the answer on each active rater's screen."""
        recently = time.monotonic() - PRESENCE_SECONDS
        return {rater: answer for rater, (answer, when) in self._seen.items() if when > recently and rater != but}

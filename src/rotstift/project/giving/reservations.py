"""Sentences that are on disk as a learner's next, so that they can be sent without waiting for another commit."""

import threading
from typing import Generic, NamedTuple, TypeVar

Turn = TypeVar("Turn")


class Reservation(NamedTuple, Generic[Turn]):
    """A turn for the one request that the browser has announced, as long as the teacher has amended nothing."""

    learner: int
    trial: int
    request: str
    amendments: int
    turn: Turn


class Reservations(Generic[Turn]):
    """The reservations by their sessions. Any thread may `fetch`; the rest is for the one that commits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unsaved: dict[str, Reservation[Turn]] = {}
        self._saved: dict[str, Reservation[Turn]] = {}
        self._fetched: set[int] = set()  # trials that the file still has as reserved

    def fetch(self, session: str, request: str, amendments: int) -> Turn | None:
        with self._lock:
            own = self._saved.get(session)
            if own is None or (own.request, own.amendments) != (request, amendments):
                return None
            del self._saved[session]
            self._fetched.add(own.trial)
            return own.turn

    @property
    def fetched(self) -> set[int]:
        with self._lock:
            return set(self._fetched)

    def begin(self) -> set[int]:
        """Begin a transaction, and return the trials that it has to mark as sent."""
        self._unsaved = {}
        return self.fetched

    def add(self, session: str, reservation: Reservation[Turn]) -> None:
        self._unsaved[session] = reservation

    def cancel(self, learner: int) -> None:
        with self._lock:
            for held in (self._unsaved, self._saved):
                for session in [session for session, own in held.items() if own.learner == learner]:
                    del held[session]

    def committed(self, marked: set[int]) -> None:
        with self._lock:
            self._saved |= self._unsaved
            self._fetched -= marked

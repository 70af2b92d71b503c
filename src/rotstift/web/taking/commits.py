"""Where learners' requests queue for the project's file. All that wait are saved in one commit."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, TypeVar

from rotstift.project.giving.turns import Proctor

Result = TypeVar("Result")
# After a commit, the file stays free for this share of its time. Without that, a slow disk would shut the teacher out.
_REST_SHARE = 0.25
_LONGEST_REST_SECONDS = 0.02


class CommitQueue:
    """Runs the proctor's steps off the event loop. A commit takes as long for a whole class as for one learner."""

    def __init__(self, proctor: Proctor) -> None:
        self._proctor = proctor
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self._working: asyncio.Task[None] | None = None

    async def do(self, step: Callable[[], Result]) -> Result:
        """Return the step's result once all that it wrote is on disk."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((step, future))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await future

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            began = time.monotonic()
            try:
                outcomes = await asyncio.to_thread(self._proctor.together, [step for step, _ in batch])
            except Exception as error:  # nothing was saved, and each browser tries again
                outcomes = [error] * len(batch)
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if not future.cancelled():
                    (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)
            await asyncio.sleep(min(_LONGEST_REST_SECONDS, _REST_SHARE * (time.monotonic() - began)))

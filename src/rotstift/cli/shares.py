"""Work in pure Python, shared between the processor's cores."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, TextIO

_MOST_SHARES = 4  # at the very first run, each would load the whole dictionary


def possible_shares() -> int:
    """Only a fork starts quickly enough, and only on Linux, in a program without threads, is it safe."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_SHARES)


def in_shares(work: Callable[[int], Sequence[Any]], count: int) -> list[Any]:
    """The joined results of `work(0)` to `work(count - 1)`. Those of the later shares pass through JSON.

    A share that fails in its own process is done again in this one, which then raises the error.
    """
    with ExitStack() as stack:
        pipes = [_start(work, share, stack) for share in range(1, count)]
        results = list(work(0))
        for share, pipe in enumerate(pipes, 1):
            try:
                results += json.load(pipe)
            except json.JSONDecodeError:
                results += work(share)
        return results


def _start(work: Callable[[int], Sequence[Any]], share: int, stack: ExitStack) -> TextIO:
    if sys.platform != "linux":
        raise NotImplementedError
    reading, writing = os.pipe()
    pipe = stack.enter_context(os.fdopen(reading, encoding="ascii"))
    with os.fdopen(writing, "w", encoding="ascii") as sink:
        try:
            child = os.fork()
        except OSError:
            return pipe
        if not child:
            try:
                pipe.close()
                sink.write(json.dumps(work(share)))
                sink.close()
            finally:
                os._exit(0)
    stack.callback(os.waitpid, child, 0)
    stack.callback(os.kill, child, signal.SIGKILL)
    return pipe

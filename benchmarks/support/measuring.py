"""Running a step in a process of its own, and reading that process's memory."""

import math
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def in_fresh_process(step: Callable[..., Result], *arguments: object) -> Result:
    """Call a function in a new Python, so that it inherits no memory and no warm cache."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        return process.submit(step, *arguments).result()


def run_rotstift(command: str, folder: Path, variables: Mapping[str, str] = {}) -> None:
    """Run a command of Rotstift in a folder, and end the benchmark with its message if it fails."""
    result = subprocess.run(
        [sys.executable, "-m", "rotstift", *command.split()],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if result.returncode:
        raise SystemExit(f"rotstift {command} failed:\n{result.stderr}")


def cpu_seconds() -> float:
    """Return the processor time of this process and, except on Windows, of its children that have ended."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def peak_megabytes() -> float:
    """Return the most memory that this process has held; NaN on Windows."""
    if sys.platform == "win32":
        return math.nan
    import resource

    units_per_megabyte = 1024**2 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_megabyte

"""What the scripts that kill a server share: one life of the server, and the check of its file afterwards."""

import argparse
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rotstift.errors import ProjectError
from rotstift.project import Project

MOST_SECONDS = 60

Client = Callable[[str], None]  # works against the server at this address until that is gone


def read_options(description: str, kills: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--kills", type=int, default=kills)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def one_life(
    arguments: Sequence[str], clients: Sequence[Client], acknowledged: Sized, label: str, within: float
) -> None:
    """Start Rotstift, let the clients work, and kill it at most `within` seconds after its first acknowledgement."""
    command = [sys.executable, "-m", "rotstift", *arguments, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes, encoding="utf-8") as server, ThreadPoolExecutor(len(clients)) as threads:
        try:
            link = next(line[line.index("http://") :].strip() for line in server.stdout if "http://" in line)
            before = len(acknowledged)
            work = [threads.submit(client, link.split("/?")[0]) for client in clients]
            while len(acknowledged) == before and not any(future.done() for future in work):
                time.sleep(0.01)
            time.sleep(random.Random(label).uniform(0, within))
        finally:
            server.kill()
        for future in work:
            future.result()


def check(path: Path, acknowledged: Iterable[object], stored: Callable[[Project], Iterable[object]]) -> None:
    """Exit if the file is damaged or lacks something that was acknowledged."""
    with Project(path) as project:
        lost, integrity = set(acknowledged) - set(stored(project)), project.store.value("PRAGMA integrity_check")
    if lost or integrity != "ok":
        raise SystemExit(f"{path.name}: lost {sorted(lost)}, integrity {integrity}")


def check_copy(path: Path, acknowledged: Iterable[object], stored: Callable[[Project], Iterable[object]]) -> bool:
    """Check the file alone, as someone would copy it after the crash. Return False if it needs its journal."""
    try:
        check(Path(shutil.copy(path, path.with_stem("copy"))), acknowledged, stored)
    except ProjectError:
        if not Path(f"{path}-journal").exists():
            raise
        return False
    return True

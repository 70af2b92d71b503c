"""Kill the server at random moments while three raters grade, and check that no acknowledged decision is lost.

python scripts/kill_server.py [--kills 200] [--seed 0]
"""

import argparse
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from rotstift.cli import demo
from rotstift.errors import ProjectError
from rotstift.project import Project
from rotstift.tables import read_sitting

MOST_SECONDS = 60
# The kill comes at most this long after the first acknowledged decision.
KILL_WITHIN_SECONDS = 0.3


def grade_until_killed(address: str, secret: str, answers: list[int], label: str, acknowledged: list[str]) -> None:
    """Post random grades. Each carries a comment of its own, by which it is found afterwards."""
    chance, deadline = random.Random(label), time.monotonic() + MOST_SECONDS
    with httpx2.Client(base_url=address, trust_env=False) as client, suppress(httpx2.TransportError):
        client.get("/", params={"key": secret})
        for number in count():
            form = {"answer": chance.choice(answers), "grade": chance.choice([0, 1]), "comment": f"{label}/{number}"}
            reply = client.post("/decide", data=form)
            if reply.status_code != httpx2.codes.SEE_OTHER or time.monotonic() > deadline:
                raise SystemExit(f"The server answered {reply.status_code}: {reply.text}")
            acknowledged.append(f"{label}/{number}")


def one_life(path: Path, secrets: list[str], answers: list[int], label: str, acknowledged: list[str]) -> None:
    """Start a server, let the raters grade, and kill it."""
    command = [sys.executable, "-m", "rotstift", "grade", str(path), "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes, encoding="utf-8") as server, ThreadPoolExecutor(len(secrets)) as raters:
        try:
            address = next(line for line in server.stdout if line.startswith("http")).split("/?")[0]
            before = len(acknowledged)
            work = [
                raters.submit(grade_until_killed, address, secret, answers, f"{label}/{rater}", acknowledged)
                for rater, secret in enumerate(secrets)
            ]
            while len(acknowledged) == before and not any(future.done() for future in work):
                time.sleep(0.01)
            time.sleep(random.Random(label).uniform(0, KILL_WITHIN_SECONDS))
        finally:
            server.kill()
        for future in work:
            future.result()


def check(path: Path, acknowledged: list[str]) -> None:
    """Exit if the file is damaged or lacks an acknowledged decision."""
    with Project(path) as project:
        stored = {comment for (comment,) in project.store.rows("SELECT comment FROM decisions")}
        lost, integrity = set(acknowledged) - stored, project.store.value("PRAGMA integrity_check")
    if lost or integrity != "ok":
        raise SystemExit(f"{path.name}: lost {sorted(lost)}, integrity {integrity}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    acknowledged: list[str] = []
    refused = 0
    with TemporaryDirectory() as folder:
        path = Path(folder, "day.rotstift")
        sitting = read_sitting(demo.RESPONSES, items=demo.ITEMS)
        with Project.create(path, sitting, embeddings=False, scorer="rules") as project:
            secrets = [project.raters.new_link(project.raters.add(name)) for name in "ABC"]
            answers = [answer.id for sheet in project.included for answer in sheet.answers]
        for life in range(options.kills):
            one_life(path, secrets, answers, f"{options.seed}/{life}", acknowledged)
            # First the file alone, as someone would copy it after the crash; then the file in its place.
            try:
                check(Path(shutil.copy(path, Path(folder, "copy.rotstift"))), acknowledged)
            except ProjectError:
                if not Path(f"{path}-journal").exists():
                    raise
                refused += 1
            check(path, acknowledged)
    print(f"{options.kills} kills, {len(acknowledged)} acknowledged decisions, none lost")
    print(f"Copies that were refused for lack of their journal: {refused}")


if __name__ == "__main__":
    main()

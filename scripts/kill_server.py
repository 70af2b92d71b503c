"""Kill the server at random moments while three raters grade, and check that no acknowledged decision is lost.

python scripts/kill_server.py [--kills 200] [--seed 0]
"""

import random
import time
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from killing import MOST_SECONDS, check, check_copy, one_life, read_options

from rotstift.cli import demo
from rotstift.project import Project
from rotstift.tables import read_sitting

# The kill comes at most this long after the first acknowledged decision.
KILL_WITHIN_SECONDS = 0.3


def grade_until_killed(secret: str, answers: list[int], label: str, acknowledged: list[str], address: str) -> None:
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


def stored_comments(project: Project) -> list[str]:
    return [comment for (comment,) in project.store.rows("SELECT comment FROM decisions")]


def main() -> None:
    options = read_options(__doc__, kills=200)
    acknowledged: list[str] = []
    refused = 0
    with TemporaryDirectory() as folder:
        path = Path(folder, "day.rotstift")
        sitting = read_sitting(demo.RESPONSES, items=demo.ITEMS)
        with Project.create(path, sitting, embeddings=False, scorer="rules") as project:
            secrets = [project.raters.new_link(project.raters.add(name)) for name in "ABC"]
            answers = [answer.id for sheet in project.included for answer in sheet.answers]
        for life in range(options.kills):
            label = f"{options.seed}/{life}"
            raters = [
                partial(grade_until_killed, secret, answers, f"{label}/{rater}", acknowledged)
                for rater, secret in enumerate(secrets)
            ]
            one_life(["grade", str(path)], raters, acknowledged, label, KILL_WITHIN_SECONDS)
            refused += not check_copy(path, acknowledged, stored_comments)
            check(path, acknowledged, stored_comments)
    print(f"{options.kills} kills, {len(acknowledged)} acknowledged decisions, none lost")
    print(f"Copies that were refused for lack of their journal: {refused}")


if __name__ == "__main__":
    main()

"""Kill the server at random moments while learners take a test, and check that no acknowledged answer is lost.

It also checks that they go on after each restart, and that none gets a sentence twice.

python scripts/kill_giving.py [--kills 50] [--seed 0]
"""

import os
import ssl
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
from killing import MOST_SECONDS, check, check_copy, one_life, read_options

from rotstift.files.places import HOME_VARIABLE
from rotstift.project import Project
from rotstift.project.giving import codes, preparing, sentences
from rotstift.project.giving.design import ImitationTest, Measured

LEARNERS_AT_ONCE = 8
# Long enough that some kills fall into the scoring, which begins after half a second.
KILL_WITHIN_SECONDS = 2.0
# Just within the rate that one learner may have.
SECONDS_PER_SENTENCE = 0.2
MEASURED = Measured(False, 3000, 2000, 9000, 800, 0, 0, 0)._asdict()
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

Answer = tuple[str, str, str]  # a learner's id, a sentence, and what they typed


class Seat:
    """A browser, which repeats a request that got no reply. When one learner is through, the next sits down."""

    def __init__(self, unused: dict[str, str], acknowledged: list[Answer]) -> None:
        self.unused, self.acknowledged = unused, acknowledged
        self._sit_down()

    def _sit_down(self) -> None:
        self.learner, self.code = self.unused.popitem()
        self.session, self.seen = "", []
        self.turn: dict[str, Any] | None = None

    def take_until_killed(self, address: str) -> None:
        deadline = time.monotonic() + MOST_SECONDS
        client = httpx2.Client(base_url=address, trust_env=False, verify=NO_TLS, timeout=MOST_SECONDS)
        with client, suppress(httpx2.TransportError):
            while time.monotonic() < deadline:
                self._step(client)
            raise SystemExit("The server acknowledged nothing.")

    def _step(self, client: httpx2.Client) -> None:
        def post(path: str, **values: object) -> Any:
            return client.post(path, json={"session": self.session, **values}).raise_for_status().json()

        if not self.session:
            self.session = post("/enter", code=self.code)["session"]
        elif self.turn:
            typed = f"{self.turn['sentence'][:20]} {self.learner}"
            post("/answer", trial=self.turn["trial"], text=typed, measured=MEASURED, request=str(len(self.seen)))
            self.acknowledged.append((self.learner, self.turn["sentence"], typed))
            self.turn = None
        elif turn := post("/next", request=str(len(self.seen))):
            self.turn = turn
            self.seen.append(turn["sentence"])
            time.sleep(SECONDS_PER_SENTENCE)
        elif self.seen == [sentence.text for sentence in counted_sentences()]:
            self._sit_down()
        else:
            raise SystemExit(f"{self.learner} did not get each sentence once: {self.seen}")


def counted_sentences() -> tuple[sentences.ListedSentence, ...]:
    return tuple(sentence for sentence in sentences.read_sentences(sentences.SAMPLE) if not sentence.practice)


def responses(project: Project) -> list[Answer]:
    return [
        (project.people[row.person].id, sheet.item.stimulus, sheet.texts[row.text])
        for sheet in project.included
        for row in sheet.rows
    ]


def main() -> None:
    options = read_options(__doc__, kills=50)
    acknowledged: list[Answer] = []
    refused = 0
    with TemporaryDirectory() as folder:
        os.environ[HOME_VARIABLE] = folder
        path = Path(folder, "test.rotstift")
        with preparing.create(path, ImitationTest(counted_sentences(), "de"), scorer="rules") as project:
            unused = codes.add_codes(project, min(codes.MAX_LEARNERS, LEARNERS_AT_ONCE * (options.kills + 1)))
        seats = [Seat(unused, acknowledged).take_until_killed for _ in range(LEARNERS_AT_ONCE)]
        for life in range(options.kills):
            # Only the first life opens the test. It must come back by itself.
            arguments = ["give", str(path), *(() if life else ["--open"])]
            one_life(arguments, seats, acknowledged, f"{options.seed}/{life}", KILL_WITHIN_SECONDS)
            refused += not check_copy(path, acknowledged, responses)
            check(path, acknowledged, responses)
    print(f"{options.kills} kills, {len(acknowledged)} acknowledged answers, none lost, and no sentence twice")
    print(f"Copies that were refused for lack of their journal: {refused}")


if __name__ == "__main__":
    main()

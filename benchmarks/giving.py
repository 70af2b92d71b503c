"""How long learners wait for their next sentence, with all of them at once on loopback and scoring running.

python benchmarks/giving.py [--learners 300] [--seconds 4] [--sentences 20] [--scorer hybrid] [--quick]

`rotstift give` runs in a process of its own. A wait begins when an answer is sent, on a new connection, and ends when
the next sentence is there: two requests, each with a commit. Meanwhile the teacher watches the list of learners.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import httpx2
import numpy as np

from rotstift.files.places import HOME_VARIABLE
from rotstift.project import Project
from rotstift.project.giving import codes, preparing, sentences
from rotstift.project.giving.design import Ending, ImitationTest, Measured

MEASURED = Measured(False, 3000, 2000, 9000, 800, 0, 0, 0)._asdict()
WATCH_SECONDS, FEEDBACK_SECONDS = 2, 1.5  # as on the pages


class Connection:
    """Just enough HTTP, so that hundreds of learners leave the processor to the server."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    async def post(self, path: str, **values: object) -> Any:
        body = json.dumps(values).encode()
        self.writer.write(
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        reply = await self.reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise SystemExit(f"{path}: {head.splitlines()[0].decode()} {reply.decode()}")
        return json.loads(reply)


@asynccontextmanager
async def connected(port: int) -> AsyncIterator[Connection]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        yield Connection(reader, writer)
    finally:
        writer.close()


def repeated(sentence: str, chance: random.Random) -> str:
    """Leave out and misspell words, so that most answers are new to the scorer."""
    words = [word for word in sentence.split() if chance.random() > 0.12]
    return " ".join(word[:-1] + chance.choice("enrs") if chance.random() < 0.15 else word for word in words)


async def take(port: int, code: str, seconds: float, waits: list[float]) -> float:
    """Take the test, and return how long the total took after the last answer."""
    chance = random.Random(code)
    async with connected(port) as connection:
        session = (await connection.post("/enter", code=code))["session"]
        turn = await connection.post("/next", session=session, request="first")
    while turn:
        await asyncio.sleep(chance.uniform(0.5, 1.5) * seconds)
        answer = {"trial": turn["trial"], "text": repeated(turn["sentence"], chance), "measured": MEASURED}
        began = time.perf_counter()
        async with connected(port) as connection:
            await connection.post("/answer", session=session, **answer)
            turn = await connection.post("/next", session=session, request=str(turn["trial"]))
        waits.append(time.perf_counter() - began)
    while True:
        async with connected(port) as connection:
            if await connection.post("/feedback", session=session):
                return time.perf_counter() - began
        await asyncio.sleep(FEEDBACK_SECONDS)


async def watch(link: str) -> None:
    async with httpx2.AsyncClient(trust_env=False, timeout=300) as teacher:
        await teacher.get(link)
        while True:
            (await teacher.get(link.partition("/?")[0] + "/give")).raise_for_status()
            await asyncio.sleep(WATCH_SECONDS)


async def run_class(port: int, link: str, given: list[str], seconds: float) -> tuple[list[float], list[float]]:
    waits: list[float] = []
    async with asyncio.TaskGroup() as group:
        teacher = group.create_task(watch(link))
        totals = await asyncio.gather(*(take(port, code, seconds, waits) for code in given))
        teacher.cancel()
    return waits, totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=4, help="per sentence on average; a real learner takes 20")
    parser.add_argument("--sentences", type=int, default=20)
    parser.add_argument("--scorer", default="hybrid")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    counted = ImitationTest(sentences.read_sentences(sentences.SAMPLE)).counted[: options.sentences]
    if options.quick:
        options.learners, options.seconds, options.scorer, counted = 10, 0.2, "rules", counted[:3]
    with TemporaryDirectory() as folder:
        path, test = Path(folder, "test.rotstift"), ImitationTest(tuple(counted), "de", ending=Ending.TOTAL)
        with preparing.create(path, test, scorer=options.scorer) as project:
            given = list(codes.add_codes(project, options.learners).values())
        command = [sys.executable, "-m", "rotstift", "give", str(path), "--open", "--no-browser"]
        variables = os.environ | {HOME_VARIABLE: folder}
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=variables) as server:
            try:
                links = (line.split()[-1] for line in server.stdout if "http://" in line)
                waits, totals = asyncio.run(run_class(urlsplit(next(links)).port, next(links), given, options.seconds))
            finally:
                server.kill()
        with Project(path) as project:
            stored = sum(len(sheet.rows) for sheet in project.included)
            distinct = sum(len(sheet.answers) for sheet in project.included)
    if stored != len(waits):
        raise SystemExit(f"{len(waits)} answers were acknowledged, but the project has {stored}.")
    median, high, longest = 1000 * np.percentile(waits, [50, 95, 100])
    print(f"{options.learners} learners, a sentence every {options.seconds:g} s, scorer {options.scorer}")
    print(f"Answers: {stored}, of which different: {distinct}")
    print(f"Next sentence: median {median:.0f} ms, 95th percentile {high:.0f} ms, longest {longest:.0f} ms")
    print(f"Total after the last answer: median {np.median(totals):.1f} s, longest {max(totals):.1f} s")


if __name__ == "__main__":
    main()

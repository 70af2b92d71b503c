"""How long learners wait for their next sentence, with all of them at once on loopback and scoring running.

python benchmarks/giving.py [--learners 300] [--seconds 4] [--sentences 12] [--scorer hybrid] [--quick]

`rotstift give` runs in a process of its own. All learners load the page and enter their codes in one moment, and then
ask for their first sentence in one moment. Each further wait begins when an answer is sent, on a new connection, and
ends when the next sentence is there. Meanwhile the teacher watches the list of learners.
"""

import argparse
import asyncio
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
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
from rotstift.web.serving.capacity import roomy_loop

MEASURED = Measured(False, 3000, 2000, 9000, 800, 0, 0, 0)._asdict()
WATCH_SECONDS, FEEDBACK_SECONDS = 2, 1.5  # as on the pages


class Connection:
    """Just enough HTTP, so that hundreds of learners leave the processor to the server."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    async def send(self, method: str, path: str, body: bytes = b"") -> bytes:
        start = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n"
        self.writer.write(start.encode() + body)
        head = await self.reader.readuntil(b"\r\n\r\n")
        reply = await self.reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise SystemExit(f"{path}: {head.splitlines()[0].decode()} {reply.decode()}")
        return reply

    async def post(self, path: str, **values: object) -> Any:
        return json.loads(await self.send("POST", path, json.dumps(values).encode()))


@dataclass
class Waits:
    """In seconds: for the page and the code, the first sentence, each further one, the last save, and the total."""

    entry: list[float] = field(default_factory=list)
    first: list[float] = field(default_factory=list)
    further: list[float] = field(default_factory=list)
    last: list[float] = field(default_factory=list)
    total: list[float] = field(default_factory=list)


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


async def enter(port: int, code: str) -> str:
    """Load the page with its files as a browser does, and return the session."""

    async def load(path: str) -> bytes:
        async with connected(port) as connection:
            return await connection.send("GET", path)

    await asyncio.gather(*map(load, re.findall(r'(?:src|href)="(/[^"]+)"', (await load("/")).decode())))
    async with connected(port) as connection:
        return (await connection.post("/enter", code=code))["session"]


async def take(port: int, code: str, seconds: float, all_there: asyncio.Barrier, waits: Waits) -> None:
    chance, began = random.Random(code), time.perf_counter()
    session = await enter(port, code)
    waits.entry.append(time.perf_counter() - began)
    await all_there.wait()
    began = time.perf_counter()
    async with connected(port) as connection:
        turn = await connection.post("/next", session=session, request="first")
    waits.first.append(time.perf_counter() - began)
    while turn:
        await asyncio.sleep(chance.uniform(0.5, 1.5) * seconds)
        answer = {"trial": turn["trial"], "text": repeated(turn["sentence"], chance), "measured": MEASURED}
        asking, began = {"session": session, "request": str(turn["trial"])}, time.perf_counter()
        async with connected(port) as connection:
            left = (await connection.post("/answer", **asking, **answer))["left"]
            turn = left and await connection.post("/next", **asking)
        (waits.further if turn else waits.last).append(time.perf_counter() - began)
    while True:
        async with connected(port) as connection:
            if await connection.post("/feedback", session=session):
                return waits.total.append(time.perf_counter() - began)
        await asyncio.sleep(FEEDBACK_SECONDS)


async def watch(link: str) -> None:
    async with httpx2.AsyncClient(trust_env=False, timeout=300) as teacher:
        await teacher.get(link)
        while True:
            (await teacher.get(link.partition("/?")[0] + "/give")).raise_for_status()
            await asyncio.sleep(WATCH_SECONDS)


async def run_class(port: int, link: str, given: list[str], seconds: float) -> Waits:
    waits, all_there = Waits(), asyncio.Barrier(len(given))
    async with asyncio.TaskGroup() as group:
        teacher = group.create_task(watch(link))
        await asyncio.gather(*(take(port, code, seconds, all_there, waits) for code in given))
        teacher.cancel()
    return waits


def report(label: str, seconds: list[float]) -> None:
    median, high, longest = 1000 * np.percentile(seconds, [50, 95, 100])
    print(f"{label}: median {median:.0f} ms, 95th percentile {high:.0f} ms, longest {longest:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=4, help="per sentence on average; a real learner takes 20")
    parser.add_argument("--sentences", type=int, default=12)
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
                run = run_class(urlsplit(next(links)).port, next(links), given, options.seconds)
                with asyncio.Runner(loop_factory=roomy_loop) as runner:
                    waits = runner.run(run)
            finally:
                server.kill()
        with Project(path) as project:
            stored = sum(len(sheet.rows) for sheet in project.included)
            distinct = sum(len(sheet.answers) for sheet in project.included)
    if stored != (acknowledged := len(waits.further) + len(waits.last)):
        raise SystemExit(f"{acknowledged} answers were acknowledged, but the project has {stored}.")
    print(f"{options.learners} learners, a sentence every {options.seconds:g} s, scorer {options.scorer}")
    print(f"Answers: {stored}, of which different: {distinct}")
    report("Next sentence, the first included", waits.first + waits.further)
    report("  the first, asked for by all in one moment", waits.first)
    report("  the further ones", waits.further)
    report("Page and code, by all in one moment", waits.entry)
    report("Total after the last answer", waits.total)


if __name__ == "__main__":
    main()

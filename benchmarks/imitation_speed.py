"""Time `rotstift score` with each scorer, whole process, on responses of which at least 80% are distinct.

The scorers `paper-rules` and `neural` need the extra `research`.
"""

import os
import random
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rotstift import read_responses
from rotstift.language.text import answer_key
from rotstift.records import Response
from rotstift.tables import write_table

from support.corpora import SHIPPED, argument_parser, parse_options
from support.markdown import show
from support.measuring import cpu_seconds, run_rotstift

DISTINCT_SHARE = 0.8
WARM_UP_RESPONSES = 100
LONG_RUN_SECONDS = 20
BASELINE = "paper-rules"
HEADERS = ("student", "item", "stimulus", "response")


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float


def spliced(responses: Sequence[Response], count: int) -> list[tuple[str, str, str, str]]:
    """Make new responses with the file's own errors, from the start of one and the end of another of like score.

    Where that repeats too many, a letter goes missing as well.
    """
    chance = random.Random(0)
    by_item = defaultdict(list)
    for response in responses:
        by_item[response.item].append(response)
    rows, seen = [], set()
    for number in range(count):
        first = responses[number % len(responses)]
        second = chance.choice([other for other in by_item[first.item] if abs(other.score - first.score) <= 1])
        start, end, cut = first.text.split(), second.text.split(), chance.random()
        text = " ".join(start[: round(cut * len(start))] + end[round(cut * len(end)) :])
        while (first.item, answer_key(text)) in seen and len(seen) < DISTINCT_SHARE * (number + 1):
            place = chance.randrange(len(text) or 1)
            text = text[:place] + text[place + 1 :] if text else first.stimulus
        seen.add((first.item, answer_key(text)))
        rows.append((f"p{number}", first.item, first.stimulus, text))
    return rows


def time_scorer(folder: Path, size: int, scorer: str) -> Timing:
    command = f"score {size}.csv --scorer {scorer} --language de -o scores.csv"
    if scorer == "neural":
        command += " --model model"
    start, cpu_start = time.perf_counter(), cpu_seconds()
    # A user's Python compiles each module once, whatever this shell says.
    run_rotstift(command, folder, {"PYTHONDONTWRITEBYTECODE": ""})
    return Timing(time.perf_counter() - start, cpu_seconds() - cpu_start)


def fastest_timings(folder: Path, size: int, scorers: Sequence[str], rounds: int) -> dict[str, Timing]:
    """The scorers take turns, so that a busy moment of the machine does not fall on one of them alone."""
    fastest = {scorer: time_scorer(folder, size, scorer) for scorer in scorers}
    for _ in range(rounds - 1):
        for scorer in scorers:
            if fastest[scorer].seconds <= LONG_RUN_SECONDS:
                fastest[scorer] = min(fastest[scorer], time_scorer(folder, size, scorer))
    return fastest


def main() -> None:
    parser = argument_parser(__doc__, reads_corpora=False)
    parser.add_argument("--file", type=Path, default=SHIPPED / "weit_simulated.csv", help="scored German responses")
    parser.add_argument("--sizes", type=int, nargs="+", default=[3900, 1700], help="numbers of responses")
    parser.add_argument("--model", type=Path, help="a folder from rotstift train, to time `neural` as well")
    parser.add_argument(
        "--rounds", type=int, default=5, help=f"the fastest counts; a run over {LONG_RUN_SECONDS} s is not repeated"
    )
    options = parse_options(parser, sizes=[40], rounds=1)
    responses = [response for response in read_responses(options.file) if response.score is not None]
    scorers = ["rules", "hybrid", BASELINE]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.model:
            shutil.copytree(options.model, folder / "model")
            scorers.append("neural")
        for size in {WARM_UP_RESPONSES, *options.sizes}:
            write_table(folder / f"{size}.csv", HEADERS, spliced(responses, size))
        if not options.quick:
            # Downloads, conversions, compiling and the first read from disk are not what is measured.
            fastest_timings(folder, WARM_UP_RESPONSES, scorers, rounds=1)
        timings = {size: fastest_timings(folder, size, scorers, options.rounds) for size in options.sizes}

    headers, rows = ["Scorer"], {scorer: [f"`{scorer}`"] for scorer in scorers}
    for size, fastest in timings.items():
        headers += [f"{size:,} responses (s)", "CPU (s)", f"Times as fast as `{BASELINE}`"]
        for scorer, timing in fastest.items():
            ratio = fastest[BASELINE].seconds / timing.seconds
            rows[scorer] += [f"{timing.seconds:.2f}", f"{timing.cpu_seconds:.2f}", f"{ratio:.1f}"]
    show(f"Made from {options.file.name}, on {os.cpu_count()} cores", headers, rows.values())


if __name__ == "__main__":
    main()

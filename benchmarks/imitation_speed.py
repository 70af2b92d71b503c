"""Time `rotstift score` with all four scorers, whole process, on 3,900 responses of which at least 80% are distinct.

usage: python benchmarks/imitation_speed.py FILE [--model FOLDER] [--rounds N]

FILE has German imitation responses with scores, such as weit_simulated.csv. Needs the extra `research`.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from rotstift.imitation import load_rubric
from rotstift.imitation.baselines.classifier import Classifier
from rotstift.language.text import answer_key
from rotstift.models.catalogue import TRAINING_MODEL
from rotstift.records import Response
from rotstift.tables import read_responses, write_table

RESPONSES = 3900
DISTINCT = 0.8
LONG_RUN = 20
BASELINES = ("paper-rules", "neural")
SCORERS = ("rules", "hybrid", *BASELINES)
HEADERS = ("student", "item", "stimulus", "response")


def spliced(responses: Sequence[Response], chance: random.Random) -> list[tuple[str, str, str, str]]:
    """New responses with the file's own kinds of error: the start of one and the end of another of like score.

    Where that repeats too many, a letter goes missing as well.
    """
    by_item = defaultdict(list)
    for response in responses:
        by_item[response.item].append(response)
    rows, seen = [], set()
    for number in range(RESPONSES):
        first = responses[number % len(responses)]
        second = chance.choice([other for other in by_item[first.item] if abs(other.score - first.score) <= 1])
        start, end, cut = first.text.split(), second.text.split(), chance.random()
        text = " ".join(start[: round(cut * len(start))] + end[round(cut * len(end)) :])
        while (first.item, answer_key(text)) in seen and len(seen) < DISTINCT * (number + 1):
            place = chance.randrange(len(text) or 1)
            text = text[:place] + text[place + 1 :] if text else first.stimulus
        seen.add((first.item, answer_key(text)))
        rows.append((f"p{number}", first.item, first.stimulus, text))
    print(f"{len(rows)} responses, {len(seen) / len(rows):.0%} distinct; {os.cpu_count()} cores")
    return rows


def timed(file: Path, scorer: str, model: Path) -> tuple[float, float]:
    """Seconds on the clock and on the processors. Windows does not report the latter."""
    command = [sys.executable, "-m", "rotstift", "score", file, "--scorer", scorer, "-o", file.with_stem("scores")]
    command += ["--language", "de"]
    if scorer == "neural":
        command += ["--model", model]
    # A user's Python compiles each module once, whatever this shell says.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(file.with_name("bytecode"))}
    before, start = os.times(), time.perf_counter()
    result = subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    seconds, after = time.perf_counter() - start, os.times()
    if result.returncode:
        sys.exit(f"{scorer} failed:\n{result.stderr}")
    return seconds, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", type=Path, help="from rotstift train; an untrained one, the default, is as fast")
    parser.add_argument(
        "--rounds", type=int, default=3, help=f"the fastest counts; a run over {LONG_RUN} s is not repeated"
    )
    options = parser.parse_args()
    responses = [response for response in read_responses(options.file) if response.score is not None]
    rows = spliced(responses, random.Random(0))
    with TemporaryDirectory() as scratch:
        few, many, model = Path(scratch, "few.csv"), Path(scratch, "many.csv"), options.model or Path(scratch, "model")
        write_table(few, HEADERS, rows[:: RESPONSES // 100])
        write_table(many, HEADERS, rows)
        if not options.model:
            Classifier.untrained(TRAINING_MODEL.name, load_rubric("weit").scale).save(model)
        # Downloads, conversions, compiling and the first read from disk are not what is measured.
        for scorer in SCORERS:
            timed(few, scorer, model)
        best = {scorer: timed(many, scorer, model) for scorer in SCORERS}
        for _ in range(options.rounds - 1):
            best |= {s: min(times, timed(many, s, model)) for s, times in best.items() if times[0] <= LONG_RUN}
    rival = min(BASELINES, key=best.__getitem__)
    print(f"{'scorer':12} {'seconds':>8} {'CPU seconds':>12}  times as fast as {rival}")
    for scorer, (seconds, busy) in best.items():
        print(f"{scorer:12} {seconds:8.2f} {busy:12.2f}  {best[rival][0] / seconds:5.2f}")


if __name__ == "__main__":
    main()

"""Time the grading of one very large question: setting up, a step early and late, and replaying decisions.

The question is made from the corpora by joining the halves of two real answers. Embedding is left out of the times
and measured on its own. Each size runs in a fresh process, so that its peak memory is its own.
"""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rotstift import Grader, read_responses
from rotstift.language.text import answer_key
from rotstift.models import sentence_encoder

from support.corpora import answer_files, argument_parser, parse_options
from support.markdown import show
from support.measuring import in_fresh_process, peak_megabytes

MOST_STEPS = 130
# Steps times answers: a larger question gets fewer steps, since each takes longer.
STEP_BUDGET = 1_000_000
MOST_REPLAYED = 4000
REAL_VECTORS = 2000
NEIGHBOURHOOD = 500  # rows, so that both halves of an answer mostly come from one question
FOLLOWERS = 20
TARGET = 0.95
HEADERS = (
    "Distinct answers",
    "Method",
    "Set-up (s)",
    "Step, early (ms, 95th percentile)",
    "Late",
    "Replay (s)",
    "Peak memory (MB)",
    "Embedded per second",
)


class SampledEncoder:
    """An encoder that embeds a sample and mixes the other vectors from those; the grader's work is the same."""

    name = "sampled"
    seconds = 0.0

    def encode(self, texts: Sequence[str], progress: object = None) -> np.ndarray:
        start = time.perf_counter()
        real = sentence_encoder().encode(texts[:REAL_VECTORS])
        self.seconds = time.perf_counter() - start
        first, second = np.random.default_rng(0).integers(len(real), size=(2, len(texts)))
        mixed = real[first] + real[second]
        return mixed / np.linalg.norm(mixed, axis=1, keepdims=True)


def distinct_answers(data: Path, size: int) -> list[str]:
    real = [response.text.split() for path in answer_files(data) for response in read_responses(path)]
    random, answers = np.random.default_rng(0), {}
    while len(answers) < size:
        place = random.integers(len(real))
        first, second = real[place], real[(place + random.integers(NEIGHBOURHOOD)) % len(real)]
        text = " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])
        if key := answer_key(text):
            answers[key] = text
    return list(answers.values())


def grade_of(answer: str) -> int:
    """Return an arbitrary grade from 0 to 2 that a grader can learn."""
    return ("s" in answer) + (len(answer) > 40)


def slow_step(grader: Grader, answers: Sequence[str]) -> float:
    """Return the 95th percentile of the milliseconds for a decision and for all that the page asks after it."""
    index, milliseconds = grader.next(), []
    for _ in range(min(MOST_STEPS, len(answers) // 10, STEP_BUDGET // len(answers))):
        start = time.perf_counter()
        grader.record(index, grade_of(answers[index]))
        index = grader.next()
        grader.followers(index, FOLLOWERS)
        grader.grades()
        grader.expected_accuracy()
        grader.done(TARGET)
        milliseconds.append(1000 * (time.perf_counter() - start))
    return float(np.percentile(milliseconds, 95))


def measure(data: Path, size: int, method: str, embeddings: bool) -> list[str]:
    answers, encoder = distinct_answers(data, size), SampledEncoder()
    start = time.perf_counter()
    grader = Grader(answers, [0, 1, 2], "", answers[:2], "en", method=method, embeddings=embeddings, encoder=encoder)
    grader.next()
    setup = time.perf_counter() - start - encoder.seconds
    early = slow_step(grader, answers)

    decisions = [(index, grade_of(answers[index]), False) for index in range(min(MOST_REPLAYED, size * 3 // 4))]
    start = time.perf_counter()
    grader.record_many(decisions)
    grader.next()
    replay = time.perf_counter() - start
    late = slow_step(grader, answers)

    embedded = f"{min(size, REAL_VECTORS) / encoder.seconds:,.0f}" if encoder.seconds else ""
    times = [f"{setup:.1f}", f"{early:.0f}", f"{late:.0f}", f"{replay:.1f}"]
    return [f"{size:,}", method, *times, f"{peak_megabytes():,.0f}", embedded]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 5000, 50_000])
    parser.add_argument("--no-embeddings", action="store_true")
    options = parse_options(parser, sizes=[100])
    rows = [
        in_fresh_process(measure, options.data, size, method, not options.no_embeddings)
        for size in options.sizes
        for method in ("adaptive", "paper")
    ]
    show("One question", HEADERS, rows)


if __name__ == "__main__":
    main()

"""How fast short answers are graded: setting up, a key press early and late, and replaying a project's decisions.

usage: python benchmarks/answers_speed.py FOLDER [--sizes N ...] [--no-embeddings]

A large question is made from the corpora in FOLDER by joining the halves of two real answers. Embedding is left out
of the times and measured on its own. Each size runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from rotstift import Grader, read_responses
from rotstift.language.text import answer_key
from rotstift.models import sentence_encoder

PRESSES = 130
REAL_VECTORS = 2000
COLUMNS = [
    "answers",
    "method",
    "setup_s",
    "early_ms",
    "early_p95",
    "early_max",
    "late_ms",
    "late_p95",
    "replayed",
    "replay_s",
    "peak_MB",
]


class SampledEncoder:
    """Embeds a sample for real, and mixes the other vectors from those: the grader's work is the same."""

    name = "sampled"
    seconds = 0.0

    def encode(self, texts: Sequence[str], progress: object = None) -> np.ndarray:
        start = time.perf_counter()
        real = sentence_encoder().encode(texts[:REAL_VECTORS])
        self.seconds = time.perf_counter() - start
        first, second = np.random.default_rng(0).integers(len(real), size=(2, len(texts)))
        mixed = real[first] + real[second]
        return mixed / np.linalg.norm(mixed, axis=1, keepdims=True)


def distinct_answers(folder: Path, size: int) -> list[str]:
    real = [response.text.split() for file in sorted(folder.glob("*.csv")) for response in read_responses(file)]
    random, answers = np.random.default_rng(0), {}
    while len(answers) < size:
        at = random.integers(len(real))
        first, second = real[at], real[(at + random.integers(500)) % len(real)]
        text = " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])
        if key := answer_key(text):
            answers[key] = text
    return list(answers.values())


def grade_of(answer: str) -> int:
    return ("s" in answer) + (len(answer) > 40)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def key_presses(grader: Grader, answers: list[str]) -> np.ndarray:
    """Milliseconds for a decision and for all that the page asks after it."""
    index = grader.next()

    def press() -> None:
        nonlocal index
        grader.record(index, grade_of(answers[index]))
        index = grader.next()
        grader.followers(index, 20), grader.grades(), grader.expected_accuracy(), grader.done(0.95)

    return 1000 * np.array([seconds(press) for _ in range(min(PRESSES, len(answers) // 10, 1_000_000 // len(answers)))])


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(folder: Path, size: int, method: str, embeddings: bool) -> tuple[list[str], float]:
    answers, encoder = distinct_answers(folder, size), SampledEncoder()
    start = time.perf_counter()
    grader = Grader(answers, [0, 1, 2], "", answers[:2], "en", method=method, embeddings=embeddings, encoder=encoder)
    grader.next()
    setup = time.perf_counter() - start - encoder.seconds
    early = key_presses(grader, answers)
    log = [(index, grade_of(answers[index]), False) for index in range(min(4000, size * 3 // 4))]
    replay = seconds(lambda: (grader.record_many(log), grader.next()))
    late = key_presses(grader, answers)
    times = [*np.percentile(early, [50, 95, 100]), *np.percentile(late, [50, 95])]
    row = [size, method, f"{setup:.1f}", *(f"{ms:.0f}" for ms in times), len(log), f"{replay:.1f}"]
    return [*map(str, row), f"{peak_megabytes():.0f}"], encoder.seconds / min(size, REAL_VECTORS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 5000, 50_000])
    parser.add_argument("--no-embeddings", action="store_true")
    options = parser.parse_args()
    print(*(f"{column:>9}" for column in COLUMNS))
    embedding = 0.0
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for size in options.sizes:
            for method in ("adaptive", "paper"):
                row, each = processes.submit(measure, options.folder, size, method, not options.no_embeddings).result()
                embedding = each or embedding
                print(*(f"{cell:>9}" for cell in row), flush=True)
    if embedding:
        print(f"Embedding, once per project: {1 / embedding:.0f} answers a second.")


if __name__ == "__main__":
    main()

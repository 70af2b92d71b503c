"""Time reading, exporting and evaluating a made-up sitting, each step in a process of its own.

usage: python benchmarks/reading_speed.py [PEOPLE]     (20 questions each; 50,000 people give a million responses)
"""

import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from rotstift.records import Grade, Results, Source
from rotstift.report.validity import Ratings, evaluate, render_validity
from rotstift.tables import export, read_sitting, write_table

QUESTIONS = range(1, 21)
EXPORTED = ("long.csv", "long.xlsx", "wide.csv", "wide.xlsx", "tidy.csv", "totals.csv", "moodle.csv", "feedback.zip")


def write_inputs(folder: Path, people: int) -> None:
    """Nearly every answer differs from every other, which is the hardest case for memory."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghiklmnoprstuäöüß", k=chance.randint(2, 9))) for _ in range(3000)]
    answers = {
        f"person{number}@example.org": [" ".join(chance.choices(words, k=chance.randint(1, 8))) for _ in QUESTIONS]
        for number in range(people)
    }
    write_table(
        folder / "long.csv",
        ["student", "item", "question", "response", "score"],
        ([who, str(n), f"Frage {n}?", texts[n - 1], n % 2] for who, texts in answers.items() for n in QUESTIONS),
    )
    headers = ["Last name", "First name", "Email address", "Status", "Started", "Completed", "Duration", "Grade/20.00"]
    headers += [f"Response {n}" for n in QUESTIONS]
    attempt = ["Finished", "6 October 2025  10:01 AM", "6 October 2025  10:13 AM", "12 mins", "0.00"]
    for name in ("moodle.csv", "moodle.xlsx"):
        write_table(
            folder / name, headers, ([who[6:-12], "P", who, *attempt, *texts] for who, texts in answers.items())
        )


def measure(path: Path, output: str) -> tuple[int, float]:
    """`output` names a layout and a suffix, or the validity report; without one, the reading is timed."""
    start = time.process_time()
    sitting = read_sitting(path)
    chance, responses = random.Random(0), sitting.responses
    if output:
        some = [Grade(chance.randint(0, 1), Source.INFERRED, chance.random()) for _ in range(10_000)]
        grades = chance.choices(some, k=len(responses))
        start = time.process_time()
    if output == "validity.html":
        students, items, human = ([getattr(r, name) for r in responses] for name in ("student", "item", "score"))
        machine = [grade.value for grade in grades]
        render_validity(evaluate(Ratings(machine=machine, human={"rater": human}, students=students, items=items)))
    elif output:
        export(
            Results(sitting.people, sitting.items, responses, grades),
            path.with_name(f"out-{output}"),
            Path(output).stem,
        )
    return len(responses), time.process_time() - start


def main() -> None:
    steps = [(name, "") for name in ("long.csv", "moodle.csv", "moodle.xlsx")]
    steps += [("moodle.csv", output) for output in EXPORTED] + [("long.csv", "validity.html")]
    with TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as process:
            process.submit(write_inputs, Path(folder), int(sys.argv[1]) if sys.argv[1:] else 50_000).result()
        print(f"{'step':<20}{'responses':>10}{'CPU s':>8}")
        for name, output in steps:
            with ProcessPoolExecutor(1) as process:
                responses, seconds = process.submit(measure, Path(folder, name), output).result()
            print(f"{f'write {output}' if output else f'read {name}':<20}{responses:>10}{seconds:>8.2f}", flush=True)


if __name__ == "__main__":
    main()

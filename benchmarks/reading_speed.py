"""Time reading, exporting and evaluating a made-up sitting, each step in a process of its own."""

import random
import time
from operator import call
from pathlib import Path
from tempfile import TemporaryDirectory

from rotstift import read_sitting
from rotstift.records import Grade, Results, Source
from rotstift.report.validity import Ratings, evaluate, render_validity
from rotstift.tables import export, write_table

from support.corpora import argument_parser, parse_options
from support.markdown import show
from support.measuring import in_fresh_process

QUESTIONS = range(1, 21)
GAPS = 20
VOCABULARY_SIZE = 3000
DISTINCT_GRADES = 10_000
READ = ("long.csv", "moodle.csv", "moodle.xlsx")
# A layout, and a suffix.
EXPORTED = ("long.csv", "long.xlsx", "wide.csv", "wide.xlsx", "tidy.csv", "totals.csv", "moodle.csv", "feedback.zip")


def write_inputs(folder: Path, learners: int) -> None:
    """Write the files to read. Nearly every answer differs from every other, which is the hardest case for memory."""
    chance = random.Random(0)
    letters = "abcdefghiklmnoprstuäöüß"
    words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(VOCABULARY_SIZE)]
    long_rows, moodle_rows = [], []
    attempt = ["Finished", "6 October 2025  10:01 AM", "6 October 2025  10:13 AM", "12 mins", "0.00"]
    for learner in range(learners):
        address = f"person{learner}@example.org"
        texts = {question: " ".join(chance.choices(words, k=chance.randint(1, 8))) for question in QUESTIONS}
        long_rows += [[address, str(number), f"Frage {number}?", text, number % 2] for number, text in texts.items()]
        moodle_rows.append([str(learner), "P", address, *attempt, *texts.values()])
    write_table(folder / "long.csv", ["student", "item", "question", "response", "score"], long_rows)
    headers = ["Last name", "First name", "Email address", "Status", "Started", "Completed", "Duration", "Grade/20.00"]
    headers += [f"Response {question}" for question in QUESTIONS]
    write_table(folder / "moodle.csv", headers, moodle_rows)
    write_table(folder / "moodle.xlsx", headers, moodle_rows)


def write_whole_test(folder: Path, learners: int) -> None:
    """Write Moodle's two reports of 150 items: 20 typed answers, 50 closed questions and four texts of 20 gaps."""
    chance = random.Random(0)
    headers = ["Last name", "First name", "Email address", "Status", "Started", "Completed", "Duration", "Grade/150.00"]
    maxima = [1] * 70 + [GAPS] * 4
    responses, grades = [], []
    for learner in range(learners):
        times = ["6 October 2025  10:01 AM", "6 October 2025  10:13 AM", "12 mins"]
        attempt, ability = (
            [str(learner), "P", f"person{learner}@example.org", "Finished", *times, "0.00"],
            chance.random(),
        )
        texts, marks = [], []
        for number, maximum in enumerate(maxima):
            right = [chance.random() < 0.3 + 0.6 * ability for _ in range(maximum)]
            wrong = 4 if len(QUESTIONS) <= number and maximum == 1 else 300
            own = ["richtig" if one else f"f{chance.randrange(wrong)}" for one in right]
            texts.append(own[0] if maximum == 1 else "; ".join(f"part {n}: {text}" for n, text in enumerate(own, 1)))
            marks.append(f"{sum(right)}.00")
        responses.append([*attempt, *texts])
        grades.append([*attempt, *marks])
    numbered = list(enumerate(maxima, 1))
    write_table(folder / "responses.csv", [*headers, *(f"Response {n}" for n, _ in numbered)], responses)
    write_table(folder / "grades.csv", [*headers, *(f"Q. {n} /{maximum}.00" for n, maximum in numbered)], grades)


def random_grades(count: int) -> list[Grade]:
    chance = random.Random(0)
    distinct = [Grade(chance.randint(0, 1), Source.INFERRED, chance.random()) for _ in range(DISTINCT_GRADES)]
    return chance.choices(distinct, k=count)


def time_reading(*paths: Path) -> float:
    start = time.process_time()
    read_sitting(*paths)
    return time.process_time() - start


def time_export(folder: Path, name: str) -> float:
    sitting = read_sitting(folder / "moodle.csv")
    grades = random_grades(len(sitting.responses))
    start = time.process_time()
    export(Results(sitting.people, sitting.items, sitting.responses, grades), folder / f"out-{name}", Path(name).stem)
    return time.process_time() - start


def time_report(folder: Path) -> float:
    responses = read_sitting(folder / "long.csv").responses
    grades = random_grades(len(responses))
    start = time.process_time()
    ratings = Ratings(
        machine=[grade.value for grade in grades],
        human={"rater": [response.score for response in responses]},
        students=[response.student for response in responses],
        items=[response.item for response in responses],
    )
    render_validity(evaluate(ratings))
    return time.process_time() - start


def main() -> None:
    parser = argument_parser(__doc__, reads_corpora=False)
    parser.add_argument("--learners", type=int, default=50_000, help=f"each answers {len(QUESTIONS)} questions")
    options = parse_options(parser, learners=10)
    run = call if options.quick else in_fresh_process
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(write_inputs, folder, options.learners)
        seconds = {f"Read {name}": run(time_reading, folder / name) for name in READ}
        seconds |= {f"Write {name}": run(time_export, folder, name) for name in EXPORTED}
        seconds["Write the validity report"] = run(time_report, folder)
        run(write_whole_test, folder, learners := max(options.learners // 10, 10))
        whole = run(time_reading, folder / "responses.csv", folder / "grades.csv")
        seconds[f"Read Moodle's two reports of a whole test, {learners:,} people by 150 items"] = whole
    rows = [[step, f"{taken:.1f}"] for step, taken in seconds.items()]
    show(f"{options.learners * len(QUESTIONS):,} responses", ["Step", "CPU (s)"], rows)


if __name__ == "__main__":
    main()

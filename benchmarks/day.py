"""Time a test day through Python, the command line and the browser, at three sizes.

usage: python benchmarks/day.py DATA [--people 30 5000 50000] [--seed 0]

DATA holds answers/*.csv with grades. A sitting has 16 of their questions, drawn by the seed, and 4 imitation items.
Its answers are made from the real ones, and are as often new as in the real question, however many people there are.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page, sync_playwright

from rotstift import Project, read_sitting
from rotstift.language.text import answer_key
from rotstift.project import audits, export, results, validity
from rotstift.records import Item, Response
from rotstift.report.page import Number, Table
from rotstift.report.validity import evaluate
from rotstift.tables import write_table
from rotstift.web import Desk, Listener

IMITATIONS = Path(__file__).parent / "data" / "weit_simulated.csv"
HEADERS = ("student", "item", "question", "reference", "stimulus", "language", "response", "score")
PRESSES = 60
# From the key going down to the frame that shows the next answer.
STOPWATCH = """
addEventListener("keydown", (event) => { window.took = null; window.pressed = event.timeStamp; }, true);
document.addEventListener("rotstift:shown", () => requestAnimationFrame(() => {
  window.took = performance.now() - window.pressed;
}));
"""


def questions(files: Sequence[Path]) -> list[tuple[Item, list[Response]]]:
    found = []
    for sitting in map(read_sitting, files):
        by_item = defaultdict(list)
        for response in sitting.responses:
            by_item[response.item].append(response)
        found += [(item, by_item[item.id]) for item in sitting.items if len(by_item[item.id]) >= 30]
    return found


def more_like(real: Sequence[Response], count: int, chance: random.Random) -> Iterator[tuple[str, float]]:
    """A new answer is a real one, spliced with another of its grade and misspelt until it differs from all so far."""
    new_share = len({answer_key(response.text) for response in real}) / len(real)
    letters = sorted({letter for response in real for letter in response.text if letter.isalpha()})
    made, seen = [], set()
    for _ in range(count):
        if made and chance.random() > new_share:
            made.append(chance.choice(made))
        else:
            first = chance.choice(real)
            text = first.text
            if answer_key(text) in seen:
                start, end = text.split(), chance.choice([r for r in real if r.score == first.score]).text.split()
                text = " ".join(start[: len(start) // 2] + end[len(end) // 2 :])
            while answer_key(text) in seen:
                at = chance.randrange(len(text) + 1)
                text = text[:at] + chance.choice(letters) + text[at + 1 :]
            seen.add(answer_key(text))
            made.append((text, first.score))
        yield made[-1]


def write_sitting(folder: Path, data: Path, people: int, seed: int) -> None:
    chance = random.Random(seed)
    short = chance.sample(questions(sorted((data / "answers").glob("*.csv"))), 16)
    rows = [
        (f"p{person}", f"q{number}", item.question, " | ".join(item.references), item.stimulus, item.language, *answer)
        for number, (item, real) in enumerate([*short, *chance.sample(questions([IMITATIONS]), 4)])
        for person, answer in enumerate(more_like(real, people, chance))
    ]
    write_table(folder / "sitting.csv", HEADERS, rows)
    write_table(folder / "imitations.csv", HEADERS, (row for row in rows if row[4]))


class Figures(dict[str, float]):
    @contextmanager
    def seconds(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[f"{name} (s)"] = time.perf_counter() - start
        print(f"  {name}: {self[f'{name} (s)']:.2f} s", file=sys.stderr)

    def slowest(self, name: str, milliseconds: Sequence[float]) -> None:
        self[f"{name} (ms, 95th percentile)"] = float(np.percentile(milliseconds, 95)) if milliseconds else np.nan


def in_python(folder: Path, figures: Figures) -> None:
    with figures.seconds("Python: read and import"):
        project = Project.create(folder / "day.rotstift", read_sitting(folder / "sitting.csv"))
    with project:
        figures["distinct answers"] = sum(len(sheet.answers) for sheet in project.included)
        with figures.seconds("Python: embed and score, once"):
            project.prepare()
        waits = []
        for sheet in project.included:
            for _ in range(min(PRESSES, len(sheet.answers) // 3)):
                answer, start = sheet.next(), time.perf_counter()
                project.decide(answer, answer.rows[0].gold)
                _ = sheet.next(), sheet.status
                waits.append(1000 * (time.perf_counter() - start))
        figures.slowest("Python: decide, and choose the next", waits)
        totals = [total.points for total in results(project).totals().values()]
        cuts = tuple(np.unique(np.percentile(totals, [25, 50, 75])).tolist())
        project.configure(cuts=cuts, levels=tuple("ABCD"[: len(cuts) + 1]))
        with figures.seconds("Python: export"):
            export(project, folder / "grades.csv")
        with figures.seconds("Python: validity figures"):
            evaluate(validity.ratings(project))


def on_the_command_line(folder: Path, figures: Figures) -> None:
    for command in (
        "--help",
        "inspect sitting.csv",
        "score imitations.csv -o scores.csv",
        "status day.rotstift",
        "export day.rotstift -o grades.xlsx",
        "evaluate day.rotstift -o report.html",
    ):
        with figures.seconds(f"Command: {command.split()[0]}"):
            subprocess.run(
                [sys.executable, "-m", "rotstift", *command.split()], cwd=folder, capture_output=True, check=True
            )


def press_keys(page: Page, project: Project) -> list[float]:
    waits = []
    while len(waits) < PRESSES and (field := page.query_selector("#decide [name=answer]")):
        grade = project.answer(int(field.input_value())).rows[0].gold
        page.keyboard.press(page.get_attribute(f"button.grade[value='{grade:g}']", "data-key"))
        waits.append(page.wait_for_function("() => window.took", polling=20).json_value())
    return waits


def in_the_browser(folder: Path, figures: Figures) -> None:
    with figures.seconds("Browser: reopen until every item is ready"):
        project = Project(folder / "day.rotstift")
        project.prepare()
    with closing(Desk(project)) as desk, sync_playwright() as playwright:
        listener = Listener(desk)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=listener.address, bypass_csp=True)
        page.set_default_timeout(0)
        page.add_init_script(STOPWATCH)
        page.goto(listener.link(desk.secret))
        for path in ("/", "/answers?item=1", "/search?q=e", "/placement", "/learners", "/learner?person=1", "/finish"):
            with figures.seconds(f"Browser: page {path.split('?')[0]}"):
                page.goto(path)
        by_size = sorted(project.included, key=lambda sheet: (sheet.is_imitation, len(sheet.answers)))
        for name, sheet in (("the median", by_size[8]), ("the largest", by_size[15]), ("an imitation", by_size[-1])):
            page.goto(f"/grade?item={sheet.number}&more=1")
            figures.slowest(f"Browser: key to next answer, {name} item", press_keys(page, project))
        page.goto("/grade?queue=placement")
        figures.slowest("Browser: key to next answer, placement", press_keys(page, project))
        audits.start(project, project.included, random.Random(0))
        page.goto("/grade?queue=audit")
        figures.slowest("Browser: key to next answer, audit", press_keys(page, project))
        page.goto("/finish")
        with figures.seconds("Browser: export"), page.expect_download():
            page.click("[value=long]")
        browser.close()
        listener.stop()


def measure(step: Callable[[Path, Figures], None], folder: Path) -> Figures:
    figures = Figures()
    step(folder, figures)
    if step is not on_the_command_line and sys.platform == "linux":
        import resource

        name = "Python" if step is in_python else "Browser"
        figures[f"{name}: Rotstift's peak memory (MB)"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--people", type=int, nargs="+", default=[30, 5000, 50_000])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    columns = []
    for people in options.people:
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            os.environ["ROTSTIFT_HOME"] = folder
            fresh.submit(write_sitting, Path(folder), options.data, people, options.seed).result()
            steps = (in_python, on_the_command_line, in_the_browser)
            columns.append(
                {k: v for step in steps for k, v in fresh.submit(measure, step, Path(folder)).result().items()}
            )
    rows = [[name, *(Number(column[name], 2 if "(s)" in name else 0) for column in columns)] for name in columns[0]]
    print(Table(f"20 items, {os.cpu_count()} cores", ["people", *map(str, options.people)], rows).text())


if __name__ == "__main__":
    main()

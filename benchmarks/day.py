"""Time a test day through Python, the command line and the browser, at three sizes.

usage: python benchmarks/day.py DATA [--people 30 5000 50000] [--seed 0]

DATA holds answers/*.csv with grades, from which each sitting is grown.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from grown_sitting import write_sitting
from playwright.sync_api import Page, sync_playwright

from rotstift import Project, read_sitting
from rotstift.project import audits, export, results, transfer, validity
from rotstift.project.levels import place_learners
from rotstift.report.page import Number, Table
from rotstift.report.validity import evaluate
from rotstift.web import Desk, Listener

PRESSES = 60
# From the key going down to the frame that shows the next answer.
STOPWATCH = """
addEventListener("keydown", (event) => { window.took = null; window.pressed = event.timeStamp; }, true);
document.addEventListener("rotstift:shown", () => requestAnimationFrame(() => {
  window.took = performance.now() - window.pressed;
}));
"""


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
        project = Project.create(folder / "day.rotstift", read_sitting(folder / "early.csv"))
    with project:
        with figures.seconds("Python: read and add latecomers"):
            project.add(read_sitting(folder / "sitting.csv"))
        figures["distinct answers"] = sum(len(sheet.answers) for sheet in project.included)
        with figures.seconds("Python: embed and score, once"):
            project.prepare()
        figures.slowest("Python: decide, and choose the next", list(decide_some(project)))
        totals = [total.points for total in results(project).totals().values()]
        cuts = tuple(np.unique(np.percentile(totals, [25, 50, 75])).tolist())
        with figures.seconds("Python: set cuts and place"):
            project.configure(cuts=cuts, levels=tuple("ABCD"[: len(cuts) + 1]))
            place_learners(project)
        rater = project.raters.add("Offline")
        with figures.seconds("Python: pack and merge"):
            transfer.pack(project, rater, folder / "package.rotstift")
            transfer.merge(project, folder / "package.rotstift")
        with figures.seconds("Python: export"):
            export(project, folder / "grades.csv")
        with figures.seconds("Python: validity figures"):
            evaluate(validity.ratings(project))


def decide_some(project: Project) -> Iterator[float]:
    for sheet in project.included:
        for _ in range(min(PRESSES, len(sheet.answers) // 3)):
            answer, start = sheet.next(), time.perf_counter()
            project.decide(answer, answer.rows[0].gold)
            _ = sheet.next(), sheet.status
            yield 1000 * (time.perf_counter() - start)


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


def press_keys(page: Page, project: Project, address: str, while_: Callable[[], object] = lambda: True) -> list[float]:
    page.goto(address)
    waits = []
    while len(waits) < PRESSES and while_() and page.wait_for_selector("#decide, .done").get_attribute("id"):
        grade = project.answer(int(page.input_value("#decide [name=answer]"))).rows[0].gold
        page.wait_for_timeout(450)  # the page ignores a key that comes sooner than anyone can read
        page.keyboard.press(page.get_attribute(f"button.grade[value='{grade:g}']", "data-key"))
        waits.append(page.wait_for_function("() => window.took", polling=20).json_value())
    return waits


def in_the_browser(folder: Path, figures: Figures) -> None:
    with sync_playwright() as playwright, closing(Desk()) as desk:
        listener = Listener(desk)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=listener.address, bypass_csp=True)
        page.set_default_timeout(0)
        page.add_init_script(STOPWATCH)
        with figures.seconds("Browser: reopen, until the overview is complete"):
            desk.open(project := Project(folder / "day.rotstift"))
            while project.unprepared:
                time.sleep(0.01)
            page.goto(listener.link(desk.secret))
        grade_in_every_queue(page, desk, figures)
        for path in ("/", "/answers?item=1", "/search?q=e", "/placement", "/learners", "/learner?person=1", "/finish"):
            with figures.seconds(f"Browser: page {path.split('?')[0]}"):
                page.goto(path)
        for name, button in (("export", "[value=long]"), ("validity report", "[action='/report'] button")):
            page.goto("/finish")
            with figures.seconds(f"Browser: {name}"), page.expect_download():
                page.click(button)
        browser.close()
        listener.stop()


def grade_in_every_queue(page: Page, desk: Desk, figures: Figures) -> None:
    def time_keys(name: str, query: str, *while_: Callable[[], object]) -> None:
        figures.slowest(f"Browser: key to next answer, {name}", press_keys(page, project, f"/grade?{query}", *while_))

    project = desk.project
    by_size = sorted(project.included, key=lambda sheet: (sheet.is_imitation, len(sheet.answers)))
    time_keys("while other items wake", f"item={by_size[8].number}&more=1", lambda: desk.preparation.current)
    while desk.preparation.current:
        time.sleep(0.01)
    for name, sheet in (("the median", by_size[8]), ("the largest", by_size[15]), ("an imitation", by_size[-1])):
        time_keys(f"{name} item", f"item={sheet.number}&more=1")
    time_keys("placement", "queue=placement")
    with project.lock:
        audits.start(project, project.included, random.Random(0))
    time_keys("audit", "queue=audit")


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

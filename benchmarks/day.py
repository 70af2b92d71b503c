"""Time a test day through Python, the command line and the browser, at several sizes.

Each step is printed as it ends, with its CPU time. The table at the end has a row for each thing that a user waits
for; where a row has several steps, the slowest counts. It needs the extra `dev`, and Chromium.
"""

import os
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from enum import Enum
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page, sync_playwright

from rotstift import Project, read_sitting
from rotstift.project import acceptance, audits, export, levels, privacy, results, transfer
from rotstift.web import Desk, Listener

from support.corpora import argument_parser, parse_options
from support.grown_sitting import MOST_RATED_LEARNERS, MOST_SIMULATED_LEARNERS, Design, write_sitting
from support.markdown import show
from support.measuring import cpu_seconds, in_fresh_process, peak_megabytes, run_rotstift

PAGES = ("/", "/answers?item=1", "/search?q=e", "/placement", "/learners", "/learner?person=1", "/finish")
READING_MS = 450  # the page ignores a key that comes sooner than anyone can read
PATIENCE_MS = 300_000
POLL_SECONDS = 0.01
# From the key going down to the frame that shows the next answer.
STOPWATCH = """
addEventListener("keydown", (event) => { window.took = null; window.pressed = event.timeStamp; }, true);
document.addEventListener("rotstift:shown", () => requestAnimationFrame(() => {
  window.took = performance.now() - window.pressed;
}));
"""


class Figure(Enum):
    """A row of the table."""

    IMPORT = "Import in the browser, from the file to the page of items (s)"
    PREPARE = "Embed and score, once (s)"
    LATECOMERS = "Read the export again and add latecomers (s)"
    KEY = "Key to next answer, in the slowest queue (ms, 95th percentile)"
    PAGE = "The slowest page, or reopening the project (s)"
    EXPORT = "The slowest export, package or report (s)"
    PSEUDONYMS = "A copy with pseudonyms (s)"
    ERASE = "Erase a learner (s)"
    SCORE = "`score`, on the imitation items (s)"
    ADAPT = f"`adapt`, on those of up to {MOST_RATED_LEARNERS:,} learners (s)"
    SIMULATE = f"`simulate`, on one question and up to {MOST_SIMULATED_LEARNERS:,} learners (s)"
    MEMORY = "Peak memory (MB)"


class Figures:
    """The highest value that was measured for each row."""

    def __init__(self) -> None:
        self.highest: dict[Figure, float] = {}

    def note(self, figure: Figure, value: float) -> None:
        self.highest[figure] = max(value, self.highest.get(figure, value))

    @contextmanager
    def timing(self, figure: Figure, step: str, *, pause_ms: int = 0) -> Iterator[None]:
        """Time a step, less a pause that it makes for the reader."""
        start, cpu_start = time.perf_counter(), cpu_seconds()
        yield
        seconds = time.perf_counter() - start - pause_ms / 1000
        self.note(figure, seconds)
        log(f"{step}: {seconds:.2f} s, {cpu_seconds() - cpu_start:.2f} s of CPU")

    def cell(self, figure: Figure) -> str:
        digits = 0 if figure in (Figure.KEY, Figure.MEMORY) else 2
        return f"{self.highest[figure]:,.{digits}f}"


def log(line: str) -> None:
    print(" ", line, file=sys.stderr)


def in_python(folder: Path, decisions: int, figures: Figures) -> Figures:
    """Make the project that the later steps use, and grade some answers of each item."""
    with Project.create(folder / "day.rotstift", read_sitting(folder / "early.csv")) as project:
        with figures.timing(Figure.LATECOMERS, "Add latecomers"):
            project.add(read_sitting(folder / "sitting.csv"))
        log(f"{sum(len(sheet.answers) for sheet in project.included):,} distinct answers")
        with figures.timing(Figure.PREPARE, "Embed and score"):
            project.prepare()
        for sheet in project.included:
            for _ in range(min(decisions, len(sheet.answers) // 3)):
                answer = sheet.next()
                project.decide(answer, answer.rows[0].gold)
            acceptance.accept(project, sheet)
        totals = [total.points for total in results(project).totals().values()]
        cuts = tuple(np.unique(np.percentile(totals, [25, 50, 75])).tolist())
        with figures.timing(Figure.PAGE, "Set cuts and place"):
            project.configure(cuts=cuts, levels=tuple("ABCD"[: len(cuts) + 1]))
            levels.place_learners(project)
        rater = project.raters.add("Offline")
        with figures.timing(Figure.EXPORT, "Pack and merge"):
            transfer.pack(project, rater, folder / "package.rotstift")
            transfer.merge(project, folder / "package.rotstift")
        with figures.timing(Figure.EXPORT, "Export CSV"):
            export(project, folder / "grades.csv")
    figures.note(Figure.MEMORY, peak_megabytes())
    return figures


def on_the_command_line(folder: Path, figures: Figures) -> None:
    for figure, command in (
        (Figure.SCORE, "score imitations.csv -o scores.csv"),
        (Figure.ADAPT, "adapt rated.csv"),
        (Figure.SIMULATE, "simulate question.csv -o effort.html"),
        (Figure.EXPORT, "export day.rotstift -o grades.xlsx"),
        (Figure.EXPORT, "evaluate day.rotstift -o report.html"),
    ):
        with figures.timing(figure, f"rotstift {command}"):
            run_rotstift(command, folder)


def in_the_browser(folder: Path, presses: int, figures: Figures) -> Figures:
    with sync_playwright() as playwright, closing(Desk()) as desk:
        listener = Listener(desk)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(base_url=listener.address, bypass_csp=True)
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(STOPWATCH)
        visit(page, listener.link(desk.secret))
        with figures.timing(Figure.PAGE, "Reopen, until the overview is complete"):
            desk.open(Project(folder / "day.rotstift"))
            wait_until(lambda: not desk.project.unprepared)
            visit(page, "/")
        grade_in_every_queue(page, desk, presses, figures)
        for address in PAGES:
            with figures.timing(Figure.PAGE, f"Page {address}"):
                visit(page, address)
        for name, button in (("grades", "[value=long]"), ("the validity report", "[action='/report'] button")):
            visit(page, "/finish")
            page.wait_for_timeout(READING_MS)
            with figures.timing(Figure.EXPORT, f"Download {name}"), page.expect_download():
                page.click(button)
            page.wait_for_selector("body:not([aria-busy=true])")
        figures.note(Figure.MEMORY, peak_megabytes())
        # A page of the project would reload itself once that is closed, and so cut off the next visit.
        page.goto("about:blank")
        # Last, because the new project is embedded in the background.
        desk.close()
        import_sitting(page, folder / "sitting.csv", figures)
        # A Python that exits while a thread is embedding aborts.
        preparation = desk.preparation
        desk.close()
        wait_until(lambda: not preparation.current)
        browser.close()
        listener.stop()
    return figures


def visit(page: Page, address: str) -> None:
    # `goto` alone returns too soon if the page before refreshes itself at that moment.
    with page.expect_event("load"):
        page.goto(address)
    status = page.evaluate("performance.getEntriesByType('navigation')[0].responseStatus")
    if status != HTTPStatus.OK:
        raise SystemExit(f"The page {address} answered with {status}.")


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("The items were not prepared in time.")
        time.sleep(POLL_SECONDS)


def import_sitting(page: Page, path: Path, figures: Figures) -> None:
    visit(page, "/start")
    page.wait_for_timeout(READING_MS)
    with figures.timing(Figure.IMPORT, "Import in the browser", pause_ms=READING_MS):
        page.set_input_files("[name=files]", path)
        page.click("[action='/upload'] button.primary")
        page.wait_for_url("**/import?*")
        page.wait_for_timeout(READING_MS)
        page.click("[action='/import'] button.primary")
        page.wait_for_url("**/items")


def grade_in_every_queue(page: Page, desk: Desk, presses: int, figures: Figures) -> None:
    project = desk.project

    def time_keys(name: str, query: str) -> None:
        waits = press_keys(page, project, f"/grade?{query}", presses)
        slow = np.percentile(waits, 95)
        figures.note(Figure.KEY, slow)
        log(f"Key to next answer, {name}: {slow:.0f} ms at the 95th percentile of {len(waits)}")

    by_size = sorted(project.included, key=lambda sheet: len(sheet.answers))
    questions = [sheet for sheet in by_size if not sheet.item.stimulus]
    imitations = [sheet for sheet in by_size if sheet.item.stimulus]
    time_keys("the median item, just after reopening", f"item={questions[len(questions) // 2].number}&more=1")
    wait_until(lambda: not desk.preparation.current)
    time_keys("placement", "queue=placement")
    time_keys("the largest item", f"item={questions[-1].number}&more=1")
    time_keys("an imitation item", f"item={imitations[-1].number}&more=1")
    with project.lock:
        audits.start(project, project.included, random.Random(0))
    time_keys("audit", "queue=audit")


def press_keys(page: Page, project: Project, address: str, presses: int) -> Sequence[float]:
    """Give answers their gold grades by key, and return the milliseconds that each took."""
    visit(page, address)
    waits = []
    while len(waits) < presses and page.wait_for_selector("#decide, .done").get_attribute("id") == "decide":
        grade = project.answer(int(page.input_value("#decide [name=answer]"))).rows[0].gold
        page.wait_for_timeout(READING_MS)
        page.keyboard.press(page.get_attribute(f"button.grade[value='{grade:g}']", "data-key"))
        waits.append(page.wait_for_function("() => window.took", polling=20).json_value())
    if not waits:
        raise SystemExit(f"The page {address} had nothing to grade.")
    return waits


def after_the_day(folder: Path, figures: Figures) -> Figures:
    """Erase last of all, because the items that lose an answer have to be set up again."""
    with Project(folder / "day.rotstift") as project:
        with figures.timing(Figure.PSEUDONYMS, "Pseudonyms"):
            privacy.pseudonymise(project, folder / "study.rotstift")
        with figures.timing(Figure.ERASE, "Erase a learner"):
            privacy.erase(project, max(project.people))
    figures.note(Figure.MEMORY, peak_megabytes())
    return figures


def measure_day(data: Path, design: Design, presses: int) -> Figures:
    print(f"{design.learners:,} learners", file=sys.stderr)
    with TemporaryDirectory() as scratch:
        os.environ["ROTSTIFT_HOME"] = scratch
        folder = Path(scratch)
        in_fresh_process(write_sitting, folder, data, design)
        figures = in_fresh_process(in_python, folder, presses, Figures())
        on_the_command_line(folder, figures)
        figures = in_fresh_process(in_the_browser, folder, presses, figures)
        return in_fresh_process(after_the_day, folder, figures)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--learners", type=int, nargs="+", default=[30, 5000])
    parser.add_argument("--questions", type=int, default=16, help="short-answer items")
    parser.add_argument("--imitations", type=int, default=4, help="imitation items")
    parser.add_argument("--presses", type=int, default=40, help="decisions per item beforehand, and keys per queue")
    parser.add_argument("--seed", type=int, default=0)
    options = parse_options(parser, learners=[30], questions=2, imitations=1, presses=1)
    days = [
        measure_day(
            options.data, Design(learners, options.questions, options.imitations, options.seed), options.presses
        )
        for learners in options.learners
    ]
    show(
        f"{options.questions + options.imitations} items, on {os.cpu_count()} cores",
        ["Learners", *(f"{learners:,}" for learners in options.learners)],
        [[figure.value, *(day.cell(figure) for day in days)] for figure in Figure],
    )


if __name__ == "__main__":
    main()

"""Time a test day through Python, the command line and the browser, at several sizes.

Each step is printed as it ends, with its CPU time. The table at the end has a row for each thing that a user waits
for; where a row has several steps, the slowest counts. It needs the extra `dev`, and Chromium.

Embedding takes minutes. To time single parts, keep the prepared projects in a folder:

    python benchmarks/day.py DATA --keep days --parts python
    python benchmarks/day.py DATA --keep days --parts keys --learners 5000 --sittings typed
"""

import argparse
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
from typing import NamedTuple

import numpy as np
from playwright.sync_api import Page, sync_playwright

from rotstift import Project, read_sitting
from rotstift.cli import collect_garbage_less_often
from rotstift.project import acceptance, audits, export, levels, privacy, queues, results, transfer
from rotstift.project.raters import OWNER
from rotstift.web import Desk, Listener

from support.corpora import argument_parser, parse_options
from support.grown_sitting import MOST_RATED_LEARNERS, MOST_SIMULATED_LEARNERS, Design, write_sitting
from support.markdown import show
from support.measuring import cpu_seconds, in_fresh_process, peak_megabytes, run_rotstift
from support.whole_test import whole_test, write_moodle_reports

SITTINGS = ("typed", "whole")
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
    CREATE = "Make the project from what was read (s)"
    PREPARE = "Embed and score, once (s)"
    LATECOMERS = "Read the export again and add latecomers (s)"
    KEY = "Key to next answer, in the slowest queue (ms, 95th percentile)"
    PAGE = "The slowest page, or reopening the project (s)"
    EXPORT = "The slowest export, package or report (s)"
    ANALYSE = "`analyse`, whole process (s)"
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
        return f"{self.highest[figure]:,.{digits}f}" if figure in self.highest else ""


class Day(NamedTuple):
    """A sitting's folder, and how it is graded. `pace_ms` is the time that a rater takes to read an answer."""

    folder: Path
    design: Design
    presses: int
    pace_ms: int
    embeddings: bool

    @property
    def project(self) -> Path:
        return self.folder / "day.rotstift"

    def copy_of_project(self) -> Path:
        """Return a copy for a part that changes the project, so that each part and each run begins alike."""
        return Path(shutil.copy(self.project, self.folder / "copy.rotstift"))


def log(line: str) -> None:
    print(" ", line, file=sys.stderr)


def in_python(day: Day, figures: Figures) -> Figures:
    """Make the project that the other parts use, and grade some answers of each item."""
    folder, decisions, path = day.folder, day.presses, day.folder / "unfinished.rotstift"
    path.unlink(missing_ok=True)
    early = whole_test(read_sitting(folder / "early.csv"), day.design)
    with figures.timing(Figure.CREATE, "Make the project"):
        project = Project.create(path, early, embeddings=day.embeddings)
    del early
    with project:
        with figures.timing(Figure.LATECOMERS, "Add latecomers"):
            project.add(whole_test(read_sitting(folder / "sitting.csv"), day.design))
        log(f"{sum(len(sheet.answers) for sheet in project.included):,} distinct answers")
        with figures.timing(Figure.PREPARE, "Embed and score"):
            project.prepare()
        for sheet in project.included:
            for _ in range(0 if sheet.kind.by_key else min(decisions, len(sheet.answers) // 3)):
                answer = sheet.next()
                project.decide(answer, answer.rows[0].gold)
            acceptance.accept(project, sheet)
        totals = [total.points for total in results(project).totals().values()]
        # With a single question, a quartile may be the lowest total, which is no cut.
        cuts = tuple(sorted(set(np.percentile(totals, [25, 50, 75]).tolist()) - {min(totals)})) or (max(totals),)
        with figures.timing(Figure.PAGE, "Set cuts and place"):
            project.configure(cuts=cuts, levels=tuple("ABCD"[: len(cuts) + 1]))
            levels.place_learners(project)
        rater = project.raters.add("Offline")
        with figures.timing(Figure.EXPORT, "Pack and merge"):
            transfer.pack(project, rater, folder / "package.rotstift")
            transfer.merge(project, folder / "package.rotstift")
        with figures.timing(Figure.EXPORT, "Export CSV"):
            export(project, folder / "grades.csv")
    path.replace(day.project)
    figures.note(Figure.MEMORY, peak_megabytes())
    return figures


def on_the_command_line(day: Day, figures: Figures) -> Figures:
    imitations = [(Figure.SCORE, "score imitations.csv -o scores.csv"), (Figure.ADAPT, "adapt rated.csv")]
    for figure, command in (
        *(imitations if day.design.imitations else ()),
        (Figure.SIMULATE, "simulate question.csv -o effort.html"),
        (Figure.EXPORT, "export day.rotstift -o grades.xlsx"),
        (Figure.EXPORT, "evaluate day.rotstift -o report.html"),
    ):
        with figures.timing(figure, f"rotstift {command}"):
            run_rotstift(command, day.folder)
    return figures


def analysis(day: Day, figures: Figures) -> Figures:
    with figures.timing(Figure.ANALYSE, "rotstift analyse"):
        run_rotstift("analyse day.rotstift -o analysis.html", day.folder)
    return figures


@contextmanager
def reopened(day: Day, figures: Figures) -> Iterator[tuple[Page, Desk]]:
    """Open a copy of the project in a browser."""
    with sync_playwright() as playwright, closing(Desk()) as desk:
        listener, path = Listener(desk), day.copy_of_project()
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(base_url=listener.address, bypass_csp=True, locale="en")
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(STOPWATCH)
        visit(page, listener.link(desk.secret))
        with figures.timing(Figure.PAGE, "Reopen, until the overview is complete"):
            desk.open(Project(path))
            wait_until(lambda: not desk.project.unprepared)
            visit(page, "/")
        yield page, desk
        browser.close()
        listener.stop()


def pages(day: Day, figures: Figures) -> Figures:
    with reopened(day, figures) as (page, desk):
        wait_until(lambda: not desk.preparation.current)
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
        desk.close()
        import_sitting(page, exported_files(day), figures)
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


def exported_files(day: Day) -> list[Path]:
    """Return the files from which the sitting is imported. A whole test comes from Moodle."""
    typed = day.folder / "sitting.csv"
    if not day.design.gaps + day.design.closed:
        return [typed]
    return write_moodle_reports(day.folder, whole_test(read_sitting(typed), day.design))


def import_sitting(page: Page, paths: Sequence[Path], figures: Figures) -> None:
    visit(page, "/start")
    page.wait_for_timeout(READING_MS)
    with figures.timing(Figure.IMPORT, "Import in the browser", pause_ms=READING_MS):
        page.set_input_files("[name=files]", paths)
        page.click("[action='/upload'] button.primary")
        page.wait_for_url("**/import?*")
        page.wait_for_timeout(READING_MS)
        # The page knows that the export has a project already, so this is not its primary button.
        page.get_by_role("button", name="Create").click()
        page.wait_for_url("**/items")


def keys(day: Day, figures: Figures) -> Figures:
    """Grade in every queue."""

    def time_keys(name: str, query: str) -> None:
        waits = press_keys(page, project, f"/grade?{query}", day)
        middle, slow = np.percentile(waits, [50, 95])
        figures.note(Figure.KEY, slow)
        log(f"Key to next answer, {name}: {slow:.0f} ms at the 95th percentile of {len(waits)}, median {middle:.0f}")

    with reopened(day, figures) as (page, desk):
        project = desk.project
        by_size = sorted(project.included, key=lambda sheet: len(sheet.answers))
        questions = [sheet for sheet in by_size if sheet.kind.learns]
        time_keys("the median item, just after reopening", f"item={questions[len(questions) // 2].number}&more=1")
        wait_until(lambda: not desk.preparation.current)
        time_keys("placement", "queue=placement")
        if len(questions) > 2:
            time_keys("the largest item", f"item={questions[-1].number}&more=1")
        if imitations := [sheet for sheet in by_size if sheet.item.stimulus]:
            time_keys("an imitation item", f"item={imitations[-1].number}&more=1")
            if queues.waiting(project, queues.Queue.DOUBTFUL, OWNER):
                time_keys("doubtful imitations", "queue=doubtful")
        if gaps := [sheet for sheet in project.included if sheet.item.passage]:
            time_keys("gaps", f"item={gaps[0].number}")
        with project.lock:
            audits.start(project, project.included, random.Random(0))
        time_keys("audit", "queue=audit")
        figures.note(Figure.MEMORY, peak_megabytes())
    return figures


def press_keys(page: Page, project: Project, address: str, day: Day) -> Sequence[float]:
    """Give answers their gold grades, or save screens of variants, and return the milliseconds that each key took."""
    visit(page, address)
    waits = []
    while len(waits) < day.presses:
        form = page.wait_for_selector("#decide, [action='/variants'], .done")
        if form.get_attribute("id") == "decide":
            grade = project.answer(int(page.input_value("#decide [name=answer]"))).rows[0].gold
            key = page.get_attribute(f"button.grade[value='{grade:g}']", "data-key")
        elif form.get_attribute("action") == "/variants":
            key = "g"
        else:
            break
        page.wait_for_timeout(day.pace_ms)
        page.keyboard.press(key)
        waits.append(page.wait_for_function("() => window.took", polling=20).json_value())
    if not waits:
        raise SystemExit(f"The page {address} had nothing to grade.")
    return waits


def after_the_day(day: Day, figures: Figures) -> Figures:
    with Project(day.copy_of_project()) as project:
        with figures.timing(Figure.PSEUDONYMS, "Pseudonyms"):
            privacy.pseudonymise(project, day.folder / "study.rotstift")
        with figures.timing(Figure.ERASE, "Erase a learner"):
            privacy.erase(project, max(project.people))
    figures.note(Figure.MEMORY, peak_megabytes())
    return figures


PARTS = {
    "commands": on_the_command_line,
    "analyse": analysis,
    "keys": keys,
    "pages": pages,
    "privacy": after_the_day,
}


def as_the_program_runs(part: Callable[[Day, Figures], Figures], day: Day, figures: Figures) -> Figures:
    collect_garbage_less_often()
    return part(day, figures)


def measure_day(design: Design, options: argparse.Namespace) -> Figures:
    """Run the chosen parts. The part `python` makes the project, and so runs unless one was kept."""
    print(f"{design.learners:,} learners, {design.items} items", file=sys.stderr)
    with TemporaryDirectory() as scratch:
        os.environ["ROTSTIFT_HOME"] = scratch
        kept = options.keep and options.keep / "-".join(map(str, [*design, options.embeddings]))
        day = Day(Path(scratch), design, options.presses, round(1000 * options.pace), options.embeddings)
        in_fresh_process(write_sitting, day.folder, options.data, design)
        figures = Figures()
        if kept and kept.exists() and "python" not in options.parts:
            shutil.copy(kept, day.project)
        else:
            figures = in_fresh_process(in_python, day, figures)
            if kept:
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(day.project, kept)
        for name in options.parts:
            if name != "python":
                figures = in_fresh_process(as_the_program_runs, PARTS[name], day, figures)
        return figures


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--learners", type=int, nargs="+", default=[30, 5000])
    parser.add_argument("--sittings", nargs="+", choices=SITTINGS, default=SITTINGS, help="`whole` adds the next two")
    parser.add_argument("--gaps", type=int, default=100)
    parser.add_argument("--closed", type=int, default=30, help="closed questions, with the platform's points")
    parser.add_argument("--questions", type=int, default=16, help="short-answer items")
    parser.add_argument("--imitations", type=int, default=4, help="imitation items")
    parser.add_argument("--presses", type=int, default=40, help="decisions per item beforehand, and keys per queue")
    parser.add_argument("--pace", type=float, default=1.5, help="seconds that a rater reads each answer")
    parser.add_argument("--parts", nargs="+", choices=["python", *PARTS], default=["python", *PARTS])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for prepared projects, which later runs reuse")
    parser.add_argument("--no-embeddings", dest="embeddings", action="store_false")
    parser.add_argument("--seed", type=int, default=0)
    options = parse_options(
        parser, learners=[30], sittings=["whole"], questions=2, imitations=1, gaps=2, closed=1, presses=1, pace=0.45
    )
    if options.pace * 1000 < READING_MS:
        parser.error(f"The page ignores keys at a pace under {READING_MS / 1000} seconds.")
    designs = [
        Design(learners, options.questions, options.imitations, options.seed, *keyed)
        for sitting in options.sittings
        for keyed in [(options.gaps, options.closed) if sitting == "whole" else ()]
        for learners in options.learners
    ]
    days = [measure_day(design, options) for design in designs]
    show(
        f"On {os.cpu_count()} cores",
        ["Learners × items", *(f"{design.learners:,} × {design.items}" for design in designs)],
        [[figure.value, *cells] for figure in Figure if any(cells := [day.cell(figure) for day in days])],
    )


if __name__ == "__main__":
    main()

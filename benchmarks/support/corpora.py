"""Where a benchmark finds its data: in a folder of corpora, or in small stand-ins that ship with Rotstift."""

import argparse
import atexit
import shutil
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from tempfile import mkdtemp

from rotstift import read_sitting
from rotstift.records import Item, Response
from rotstift.tables import write_table

SHIPPED = Path(__file__).parents[1] / "data"
STAND_IN_ANSWERS = "demo"

Corpus = list[tuple[Item, list[Response]]]


def argument_parser(description: str, *, reads_corpora: bool = True) -> argparse.ArgumentParser:
    """Return a parser with the options of every benchmark."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=reads_corpora)
    if reads_corpora:
        source.add_argument("data", type=Path, nargs="?", help="the folder that holds answers/ and imitation/")
    source.add_argument("--quick", action="store_true", help="only check that it runs; the figures mean nothing")
    return parser


def parse_options(parser: argparse.ArgumentParser, **quick_defaults: object) -> argparse.Namespace:
    """Parse the command line. With `--quick`, the corpora are stand-ins and `quick_defaults` apply."""
    options = parser.parse_args()
    if not options.quick:
        return options
    print("A quick run, on stand-in data: the figures mean nothing.", flush=True)
    parser.set_defaults(**quick_defaults)
    options = parser.parse_args()
    if "data" in options:
        options.data = _write_stand_ins()
    return options


def answer_files(data: Path) -> list[Path]:
    return _tables_in(data / "answers")


def imitation_files(data: Path) -> list[Path]:
    return _tables_in(data / "imitation")


def read_corpora(paths: Iterable[Path]) -> Corpus:
    """Return each item of the files with its responses."""
    corpus = []
    for sitting in map(read_sitting, paths):
        by_item = defaultdict(list)
        for response in sitting.responses:
            by_item[response.item].append(response)
        corpus += [(item, by_item[item.id]) for item in sitting.items]
    return corpus


def _tables_in(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("*.csv"))
    if not paths:
        raise SystemExit(f"There is no CSV file in {folder}.")
    return paths


def _write_stand_ins() -> Path:
    """Return a folder in the layout of the corpora, made from the demo. It is deleted at exit."""
    data = Path(mkdtemp())
    atexit.register(shutil.rmtree, data)
    answers, imitation = data / "answers", data / "imitation"
    answers.mkdir()
    imitation.mkdir()

    demo = files("rotstift.cli") / "demo"
    sitting = read_sitting(demo / "simulated_responses.csv", items=demo / "items.csv")
    questions = {item.id: item for item in sitting.items if item.references}
    rows = []
    for response in sitting.responses:
        if item := questions.get(response.item):
            references = " | ".join(item.references)
            rows.append((response.student, item.id, item.question, references, response.text, response.score, "de"))
    headers = ("student", "item", "question", "reference", "response", "score", "language")
    write_table(answers / f"{STAND_IN_ANSWERS}.csv", headers, rows)

    imitations = [response for response in sitting.responses if response.stimulus]
    rows = [(one.student, one.item, one.stimulus, one.text, one.score) for one in imitations]
    for name in ("weit_real", "weit_simulated"):
        write_table(imitation / f"{name}.csv", ("student", "item", "stimulus", "response", "score"), rows)
    rows = [(one.stimulus, one.text, int(one.score >= 3)) for one in imitations]
    write_table(imitation / "one_edit_de.csv", ("stimulus", "response", "grammatical"), rows)
    return data

"""Feed damaged files, rubrics and responses to Rotstift. Each must give a result or one of our errors, and soon.

usage: python scripts/fuzz.py [--seconds 60 | --cases N] [--seed 0] [--only TARGET] [--out FOLDER] [SAMPLE ...]

An input that fails stays in the output folder, as does one at which the process hangs or dies.
"""

import argparse
import csv
import faulthandler
import io
import json
import re
import shutil
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from zipfile import ZipFile

import rotstift
from rotstift.errors import RotstiftError
from rotstift.imitation import load_rubric
from rotstift.tables import ROLES, read_table, write_table

ROOT = Path(__file__).parents[1]
SAMPLES = sorted((ROOT / "tests/tables/samples").iterdir())
RUBRICS = sorted((ROOT / "src/rotstift/imitation/rubric/shipped").glob("*.toml"))
SENTENCES = {
    "de": "Der Zug, auf den wir um 8 Uhr gewartet haben, ist heute zu spät angekommen.",
    "es": "¿Dónde están las 2 llaves que te di ayer?",
    "en": "She didn't say whether the twenty-one guests had left.",
}
NUMBERS = ["0", "-1", "0.5", "1,5", "1e999", "nan", "inf", "5000001", "9" * 30, "9" * 5000, "²", "٣", "1.2E+11"]
SIGNS = [*"\"',;\t\n\r\0 #|:/%&<>[]{}()=-.?_\\", "\ufeff", "\u200b", "\u0308", "ß", "İ", "ﬁ", "漢", "👩‍💻", "…"]
MARKUP = ["<p>", "</p>", "<a b=", "<!--", "&#0;", "&#xD800;", "\\ud800", "_xD800_", "%2C", "null", "true", "[]", "{}"]
TOKENS = [*NUMBERS, *SIGNS, *MARKUP, *ROLES, "", ";timeout", "xxx", "äh", "31.02.2025 25:61", "Response 1", "XFD9"]
_ODS = (
    '<o:document-content xmlns:o="{0}office:1.0" xmlns:office="{0}office:1.0" xmlns:table="{0}table:1.0" '
    'xmlns:text="{0}text:1.0"><table:table table:name="A">{1}</table:table></o:document-content>'
)

HANG_FACTOR = 30  # an input that takes so many times too long ends the run

Case = Callable[[], object]


def mutated(text: str, random: Random) -> str:
    """Return the text with a few changes to its lines, words or characters."""
    for _ in range(random.choice([1, 1, 2, 4])):
        parts = re.findall(random.choice([r".*\n|.+", r"\w+|\W", r"\w+|\W", r"(?s)."]), text) or [""]
        numbers = [at for at, part in enumerate(parts) if part.isdigit()]
        at, token = random.randrange(len(parts)), random.choice([random.choice(TOKENS), random.choice(parts)])
        if numbers and random.random() < 0.25:
            parts[random.choice(numbers)] = random.choice(NUMBERS)
        else:
            # A long run of one token shows where time grows faster than the input.
            times = random.choice([0, 1, 1, 1, 1, 1, 2, random.choice([500, 50_000]) // max(len(token), 1)])
            parts[at : at + random.choice([0, 1, 1, 1, 5, len(parts)])] = [token * times]
        text = "".join(parts)
    return text


def mutated_table(text: str, random: Random) -> list[list[str]]:
    """Return damaged rows that still make a table, so that the damage reaches the platform's reader."""
    rows = [row for row in csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text[:20] else ",") if row]
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows[: random.choice([2, 4, 999, 999])]]
    for _ in range(random.randint(1, 3)):
        column, other, change = random.randrange(width), random.randrange(width), random.randrange(4)
        for row in random.choice([rows, rows[:1], rows[1:], [random.choice(rows)]]):
            row[column] = ["", row[other], random.choice(TOKENS), mutated(row[column], random)][change]
    if random.random() < 0.02:
        rows += [[f"{cell}{number % 999}" for cell in random.choice(rows)] for number in range(3000)]
    elif random.random() < 0.02:
        return [[*row, *(f"{row[column][:40]}{number}" for number in range(16_000))] for row in rows[:3]]
    kept = random.choice([range(width)] * 3 + [sorted(random.sample(range(width), random.randint(1, width)))])
    return [[row[at] for at in kept] for row in rows]


def save(rows: list[list[str]], path: Path, random: Random) -> None:
    """Write the rows in the format that the suffix names."""
    if path.suffix == ".xlsx":
        headers, *cells = ([cell[:16_000] for cell in row] for row in rows)
        write_table(path, headers, cells)
    elif path.suffix == ".json":
        path.write_text(json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]), encoding="utf-8")
    elif path.suffix == ".ods":
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
        line = '<table:table-row table:number-rows-repeated="1">{}</table:table-row>'.format
        table = "".join(line("".join(map(cell, map(escape, row)))) for row in rows)
        with ZipFile(path, "w") as package:
            package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            package.writestr("META-INF/manifest.xml", "<manifest/>")
            package.writestr("content.xml", _ODS.format("urn:oasis:names:tc:opendocument:xmlns:", table))
    else:
        with path.open("w", encoding=random.choice(["utf-8", "utf-16", "cp1252"]), errors="replace", newline="") as to:
            csv.writer(to, delimiter=random.choice(",;\t")).writerows(rows)


def damage(path: Path, random: Random) -> None:
    """Change a file's bytes, or one member of a workbook."""
    data = path.read_bytes()
    if not data.startswith(b"PK") or random.random() < 0.1:
        text = data.decode("latin-1")
        changed = mutated(text, random)
        # In a binary file, a change of length would only ever test the first checksum.
        path.write_bytes((changed + text[len(changed) :] if "\0" in text else changed).encode("latin-1", "replace"))
        return
    with ZipFile(io.BytesIO(data)) as old, ZipFile(path, "w") as new:
        names = old.namelist()
        chosen = random.choice(names + [name for name in names if re.search("sheet|content|styles", name)] * 3)
        for name in names:
            new.writestr(name, mutated(old.read(name).decode("utf-8"), random) if name == chosen else old.read(name))


def file_case(samples: Sequence[Path], folder: Path, random: Random) -> Case:
    sample = random.choice(samples)
    path = Path(shutil.copyfile(sample, folder / sample.name))
    remade = sample.suffix == ".csv" and random.random() < 0.7
    if remade:
        path = folder / f"remade{random.choice(['.csv', '.csv', '.json', '.xlsx', '.ods'])}"
        save(mutated_table(sample.read_text(encoding="utf-8-sig", errors="replace"), random), path, random)
    if not remade or random.random() < 0.3:
        damage(path, random)
    others = [random.choice(samples)] if random.random() < 0.1 else []
    return random.choice(
        [partial(read, path, *others)] * 8 + [partial(read, sample, items=path), partial(read_table, path)]
    )


def read(*paths: Path, items: Path | None = None) -> None:
    """Read a sitting, and check that its parts agree and can be printed."""
    sitting = rotstift.read_sitting(*paths, items=items)
    assert {response.student for response in sitting.responses} == {person.id for person in sitting.people}
    assert {response.item for response in sitting.responses} == {item.id for item in sitting.items}
    for shown in (*sitting.summary.lines(), *(f"{r.student}{r.item}{r.text}{r.question}" for r in sitting.responses)):
        str(shown).encode("utf-8")


def rubric_case(folder: Path, random: Random) -> Case:
    path = folder / "rubric.toml"
    text = re.sub(r"(?m)^#.*\n", "", random.choice(RUBRICS).read_text(encoding="utf-8"))
    path.write_text(mutated(text, random), encoding="utf-8")
    return partial(score, path, "de", SENTENCES["de"], "Der zug auf dem wir gewartet ist häute spät spät kommen")


def pair_case(folder: Path, random: Random) -> Case:
    language = random.choice(list(SENTENCES))
    stimulus = random.choice([SENTENCES[language]] * 3 + [mutated(SENTENCES[language], random)])
    arguments = [random.choice(RUBRICS).stem, language, stimulus, mutated(stimulus, random)]
    (folder / "pair.json").write_text(json.dumps(arguments), encoding="utf-8")
    return partial(score, *arguments)


def score(rubric: str | Path, language: str, stimulus: str, response: str) -> None:
    (result,) = rotstift.score_imitations([(stimulus, response)], rubric, language, scorer="rules")
    assert result.score is None or result.score in load_rubric(rubric).scale
    assert 0 <= result.confidence <= 1
    result.reasons()


def failure(case: Case, slow: float) -> str:
    """Run a case, and return how it failed, or an empty text."""
    start = time.process_time()
    faulthandler.dump_traceback_later(HANG_FACTOR * slow, exit=True)
    try:
        case()
    except RotstiftError as error:
        str(error)  # a template and its values must fit
    except Exception:
        return traceback.format_exc(limit=-3)
    finally:
        faulthandler.cancel_dump_traceback_later()
    return f"Took {time.process_time() - start:.1f} s." if time.process_time() - start > slow else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="*", type=Path, default=SAMPLES)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--cases", type=int, help="a number of cases instead of a time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slow", type=float, default=3, help="the CPU seconds that one input may take")
    parser.add_argument("--only", choices=["file", "rubric", "pair"])
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    targets = {"file": partial(file_case, options.samples), "rubric": rubric_case, "pair": pair_case}
    names = [options.only] if options.only else ["file", "rubric", "file", "pair"]
    out, count, failures = options.out or Path(mkdtemp(prefix="rotstift-fuzz-")), 0, 0
    print(f"Inputs go to {out}", flush=True)
    # Loading a language's lexicon is no input's failure.
    if names != ["file"]:
        for language, sentence in SENTENCES.items():
            score("weit", language, sentence, sentence[::-1])
    end = time.monotonic() + options.seconds
    while count < options.cases if options.cases else time.monotonic() < end:
        name = names[count % len(names)]
        folder = out / f"{name}-{options.seed}-{count}"
        folder.mkdir(parents=True, exist_ok=True)
        if found := failure(targets[name](folder, Random(folder.name)), options.slow):
            print(f"{folder}\n{found}", flush=True)
            failures += 1
        else:
            shutil.rmtree(folder)
        count += 1
    print(f"{count} cases, {failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())

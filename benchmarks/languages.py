"""Measure how often the language of the corpora's items is found, when none is given.

An imitation file's language is that of its column `language`, or else the end of its name, as in `one_edit_es`.
"""

import csv
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from rotstift.language.items import find_answer_language, find_stimulus_languages

from support.corpora import Corpus, answer_files, argument_parser, imitation_files, parse_options, read_corpora
from support.markdown import show

FEW_ANSWERS = 5
IMITATION_LANGUAGES = ("de", "en", "es")

Detection = tuple[str, str | None]  # the true language, and the one found


def of_questions(corpus: Corpus, most_answers: int | None = None) -> Iterator[Detection]:
    chance = random.Random(0)
    for item, responses in corpus:
        texts = [response.text for response in responses]
        chance.shuffle(texts)
        yield item.language, find_answer_language(item.question, item.references, texts[:most_answers])


def of_stimuli(path: Path) -> Iterator[Detection]:
    """Each distinct stimulus is taken alone, without responses or other items."""
    named = "de" if path.stem.startswith("weit_") else path.stem.rpartition("_")[2]
    with path.open(encoding="utf-8-sig", newline="") as file:
        languages = {row["stimulus"]: row.get("language", named) for row in csv.DictReader(file)}
    for stimulus, language in languages.items():
        yield language, find_stimulus_languages([(stimulus, "")], IMITATION_LANGUAGES)[stimulus]


def row(label: str, detections: Sequence[Detection]) -> list[object]:
    right = sum(found == true for true, found in detections)
    unclear = sum(not found for _, found in detections)
    return [label, *(f"{count:,}" for count in (right, unclear, len(detections) - right - unclear))]


def main() -> None:
    data = parse_options(argument_parser(__doc__)).data
    corpus = read_corpora(answer_files(data))
    rows = [
        row("A question with all its answers", list(of_questions(corpus))),
        row(f"A question with {FEW_ANSWERS} random answers", list(of_questions(corpus, FEW_ANSWERS))),
        row("A stimulus alone", [detection for path in imitation_files(data) for detection in of_stimuli(path)]),
    ]
    show("Languages found", ["From", "Right", "Unclear", "Wrong"], rows)


if __name__ == "__main__":
    main()

"""A whole placement test: a grown sitting with made-up gaps and closed questions, in parts."""

import random
import string
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from rotstift.records import Item, Kind, Response
from rotstift.tables import Sitting, write_table

from support.grown_sitting import Design

GAPS_PER_TEXT = 20
WORDS = ("Morgen", "Fahrrad", "Freunde", "Bibliothek", "lernen", "essen", "gerne", "trifft", "danach", "Universität")
OPTIONS = ("an", "auf", "für", "über")
# A gap has this many wrong answers, of which the n-th is given 1/n as often as the first.
VARIANTS = 300
BLANK_SHARE = 0.2  # of the wrong answers to a gap
_TIME = "5 October 2026  9:00 AM"

Answered = tuple[Item, list[tuple[str, float | None]]]  # with each learner's text and the platform's points


def whole_test(typed: Sitting, design: Design) -> Sitting:
    """Add the design's gaps and closed questions to a grown sitting. Latecomers change nobody else's answers."""
    if not design.gaps + design.closed:
        return typed
    chance = random.Random(design.seed)
    abilities = [chance.betavariate(4, 2) for _ in range(design.learners)]
    answered = [_gap(number, abilities, chance) for number in range(design.gaps)]
    answered += (_closed(number, abilities, chance) for number in range(design.closed))
    responses = [
        Response(person.id, item.id, text, points=points)
        for item, given in answered
        for person, (text, points) in zip(typed.people, given, strict=False)
    ]
    items = [*(replace(item, part="Listening") for item in typed.items), *(item for item, _ in answered)]
    return replace(typed, responses=[*typed.responses, *responses], items=items)


def _gap(number: int, abilities: Sequence[float], chance: random.Random) -> Answered:
    word = chance.choice(WORDS)
    stem, key = word[: len(word) // 2], word[len(word) // 2 :]
    item = Item(
        f"g{number}",
        Kind.GAP,
        f"Wort {number}: {stem}_____.",
        (key,),
        language="de",
        maximum=1,
        part="C-Test",
        passage=f"Text {number // GAPS_PER_TEXT + 1}",
    )
    variants = ["".join(chance.choices(string.ascii_lowercase, k=len(key) + 1)) for _ in range(VARIANTS)]
    wrong = chance.choices(variants, [1 / rank for rank in range(1, VARIANTS + 1)], k=len(abilities))
    wrong = ["" if chance.random() < BLANK_SHARE else text for text in wrong]
    return item, [(text, None) for text in _given(key, wrong, abilities, chance)]


def _closed(number: int, abilities: Sequence[float], chance: random.Random) -> Answered:
    key, *others = chance.sample(OPTIONS, len(OPTIONS))
    item = Item(f"c{number}", Kind.CLOSED, f"Frage {number}", (key,), language="de", maximum=1, part="Grammar")
    given = _given(key, chance.choices(others, k=len(abilities)), abilities, chance)
    return item, [(text, float(text == key)) for text in given]


def _given(key: str, wrong: Sequence[str], abilities: Sequence[float], chance: random.Random) -> Iterator[str]:
    """Yield for each learner the key or their wrong answer, by their ability and the item's difficulty."""
    difficulty = chance.uniform(0.5, 2)
    for text, ability in zip(wrong, abilities, strict=True):
        yield key if chance.random() < ability**difficulty else text


def write_moodle_reports(folder: Path, sitting: Sitting) -> list[Path]:
    """Write the sitting as Moodle's reports of responses and of grades. The gaps of a text are one question."""
    given = {(response.student, response.item): response for response in sitting.responses}
    questions = [list(items) for _, items in groupby(sitting.items, key=lambda item: item.passage or item.id)]
    numbers = range(1, len(questions) + 1)
    start = ["Last name", "First name", "Email address", "State", "Started on", "Completed", "Time taken"]
    start.append(f"Grade/{len(sitting.items)}.00")
    responses, grades = [], []
    for person in sitting.people:
        who = [person.id, "A", f"{person.id}@example.org", "Finished", _TIME, _TIME, "15 mins", "Not yet graded"]
        own = [[given[person.id, item.id] for item in items] for items in questions]
        responses.append([*who, *chain.from_iterable(map(_cells, questions, own))])
        grades.append([*who, *map(_mark, questions, own)])
    cells = [f"{name} {number}" for number in numbers for name in ("Question", "Response", "Right answer")]
    marks = [f"Q. {number} /{len(items)}.00" for number, items in zip(numbers, questions, strict=True)]
    write_table(folder / "responses.csv", [*start, *cells], responses)
    write_table(folder / "marks.csv", [*start, *marks], grades)
    return [folder / "responses.csv", folder / "marks.csv"]


def _cells(items: Sequence[Item], responses: Sequence[Response]) -> list[str]:
    """Return a question's wording, a learner's response and the right answer, as Moodle writes them."""
    first = items[0]
    if first.kind is Kind.GAP:
        texts = [response.text for response in responses], [item.references[0] for item in items]
        parts = ("; ".join(f"part {number}: {text}" for number, text in enumerate(row, 1)) for row in texts)
        return [" ".join(item.question for item in items), *parts]
    if first.kind is Kind.CLOSED:
        return [f"{first.question}\n: {'; '.join(OPTIONS)}", responses[0].text, first.references[0]]
    return [first.question or first.stimulus, responses[0].text, "-"]


def _mark(items: Sequence[Item], responses: Sequence[Response]) -> str:
    if items[0].kind not in (Kind.GAP, Kind.CLOSED):
        return "Requires grading"
    return f"{sum(response.text in item.references for item, response in zip(items, responses, strict=True))}.00"

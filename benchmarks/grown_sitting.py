"""A sitting of any size, grown from real answers.

It has 16 questions, drawn by the seed, and 4 imitation items. Its answers are as often new as in the real question,
however many people there are.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rotstift import read_sitting
from rotstift.language.text import answer_key
from rotstift.records import Item, Response
from rotstift.tables import write_table

IMITATIONS = Path(__file__).parent / "data" / "weit_simulated.csv"
HEADERS = ("student", "item", "question", "reference", "stimulus", "language", "response", "score")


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
    """`early.csv` lacks the latecomers of `sitting.csv`, and `imitations.csv` its short answers."""
    chance = random.Random(seed)
    short = chance.sample(questions(sorted((data / "answers").glob("*.csv"))), 16)
    imitations = [(replace(item, language="de"), real) for item, real in chance.sample(questions([IMITATIONS]), 4)]
    rows = [
        (f"p{person}", f"q{number}", item.question, " | ".join(item.references), item.stimulus, item.language, *answer)
        for number, (item, real) in enumerate([*short, *imitations])
        for person, answer in enumerate(more_like(real, people, chance))
    ]
    late = {f"p{person}" for person in range(people - 1 - people // 100, people)}
    write_table(folder / "early.csv", HEADERS, (row for row in rows if row[0] not in late))
    write_table(folder / "sitting.csv", HEADERS, rows)
    write_table(folder / "imitations.csv", HEADERS, (row for row in rows if row[4]))

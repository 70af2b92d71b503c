"""A sitting of any size, grown from real answers.

Its answers are as often new as in the real question, however many learners there are.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rotstift.language.text import answer_key
from rotstift.records import Response
from rotstift.tables import write_table

from support.corpora import SHIPPED, Corpus, answer_files, read_corpora

FEWEST_REAL_RESPONSES = 30
LATECOMERS_SHARE = 0.01
# People rate a sample for `adapt`, and `simulate` grades every answer: neither is run on a whole large sitting.
MOST_RATED_LEARNERS = 250
MOST_SIMULATED_LEARNERS = 1000


class Design(NamedTuple):
    """The size of a sitting. The seed draws its items from the corpora."""

    learners: int
    questions: int
    imitations: int
    seed: int
    gaps: int = 0
    closed: int = 0

    @property
    def items(self) -> int:
        return self.questions + self.imitations + self.gaps + self.closed


class Row(NamedTuple):
    student: str
    item: str
    question: str
    reference: str
    stimulus: str
    language: str
    response: str
    score: float


def write_sitting(folder: Path, data: Path, design: Design) -> None:
    """Write `sitting.csv` and its parts.

    `early.csv` lacks the latecomers, and `imitations.csv` the short answers. `rated.csv` is a sample of the
    imitations, and `question.csv` one of the answers to the question with the median number of distinct ones.
    """
    chance = random.Random(design.seed)
    questions = chance.sample(_large_items(answer_files(data)), design.questions)
    imitations = chance.sample(_large_items([SHIPPED / "weit_simulated.csv"]), design.imitations)
    imitations = [(replace(item, language="de"), real) for item, real in imitations]
    by_item = []
    for number, (item, real) in enumerate([*questions, *imitations]):
        definition = (f"q{number}", item.question, " | ".join(item.references), item.stimulus, item.language)
        grown = _more_like(real, design.learners, chance)
        by_item.append([Row(f"p{learner}", *definition, *response) for learner, response in enumerate(grown)])

    def write(name: str, items: Sequence[Sequence[Row]], learners: int = design.learners) -> None:
        write_table(folder / name, Row._fields, (row for rows in items for row in rows[:learners]))

    by_variety = sorted(by_item[: design.questions], key=lambda rows: len({row.response for row in rows}))
    latecomers = 1 + int(LATECOMERS_SHARE * design.learners)
    write("sitting.csv", by_item)
    write("early.csv", by_item, design.learners - latecomers)
    write("imitations.csv", by_item[design.questions :])
    write("rated.csv", by_item[design.questions :], MOST_RATED_LEARNERS)
    write("question.csv", [by_variety[len(by_variety) // 2]], MOST_SIMULATED_LEARNERS)


def _large_items(paths: Sequence[Path]) -> Corpus:
    return [(item, real) for item, real in read_corpora(paths) if len(real) >= FEWEST_REAL_RESPONSES]


def _more_like(real: Sequence[Response], count: int, chance: random.Random) -> Iterator[tuple[str, float]]:
    """Yield texts with their grades.

    A new answer is a real one, spliced with another of its grade and misspelt until it differs from all so far.
    """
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
                second = chance.choice([other for other in real if other.score == first.score])
                start, end = text.split(), second.text.split()
                text = " ".join(start[: len(start) // 2] + end[len(end) // 2 :])
            while answer_key(text) in seen:
                place = chance.randrange(len(text) + 1)
                text = text[:place] + chance.choice(letters) + text[place + 1 :]
            seen.add(answer_key(text))
            made.append((text, first.score))
        yield made[-1]

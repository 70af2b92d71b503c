"""How well the question bank tells items apart by their answers alone, as it must with Moodle's default export.

Each corpus's responses are dealt into two terms. A test draws up to 20 questions, of which the second term replaces a
quarter, and asks them in the same order or shuffled.
"""

import argparse
import csv
import random
from collections import Counter, defaultdict
from pathlib import Path

from rotstift.cli import demo
from rotstift.project.bank.matching import KnownItem, propose
from rotstift.records import Item

QUESTIONS = 20
LEARNERS = 60


def two_terms(questions: list[list[str]], shuffled: bool, chance: random.Random) -> Counter[str]:
    """Return how many of the second term's items are matched rightly, wrongly or not at all."""
    size = min(QUESTIONS, len(questions) * 4 // 5)
    drawn = chance.sample(range(len(questions)), size + size // 4)
    first, second = drawn[:size], drawn[:size]
    for at, new in zip(chance.sample(range(size), size // 4), drawn[size:], strict=True):
        second[at] = new
    if shuffled:
        chance.shuffle(second)
    dealt = {question: chance.sample(questions[question], len(questions[question])) for question in drawn}
    earlier, here = (
        [KnownItem([Item(str(at))], Counter(dealt[question][half::2][:LEARNERS])) for at, question in enumerate(term)]
        for half, term in enumerate((first, second))
    )
    found = {at: first[other] for other, (at, evidence) in propose(here, earlier).items() if evidence.matched}
    right = sum(second[at] == question for at, question in found.items())
    return Counter(items=size, repeated=size - size // 4, right=right, wrong=len(found) - right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, help="tables with the columns item and response")
    parser.add_argument("--tests", type=int, default=5)
    parser.add_argument("--quick", action="store_true", help="use the demo, only to see that this runs")
    options = parser.parse_args()
    for path in [demo.RESPONSES] if options.quick else options.corpora:
        questions = defaultdict(list)
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                questions[row["item"]].append(row["response"])
        for shuffled in (False, True):
            runs = (two_terms(list(questions.values()), shuffled, random.Random(seed)) for seed in range(options.tests))
            counts = sum(runs, Counter[str]())
            order = "shuffled" if shuffled else "in order"
            print(
                f"{path.stem:20} {order}: {counts['right'] / counts['repeated']:4.0%} of "
                f"repeated items found, {counts['wrong']} of {counts['items']} items guessed wrongly"
            )


if __name__ == "__main__":
    main()

"""Simulate a second term whose question or rater has changed, and see whether the spot checks notice.

usage: python scripts/simulate_spot_checks.py FILE… [--questions N]      (CSV files with graded short answers)

A question's responses are dealt into two terms. The decisions of the first are the examples of the second, whose true
grades are changed by rule.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from fit_answer_confidence import RememberingEncoder
from rapidfuzz.fuzz import ratio

from rotstift import Grader, read_sitting
from rotstift.answers import Trust
from rotstift.language.text import answer_key

TERM, FEWEST_WITH_CREDIT, SLIPS, ALIKE_FROM = 300, 5, 0.05, 75


def changes(grades: dict[str, int], counts: Counter[str], top: int) -> Iterator[tuple[str, dict[str, int]]]:
    """Yield each change's name and the grade indices that hold under it."""
    random = np.random.default_rng(0)
    best = max(grades, key=lambda text: (grades[text], counts[text]))
    credited = sorted((text for text in grades if grades[text]), key=lambda text: ratio(text, best))
    slipped = {text: (grade + 1) % (top + 1) for text, grade in grades.items() if random.random() < SLIPS}
    yield "a twentieth of the grades slip", grades | slipped
    yield (
        "stricter on the less typical half",
        grades | {text: grades[text] - 1 for text in credited[: len(credited) // 2]},
    )
    if wrong := [text for text in grades if not grades[text]]:
        key = max(wrong, key=counts.__getitem__)
        yield "another question", {text: top * (not grades[text] and ratio(text, key) > ALIKE_FROM) for text in grades}


def grade(grader: Grader, texts: Sequence[str], grades: dict[str, int]) -> list[tuple[str, int]]:
    """Grade until done, and return the decisions."""
    decisions = []
    while not grader.done():
        index = grader.next()
        grader.record(index, grades[texts[index]])
        decisions.append((texts[index], grades[texts[index]]))
    return decisions


def simulate(file: Path, questions: int) -> Iterator[tuple[str, bool, float]]:
    """Yield per question and change its name, whether the examples were refuted, and the accuracy at the end."""
    sitting = read_sitting(file)
    scale = sorted({response.score for response in sitting.responses})
    for item in sitting.items[:questions]:
        rows = [row for row in sitting.responses if row.item == item.id and answer_key(row.text)]
        grades = {answer_key(row.text): scale.index(row.score) for row in rows}
        dealt = np.random.default_rng(1).permutation([answer_key(row.text) for row in rows])[: 2 * TERM]
        first, second = (half.tolist() for half in np.array_split(dealt, 2))
        counts = Counter(second)
        if sum(grades[text] > 0 for text in counts) < FEWEST_WITH_CREDIT:
            continue
        task, encoder = (range(len(scale)), item.question, item.references, item.language), RememberingEncoder()
        examples = grade(Grader(first, *task, encoder=encoder), first, grades)
        for name, truth in changes({text: grades[text] for text in counts}, counts, len(scale) - 1):
            grader = Grader(second, *task, examples=examples, encoder=encoder)
            grade(grader, second, truth)
            right = np.array(grader.grades()) == [truth[text] for text in second]
            yield name, grader.trust() is Trust.REFUTED, right.mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--questions", type=int, default=10, help="how many of each file")
    options, results = parser.parse_args(), defaultdict(list)
    for file in options.files:
        for name, *outcome in simulate(file, options.questions):
            results[name].append(outcome)
    print(f"{'':34} questions  refuted  accuracy  lowest")
    for name, outcomes in results.items():
        refuted, accuracy = np.array(outcomes).T
        print(f"{name:34} {len(outcomes):9} {refuted.mean():8.2f} {accuracy.mean():9.3f} {accuracy.min():7.2f}")


if __name__ == "__main__":
    main()

"""Fit the coefficients of rotstift.answers.adaptive.calibration, and test them with each corpus left out.

usage: python scripts/fit_answer_confidence.py FOLDER      (of CSV files with graded short answers)

Each question is graded in simulation as it is, lexical only, without question and reference, as pass or fail, and
cut down to a small class. The still ungraded answers along the way are the examples.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from rotstift import Grader, read_sitting
from rotstift.answers.adaptive.calibration import COEFFICIENTS
from rotstift.experiments.corpus import Question, graded_corpus
from rotstift.models import sentence_encoder

EXAMPLES_PER_STATE = 40
MOST_DECISIONS, MOST_DECIDED_SHARE = 150, 0.8
PASS_MARK = 0.7
SMALL_CLASSES = (10, 25)
WEIGHT_PER_CORPUS = 5000


class RememberingEncoder:
    """Embeds each text once for all variants of a question."""

    name = "remembering"

    def __init__(self) -> None:
        self.vectors: dict[str, np.ndarray] = {}

    def encode(self, texts: Sequence[str], progress: object = None) -> np.ndarray:
        new = [text for text in texts if text not in self.vectors]
        self.vectors.update(zip(new, sentence_encoder().encode(new), strict=True))
        return np.array([self.vectors[text] for text in texts])


def variants(question: Question) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """Yield the grader's arguments and the true grades, for each way to pose a question."""
    plain = {"answers": question.answers, "scale": question.scale, "language": question.language}
    plain["encoder"] = RememberingEncoder()
    whole = plain | {"question": question.item.question, "references": question.item.references}
    yield whole, question.grades
    yield whole | {"embeddings": False}, question.grades
    yield plain, question.grades
    if len(question.scale) > 2:
        passed = question.grades >= np.interp(PASS_MARK, [0, 1], [question.scale.lowest, question.scale.highest])
        yield whole | {"scale": [0, 1]}, passed.astype(float)
    for size in SMALL_CLASSES:
        yield whole | {"answers": question.answers[:size]}, question.grades[:size]


def examples(arguments: dict[str, Any], truth: np.ndarray) -> np.ndarray:
    """Simulate a grading, and return rows of evidence, whether the inferred grade was right, and a share of weight."""
    grader, random = Grader(**arguments), np.random.default_rng(0)
    ungraded, states, due = np.ones(len(truth), dtype=bool), [], 1
    for count in range(1, min(int(MOST_DECIDED_SHARE * len(truth)), MOST_DECISIONS) + 1):
        index = grader.next()
        grader.record(index, truth[index])
        ungraded[index] = False
        if count == due:
            due += max(1, count // 6)
            sample = random.permutation(np.flatnonzero(ungraded))[:EXAMPLES_PER_STATE]
            right = np.array(grader.grades())[sample] == truth[sample]
            evidence = grader.method.calibration.evidence(grader.method.means[sample])
            states.append(np.column_stack([evidence, right, np.full(len(sample), ungraded.mean() / len(sample))]))
    rows = np.vstack(states)
    rows[:, -1] /= rows[:, -1].sum()
    return rows


def corpus_examples(file: Path) -> np.ndarray:
    sitting = read_sitting(file)
    questions = graded_corpus(sitting.responses, sitting.items).questions
    rows = np.vstack([examples(*variant) for question in questions for variant in variants(question)])
    rows[:, -1] *= WEIGHT_PER_CORPUS / rows[:, -1].sum()
    return rows


def fit(corpora: list[np.ndarray]) -> LogisticRegression:
    rows = np.vstack(corpora)
    return LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(rows[:, :-2], rows[:, -2], rows[:, -1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    corpora = {file.stem: corpus_examples(file) for file in sorted(parser.parse_args().folder.glob("*.csv"))}
    print(f"{'left out':16} confidence  right  log loss")
    for name, rows in corpora.items():
        model = fit([other for other in corpora.values() if other is not rows])
        confidence, right, weights = model.predict_proba(rows[:, :-2])[:, 1], rows[:, -2], rows[:, -1]
        expected, found = (np.average(values, weights=weights) for values in (confidence, right))
        print(f"{name:16} {expected:10.3f} {found:6.3f} {log_loss(right, confidence, sample_weight=weights):9.3f}")
    print(dict(zip(COEFFICIENTS, fit(list(corpora.values())).coef_[0].round(2).tolist(), strict=True)))


if __name__ == "__main__":
    main()
